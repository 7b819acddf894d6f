package dev.weft.internal.lower;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.transform.Schedule;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds the loops that run a call's share of the iterations. Where the loop has entries, the box
 * of each is one of the {@link Rows}.
 */
final class LaunchLoops {

  /**
   * Blocks lie anywhere, so the processor cannot foresee them. One is asked for about so many cells
   * ahead, since the next few are often needed as neighbours already.
   */
  private static final int CELLS_AHEAD = 3072;

  /** Builds one iteration. */
  interface Body {
    void build(List<Value> index, Value lane, @Nullable EntryBox box);
  }

  private final Builder b;
  private final int lanes;
  private final Body body;
  private final Rows rows;

  LaunchLoops(Builder b, Schedule schedule, Body body) {
    this.b = b;
    lanes = schedule.lanes();
    this.body = body;
    rows = new Rows(b, schedule);
  }

  /** Rows of a constant length, up to some, are laid end to end. */
  void build(Program program, Nest nest, int longestJoined) {
    Traversal traversal = program.entries();
    if (traversal != null) {
      entries(((Program.Cells) program.space()).tree(), traversal);
    } else if (nest.order.isEmpty()) {
      body.build(List.of(), Value.i32(0), null);
    } else {
      rows.range(
          nest.sizes(b),
          longestJoined,
          (index, lane) -> body.build(Schedule.restore(nest.order, index), lane, null));
    }
  }

  private void entries(TreeRef tree, Traversal traversal) {
    Value cells = Value.i32(traversal.boxCells());
    if (2 * (long) traversal.boxCells() <= lanes) {
      // Boxes that would leave most lanes empty are laid end to end, and each lane finds its own.
      Value first = b.binary(Binary.UNSIGNED_DIV, rows.begin, b.index(cells));
      Value from = b.cast(Scalar.I32, b.binary(Binary.UNSIGNED_REM, rows.begin, b.index(cells)));
      b.parallelFor(
          Op.Control.PARALLEL_FOR,
          from,
          b.add(from, rows.count),
          (number, lane) -> {
            Value entry = b.add(first, b.index(b.binary(Binary.UNSIGNED_DIV, number, cells)));
            entry(tree, traversal, entry)
                .visit(b.binary(Binary.UNSIGNED_REM, number, cells), inLane(lane));
          });
      return;
    }
    rows.pieces(
        b.index(cells),
        (row, start, count, _) -> {
          Value from = b.cast(Scalar.I32, start);
          Value to = b.add(from, count);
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
            b.parallelFor(
                Op.Control.PARALLEL_FOR, from, to, (cell, lane) -> entry.visit(cell, inLane(lane)));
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
    int entries = Math.clamp(CELLS_AHEAD / entry.traversal.boxCells(), 2, Abi.ENTRIES_AHEAD);
    Value ahead =
        entry.load(Scalar.I64, 8 * (entries * entry.traversal.entryWords() + Traversal.POSITION));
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
            prefetch(entry.tree, node, b.add(ahead, -EntryBox.pastParent(entry.traversal)), number);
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
        () -> b.parallelFor(Op.Control.UNMASKED_FOR, Value.i32(0), Value.i32(lanes), visit));
  }

  private void prefetch(TreeRef tree, NodeLayout node, Value block, Value number) {
    Value cells = b.add(b.add(block, node.offset()), b.mul(b.index(number), node.cellBytes()));
    for (long line = 0; line < Math.min(lanes * node.cellBytes(), 512); line += 64) {
      b.effect(new Op.Prefetch(line), tree.argument(b, TreeRef.BASE), cells);
    }
  }
}
