package dev.weft.benchmarks.everyday;

import dev.weft.Field;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One job, written the obvious way in Weft and as a competent parallel stream. A step leaves the
 * same results however often it runs.
 */
public record Pair(Runnable weft, Supplier<double[]> got, Runnable java, Supplier<double[]> right) {
  static Pair of(Runnable weft, Field<? extends Number> got, Runnable java, Object right) {
    return new Pair(
        weft,
        () -> got.toList().stream().mapToDouble(Number::doubleValue).toArray(),
        java,
        () -> numbers(right));
  }

  static Pair ofArrays(Runnable weft, Object got, Runnable java, Object right) {
    return new Pair(weft, () -> numbers(got), java, () -> numbers(right));
  }

  private static double[] numbers(Object array) {
    return array instanceof Object[] rows
        ? Arrays.stream(rows).map(Pair::numbers).flatMapToDouble(Arrays::stream).toArray()
        : IntStream.range(0, Array.getLength(array))
            .mapToDouble(i -> Array.getDouble(array, i))
            .toArray();
  }

  static void parallel(int count, IntConsumer body) {
    IntStream.range(0, count).parallel().forEach(body);
  }

  /** The same for iterations that are too short to be handed out one by one. */
  static void inChunks(int count, Range body) {
    parallel(
        Math.ceilDiv(count, 4096),
        chunk -> body.run(chunk * 4096, Math.min(chunk * 4096 + 4096, count)));
  }

  interface Range {
    void run(int from, int to);
  }

  /** The first place at which the two sides' results differ by more than {@code exp} may, or -1. */
  public int mismatch() {
    double[] ours = got.get();
    double[] theirs = right.get();
    return ours.length != theirs.length
        ? 0
        : IntStream.range(0, ours.length)
            .filter(i -> !(Math.abs(ours[i] - theirs[i]) <= 1e-6 * Math.abs(theirs[i])))
            .findFirst()
            .orElse(-1);
  }
}
