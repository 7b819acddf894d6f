package dev.weft.internal.lower;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Level;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.layout.Traversal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the loops that run a call's share of the iterations. They are numbered row by row, where a
 * row is the last axis of a range or the box of one entry, and each piece of a row is one spread.
 */
final class Driver {

  /**
   * Blocks lie anywhere, so the processor cannot foresee them. The next is often needed as a
   * neighbour already.
   */
  private static final int ENTRIES_AHEAD = 2;

  /** Builds one iteration. */
  interface Body {
    void build(List<Value> index, Value lane, @Nullable Box box);
  }

  private final Builder b;
  private final int lanes;
  private final Body body;
  private final Value begin;
  private final Value count;

  Driver(Builder b, int lanes, Body body) {
    this.b = b;
    this.lanes = lanes;
    this.body = body;
    begin = b.argument(Abi.BEGIN, Scalar.I64);
    count = b.cast(Scalar.I32, b.sub(b.argument(Abi.END, Scalar.I64), begin));
  }

  void build(Program.Space space) {
    switch (space) {
      case Program.Once _ -> range(List.of());
      case Program.Box(var sizes) ->
          range(sizes.stream().map(size -> b.argument(size, Scalar.I32)).toList());
      case Program.Cells(TreeRef tree, NodeLayout node) -> {
        Traversal traversal = Traversal.of(node);
        if (traversal.mode() == Traversal.Mode.RANGE) {
          range(
              IntStream.range(0, node.rank())
                  .mapToObj(position -> tree.size(b, node, position))
                  .toList());
        } else {
          entries(tree, traversal);
        }
      }
    }
  }

  private void range(List<Value> sizes) {
    if (sizes.isEmpty()) {
      body.build(List.of(), Value.i32(0), null);
    } else if (sizes.size() == 1) {
      Value from = b.cast(Scalar.I32, begin);
      b.spread(
          Op.Control.SPREAD,
          from,
          b.add(from, count),
          (number, lane) -> body.build(List.of(number), lane, null));
    } else {
      rows(sizes.getLast(), (row, from, to) -> rangeRow(sizes, row, from, to));
    }
  }

  private void rangeRow(List<Value> sizes, Value row, Value from, Value to) {
    List<Value> leading = new ArrayList<>();
    for (int axis = sizes.size() - 2; axis > 0; axis--) {
      leading.addFirst(
          b.cast(Scalar.I32, b.binary(Binary.UNSIGNED_REM, row, b.index(sizes.get(axis)))));
      row = b.binary(Binary.UNSIGNED_DIV, row, b.index(sizes.get(axis)));
    }
    leading.addFirst(b.cast(Scalar.I32, row));
    b.spread(
        Op.Control.SPREAD,
        from,
        to,
        (number, lane) -> {
          List<Value> index = new ArrayList<>(leading);
          index.add(number);
          body.build(index, lane, null);
        });
  }

  private interface Piece {
    void build(Value row, Value from, Value to);
  }

  private void rows(Value length, Piece piece) {
    Value firstRow = b.binary(Binary.UNSIGNED_DIV, begin, b.index(length));
    Value firstFrom = b.cast(Scalar.I32, b.binary(Binary.UNSIGNED_REM, begin, b.index(length)));
    Loop loop = b.loop();
    Value row = loop.carry(firstRow);
    Value from = loop.carry(firstFrom);
    Value left = loop.carry(count);
    Value taken = b.binary(Binary.MIN, left, b.sub(length, from));
    piece.build(row, from, b.add(from, taken));
    loop.next(row, b.add(row, 1));
    loop.next(from, Value.i32(0));
    loop.next(left, b.sub(left, taken));
    loop.end(b.less(taken, left));
  }

