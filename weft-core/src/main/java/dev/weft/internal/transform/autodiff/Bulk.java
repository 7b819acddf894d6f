package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.Place;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.TreeLayout;
import dev.weft.internal.transform.autodiff.Derived.Role;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The programs that work on whole trees of one layout. They loop over the active cells of the tree
 * whose role is {@link Role#VALUE}; any other is the target. Site zero is for exhausted memory.
 */
public enum Bulk {
  /** With {@link Parts#ACTIVITY}, it also activates cells that hold none of the slots. */
  COPY,
  ADD,
  ZERO,
  /** A reduction: one if any slot has other bits in the target, and otherwise less. */
  COMPARE,
  /** A reduction: one if any slot holds a NaN, and otherwise less. */
  FIND_NAN,
  /** A reduction: the largest finite magnitude. */
  LARGEST,
  /** Puts NaN where the target differs by more than rounding at the size of {@link #SCALE_WORD}. */
  KEEP_NEAR,
  /** Puts the target's value in place of each NaN. */
  REPLACE_NAN;

  /** The argument that takes a double for {@link #KEEP_NEAR}. */
  public static final int SCALE_WORD = Abi.CAPTURED;

  public boolean isReduction() {
    return this == COMPARE || this == FIND_NAN || this == LARGEST;
  }

  /** The programs, at most one for each node, that do this to some parts of a tree. */
  public List<Derived> programs(TreeLayout layout, BitSet parts) {
    var tree = new TreeRef(0, layout, SCALE_WORD + 1, false);
    List<Slot> chosen = Parts.slots(layout, parts);
    List<Derived> programs = new ArrayList<>();
    for (NodeLayout node : layout.nodes()) {
      List<Slot> slots = Parts.slots(node).stream().filter(chosen::contains).toList();
      boolean activates =
          this == COPY && parts.get(Parts.ACTIVITY) && node.kind() != NodeKind.DENSE;
      if (activates || !slots.isEmpty()) {
        programs.add(program(new Place(tree, node, 0), slots));
      }
    }
    return programs;
  }

  private Derived program(Place source, List<Slot> slots) {
    var linker = new Linker(SCALE_WORD + 1 + TreeRef.argumentCount(source.tree().layout()));
    Place target = linker.twin(Role.AFTER, source);
    List<Slot> twins = linker.twins(Role.AFTER, source, slots);
    var b = new Builder();
    List<Value> index = new ArrayList<>();
    for (int axis = 0; axis < source.node().rank(); axis++) {
      index.add(b.parameter(Type.I32));
    }
    List<Value> values = b.emit(new FieldOp.Read(source, slots, false), index);
    List<Value> operands = new ArrayList<>(index);
    values.forEach(value -> operands.add(this == ZERO ? value.like(0) : value));
    var _ =
        switch (this) {
          case COPY ->
              b.emit(
                  slots.isEmpty()
                      ? new FieldOp.Activate(target)
                      : new FieldOp.Write(target, twins, false),
                  operands);
          case ADD -> b.emit(new FieldOp.Add(target, twins), operands);
          case ZERO -> b.emit(new FieldOp.Write(source, slots, false), operands);
          case COMPARE -> {
            List<Value> others = b.emit(new FieldOp.Read(target, twins, false), index);
            yield most(b, List.of(differ(b, values, others)));
          }
          case FIND_NAN ->
              most(b, values.stream().map(v -> flag(b, b.not(b.equal(v, v)))).toList());
          case LARGEST -> most(b, values.stream().map(value -> finiteSize(b, value)).toList());
          case KEEP_NEAR, REPLACE_NAN -> {
            List<Value> others = b.emit(new FieldOp.Read(target, twins, false), index);
            for (int v = 0; v < values.size(); v++) {
              operands.set(index.size() + v, choice(b, values.get(v), others.get(v)));
            }
            yield b.emit(new FieldOp.Write(source, slots, false), operands);
          }
        };
    return linker.link(
        new Program(
            b.finish("kernel", List.of()), new Program.Cells(source.tree(), source.node()), 0));
  }

  private Value choice(Builder b, Value value, Value other) {
    if (this == REPLACE_NAN) {
      return b.select(b.equal(value, value), value, other);
    }
    Value scale = b.argument(SCALE_WORD, Scalar.F64);
    double rounding = value.scalar() == Scalar.F32 ? 0x1p-15 : 0x1p-40;
    Value allowed = b.cast(value.scalar(), b.mul(scale, Value.floating(scale.type(), rounding)));
    Value apart = b.unary(Op.Unary.ABS, b.sub(value, other));
    return b.select(
        b.compare(Op.Compare.LESS_EQUAL, apart, allowed),
        value,
        Value.floating(value.type(), Double.NaN));
  }

  private static List<Value> most(Builder b, List<Value> terms) {
    Value most = terms.stream().reduce((p, q) -> b.binary(Op.Binary.MAX, p, q)).orElseThrow();
    return b.emit(new FieldOp.Contribute(Combiner.MAX), List.of(b.cast(Scalar.F64, most)));
  }

  private static Value finiteSize(Builder b, Value value) {
    Value size = b.cast(Scalar.F64, b.unary(Op.Unary.ABS, value));
    Value finite = b.less(size, Value.floating(size.type(), Double.POSITIVE_INFINITY));
    return b.select(finite, size, size.like(0));
  }

  private static Value differ(Builder b, List<Value> values, List<Value> others) {
    Value differ = Value.FALSE;
    for (int v = 0; v < values.size(); v++) {
      Scalar bits = values.get(v).scalar().asInteger();
      Value one = b.convert(Op.Conversion.BITS, bits, values.get(v));
      differ =
          b.or(differ, b.not(b.equal(one, b.convert(Op.Conversion.BITS, bits, others.get(v)))));
    }
    return flag(b, differ);
  }

  private static Value flag(Builder b, Value condition) {
    Type term = Type.of(Scalar.F64);
    return b.select(condition, Value.floating(term, 1), Value.floating(term, 0));
  }
}
