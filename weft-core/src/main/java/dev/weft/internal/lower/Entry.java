package dev.weft.internal.lower;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Traversal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** One entry of a traversal, loaded. */
public final class Entry {
  /** Builds the iteration of an active cell. */
  public interface Visit {
    void build(List<Value> index, EntryBox box);
  }

  private final Builder b;
  private final Value entries;
  private final Value offset;
  final TreeRef tree;
  final Traversal traversal;
  final Value position;
  final Value mask;
  final Value first;
  private final List<Value> start = new ArrayList<>();

  /** Loads the entry at an offset from a base. */
  public Entry(Builder b, TreeRef tree, Traversal traversal, Value entries, Value offset) {
    this.b = b;
    this.tree = tree;
    this.traversal = traversal;
    this.entries = entries;
    this.offset = offset;
    boolean masked = traversal.mode() == Traversal.Mode.MASKED;
    position = load(Scalar.I64, 8 * Traversal.POSITION);
    mask = masked ? load(Scalar.I64, 8 * Traversal.MASK) : Value.i64(-1);
    first = masked ? load(Scalar.I32, 8 * Traversal.FIRST) : Value.i32(0);
    for (int axis = 0; axis < traversal.node().rank(); axis++) {
      start.add(load(Scalar.I32, 8 * Traversal.INDEX + 4 * axis));
    }
  }

  Value load(Scalar scalar, int displacement) {
    return b.value(
        new Op.Load(scalar, 1, displacement, Op.Order.STABLE, "entries"), entries, offset);
  }

  public Value position() {
    return position;
  }

  /** The number, in its container, of the first cell of a mask. */
  public Value first() {
    return first;
  }

  /** The index at which the box starts. */
  public List<Value> start() {
    return start;
  }

  /** Visits a cell of the box, if it is active. */
  public void visit(Value cell, Visit body) {
    Value number = b.add(first, cell);
    visit(
        b.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, mask, b.index(cell)),
        number,
        coordinates(number, Long.MAX_VALUE),
        _ -> {},
        body);
  }

  /** The lowest of {@code bits} says whether the cell is active. */
  void visit(
      Value bits, Value number, List<Value> local, Consumer<NodeLayout> prefetch, Visit body) {
    List<Value> index = new ArrayList<>();
    for (int axis = 0; axis < start.size(); axis++) {
      index.add(b.add(start.get(axis), local.get(axis)));
    }
    b.when(
        mask.isConstant() ? Value.TRUE : b.nonZero(b.and(bits, bits.like(1))),
        () ->
            body.build(
                index, new EntryBox(tree, traversal, position, start, number, local, prefetch)));
  }

  /** Where a cell of the box, whose number is below a limit, lies from the box's start. */
  List<Value> coordinates(Value number, long limit) {
    List<Value> local = new ArrayList<>(Collections.nCopies(start.size(), Value.i32(0)));
    int digitsLeft = traversal.boxLevels().stream().mapToInt(level -> level.digits().size()).sum();
    for (Level level : traversal.boxLevels().reversed()) {
      for (int d = level.digits().size() - 1; d >= 0; d--) {
        Level.Digit digit = level.digits().get(d);
        Value size = tree.size(b, level, d);
        Value own = number;
        if (--digitsLeft == 0 || (size.isConstant() && limit <= size.bits())) {
          number = Value.i32(0);
        } else {
          own = b.binary(size.isConstant() ? Op.Binary.UNSIGNED_REM : Op.Binary.REM, number, size);
          number =
              b.binary(size.isConstant() ? Op.Binary.UNSIGNED_DIV : Op.Binary.DIV, number, size);
          limit = size.isConstant() ? Math.ceilDiv(limit, size.bits()) : limit;
        }
        local.set(digit.position(), b.add(local.get(digit.position()), b.mul(own, digit.below())));
      }
    }
    return local;
  }
}
