package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.tests.DeviceName;
import dev.weft.tests.ExactFloats;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

class FloatsTest {
  interface Curve extends DoubleUnaryOperator, Serializable {}

  /** Java's bound for the function, and one more unit for that of {@link StrictMath}. */
  private static void assertWithin(
      Device device, double ulps, Curve compiled, DoubleUnaryOperator strict) {
    double[] x = new double[2000];
    var random = new SplittableRandom(1);
    Arrays.setAll(
        x,
        n -> random.nextDouble(-1, 1) * Math.scalb(1.0, random.nextInt(-8, n % 10 == 0 ? 900 : 8)));
    double[] special = {
      0,
      -0.0,
      1,
      -1,
      Double.NaN,
      Double.POSITIVE_INFINITY,
      Double.NEGATIVE_INFINITY,
      Double.MIN_VALUE
    };
    System.arraycopy(special, 0, x, 0, special.length);
    double[] y = new double[x.length];
    device.forEach(x.length, n -> y[n] = compiled.applyAsDouble(x[n]));
    for (int n = 0; n < x.length; n++) {
      double expected = strict.applyAsDouble(x[n]);
      if (!ExactFloats.arePromisedOn(device) && (isDenormal(x[n]) || isDenormal(expected))) {
        continue;
      }
      if (Double.isFinite(expected) && expected != 0) {
        assertThat(Math.abs(y[n] - expected))
            .as("at %s", x[n])
            .isLessThanOrEqualTo((ulps + 1) * Math.ulp(expected));
      } else {
        assertThat(Double.valueOf(y[n])).as("at %s", x[n]).isEqualTo(Double.valueOf(expected));
      }
    }
  }

  @OnCompiledDevices
  void trigonometryKeepsJavasBounds(Device device) {
    assertWithin(device, 1, Math::sin, StrictMath::sin);
    assertWithin(device, 1, Math::cos, StrictMath::cos);
    assertWithin(device, 1.25, Math::tan, StrictMath::tan);
    assertWithin(device, 1, Math::asin, StrictMath::asin);
    assertWithin(device, 1, Math::acos, StrictMath::acos);
    assertWithin(device, 1, Math::atan, StrictMath::atan);
    assertWithin(device, 2, x -> Math.atan2(x, 1 - x), x -> StrictMath.atan2(x, 1 - x));
  }

  @OnCompiledDevices
  void powersAndLogarithmsKeepJavasBounds(Device device) {
    assertWithin(device, 1, Math::exp, StrictMath::exp);
    assertWithin(device, 1, Math::expm1, StrictMath::expm1);
    assertWithin(device, 1, Math::log, StrictMath::log);
    assertWithin(device, 1, Math::log10, StrictMath::log10);
    assertWithin(device, 1, Math::log1p, StrictMath::log1p);
    assertWithin(device, 1, Math::cbrt, StrictMath::cbrt);
    assertWithin(device, 2.5, Math::sinh, StrictMath::sinh);
    assertWithin(device, 2.5, Math::cosh, StrictMath::cosh);
    assertWithin(device, 2.5, Math::tanh, StrictMath::tanh);
    assertWithin(device, 1, x -> Math.pow(x, 3 - x), x -> StrictMath.pow(x, 3 - x));
    assertWithin(device, 1.5, x -> Math.hypot(x, 3), x -> StrictMath.hypot(x, 3));
  }

  @OnEveryDevice
  void nothingIsFusedOrReassociated(Device device) {
    sameAsJava(device, i -> Float.floatToIntBits(i * 0.1f * (i * 0.3f) - i * 0.7f));
    sameAsJava(device, i -> Double.doubleToLongBits((i * 0.1 + 1e15) - 1e15 + i * 0.3 * 3 * 7));
    sameAsJava(
        device,
        i -> {
          float sum = 0;
          for (int n = 0; n < i; n++) {
            sum += 0.1f * (n + 1);
          }
          return Float.floatToIntBits(sum);
        });
  }

  private static boolean isDenormal(double x) {
    return x != 0 && Math.abs(x) < Double.MIN_NORMAL;
  }

  private static float[] evaluate(Device device, Kernels.Formula bits) {
    float[] results = new float[Kernels.COUNT];
    device.forEach(results.length, i -> results[i] = Float.intBitsToFloat((int) bits.at(i)));
    return results;
  }

