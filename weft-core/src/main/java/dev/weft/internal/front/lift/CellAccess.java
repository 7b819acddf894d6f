package dev.weft.internal.front.lift;

import dev.weft.Quant;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Element;
import dev.weft.internal.storage.layout.FloatCodec;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Schema;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The operations on one cell of a field, whose index is checked, with the packing of its values.
 */
final class CellAccess {
  private final View field;
  private final Context cx;
  private final Builder b;
  private final List<Value> at;
  private final Element element;
  private final List<Slot> slots;
  private final FieldOp.Place place;
  private final Quant.@Nullable Format format;

  CellAccess(View field, List<Value> at) {
    this.field = field;
    this.cx = field.cx();
    this.b = cx.b;
    this.at = at;
    element = FieldCalls.element(field);
    slots = element.slots();
    place = field.place();
    format = element.type().packing();
  }

  static List<Value> flatten(View field, Val value) {
    return Leaves.flatten(field.cx(), FieldCalls.element(field).type().schema(), value);
  }

  Val build(List<Value> stored) {
    List<Value> leaves = new ArrayList<>();
    for (int s = 0; s < stored.size(); s++) {
      leaves.addAll(decode(unmask(stored.get(s), s)));
    }
    return Leaves.build(cx, element.type().schema(), leaves);
  }

  Val get(boolean atomic) {
    return build(emit(new FieldOp.Read(place, slots, atomic), List.of()));
  }

  void set(List<Value> leaves, boolean atomic) {
    var _ =
        element.type().isShare()
            ? swapIn(leaves, null)
            : emit(new FieldOp.Write(place, slots, atomic), encode(leaves));
  }

  /** Appends to the cell's list, and gives the new element's number, or -1 if the list is full. */
  Value append(List<Value> leaves) {
    return emit(new FieldOp.Append(place, slots), encode(leaves)).getFirst();
  }

  void add(List<Value> leaves) {
    var _ =
        element.type().isPlain()
            ? emit(new FieldOp.Add(place, slots), leaves)
            : update(leaves, Combiner.ADD);
  }

  Value compareAndSet(List<Value> expected, List<Value> leaves) {
    return emit(
            new FieldOp.Swap(place, slots),
            List.of(encode(expected).getFirst(), encode(leaves).getFirst()))
        .getFirst();
  }

  /** Folds leaves into the cell atomically, and returns what its slots held. */
  List<Value> update(List<Value> leaves, Combiner how) {
    boolean unsigned = element.type().schema().leaves().contains(char.class);
    if (element.type().isPlain()
        ? how == Combiner.ADD || !unsigned
        : how == Combiner.ADD && format instanceof Quant.Integral) {
      return emit(new FieldOp.Update(place, slots, how), encode(leaves));
    }
    return swapIn(leaves, how);
  }

  /** Updates each slot by a loop of swaps. Without a combiner, the leaves replace their share. */
  private List<Value> swapIn(List<Value> leaves, @Nullable Combiner how) {
    List<Value> old = new ArrayList<>();
    for (int s = 0; s < slots.size(); s++) {
      List<Slot> slot = List.of(slots.get(s));
      IterationHeap before = cx.world.copy();
      Loop loop = b.loop();
      Value seen = emit(new FieldOp.Read(place, slot, true), List.of()).getFirst();
      loop.end(
          b.not(
              emit(new FieldOp.Swap(place, slot), List.of(seen, combine(seen, leaves, s, how)))
                  .getFirst()));
      old.add(loop.export(seen));
      cx.world = before;
    }
    return old;
  }

  private Value combine(Value seen, List<Value> leaves, int slot, @Nullable Combiner how) {
    if (how == null) {
      return b.cast(
          seen.scalar(), codec("replace", "(J[F)J", wide(seen), floats(leaves, slot)).value());
    } else if (format == null) {
      Class<?> leaf = element.type().schema().leaves().get(slot);
      return mask(
          b.cast(
              Schema.storage(leaf),
              b.binary(
                  Op.Binary.of(how),
                  Leaves.widen(b, unmask(seen, slot), leaf),
                  Leaves.widen(b, opaque(leaves.get(slot)), leaf))),
          slot);
    } else if (format instanceof Quant.Integral) {
      Value operand = decode(encode(leaves, slot)).getFirst();
      return truncate(b.binary(Op.Binary.of(how), decode(seen).getFirst(), operand));
    }
    Val combined =
        how == Combiner.ADD
            ? codec("add", "(J[F)J", wide(seen), floats(leaves, slot))
            : codec(
                "extreme",
                "(J[FZ)J",
                wide(seen),
                floats(leaves, slot),
                Hosts.primitive(how == Combiner.MIN));
    return b.cast(seen.scalar(), combined.value());
  }

