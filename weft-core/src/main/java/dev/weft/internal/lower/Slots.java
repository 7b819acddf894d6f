package dev.weft.internal.lower;

import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Bits;
import dev.weft.internal.storage.tree.SumTables;
import dev.weft.internal.storage.tree.TermLogs;
import dev.weft.internal.storage.tree.Walker;
import java.util.ArrayList;
import java.util.List;

/** Builds the accesses to the slots of one cell. */
final class Slots {
  /** The most scalars in one access: what a 128-bit register holds of floats. */
  private static final int RUN = 4;

  private final Walker walker;
  private final Builder b;
  private final Walker.Cell cell;
  private final NodeLayout node;
  private final PackedSlots packed;

  Slots(Walker walker, Walker.Cell cell) {
    this.walker = walker;
    this.b = walker.b;
    this.cell = cell;
    this.node = cell.node();
    packed = new PackedSlots(walker, cell);
  }

  List<Value> read(List<Slot> slots, Op.Order order) {
    List<Value> values = new ArrayList<>();
    while (values.size() < slots.size()) {
      Slot slot = slots.get(values.size());
      if (slot.isPacked()) {
        values.add(packed.read(slot, order));
        continue;
      }
      int count = order == Op.Order.ATOMIC ? 1 : run(slots, values.size(), true);
      var load =
          new Op.Load(
              slot.scalar(),
              count,
              displacement(slot),
              order,
              walker.tree.isWrapped() ? Op.USER_SPACE : Op.ANY_SPACE);
      for (Value bits : b.emit(load, List.of(walker.base, offset(slot)))) {
        values.add(b.convert(Op.Conversion.BITS, slots.get(values.size()).scalar(), bits));
      }
    }
    return values;
  }

  /** Reads a slot that fills its cell and does not change, in this cell and in those after it. */
  List<Value> readRun(Slot slot, int cells) {
    var load = new Op.Load(slot.scalar(), cells, displacement(slot), Op.Order.STABLE, Op.ANY_SPACE);
    return b.emit(load, List.of(walker.base, offset(slot)));
  }

  void write(List<Slot> slots, List<Value> values, Op.Order order) {
    for (int s = 0, count; s < slots.size(); s += count) {
      Slot slot = slots.get(s);
      count = slot.isPacked() || order == Op.Order.ATOMIC ? 1 : run(slots, s, true);
      if (slot.isPacked() && order == Op.Order.ATOMIC) {
        var _ = packed.update(slot, Bits.SET, values.get(s), Value.i32(0));
      } else if (slot.isPacked()) {
        count = packed.write(slots.subList(s, slots.size()), values.subList(s, values.size()));
      } else {
        emit(
            new Op.Store(displacement(slot), order, Op.ANY_SPACE, -1),
            slot,
            values.subList(s, s + count).stream()
                .map(value -> b.convert(Op.Conversion.BITS, slot.scalar(), value))
                .toList());
      }
    }
  }

  void add(FieldOp.Add add, List<Value> values, Value mode) {
    List<Slot> slots = add.slots();
    for (int s = 0, count; s < slots.size(); s += count) {
      count = run(slots, s, false);
      List<Value> operands = new ArrayList<>(List.of(mode));
      operands.addAll(values.subList(s, s + count));
      emit(new Op.AddTo(count, displacement(slots.get(s)), add.how()), slots.get(s), operands);
    }
  }

  /** What {@link SumTables} know a float or a double by. */
  Value key(Slot slot) {
    Value address = b.add(b.add(walker.base, offset(slot)), displacement(slot));
    return b.add(b.mul(address, 2), slot.scalar() == Scalar.F64 ? 1 : 0);
  }

  /** Adds the words of a sum for a float or a double to this thread's log, or exact table. */
  void addToTable(Slot slot, List<Value> words) {
    Value table = b.argument(Abi.SUM_TABLE, Scalar.I64);
    if (words.size() == 1) {
      var reserve = new Op.Call(Routines.get(TermLogs.class, "reserve"), Op.Sharing.COUNTED);
      Value place = b.value(reserve, table, Value.i32(1));
      walker.requireMemory(b.compare(Op.Compare.LESS_EQUAL, Value.i32(0), place));
      b.effect(
          new Op.Store(TermLogs.TERMS, Op.Order.PLAIN, Op.ANY_SPACE, -1),
          table,
          b.mul(b.index(place), TermLogs.TERM_BYTES),
          key(slot),
          b.bits(words.getFirst()));
      return;
    }
    List<Value> arguments = new ArrayList<>(List.of(table, key(slot)));
    // Lanes take turns at the call, each of which would wait for its cache line.
    Value home = Routines.inline(b, SumTables.class, "home", arguments.toArray(Value[]::new));
    b.effect(new Op.Prefetch(0), Value.i64(0), home);
    words.forEach(word -> arguments.add(b.bits(word)));
    var call = new Op.Call(Routines.get(SumTables.class, "addBinned"), Op.Sharing.NONE);
    walker.requireMemory(b.emit(call, arguments).getFirst());
  }

  Value update(Slot slot, Binary how, Value value) {
    return slot.isPacked()
        ? packed.update(slot, Bits.ADD, value, Value.i32(0))
        : b.value(new Op.Atomic(how, displacement(slot)), walker.base, offset(slot), value);
  }

  Value swap(Slot slot, Value expected, Value value) {
    return slot.isPacked()
        ? b.equal(packed.update(slot, Bits.SWAP, value, expected), expected)
        : b.value(
            new Op.CompareAndSet(displacement(slot)), walker.base, offset(slot), expected, value);
  }

  private void emit(Op op, Slot slot, List<Value> rest) {
    List<Value> operands = new ArrayList<>(List.of(walker.base, offset(slot)));
    operands.addAll(rest);
    var _ = b.emit(op, operands);
  }

  /**
   * How many slots, from one on, lie side by side and have one type, or one size if only bits move.
   */
  private int run(List<Slot> slots, int from, boolean bits) {
    Slot first = slots.get(from);
    int count = 1;
    for (; count < RUN && from + count < slots.size(); count++) {
      Slot next = slots.get(from + count);
      boolean alike =
          bits ? next.scalar().bits() == first.scalar().bits() : next.scalar() == first.scalar();
      boolean adjacent =
          next.planeOffset() == first.planeOffset()
              && next.offset() == first.offset() + (long) count * first.scalar().bytes();
      if (next.isPacked() || !alike || !adjacent) {
        break;
      }
    }
    return count;
  }

  private long displacement(Slot slot) {
    return slot.offset() - slot.planeOffset();
  }

  private Value offset(Slot slot) {
    if (!node.isPlanar()) {
      return cell.position(b);
    }
    Value cells = walker.cells(node.path().getFirst());
    Value plane = b.or(b.and(b.add(cells, 15), Value.i64(-16)), Value.i64(16));
    return b.add(
        b.add(cell.cells(), b.mul(plane, slot.planeOffset())),
        b.mul(cell.number(), slot.planeBytes()));
  }
}