  /** Vulkan allows a quotient 2.5 last places, and a root two more, as the inverse of another. */
  @OnEveryDevice
  void divisionAndRootsGiveJavasBitsOrAreAsCloseAsDriversMustBe(Device device) {
    Kernels.Formula formula =
        i -> Float.floatToRawIntBits(i % 2 == 0 ? (i - 500) / (i + 3f) : (float) Math.sqrt(i));
    float[] results = evaluate(device, formula);
    for (int i = 0; i < results.length; i++) {
      float exact = Float.intBitsToFloat((int) formula.at(i));
      assertThat(Math.abs(results[i] - exact))
          .as("at %d", i)
          .isLessThanOrEqualTo(ExactFloats.arePromisedOn(device) ? 0 : 5 * Math.ulp(exact));
    }
  }

  @OnEveryDevice
  void zerosKeepTheirSigns(Device device) {
    sameAsJava(
        device,
        i -> {
          float x = i - 500;
          return (Float.floatToIntBits(x * 0f) * 31L + Float.floatToIntBits(x * 0f + 0f)) * 31
              + Float.floatToIntBits(0f - x * 0f);
        });
  }

  @OnEveryDevice
  void denormalsGiveJavasBitsUnlessADriverFlushesThem(Device device) {
    Kernels.Formula formula = i -> Float.floatToRawIntBits((i - 500) * Float.MIN_VALUE * 0.5f);
    float[] results = evaluate(device, formula);
    for (int i = 0; i < results.length; i++) {
      if (ExactFloats.arePromisedOn(device) || results[i] != 0) {
        assertThat(Float.floatToRawIntBits(results[i]))
            .as("at %d", i)
            .isEqualTo((int) formula.at(i));
      }
    }
    if (ExactFloats.arePromisedOn(device)) {
      sameAsJava(
          device,
          i -> {
            float x = (i - 500) * Float.MIN_VALUE;
            return Float.floatToIntBits(x / -x + 1f / (i - 7));
          });
    }
  }

  @OnCompiledDevices
  void reductionsGiveTheSameBitsForAnyNumberOfThreads(DeviceName name) {
    Set<List<Double>> results = new HashSet<>();
    for (int threads : new int[] {1, 2, 7}) {
      try (Device device = name.withThreads(threads).open()) {
        Field<Float> sparse =
            device.root().pointer(Axes.IJ, 30).dense(Axes.IJ, 8).place(Float.class);
        device.forEach(200, 200, (i, j) -> sparse.set(i, j, 1f / (i * j + 1)));
        Domain range = device.range(300_007);
        for (int launch = 0; launch < 2; launch++) {
          results.add(
              List.of(
                  range.sum(i -> 1.0 / (i % 1000 - 499.3)),
                  sparse.sum((i, j) -> sparse.get(i, j) / 3.0),
                  range.min(i -> i * -0.0)));
        }
      }
    }
    assertThat(results).hasSize(1);
  }

  @OnEveryDevice
  void reductionsOfNothingAndOfNaN(Device device) {
    assertThat(device.range(0).sum(i -> 1)).isZero();
    assertThat(device.range(0).max(i -> 1)).isEqualTo(Double.NEGATIVE_INFINITY);
    assertThat(device.range(100).min(i -> i == 77 ? Double.NaN : i)).isNaN();
    assertThat(device.range(1000).sum(i -> i + 0.5f)).isEqualTo(500_000);
  }

  @OnEveryDevice
  void comparisonsOfExtremesSeeEveryNaN(Device device) {
    float[] special = {Float.NaN, -0f, 0f, 1, Float.NEGATIVE_INFINITY};
    int[] answers = new int[625];
    Comparisons all =
        i -> {
          float a = special[i % 5];
          float b = special[i / 5 % 5];
          float c = special[i / 25 % 5];
          float d = special[i / 125];
          float enter = Math.max(Math.max(Math.min(a, b), c), 0);
          float leave = i % 2 == 0 ? Math.min(Math.max(a, d), b) : c;
          return (enter < leave ? 1 : 0)
              | (enter >= d ? 2 : 0)
              | (leave != a ? 4 : 0)
              | (enter == leave ? 8 : 0)
              | (Float.isNaN(leave) ? 16 : 0)
              | (Float.compare(Math.min(c, d), 0f) < 0 ? 32 : 0);
        };
    device.forEach(answers.length, i -> answers[i] = all.applyAsInt(i));
    assertThat(answers).isEqualTo(IntStream.range(0, answers.length).map(all).toArray());
  }

  interface Comparisons extends IntUnaryOperator, Serializable {}

  @OnCompiledDevices
  void theLesserOfAFloatAndMinusInfinityIsNotFinite(Device device) {
    Field<Integer> finite = device.field(Integer.class, 9);
    finite.forEach(
        i -> {
          float x = i - 4;
          float least = x <= Float.NEGATIVE_INFINITY ? x : Float.NEGATIVE_INFINITY;
          finite.set(i, Float.isFinite(least) ? 1 : 0);
        });
    assertThat(finite.toInts()).containsOnly(0);
  }
}