  private List<Value> emit(FieldOp.CellOp op, List<Value> values) {
    List<Value> operands = new ArrayList<>(at);
    operands.addAll(values);
    if (op instanceof FieldOp.Read) {
      return b.emit(op, operands);
    }
    field.requireWritable();
    return cx.innerLoops.change(op, operands);
  }

  private List<Value> encode(List<Value> leaves) {
    List<Value> stored = new ArrayList<>();
    for (int s = 0; s < slots.size(); s++) {
      stored.add(encode(leaves, s));
    }
    return stored;
  }

  private Value encode(List<Value> leaves, int slot) {
    if (format == null) {
      return element.type().mask(slot) == 0
          ? leaves.get(slot)
          : mask(opaque(leaves.get(slot)), slot);
    }
    return format instanceof Quant.Integral
        ? truncate(leaves.get(slot))
        : b.cast(slots.get(slot).scalar(), codec("encode", "([F)J", floats(leaves, slot)).value());
  }

  private Value opaque(Value leaf) {
    return leaf.scalar().isFloat() ? Derivatives.opaque(cx, Hint.PACKED, leaf) : leaf;
  }

  /** A leaf as it is stored against the field's background. */
  private Value mask(Value leaf, int slot) {
    long mask = element.type().mask(slot);
    return mask == 0 ? leaf : flip(asBits(slots.get(slot).scalar(), leaf), mask);
  }

  private Value unmask(Value stored, int slot) {
    long mask = element.type().mask(slot);
    return mask == 0
        ? stored
        : asBits(Schema.storage(element.type().schema().leaves().get(slot)), flip(stored, mask));
  }

  private Value flip(Value bits, long mask) {
    Value wide = b.cast(bits.scalar() == Scalar.I64 ? Scalar.I64 : Scalar.I32, bits);
    return b.cast(bits.scalar(), b.binary(Op.Binary.XOR, wide, wide.like(mask)));
  }

  private Value asBits(Scalar type, Value value) {
    return value.scalar() == type ? value : b.convert(Op.Conversion.BITS, type, value);
  }

  private Value truncate(Value integer) {
    return b.and(integer, integer.like(-1L >>> -slots.getFirst().packedBits()));
  }

  private List<Value> decode(Value bits) {
    if (format instanceof Quant.Integral(int width, boolean signed) && signed) {
      Value unused = Value.i32(32 - width);
      return List.of(
          b.binary(Op.Binary.SHIFT_RIGHT, b.binary(Op.Binary.SHIFT_LEFT, bits, unused), unused));
    } else if (format == null || format instanceof Quant.Integral) {
      return List.of(bits);
    }
    List<Value> floats = new ArrayList<>();
    for (int v = 0; v < element.type().leavesPerSlot(); v++) {
      floats.add(codec("decode", "(JI)F", wide(bits), Hosts.primitive(v)).value());
    }
    return floats;
  }

  private Val wide(Value bits) {
    return new Val.Num(b.convert(Op.Conversion.UNSIGNED, Scalar.I64, bits));
  }

  private Val floats(List<Value> leaves, int slot) {
    int count = element.type().leavesPerSlot();
    return Instances.create(
        cx,
        float[].class,
        leaves.subList(slot * count, (slot + 1) * count).stream()
            .<Val>map(leaf -> new Val.Num(opaque(leaf)))
            .toList());
  }

  private Val codec(String method, String descriptor, Val... arguments) {

    List<Val> all =
        new ArrayList<>(
            List.of(Hosts.constant(cx, Objects.requireNonNull(element.type().codec()))));
    all.addAll(List.of(arguments));
    return Calls.virtual(cx, FloatCodec.class, method, descriptor, all.toArray(new Val[0]));
  }
}
