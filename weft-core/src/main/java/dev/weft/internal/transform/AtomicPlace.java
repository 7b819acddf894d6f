package dev.weft.internal.transform;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Builds atomic operations on one member of a cell, or of an element of a captured array. */
final class AtomicPlace {
  private final Builder b;
  private final Op store;
  private final Access.Member member;
  private final Scalar scalar;
  private final List<Value> address;

  /** The place of one of a store's values, given its address as it is being built. */
  AtomicPlace(Builder b, Access store, int position, List<Value> address) {
    this.b = b;
    this.store = store.instruction().op();
    this.address = address;
    member = store.members().get(position);
    scalar = store.values().get(position).scalar();
  }

  /** Whether {@link #update} takes an operation. */
  boolean has(Op.Binary how) {
    return member instanceof Access.OfArrays || combiner(how).isPresent();
  }

  private static Optional<Combiner> combiner(Op.Binary how) {
    return Arrays.stream(Combiner.values()).filter(each -> Op.Binary.of(each) == how).findFirst();
  }

  Value read() {
    return switch (member) {
      case Access.OfField(_, Slot slot) -> value(new FieldOp.Read(place(), List.of(slot), true));
      case Access.OfArrays(String space, long at) ->
          value(new Op.Load(scalar, 1, at, Op.Order.ATOMIC, space));
    };
  }

  /** Adds in whatever way is cheapest. */
  void add(Value term) {
    var _ =
        switch (member) {
          case Access.OfField(_, Slot slot) -> emit(new FieldOp.Add(place(), List.of(slot)), term);
          case Access.OfArrays(_, long at) ->
              emit(new Op.AddTo(1, at, Op.Binary.ADD), b.argument(Abi.ADD_MODE, Scalar.I32), term);
        };
  }

  /** Folds a term in at once, and gives the old value. */
  Value update(Op.Binary how, Value term) {
    return switch (member) {
      case Access.OfField(_, Slot slot) ->
          value(new FieldOp.Update(place(), List.of(slot), combiner(how).orElseThrow()), term);
      case Access.OfArrays(_, long at) -> value(new Op.Atomic(how, at), term);
    };
  }

  Value compareAndSet(Value expected, Value value) {
    return switch (member) {
      case Access.OfField(_, Slot slot) ->
          value(new FieldOp.Swap(place(), List.of(slot)), expected, value);
      case Access.OfArrays(_, long at) -> value(new Op.CompareAndSet(at), expected, value);
    };
  }

  private FieldOp.Place place() {
    return ((FieldOp.CellOp) store).place();
  }

  private Value value(Op op, Value... values) {
    return emit(op, values).getFirst();
  }

  private List<Value> emit(Op op, Value... values) {
    List<Value> operands = new ArrayList<>(address);
    operands.addAll(List.of(values));
    return b.emit(op, operands);
  }
}
