package dev.weft.internal.transform.autodiff;

import dev.weft.Axes;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Conversion;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.ElementType;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeSpec;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.transform.autodiff.Derived.Role;
import java.util.List;

/**
 * Words of an iteration's own: a dense field of integers, indexed by position and then by the
 * iteration's <em>row</em>, so that iterations side by side use memory side by side.
 */
public final class Log {
  /** The position, among the counters, of the number of rows that have been taken. */
  static final int ROWS_TAKEN = 0;

  /** The position there of how many words a row of the journal needed, if it had too few. */
  public static final int SHORTFALL = 1;

  private final Builder b;
  private final FieldOp.Place place;
  private final List<Slot> word;
  private final Sites sites;

  Log(Builder b, Linker linker, Role role, Sites sites) {
    this(b, linker, role, sites, false);
  }

  /** A log that is {@code typed} keeps floats as floats, which can have tangents. */
  Log(Builder b, Linker linker, Role role, Sites sites, boolean typed) {
    this.b = b;
    this.sites = sites;
    TreeRef tree = linker.tree(role, 0, () -> layout(typed));
    place = new FieldOp.Place(tree, tree.layout().top(), sites.memory());
    word = Parts.slots(place.node()).subList(0, 1);
  }

  /** The layout of every log of one kind. */
  public static TreeLayout layout(boolean typed) {
    var spec = new NodeSpec(null, NodeKind.DENSE, Axes.IJ, new int[] {1});
    var _ = spec.place(ElementType.of(Integer.class));
    if (typed) {
      var _ = spec.place(ElementType.of(Float.class));
      var _ = spec.place(ElementType.of(Double.class));
    }
    return new TreeLayout(spec, typed);
  }

  /** The slot that holds a kind of float as it is, or none. */
  private List<Slot> typed(Scalar scalar) {
    return Parts.slots(place.node()).stream()
        .filter(slot -> scalar.isFloat() && slot.scalar() == scalar)
        .toList();
  }

  /** Whether an iteration's row follows from its index. Otherwise rows go to whoever comes. */
  public static boolean hasFixedRows(Program.Space space) {
    return !(space instanceof Program.Cells(_, var node)) || node.isAlwaysActive();
  }

  /** Gives an iteration its row, which is below the number of iterations. */
  static Value row(Builder b, Linker linker, Sites sites, Program.Space space, List<Value> index) {
    if (!hasFixedRows(space)) {
      return new Log(b, linker, Role.COUNTERS, sites)
          .update(Combiner.ADD, ROWS_TAKEN, Value.i32(1));
    }
    Value row = Value.i32(0);
    for (int axis = 0; axis < index.size(); axis++) {
      Value size =
          space instanceof Program.Cells(var tree, var node)
              ? tree.size(b, node, axis)
              : b.argument(((Program.Box) space).sizeArguments().get(axis), Scalar.I32);
      row = b.add(b.mul(row, size), index.get(axis));
    }
    return row;
  }

  static int words(Value value) {
    return value.scalar().bits() == 64 ? 2 : 1;
  }

  Value depth() {
    return place.tree().size(b, place.node(), 0);
  }

  Value rows() {
    return place.tree().size(b, place.node(), 1);
  }

  /** Whether a row has so many words from a position on. */
  Value holds(Value position, int words) {
    return b.and(b.within(position, depth()), b.within(b.add(position, words - 1), depth()));
  }

  /** Stops the iteration unless it {@link #holds} them. */
  void require(Value position, int words) {
    b.effect(new Op.Check(sites.diverged()), holds(position, words));
  }

  Value update(Combiner how, int position, Value value) {
    return b.value(new FieldOp.Update(place, word, how), Value.i32(position), Value.i32(0), value);
  }

  void write(Value position, Value row, Value value) {
    Scalar scalar = value.scalar();
    if (!typed(scalar).isEmpty()) {
      b.effect(
          new FieldOp.Write(place, typed(scalar), false),
          position,
          row,
          value.isUndefined() ? value.like(0) : value);
      return;
    }
    Value bits =
        value.isUndefined()
            ? Value.i32(0)
            : scalar.isFloat() ? b.convert(Conversion.BITS, scalar.asInteger(), value) : value;
    if (scalar == Scalar.BOOL && !value.isUndefined()) {
      bits = b.select(value, Value.i32(1), Value.i32(0));
    }
    var write = new FieldOp.Write(place, word, false);
    b.effect(write, position, row, b.cast(Scalar.I32, bits));
    if (bits.scalar() == Scalar.I64) {
      b.effect(write, b.add(position, 1), row, b.cast(Scalar.I32, b.shiftRight(bits, 32)));
    }
  }

  Value read(Value position, Value row, Scalar scalar) {
    if (!typed(scalar).isEmpty()) {
      return b.value(new FieldOp.Read(place, typed(scalar), false), position, row);
    }
    var read = new FieldOp.Read(place, word, false);
    Value bits = b.value(read, position, row);
    if (scalar == Scalar.BOOL) {
      return b.nonZero(bits);
    } else if (scalar.bits() == 64) {
      Value high =
          b.convert(Conversion.UNSIGNED, Scalar.I64, b.value(read, b.add(position, 1), row));
      bits = b.or(b.mul(high, 1L << 32), b.convert(Conversion.UNSIGNED, Scalar.I64, bits));
    }
    return scalar.isFloat() ? b.convert(Conversion.BITS, scalar, bits) : b.cast(scalar, bits);
  }
}
