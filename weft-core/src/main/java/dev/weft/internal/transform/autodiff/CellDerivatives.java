package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.Place;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.transform.autodiff.Derived.Role;
import java.util.ArrayList;
import java.util.List;

/** Accesses to the derivatives of one cell, which are named by the kernel's own slots. */
record CellDerivatives(Builder b, Linker linker, Place place, List<Value> index) {
  private Place twin() {
    return linker.twin(Role.DERIVATIVE, place);
  }

  private List<Slot> twins(List<Slot> slots) {
    return linker.twins(Role.DERIVATIVE, place, slots);
  }

  private void emit(FieldOp op, List<Value> values) {
    List<Value> operands = new ArrayList<>(index);
    operands.addAll(values);
    var _ = b.emit(op, operands);
  }

  List<Value> read(List<Slot> slots) {
    return b.emit(new FieldOp.Read(twin(), twins(slots), false), index);
  }

  void write(List<Slot> slots, List<Value> values) {
    emit(new FieldOp.Write(twin(), twins(slots), false), values);
  }

  void add(List<Slot> slots, List<Value> values) {
    emit(new FieldOp.Add(twin(), twins(slots)), values);
  }

  void deactivate() {
    emit(new FieldOp.Deactivate(twin()), List.of());
  }

  /**
   * Reads derivatives and leaves zeros, without activating a cell only to hold them, unless they
   * have tangents, which may not be zero where they are.
   */
  List<Value> take(List<Slot> slots, boolean haveTangents) {
    List<Value> taken = read(slots);
    Value any =
        haveTangents || place.node().isAlwaysActive()
            ? Value.TRUE
            : taken.stream().map(b::nonZero).reduce(Value.FALSE, b::or);
    b.when(any, () -> write(slots, taken.stream().map(value -> value.like(0)).toList()));
    return taken;
  }

  /** As {@link #take}, where several iterations may try: one gets it, and the others get zero. */
  Value takeOnce(Slot slot) {
    List<Slot> twin = twins(List.of(slot));
    Value seen = b.emit(new FieldOp.Read(twin(), twin, true), index).getFirst();
    Value zero = seen.like(0);
    List<Value> operands = new ArrayList<>(index);
    operands.addAll(List.of(seen, zero));
    return b.pick(
        b.nonZero(seen),
        () -> b.select(b.emit(new FieldOp.Swap(twin(), twin), operands).getFirst(), seen, zero),
        () -> zero);
  }

  /** Whether a value that went to an atomic min or max is what the launch left in the slot. */
  Value won(Slot slot, Value offered) {
    var read =
        new FieldOp.Read(
            linker.twin(Role.AFTER, place), linker.twins(Role.AFTER, place, List.of(slot)), false);
    return b.equal(b.emit(read, index).getFirst(), offered);
  }
}
