package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.math.BigInteger;

/**
 * Gathers the parts of a reduction in the {@link Control} buffer, in such a way that their order
 * cannot matter. A sum is kept exactly, as whole numbers of the least double, and rounded once.
 */
public final class Totals {
  /** For a minimum or a maximum, a number that grows with the best value so far. */
  private static final int EXTREME = 0;

  /** Which of NaN and the two infinities a sum has met. */
  private static final int SPECIALS = 8;

  private static final int SUMS = 16;

  /** 32-bit digits for the 2,098 bits of a double's range, and for carries. */
  private static final int DIGITS = 68;

  /** Groups spread over this many copies, each a sum of positive terms and one of negative. */
  private static final int COPIES = 4;

  public static final int BYTES = SUMS + COPIES * 2 * DIGITS * 4;

  private static final int NAN = 1;
  private static final int POSITIVE_INFINITY = 2;
  private static final int NEGATIVE_INFINITY = 4;
  private static final long INFINITY = 0x7FFL << 52;

  private Totals() {}

  /** Builds the folding in of a double. */
  static void fold(Builder b, Combiner how, Value term) {
    Words control = Words.control(b);
    Value bits = b.convert(Op.Conversion.BITS, Scalar.I64, term);
    Value magnitude = b.and(bits, Value.i64(Long.MAX_VALUE));
    Value negative = b.less(bits, Value.i64(0));
    Value nan = b.less(Value.i64(INFINITY), magnitude);
    if (how != Combiner.ADD) {
      Value ordered = b.select(negative, b.not(magnitude), magnitude);
      Value key =
          b.select(nan, Value.i64(Long.MAX_VALUE), how == Combiner.MIN ? b.not(ordered) : ordered);
      var _ = control.atomic(Op.Binary.MAX, Value.i64(Control.TOTALS + EXTREME), key);
      return;
    }
    Value finite = b.less(magnitude, Value.i64(INFINITY));
    Value special =
        b.select(
            nan,
            Value.i32(NAN),
            b.select(negative, Value.i32(NEGATIVE_INFINITY), Value.i32(POSITIVE_INFINITY)));
    b.when(b.not(finite), () -> control.raise(Value.i64(Control.TOTALS + SPECIALS), special));
    b.when(b.and(finite, b.nonZero(magnitude)), () -> add(control, magnitude, negative));
  }

  private static void add(Words control, Value magnitude, Value negative) {
    Builder b = control.b();
    Value exponent = b.binary(Op.Binary.MAX, b.add(b.shiftRight(magnitude, 52), -1), Value.i64(0));
    Value significand = b.sub(magnitude, b.mul(exponent, 1L << 52));
    Value shift = b.and(exponent, Value.i64(31));
    Value copy = b.index(b.and(b.value(GridOp.Where.GROUP), Value.i32(COPIES - 1)));
    Value sum = b.add(b.mul(copy, 2), b.select(negative, Value.i64(1), Value.i64(0)));
    Value first =
        b.add(
            b.mul(b.add(b.mul(sum, DIGITS), b.shiftRight(exponent, 5)), 4), Control.TOTALS + SUMS);
    Value lowest = b.cast(Scalar.I32, b.binary(Op.Binary.SHIFT_LEFT, significand, shift));
    Value above =
        b.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, significand, b.sub(Value.i64(32), shift));
    Loop loop = b.loop();
    Value position = loop.carry(first);
    Value digit = loop.carry(lowest);
    Value rest = loop.carry(above);
    Value carry = b.within(b.add(control.atomic(Op.Binary.ADD, position, digit), digit), digit);
    Value left = b.add(rest, b.select(carry, Value.i64(1), Value.i64(0)));
    loop.next(position, b.add(position, 4));
    loop.next(digit, b.cast(Scalar.I32, left));
    loop.next(rest, b.shiftRight(left, 32));
    loop.end(b.nonZero(left));
  }

  /** The bytes that a reduction starts from. */
  public static MemorySegment empty() {
    long[] words = new long[BYTES / 8];
    words[EXTREME / 8] = Long.MIN_VALUE;
    return MemorySegment.ofArray(words);
  }

  /** The result of a reduction, from the bytes that it has left. */
  public static double result(Combiner how, MemorySegment totals) {
    if (how != Combiner.ADD) {
      long key = totals.get(ValueLayout.JAVA_LONG, EXTREME);
      long ordered = how == Combiner.MIN ? ~key : key;
      if (key == Long.MIN_VALUE || key == Long.MAX_VALUE) {
        return key < 0 ? how.identity() : Double.NaN;
      }
      return Double.longBitsToDouble(ordered < 0 ? ~ordered | Long.MIN_VALUE : ordered);
    }
    return switch (totals.get(ValueLayout.JAVA_INT, SPECIALS)) {
      case 0 -> round(exactSum(totals));
      case POSITIVE_INFINITY -> Double.POSITIVE_INFINITY;
      case NEGATIVE_INFINITY -> Double.NEGATIVE_INFINITY;
      default -> Double.NaN;
    };
  }

  private static BigInteger exactSum(MemorySegment totals) {
    BigInteger sum = BigInteger.ZERO;
    for (int digit = 0; digit < DIGITS; digit++) {
      long net = 0;
      for (int s = 0; s < 2 * COPIES; s++) {
        long part =
            Integer.toUnsignedLong(
                totals.get(ValueLayout.JAVA_INT, SUMS + 4L * (s * DIGITS + digit)));
        net += s % 2 == 0 ? part : -part;
      }
      sum = net == 0 ? sum : sum.add(BigInteger.valueOf(net).shiftLeft(32 * digit));
    }
    return sum;
  }

  /** The bits that do not fit a long are kept as one, which is enough to round by. */
  private static double round(BigInteger sum) {
    BigInteger magnitude = sum.abs();
    int dropped = Math.max(magnitude.bitLength() - 62, 0);
    long sticky = sum.signum() != 0 && magnitude.getLowestSetBit() < dropped ? 1 : 0;
    double rounded =
        Math.scalb((double) (magnitude.shiftRight(dropped).longValue() | sticky), dropped - 1074);
    return sum.signum() < 0 ? -rounded : rounded;
  }
}
