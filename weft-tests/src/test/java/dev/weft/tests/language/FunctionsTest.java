package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.playsAsJava;
import static dev.weft.tests.language.Kernels.refused;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.tests.OnCompiledDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Lambdas that are not {@code Serializable}, and streams. */
class FunctionsTest {
  @SuppressWarnings("UnnecessaryLambda")
  private static final IntUnaryOperator SQUARE = x -> x * x;

  record Weighted(int key, double weight) {
    int twice() {
      return 2 * key;
    }
  }

  @OnCompiledDevices
  void capturedAndStaticLambdasAndEveryKindOfMethodReference(Device device) {
    int[] offsets = {5, -3};
    IntUnaryOperator shifted = x -> x + offsets[x & 1];
    IntUnaryOperator composed = shifted.andThen(Math::abs).compose(SQUARE);
    IntSupplier bound = new Weighted(21, 0)::twice;
    ToIntFunction<Weighted> unbound = Weighted::key;
    BiFunction<Integer, Float, Weighted> constructor = Weighted::new;
    Comparator<Weighted> order =
        Comparator.comparingDouble(Weighted::weight).reversed().thenComparingInt(Weighted::key);
    // These look like the conversions that the JVM puts round a lambda's target.
    Function<Integer, Byte> narrowed = Integer::byteValue;
    Function<Character, Integer> widened = Integer::valueOf;
    IntToLongFunction boxed = Integer::valueOf;
    sameAsJava(
        device,
        i ->
            composed.applyAsInt(i)
                + 3L * bound.getAsInt()
                + unbound.applyAsInt(constructor.apply(i, 1f))
                + 7L * order.compare(new Weighted(i, i % 3), new Weighted(500, 1))
                + narrowed.apply(i) * 11L
                + widened.apply((char) (99 * i))
                + boxed.applyAsLong(i));
  }

  private static DoubleUnaryOperator times(double factor) {
    return x -> x * factor;
  }

  @OnCompiledDevices
  void anotherLambdaIsAnotherKernelButAnotherCapturedValueIsNot(Device device) {
    double[] out = new double[1];
    List<Double> results = new ArrayList<>();
    for (DoubleUnaryOperator f : List.of(times(2), times(3), Math::sqrt, x -> x + 1)) {
      device.serial(
          () -> {
            out[0] = f.applyAsDouble(16);
          });
      results.add(out[0]);
    }
    assertThat(results).containsExactly(32.0, 48.0, 4.0, 17.0);
    assertThat(device.stats().compilations()).isEqualTo(3);
  }

  @OnCompiledDevices
  void streamsGiveJavasBits(Device device) {
    double[] x = new Random(1).doubles(64, -1e9, 1e9).toArray();
    List<Weighted> items =
        IntStream.range(0, 9).mapToObj(k -> new Weighted(k * 7 % 5, x[k])).toList();
    sameAsJava(
        device,
        i ->
            Double.doubleToLongBits(Arrays.stream(x, i % 9, 9 + i % 50).map(v -> v * v).sum())
                + IntStream.rangeClosed(1, i % 12)
                    .flatMap(a -> IntStream.range(0, a))
                    .skip(2)
                    .limit(i % 40)
                    .sum()
                + 31
                    * IntStream.iterate(
                            i % 26 + 1, v -> v != 1, v -> v % 2 == 0 ? v / 2 : 3 * v + 1)
                        .count()
                + LongStream.iterate(i, v -> v + 3)
                    .filter(v -> v % 7 == 0)
                    .findFirst()
                    .orElseThrow()
                + items.stream()
                    .limit(i % 10)
                    .max(Comparator.comparingInt(Weighted::key))
                    .map(w -> (long) w.weight())
                    .orElse(5L)
                + (IntStream.range(2, i % 30).noneMatch(d -> i % d == 0) ? 1 << 20 : 0)
                + (long) DoubleStream.of(i, 2, 90).dropWhile(v -> v > 500).average().orElse(-1)
                + Arrays.hashCode(IntStream.of(i % 5, 3, i % 7).sorted().distinct().toArray()));
  }

  @OnCompiledDevices
  @SuppressWarnings("StreamResourceLeak")
  void streamsAreAsLazyAndAsStrictAsJavas(Device device) {
    playsAsJava(
        device,
        4,
        (n, log) -> {
          log[1] = IntStream.range(0, 9).peek(_ -> log[0]++).filter(v -> v >= n).limit(2).sum();
          log[2] = (int) IntStream.range(0, n).map(v -> 1 / v).count();
          IntStream once = IntStream.range(1, n);
          log[3] = once.min().getAsInt();
          log[4] = n == 3 ? once.sum() : 0;
        });
    refused(
        device,
        "cannot use collectors",
        i -> IO.println(Stream.of(i).collect(Collectors.counting())));
  }
}
