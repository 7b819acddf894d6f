package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.tree.Bits;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds an access to packed values that lie in a row, a word for each group of lanes.
 *
 * <p>A load also reads what lies under masked lanes. That is at most {@link #MOST_WORDS} words from
 * a lane that is on, and every allocation has that much room on both sides.
 */
final class PackedRows {
  /** How many bits one 64-bit load is sure to cover. */
  static final int WORD_BITS = 57;

  private static final int MOST_WORDS = 4;

  private final Widener w;
  private final Builder b;
  private final Instruction access;
  private final long stride;
  private final int group;
  private final Value iota;

  PackedRows(Widener widener, Instruction access) {
    this.w = widener;
    this.b = widener.b;
    this.access = access;
    stride = widener.uniformity.of(access.operand(1));
    group = group(stride, widener.lanes);
    iota = b.value(new Op.Iota(new Type(Scalar.I32, w.lanes)));
  }

  static boolean covers(Instruction access, Uniformity uniformity, int lanes) {
    long stride = uniformity.of(access.operand(1));
    return uniformity.isUniform(access.operand(0))
        && stride >= ((Op.Packed) access.op()).width()
        && stride <= WORD_BITS / 2
        && lanes / group(stride, lanes) <= MOST_WORDS;
  }

  private static int group(long stride, int lanes) {
    return Math.min(Integer.highestOneBit((int) (WORD_BITS / stride)), lanes);
  }

  List<Value> build(Value mask) {
    return switch ((Op.Packed) access.op()) {
      case Op.LoadBits load -> List.of(load(load));
      case Op.StoreBits(int width) -> store(width, mask);
    };
  }

  private Value firstBit(int lane) {
    return b.add(w.scalar(access.operand(1)), lane * stride);
  }

  /** Where each lane's value starts in its group's word. */
  private Value shifts(Scalar word) {
    return b.cast(word, b.mul(b.and(iota, iota.like(group - 1)), stride));
  }

  private Value load(Op.LoadBits load) {
    int bits = (int) (group * stride);
    if (stride == 1 && group == w.lanes) {
      Value row = Unpacking.load(b, w.scalar(access.operand(0)), firstBit(0), bits, load.order());
      return b.convert(
          Op.Conversion.UNSIGNED,
          load.scalar(),
          b.value(new Op.BitsMask(w.lanes), b.convert(Op.Conversion.UNSIGNED, Scalar.I64, row)));
    }
    Scalar word = bits <= 32 ? Scalar.I32 : Scalar.I64;
    Value words = Value.undefined(new Type(word, w.lanes));
    for (int lane = 0; lane < w.lanes; lane += group) {
      Value loaded =
          b.cast(
              word,
              Unpacking.load(b, w.scalar(access.operand(0)), firstBit(lane), bits, load.order()));
      words = b.select(b.less(iota, iota.like(lane)), words, w.splat(loaded));
    }
    Value values =
        b.cast(load.scalar(), b.binary(Binary.UNSIGNED_SHIFT_RIGHT, words, shifts(word)));
    return b.and(values, values.like(-1L >>> -load.width()));
  }

  private List<Value> store(int width, Value mask) {
    Value values = w.vector(access.operand(2));
    for (int lane = 0; lane < w.lanes; lane += group) {
      Value own =
          group == w.lanes ? mask : b.and(mask, b.within(b.add(iota, -lane), iota.like(group)));
      Value bits = pack(values, own, lane);
      Value changed = pack(values.like(-1L >>> -width), own, lane);
      replace(firstBit(lane), bits, changed);
    }
    return List.of();
  }

  /** Whole, aligned bytes have no neighbours to spare, and so need no compare-and-swap. */
  private void replace(Value bit, Value bits, Value changed) {
    Value base = w.scalar(access.operand(0));
    long count = group * stride;
    long size = Long.lowestOneBit(count | 32);
    Value whole =
        b.and(
            b.equal(changed, Value.i64((1L << count) - 1)),
            b.not(b.nonZero(b.and(bit, Value.i64(size - 1)))));
    var _ =
        b.choose(
            size >= 8 ? whole : Value.FALSE,
            () -> {
              List<Value> operands =
                  new ArrayList<>(List.of(base, b.binary(Binary.SHIFT_RIGHT, bit, Value.i64(3))));
              for (int at = 0; at < count; at += (int) size) {
                operands.add(b.cast(Scalar.integer(size), b.shiftRight(bits, at)));
              }
              return b.emit(new Op.Store(0, Op.Order.PLAIN, Op.ANY_SPACE, -1), operands);
            },
            () ->
                b.emit(
                    new Op.Call(Routines.get(Bits.class, "replace"), Op.Sharing.NONE),
                    List.of(base, bit, bits, changed)));
  }

  /** One word of the values of a group's lanes that are on. */
  private Value pack(Value values, Value on, int firstLane) {
    if (stride == 1) {
      return b.shiftRight(w.bits(b.and(on, b.nonZero(values))), firstLane);
    }
    Value placed =
        b.binary(
            Binary.SHIFT_LEFT,
            b.convert(Op.Conversion.UNSIGNED, Scalar.I64, values),
            shifts(Scalar.I64));
    return b.value(Op.Lanes.SUM, b.select(on, placed, placed.like(0)));
  }
}
