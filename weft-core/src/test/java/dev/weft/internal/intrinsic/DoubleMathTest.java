package dev.weft.internal.intrinsic;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DoubleMathTest {
  /** The double that is nearest to a multiple of pi/2. */
  private static final double HARDEST_ANGLE = 6381956970095103.0 * 0x1p797;

  private static final double[] EDGES =
      DoubleStream.of(
              0,
              Double.MIN_VALUE,
              3 * Double.MIN_VALUE,
              Double.MIN_NORMAL,
              0x1p-53,
              0.5,
              Math.nextDown(1.0),
              1,
              Math.nextUp(1.0),
              2,
              2.5,
              3,
              709.782712893384,
              709.7827128933841,
              710.4758600739439,
              710.475860073944,
              745,
              746,
              1074,
              0x1p32,
              0x1p52 + 1,
              0x1p53,
              HARDEST_ANGLE,
              Double.MAX_VALUE,
              Double.POSITIVE_INFINITY,
              Double.NaN)
          .flatMap(x -> DoubleStream.of(x, -x))
          .toArray();

  static List<DoubleFunction> substitutes() {
    return DoubleFunction.substitutes();
  }

  static Stream<DoubleFunction> functions() {
    return Stream.concat(substitutes().stream(), DoubleFunction.extras().stream());
  }

  @ParameterizedTest
  @MethodSource("functions")
  void keepsItsBound(DoubleFunction f) {
    Worst worst = f.worst(300);
    for (double x : EDGES) {
      worst = worst.or(f.error(x, 1), x, 1);
    }
    assertThat(worst.ulps()).as("%s", worst).isLessThan(f.bound());
  }

  /**
   * Two results within an ulp of the truth are neighbours, so this covers more arguments cheaply.
   */
  @ParameterizedTest
  @MethodSource("substitutes")
  void staysBesideStrictMath(DoubleFunction f) {
    Worst worst = Worst.NONE;
    for (double x : EDGES) {
      for (double y : EDGES) {
        worst = worst.or(stepsFromStrict(f, x, y), x, y);
      }
    }
    SplittableRandom random = new SplittableRandom(2);
    for (int i = 0; i < 30_000; i++) {
      double x = f.argument(random);
      double y = f.argument(random);
      worst = worst.or(stepsFromStrict(f, x, y), x, y);
    }
    // StrictMath itself can be more than an ulp out for these.
    boolean looseOracle = List.of("log10", "sinh", "cosh", "tanh").contains(f.name());
    assertThat(worst.ulps()).as("%s", worst).isLessThanOrEqualTo(looseOracle ? 3 : 1);
  }

  @ParameterizedTest
  @MethodSource("substitutes")
  void neverStepsAgainstTheTrueFunction(DoubleFunction f) {
    SplittableRandom random = new SplittableRandom(3);
    Worst worst = Worst.NONE;
    for (int i = 0; i < Integer.getInteger("weft.samples", 30_000); i++) {
      double x = f.argument(random);
      double before = f.ours().applyAsDouble(x, 0.7);
      double after = f.ours().applyAsDouble(Math.nextUp(x), 0.7);
      double slope =
          switch (f.name()) {
            case "sin" -> Math.abs(x) < 1e6 ? Math.cos(x) + Math.cos(Math.nextUp(x)) : 0;
            case "cos" -> Math.abs(x) < 1e6 ? -Math.sin(x) - Math.sin(Math.nextUp(x)) : 0;
            case "tan" -> Math.abs(x) < 1e6 && Math.abs(before) < 1e6 ? 1 : 0;
            case "acos" -> -1;
            case "cosh", "hypot" -> x;
            default -> 1;
          };
      worst = worst.or(Math.signum(slope) * (before - after) / Math.ulp(before), x, 0.7);
    }
    assertThat(worst).isEqualTo(Worst.NONE);
  }

  @Test
  void integerPowersAreExact() {
    for (int base = 2; base < 1000; base++) {
      long power = base;
      for (int n = 1; power < 1L << 53; n++, power *= base) {
        assertThat(DoubleMath.pow(-base, n)).isEqualTo((double) (n % 2 == 0 ? power : -power));
      }
    }
    for (int k = -1074; k < 1024; k++) {
      assertThat(DoubleMath.pow(2, k)).isEqualTo(Math.scalb(1.0, k));
      assertThat(DoubleExtras.log2(Math.scalb(1.0, k))).isEqualTo((double) k);
    }
    for (double x : EDGES) {
      assertThat(bits(DoubleMath.pow(x, 1))).isEqualTo(bits(x));
    }
  }

  @Test
  void rootsAndLogarithmsOfWholePowersAreExact() {
    for (int n = -307; n <= 308; n++) {
      assertThat(DoubleMath.log10(Double.parseDouble("1e" + n))).isEqualTo((double) n);
    }
    for (double n = 1; n < 200_000; n += 997) {
      assertThat(DoubleMath.cbrt(-n * n * n)).isEqualTo(-n);
      assertThat(DoubleMath.hypot(3 * n, 4 * n)).isEqualTo(5 * n);
    }
  }

  @Test
  void remaindersAreJavas() {
    for (double x : EDGES) {
      for (double y : EDGES) {
        assertRemainders(x, y);
      }
    }
    SplittableRandom random = new SplittableRandom(4);
    for (int i = 0; i < Integer.getInteger("weft.samples", 5000); i++) {
      double x = Double.longBitsToDouble(random.nextLong());
      float f = Float.intBitsToFloat(random.nextInt());
      double y = random.nextDouble();
      assertRemainders(x, Double.longBitsToDouble(random.nextLong() >>> random.nextInt(64)));
      assertRemainders(f, Float.intBitsToFloat(random.nextInt() >>> random.nextInt(32)));
      assertRemainders(y * (double) (random.nextLong() >> random.nextInt(64)), y);
      assertRemainders(random.nextInt(-50, 50), random.nextInt(-8, 8));
    }
  }

  private static void assertRemainders(double x, double y) {
    long[] ours = {
      bits(DoubleMath.remainder(x, y)),
      bits(DoubleMath.remainder((float) x, (float) y)),
      bits(DoubleMath.IEEEremainder(x, y))
    };
    long[] javas = {bits(x % y), bits((float) x % (float) y), bits(StrictMath.IEEEremainder(x, y))};
    assertThat(ours).as("%s, %s", x, y).isEqualTo(javas);
  }

  private static double stepsFromStrict(DoubleFunction f, double x, double y) {
    double ours = f.ours().applyAsDouble(x, y);
    double strict = f.strict().applyAsDouble(x, y);
    if (!Double.isFinite(ours) || !Double.isFinite(strict) || (bits(ours) ^ bits(strict)) < 0) {
      return bits(ours) == bits(strict) ? 0 : Double.POSITIVE_INFINITY;
    }
    return (double) Math.abs(bits(ours) - bits(strict));
  }

  private static long bits(double x) {
    return Double.doubleToLongBits(x);
  }
}
