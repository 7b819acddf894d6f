package dev.weft.internal.intrinsic;

import static java.math.BigDecimal.ONE;
import static java.math.BigDecimal.TWO;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** The elementary functions to about 30 digits, from their Taylor series. */
final class Exact {
  static final MathContext DIGITS = new MathContext(36);

  /** Enough to reduce the largest double. */
  private static final MathContext ANGLE_DIGITS = new MathContext(380);

  private static final BigDecimal HALF = new BigDecimal("0.5");
  private static final BigDecimal PI = machin();
  private static final BigDecimal HALF_PI = PI.multiply(HALF);
  static final BigDecimal LN2 = log1pNearZero(ONE);
  static final BigDecimal LN10 = log(BigDecimal.TEN);

  private Exact() {}

  static BigDecimal expm1(BigDecimal x) {
    if (x.abs().compareTo(HALF) > 0) {
      return exp(x).subtract(ONE, DIGITS);
    }
    BigDecimal r = x.round(DIGITS);
    BigDecimal term = r;
    BigDecimal sum = r;
    for (int n = 2; matters(term, sum, DIGITS); n++) {
      term = term.multiply(r).divide(BigDecimal.valueOf(n), DIGITS);
      sum = sum.add(term, DIGITS);
    }
    return sum;
  }

  static BigDecimal exp(BigDecimal x) {
    int k = (int) Math.rint(x.doubleValue() / LN2.doubleValue());
    BigDecimal rest = x.subtract(LN2.multiply(BigDecimal.valueOf(k)), DIGITS);
    return expm1(rest).add(ONE, DIGITS).multiply(TWO.pow(k, DIGITS), DIGITS);
  }

  static BigDecimal log(BigDecimal x) {
    int k = (int) Math.rint(Math.log(Math.min(x.doubleValue(), Double.MAX_VALUE)) / Math.log(2));
    BigDecimal m = x.multiply(k < 0 ? TWO.pow(-k) : HALF.pow(k));
    return log1pNearZero(m.subtract(ONE)).add(LN2.multiply(BigDecimal.valueOf(k)), DIGITS);
  }

  static BigDecimal log1p(BigDecimal x) {
    return log(x.add(ONE));
  }

  static BigDecimal sin(BigDecimal x) {
    BigDecimal halfTurns = x.divide(PI, 0, RoundingMode.HALF_EVEN);
    BigDecimal r = x.subtract(halfTurns.multiply(PI), DIGITS);
    BigDecimal square = r.multiply(r, DIGITS).negate();
    BigDecimal term = r;
    BigDecimal sum = r;
    for (long n = 2; matters(term, sum, DIGITS); n += 2) {
      term = term.multiply(square).divide(BigDecimal.valueOf(n * (n + 1)), DIGITS);
      sum = sum.add(term, DIGITS);
    }
    return halfTurns.toBigInteger().testBit(0) ? sum.negate() : sum;
  }

  static BigDecimal cos(BigDecimal x) {
    return sin(x.add(HALF_PI));
  }

  static BigDecimal atan(BigDecimal x) {
    BigDecimal t = x.round(DIGITS);
    if (t.abs().doubleValue() < 0.25) {
      return oddSeries(t, -1, DIGITS);
    }
    BigDecimal secant = t.multiply(t).add(ONE, DIGITS).sqrt(DIGITS);
    return atan(t.divide(secant.add(ONE), DIGITS)).multiply(TWO);
  }

  static BigDecimal atan2(BigDecimal y, BigDecimal x) {
    if (x.signum() == 0) {
      return HALF_PI.multiply(BigDecimal.valueOf(y.signum()));
    }
    BigDecimal angle = atan(y.divide(x, DIGITS));
    return x.signum() > 0 ? angle : y.signum() < 0 ? angle.subtract(PI) : angle.add(PI);
  }

  static BigDecimal sqrt(BigDecimal x) {
    return x.round(DIGITS).sqrt(DIGITS);
  }

  /** Half of {@code exp(x) - exp(-x)}. */
  static BigDecimal sinh(BigDecimal x) {
    return expm1(x).subtract(expm1(x.negate())).multiply(HALF);
  }

  static BigDecimal cosh(BigDecimal x) {
    return exp(x).add(exp(x.negate())).multiply(HALF);
  }

  /** The distance of {@code actual} from {@code exact}, in last places of the latter. */
  static double ulps(double actual, BigDecimal exact) {
    double nearest = exact.doubleValue();
    if (!Double.isFinite(actual) || !Double.isFinite(nearest)) {
      return actual == nearest ? 0 : Double.POSITIVE_INFINITY;
    }
    boolean roundedUp = new BigDecimal(nearest).abs().compareTo(exact.abs()) > 0;
    double ulp = Math.ulp(roundedUp ? Math.nextDown(Math.abs(nearest)) : nearest);
    return new BigDecimal(actual)
        .subtract(exact)
        .abs()
        .divide(new BigDecimal(ulp), MathContext.DECIMAL32)
        .doubleValue();
  }

  private static BigDecimal log1pNearZero(BigDecimal f) {
    return oddSeries(f.divide(f.add(TWO), DIGITS), 1, DIGITS).multiply(TWO);
  }

  private static BigDecimal machin() {
    BigDecimal fifth = oddSeries(new BigDecimal("0.2"), -1, ANGLE_DIGITS);
    BigDecimal small =
        oddSeries(ONE.divide(BigDecimal.valueOf(239), ANGLE_DIGITS), -1, ANGLE_DIGITS);
    return fifth.multiply(BigDecimal.valueOf(16)).subtract(small.multiply(BigDecimal.valueOf(4)));
  }

  /** The series of atanh for a sign of 1, and of atan for -1. */
  private static BigDecimal oddSeries(BigDecimal x, int sign, MathContext digits) {
    BigDecimal square = x.multiply(x, digits).multiply(BigDecimal.valueOf(sign));
    BigDecimal power = x;
    BigDecimal sum = x;
    for (int n = 3; matters(power, sum, digits); n += 2) {
      power = power.multiply(square, digits);
      sum = sum.add(power.divide(BigDecimal.valueOf(n), digits), digits);
    }
    return sum;
  }

  private static boolean matters(BigDecimal term, BigDecimal sum, MathContext digits) {
    return term.abs().scaleByPowerOfTen(digits.getPrecision()).compareTo(sum.abs()) > 0;
  }
}
