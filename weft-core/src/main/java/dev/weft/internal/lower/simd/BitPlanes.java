package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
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
 * @param columns the same as a sum, with up to two bits of each weight, to which more is added
 *     without waiting for carries; the planes of a sum that is only added to are dead code
 */
record BitPlanes(List<Value> planes, List<List<Value>> columns, long low, long high) {
  private BitPlanes(List<Value> planes, long low, long high) {
    this(planes, planes.stream().map(List::of).toList(), low, high);
  }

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

  BitPlanes plus(Builder b, BitPlanes other, boolean subtracts) {
    long least = subtracts ? low - other.high : low + other.low;
    long most = subtracts ? high - other.low : high + other.high;
    List<List<Value>> sum = new ArrayList<>();
    List<Value> carries = subtracts ? List.of(plane(0).like(-1)) : List.of();
    for (int k = 0; k < width(least, most); k++) {
      List<Value> column = new ArrayList<>(carries);
      column.addAll(column(k));
      column.addAll(subtracts ? List.of(b.not(other.plane(k))) : other.column(k));
      carries = compress(b, column, 2);
      sum.add(column);
    }
    List<Value> planes = new ArrayList<>();
    carries = List.of();
    for (List<Value> each : sum) {
      List<Value> column = new ArrayList<>(each);
      column.addAll(carries);
      carries = compress(b, column, 1);
      planes.add(column.isEmpty() ? plane(0).like(0) : column.getFirst());
    }
    // With a negative term, the columns are right only modulo their width.
    return subtracts || low < 0 || other.low < 0
        ? new BitPlanes(planes, least, most)
        : new BitPlanes(planes, sum, least, most);
  }

  private List<Value> column(int k) {
    return low < 0 ? List.of(plane(k)) : k < columns.size() ? columns.get(k) : List.of();
  }

  /** Adds bits of one weight together until so many are left, and gives the carries. */
  private static List<Value> compress(Builder b, List<Value> column, int left) {
    List<Value> carries = new ArrayList<>();
    while (column.size() > left) {
      Value x = column.removeFirst();
      Value y = column.removeFirst();
      Value z = column.isEmpty() ? x.like(0) : column.removeFirst();
      Value half = b.binary(Binary.XOR, x, y);
      column.add(b.binary(Binary.XOR, half, z));
      carries.add(z.is(0) ? b.and(x, y) : choose(b, half, z, x));
    }
    return carries;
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
