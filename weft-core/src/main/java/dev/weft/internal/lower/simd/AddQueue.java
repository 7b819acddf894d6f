package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The vectors of scattered adds, all of one kind, that a thread has yet to make. A slot holds each
 * lane's address, then each lane's record, and then the mask.
 */
final class AddQueue {
  private static final Value PRIVATE = Value.i32(Op.AddMode.PRIVATE_COPY.ordinal());

  /**
   * What the adds of a queue have in common.
   *
   * @param terms the type that they wait in, which may be half as wide as their sums
   */
  record Kind(Type terms, Scalar sums, int count, Op.Binary how) {
    /** The scalars from one lane's record to the next. */
    int step() {
      return count == 3 ? 4 : count;
    }

    long recordBytes() {
      return (long) step() * terms.scalar().bytes();
    }

    long records() {
      return 8L * terms.lanes();
    }

    long mask() {
      return records() + recordBytes() * terms.lanes();
    }

    long slotBytes() {
      return Math.ceilDiv(mask() + 8, ScratchSpace.LINE) * ScratchSpace.LINE;
    }
  }

  private final Builder b;
  private final Kind kind;
  private final long start;
  private final Op.Accumulator usedBytes;

  /** The lanes that are off in any slot. */
  private final Op.Accumulator gaps;

  private final Function drain;

  /** Takes the first of two numbers that no other accumulator has. */
  AddQueue(Builder b, Kind kind, int slots, ScratchSpace scratch, int id) {
    this.b = b;
    this.kind = kind;
    start = scratch.take(slots * kind.slotBytes());
    usedBytes = new Op.Accumulator(id, Type.I64, Op.Binary.ADD);
    gaps = new Op.Accumulator(id + 1, Type.I64, Op.Binary.OR);
    drain = drainRoutine("drain_adds." + id);
  }

  void push(Value addresses, List<Value> terms, Value mask) {
    Value slot = b.add(ScratchSpace.address(b, start), used(kind.slotBytes()));
    Value all = mask.like(1);
    b.effect(new Op.VectorStore(0, 8, false), slot, Value.i64(0), all, addresses);
    int bytes = kind.terms().scalar().bytes();
    long at = kind.records();
    for (Value records : zipped(terms)) {
      b.effect(new Op.VectorStore(at, bytes, false), slot, Value.i64(0), all, records);
      at += (long) bytes * kind.terms().lanes();
    }
    Value on = b.value(Op.Lanes.MASK_BITS, mask);
    b.effect(new Op.Store(kind.mask(), Op.Order.PLAIN, Op.LOCAL_SPACE, -1), slot, Value.i64(0), on);
    if (!mask.is(1)) {
      b.effect(new Op.Accumulate(gaps), b.value(Op.Lanes.MASK_BITS, b.not(mask)));
    }
  }

  /** Vectors of whole records, in the order that is cheapest to make: see {@link #position}. */
  private List<Value> zipped(List<Value> terms) {
    List<Value> rows = new ArrayList<>(terms);
    rows.addAll(terms.subList(0, kind.step() - terms.size()));
    for (int width = 1; width < kind.step(); width *= 2) {
      List<Value> next = new ArrayList<>();
      for (int r = 0, half = rows.size() / 2; r < half; r++) {
        next.add(b.value(Op.Lanes.ZIP_LOW, rows.get(r), rows.get(half + r)));
        next.add(b.value(Op.Lanes.ZIP_HIGH, rows.get(r), rows.get(half + r)));
      }
      rows = next;
    }
    return rows;
  }

  /** How many records come before a lane's. Each four lanes are dealt out to the vectors. */
  private Value position(Builder r, Value lane) {
    int shift = Integer.numberOfTrailingZeros(4 / kind.step());
    Value vector = r.shiftRight(r.and(lane, lane.like(3)), shift);
    Value within =
        r.add(r.mul(r.shiftRight(lane, 2), 1L << shift), r.and(lane, lane.like((1L << shift) - 1)));
    return r.add(r.mul(vector, kind.terms().lanes() / kind.step()), within);
  }

