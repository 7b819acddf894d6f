package dev.weft.internal.intrinsic;

import static java.math.BigDecimal.ONE;
import static java.math.BigDecimal.TWO;

import java.math.BigDecimal;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * A double function with its oracles. One of one argument ignores the second.
 *
 * @param bound the stated error in ulps
 * @param strict decides the special cases
 * @param span how far from zero the interesting arguments reach
 */
record DoubleFunction(
    String name,
    double bound,
    DoubleBinaryOperator ours,
    DoubleBinaryOperator strict,
    BinaryOperator<BigDecimal> exact,
    double span) {

  static List<DoubleFunction> substitutes() {
    return List.of(
        unary("sin", 1, DoubleMath::sin, StrictMath::sin, Exact::sin, 8),
        unary("cos", 1, DoubleMath::cos, StrictMath::cos, Exact::cos, 8),
        unary("tan", 1, DoubleMath::tan, StrictMath::tan, x -> div(Exact.sin(x), Exact.cos(x)), 8),
        unary("asin", 1, DoubleMath::asin, StrictMath::asin, x -> Exact.atan2(x, leg(x)), 1),
        unary("acos", 1, DoubleMath::acos, StrictMath::acos, x -> Exact.atan2(leg(x), x), 1),
        unary("atan", 1, DoubleMath::atan, StrictMath::atan, Exact::atan, 3),
        new DoubleFunction("atan2", 1, DoubleMath::atan2, StrictMath::atan2, Exact::atan2, 3),
        unary("exp", 1, DoubleMath::exp, StrictMath::exp, Exact::exp, 750),
        unary("expm1", 1, DoubleMath::expm1, StrictMath::expm1, x -> Exact.expm1(cap(x)), 750),
        unary("log", 1, DoubleMath::log, StrictMath::log, Exact::log, 4),
        unary(
            "log10",
            1,
            DoubleMath::log10,
            StrictMath::log10,
            x -> div(Exact.log(x), Exact.LN10),
            4),
        unary("log1p", 1, DoubleMath::log1p, StrictMath::log1p, Exact::log1p, 2),
        new DoubleFunction("pow", 1, DoubleMath::pow, StrictMath::pow, DoubleFunction::pow, 3),
        unary("sinh", 1, DoubleMath::sinh, StrictMath::sinh, Exact::sinh, 715),
        unary("cosh", 1, DoubleMath::cosh, StrictMath::cosh, Exact::cosh, 715),
        unary(
            "tanh",
            1,
            DoubleMath::tanh,
            StrictMath::tanh,
            x -> div(Exact.sinh(cap(x)), Exact.cosh(cap(x))),
            22),
        unary("cbrt", 1, DoubleMath::cbrt, StrictMath::cbrt, DoubleFunction::cbrt, 8),
        new DoubleFunction(
            "hypot",
            1,
            DoubleMath::hypot,
            StrictMath::hypot,
            (x, y) -> Exact.sqrt(x.pow(2).add(y.pow(2))),
            3));
  }

  static List<DoubleFunction> extras() {
    return List.of(
        unary("asinh", 2.5, DoubleExtras::asinh, x -> x, DoubleFunction::asinh, 4),
        unary(
            "acosh",
            2.5,
            DoubleExtras::acosh,
            x -> x < 1 ? Double.NaN : x - 1,
            x -> Exact.log(x.add(Exact.sqrt(x.pow(2).subtract(ONE)))),
            4),
        unary(
            "atanh",
            2.5,
            DoubleExtras::atanh,
            x -> Math.abs(x) > 1 ? Double.NaN : x / (1 - Math.abs(x)),
            x -> div(Exact.log1p(x).subtract(Exact.log1p(x.negate())), TWO),
            1),
        unary(
            "log2",
            2.5,
            DoubleExtras::log2,
            StrictMath::log,
            x -> div(Exact.log(x), Exact.LN2),
            4));
  }

  /** The error in ulps; infinite if a special case is wrong, the sign of a zero included. */
  double error(double x, double y) {
    double actual = ours.applyAsDouble(x, y);
    double expected = strict.applyAsDouble(x, y);
    if (!Double.isFinite(x)
        || !Double.isFinite(y)
        || x == 0
        || y == 0
        || !Double.isFinite(expected)
        || expected == 0) {
      // At the threshold of underflow either neighbour is within the bound.
      boolean underflow = x != 0 && Math.abs(actual) == Double.MIN_VALUE && expected == 0;
      return underflow || Double.compare(actual, expected) == 0 ? 0 : Double.POSITIVE_INFINITY;
    }
    return Exact.ulps(actual, exact.apply(new BigDecimal(x), new BigDecimal(y)));
  }

  Worst worst(int samples) {
    SplittableRandom random = new SplittableRandom(1);
    Worst worst = Worst.NONE;
    for (int i = 0; i < samples; i++) {
      double x = argument(random);
      double y = secondArgument(random, x);
      worst = worst.or(error(x, y), x, y);
    }
    return worst;
  }

  double argument(SplittableRandom random) {
    double unit = random.nextDouble(-1, 1);
    return switch (random.nextInt(8)) {
      case 0 -> Double.longBitsToDouble(random.nextLong());
      case 1 -> Math.scalb(unit, random.nextInt(-60, 60));
      case 2 -> Math.copySign(1, unit) + Math.scalb(random.nextDouble(-1, 1), -random.nextInt(54));
      case 3 -> (double) (random.nextLong() >> random.nextInt(16, 63)) * (Math.PI / 2);
      case 4 -> unit * span;
      case 5 -> unit * 4;
      case 6 -> unit * 1.5;
      default -> random.nextInt(8) == 0 ? Math.scalb(unit, random.nextInt(-1074, -1000)) : unit;
    };
  }

  private double secondArgument(SplittableRandom random, double x) {
    if (name.equals("pow")) {
      // Aims at every magnitude of result, where the logarithm's error counts most.
      double y = random.nextDouble(-750, 715) / Math.log(Math.abs(x));
      return x < 0 ? Math.rint(y) : y;
    }
    if (name.equals("atan2") || name.equals("hypot")) {
      return random.nextBoolean() ? argument(random) : x * random.nextDouble(-span, span);
    }
    return 1;
  }

  @Override
  public String toString() {
    return name;
  }

  private static DoubleFunction unary(
      String name,
      double bound,
      DoubleUnaryOperator ours,
      DoubleUnaryOperator strict,
      UnaryOperator<BigDecimal> exact,
      double span) {
    return new DoubleFunction(
        name,
        bound,
        (x, _) -> ours.applyAsDouble(x),
        (x, _) -> strict.applyAsDouble(x),
        (x, _) -> exact.apply(x),
        span);
  }

  private static BigDecimal div(BigDecimal a, BigDecimal b) {
    return a.divide(b, Exact.DIGITS);
  }

  private static BigDecimal leg(BigDecimal x) {
    return Exact.sqrt(ONE.subtract(x.pow(2)));
  }

  private static BigDecimal cap(BigDecimal x) {
    return x.max(BigDecimal.valueOf(-800)).min(BigDecimal.valueOf(800));
  }

  private static BigDecimal pow(BigDecimal x, BigDecimal y) {
    BigDecimal magnitude = Exact.exp(Exact.log(x.abs()).multiply(y));
    return x.signum() < 0 && y.toBigInteger().testBit(0) ? magnitude.negate() : magnitude;
  }

  private static BigDecimal cbrt(BigDecimal x) {
    return Exact.exp(div(Exact.log(x.abs()), BigDecimal.valueOf(3)))
        .multiply(BigDecimal.valueOf(x.signum()));
  }

  private static BigDecimal asinh(BigDecimal x) {
    BigDecimal excess = div(x.pow(2), Exact.sqrt(x.pow(2).add(ONE)).add(ONE));
    return Exact.log1p(x.abs().add(excess)).multiply(BigDecimal.valueOf(x.signum()));
  }
}
