package dev.weft.internal.intrinsic;

/**
 * Powers in double arithmetic, as {@code exp(y * log(x))}.
 *
 * <p>The exponential magnifies the logarithm's relative error by up to 745, so the logarithm is a
 * pair. The error before the last rounding is under half an ulp, so a power that is a double comes
 * out exactly.
 */
final class DoublePow {
  private static final DoublePair THIRD =
      new DoublePair(0x1.5555555555555p-2, 0x1.5555555555555p-56);

  private DoublePow() {}

  static double pow(double x, double y) {
    // Both fold away for the usual constant exponent.
    if (y == 0) {
      return 1;
    }
    if (y == 2) {
      return x * x;
    }
    double a = Math.abs(x);
    DoublePair log = log(a);
    double magnitude =
        DoubleExp.exp(new DoublePair(DoubleLog.orSpecial(a, log.hi()), log.lo()).mul(y));
    if (Double.doubleToRawLongBits(x) < 0) {
      if (!isWhole(y)) {
        return a > 0 && a < Double.POSITIVE_INFINITY ? Double.NaN : magnitude;
      }
      return isWhole(0.5 * y) ? magnitude : -magnitude;
    }
    return magnitude;
  }

  private static boolean isWhole(double y) {
    return Math.rint(y) == y;
  }

  /** By {@code log(1 + f) = 2 atanh(s)} with {@code s = f / (2 + f)}. */
  private static DoublePair log(double a) {
    DoubleLog.Split split = DoubleLog.Split.of(a);
    DoublePair s = DoublePair.of(split.fraction()).div(DoublePair.orderedSum(2, split.fraction()));
    DoublePair square = s.mul(s);
    double z = square.hi();
    double p = 0x1.eabf5e01895cp-5;
    p = Math.fma(p, z, 0x1.de3e404c50843p-5);
    p = Math.fma(p, z, 0x1.112069d26c595p-4);
    p = Math.fma(p, z, 0x1.3b1364eddc2edp-4);
    p = Math.fma(p, z, 0x1.745d1828cf196p-4);
    p = Math.fma(p, z, 0x1.c71c71c5978fdp-4);
    p = Math.fma(p, z, 0x1.2492492492f4bp-3);
    DoublePair fifth = DoublePair.orderedSum(0x1.9999999999996p-3, z * p);
    DoublePair series = THIRD.addSmaller(square.mul(fifth));
    DoublePair atanh = s.addSmaller(s.mul(square).mul(series));
    return split.logOfScale().addSmaller(atanh.scale(2)).normalized();
  }
}