  /** The bytes in use, which then grow by some. */
  private Value used(long more) {
    Value used = b.value(new Op.Total(usedBytes));
    b.effect(new Op.Accumulate(usedBytes), b.add(used, more));
    return used;
  }

  /** Makes all the adds if there are at least so many slots of them. */
  void drainAt(int slots) {
    b.when(
        b.less(Value.i64((slots - 1) * kind.slotBytes()), used(0)),
        () ->
            b.effect(
                new Op.Call(drain, Op.Sharing.NONE),
                ScratchSpace.address(b, start),
                b.value(new Op.Total(usedBytes)),
                b.value(new Op.Total(gaps))));
  }

  /** Lanes without gaps go through all slots one after another. The rest go slot by slot. */
  private Function drainRoutine(String name) {
    var r = new Builder();
    Value first = r.parameter(Type.I64);
    Value bytes = r.parameter(Type.I64);
    Value broken = r.parameter(Type.I64);
    Value whole = r.and(r.not(broken), Value.i64(-1L >>> -kind.terms().lanes()));
    forEachLane(r, whole, lane -> forEachSlot(r, bytes, slot -> add(r, first, slot, lane)));
    var mask = new Op.Load(Scalar.I64, 1, kind.mask(), Op.Order.PLAIN, Op.LOCAL_SPACE);
    r.when(
        r.nonZero(broken),
        () ->
            forEachSlot(
                r,
                bytes,
                slot ->
                    forEachLane(
                        r,
                        r.and(r.value(mask, first, slot), broken),
                        lane -> add(r, first, slot, lane))));
    return r.finish(name, List.of());
  }

  private static void forEachLane(Builder r, Value lanes, Consumer<Value> body) {
    r.when(
        r.nonZero(lanes),
        () -> {
          Loop loop = r.loop();
          Value left = loop.carry(lanes);
          body.accept(r.unary(Op.Unary.TRAILING_ZEROS, left));
          Value rest = r.and(left, r.add(left, -1));
          loop.next(left, rest);
          loop.end(r.nonZero(rest));
        });
  }

  private void forEachSlot(Builder r, Value bytes, Consumer<Value> body) {
    Loop loop = r.loop();
    Value slot = loop.carry(Value.i64(0));
    body.accept(slot);
    loop.next(slot, r.add(slot, kind.slotBytes()));
    loop.end(r.less(r.add(slot, kind.slotBytes()), bytes));
  }

  /** Builds one lane's add of one slot, in pieces whose lengths are powers of two. */
  private void add(Builder r, Value first, Value slot, Value lane) {
    var address = new Op.Load(Scalar.I64, 1, 0, Op.Order.PLAIN, Op.LOCAL_SPACE);
    Value cell = r.value(address, r.add(first, r.mul(lane, 8)), slot);
    Value record = r.add(first, r.mul(position(r, lane), kind.recordBytes()));
    Scalar scalar = kind.terms().scalar();
    for (int done = 0, piece; done < kind.count(); done += piece) {
      piece = Integer.highestOneBit(kind.count() - done);
      long from = kind.records() + (long) done * scalar.bytes();
      var add = new Op.AddTo(1, (long) done * kind.sums().bytes(), kind.how());
      if (piece == 1) {
        var load = new Op.Load(scalar, 1, from, Op.Order.PLAIN, Op.LOCAL_SPACE);
        r.effect(
            add, cell, Value.i64(0), PRIVATE, r.cast(kind.sums(), r.value(load, record, slot)));
      } else {
        Value all = Value.constant(new Type(Scalar.BOOL, piece), 1);
        var load = new Op.VectorLoad(scalar, 1, from, scalar.bytes(), Op.Order.PLAIN);
        Value terms = r.cast(kind.sums(), r.value(load, record, slot, all));
        CopyAdds.contiguous(r, add, cell, Value.i64(0), PRIVATE, terms, all);
      }
    }
  }
}
