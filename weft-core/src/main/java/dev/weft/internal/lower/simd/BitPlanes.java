package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Value;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A small integer, or a condition, for each bit of a vector of words. Plane {@code k} holds bit
 * {@code k} of them all, in two's complement.
 *
 * @param planes as many as the interval from {@code low} to {@code high} needs, and at least one
 */
record BitPlanes(List<Value> planes, long low, long high) {
  /** Takes what builds each plane. */
  static BitPlanes of(long low, long high, IntFunction<Value> plane) {
    return new BitPlanes(IntStream.range(0, width(low, high)).mapToObj(plane).toList(), low, high);
  }

  static BitPlanes bit(Value plane) {
    return new BitPlanes(List.of(plane), 0, 1);
  }

  static int width(long low, long high) {
    int magnitude = Long.SIZE - Long.numberOfLeadingZeros(Math.max(high, ~low));
    return low < 0 ? magnitude + 1 : Math.max(magnitude, 1);
  }

  int size() {
    return (int) (high - low + 1);
  }

  Value plane(int k) {
    Value top = planes.getLast();
    return k < planes.size() ? planes.get(k) : low < 0 ? top : top.like(0);
  }

  /** A ripple-carry adder. */
  BitPlanes plus(Builder b, BitPlanes other, boolean subtracts) {
    Value[] carry = {plane(0).like(subtracts ? -1 : 0)};
    return of(
        subtracts ? low - other.high : low + other.low,
        subtracts ? high - other.low : high + other.high,
        k -> {
          Value term = subtracts ? b.not(other.plane(k)) : other.plane(k);
          Value half = b.binary(Binary.XOR, plane(k), term);
          Value sum = b.binary(Binary.XOR, half, carry[0]);
          carry[0] = b.or(b.and(plane(k), term), b.and(half, carry[0]));
          return sum;
        });
  }

  /** AND, OR or XOR. */
  BitPlanes bitwise(Builder b, Binary op, BitPlanes other) {
    long least = Math.min(low, other.low);
    int width = width(least, Math.max(high, other.high));
    long most = (1L << (least < 0 ? width - 1 : width)) - 1;
    return of(
        least < 0 ? ~most : 0,
        (least >= 0 && op == Binary.AND) ? Math.min(high, other.high) : most,
        k -> b.binary(op, plane(k), other.plane(k)));
  }

  static BitPlanes select(Builder b, Value condition, BitPlanes set, BitPlanes clear) {
    return of(
        Math.min(set.low, clear.low),
        Math.max(set.high, clear.high),
        k -> choose(b, condition, set.plane(k), clear.plane(k)));
  }

  /** A plane that is, for each bit, the one that goes with its integer. */
  Value lookUp(Builder b, LongFunction<Value> entry) {
    return Objects.requireNonNull(lookUp(b, entry, planes.size(), 0));
  }

  /** The same where the planes from {@code k} up make {@code known}; null if they never do. */
  private @Nullable Value lookUp(Builder b, LongFunction<Value> entry, int k, long known) {
    boolean signed = k == planes.size() && low < 0;
    if (!signed && (known > high || known + (1L << k) <= low)) {
      return null;
    } else if (k == 0) {
      return entry.apply(known);
    }
    long weight = signed ? -(1L << (k - 1)) : 1L << (k - 1);
    Value set = lookUp(b, entry, k - 1, known + weight);
    Value clear = lookUp(b, entry, k - 1, known);
    return set == null ? clear : clear == null ? set : choose(b, planes.get(k - 1), set, clear);
  }

  private static Value choose(Builder b, Value condition, Value set, Value clear) {
    if (set.equals(clear)) {
      return set;
    } else if (set.is(-1)) {
      return b.or(condition, clear);
    } else if (clear.is(-1)) {
      return b.or(b.not(condition), set);
    }
    return b.or(b.and(condition, set), b.and(b.not(condition), clear));
  }
}