  private void entries(TreeRef tree, Traversal traversal) {
    Value cells = Value.i32(traversal.boxCells());
    if (2 * (long) traversal.boxCells() <= lanes) {
      // Boxes that would leave most lanes empty are laid end to end, and each lane finds its own.
      Value first = b.binary(Binary.UNSIGNED_DIV, begin, b.index(cells));
      Value from = b.cast(Scalar.I32, b.binary(Binary.UNSIGNED_REM, begin, b.index(cells)));
      b.spread(
          Op.Control.SPREAD,
          from,
          b.add(from, count),
          (number, lane) -> {
            Value entry = b.add(first, b.index(b.binary(Binary.UNSIGNED_DIV, number, cells)));
            entry(tree, traversal, entry)
                .visit(b.binary(Binary.UNSIGNED_REM, number, cells), inLane(lane));
          });
      return;
    }
    rows(
        cells,
        (row, from, to) -> {
          Entry entry = entry(tree, traversal, row);
          if (traversal.mode() == Traversal.Mode.MASKED) {
            from =
                b.binary(
                    Binary.MAX,
                    from,
                    b.cast(Scalar.I32, b.unary(Op.Unary.TRAILING_ZEROS, entry.mask)));
            to =
                b.binary(
                    Binary.MIN,
                    to,
                    b.sub(cells, b.cast(Scalar.I32, b.unary(Op.Unary.LEADING_ZEROS, entry.mask))));
          }
          if (fitsVectors(traversal)) {
            visitVectors(entry, from, to);
          } else {
            b.spread(Op.Control.SPREAD, from, to, (cell, lane) -> entry.visit(cell, inLane(lane)));
          }
        });
  }

  /**
   * Whether every vector of a box has its lanes at the same distances from its first, so that those
   * are constants. It relies on calls that start and end at multiples of 64.
   */
  private boolean fitsVectors(Traversal traversal) {
    int left = lanes;
    for (Level level : traversal.boxLevels().reversed()) {
      for (Level.Digit digit : level.digits().reversed()) {
        if (left > 1
            && (digit.size() == 0
                || Math.max(digit.size(), left) % Math.min(digit.size(), left) != 0)) {
          return false;
        }
        left = Math.max(left / Math.max(digit.size(), 1), 1);
      }
    }
    return lanes > 1 && left == 1;
  }

  private Entry entry(TreeRef tree, Traversal traversal, Value number) {
    return new Entry(
        b,
        tree,
        traversal,
        b.argument(Abi.ENTRIES, Scalar.I64),
        b.mul(number, 8L * traversal.entryWords()));
  }

  private Entry.Visit inLane(Value lane) {
    return (index, box) -> body.build(index, lane, box);
  }

  private void visitVectors(Entry entry, Value from, Value to) {
    Value ahead =
        entry.load(
            Scalar.I64, 8 * (ENTRIES_AHEAD * entry.traversal.entryWords() + Traversal.POSITION));
    Value firstVector = b.binary(Binary.UNSIGNED_DIV, from, Value.i32(lanes));
    Value endVector = b.binary(Binary.UNSIGNED_DIV, b.add(to, lanes - 1), Value.i32(lanes));
    b.count(firstVector, endVector, vector -> visitVector(entry, b.mul(vector, lanes), ahead));
  }

  private void visitVector(Entry entry, Value cell, Value ahead) {
    Value number = b.add(entry.first, cell);
    List<Value> corner = entry.coordinates(number, Long.MAX_VALUE);
    Value bits =
        b.and(
            b.binary(Binary.UNSIGNED_SHIFT_RIGHT, entry.mask, b.index(cell)),
            Value.i64(-1L >>> -lanes));
    Set<NodeLayout> fetched = new HashSet<>();
    Consumer<NodeLayout> prefetch =
        node -> {
          if (fetched.add(node)) {
            prefetch(entry.tree, node, ahead, number);
          }
        };
    Scalar word = lanes <= 32 ? Scalar.I32 : Scalar.I64;
    BiConsumer<Value, Value> visit =
        (step, lane) -> {
          List<Value> local = entry.coordinates(step, lanes);
          for (int axis = 0; axis < local.size(); axis++) {
            local.set(axis, b.add(corner.get(axis), local.get(axis)));
          }
          Value own = b.binary(Binary.UNSIGNED_SHIFT_RIGHT, b.cast(word, bits), b.cast(word, step));
          entry.visit(own, b.add(number, step), local, prefetch, inLane(lane));
        };
    b.when(
        entry.mask.isConstant() ? Value.TRUE : b.nonZero(bits),
        () -> b.spread(Op.Control.WHOLE_SPREAD, Value.i32(0), Value.i32(lanes), visit));
  }

  private void prefetch(TreeRef tree, NodeLayout node, Value block, Value number) {
    Value cells = b.add(b.add(block, node.offset()), b.mul(b.index(number), node.cellBytes()));
    for (long line = 0; line < Math.min(lanes * node.cellBytes(), 512); line += 64) {
      b.effect(new Op.Prefetch(line), tree.argument(b, TreeRef.BASE), cells);
    }
  }
}
