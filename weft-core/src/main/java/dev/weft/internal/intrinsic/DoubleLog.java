package dev.weft.internal.intrinsic;

/** Logarithms of doubles, by {@code log(1 + f) = 2 atanh(s)} with {@code s = f / (2 + f)}. */
final class DoubleLog {
  // The high part is short enough that its product with any exponent is exact.
  private static final double LN2_HI = 0x1.62e42fefa38p-1;
  private static final double LN2_LO = 0x1.ef35793c7673p-45;
  private static final DoublePair LOG10_E =
      new DoublePair(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57);
  private static final long SQRT_HALF_BITS = 0x3FE6A09E667F3BCDL;

  private DoubleLog() {}

  /**
   * A positive finite number as {@code 2^exponent * (1 + fraction)}, with the last factor between
   * {@code sqrt(1/2)} and {@code sqrt(2)}.
   */
  record Split(double exponent, double fraction) {
    static Split of(double x) {
      boolean subnormal = x < Double.MIN_NORMAL;
      long bits = Double.doubleToRawLongBits(subnormal ? x * 0x1p52 : x);
      int k = (int) ((bits - SQRT_HALF_BITS) >>> 32) >> 20;
      return new Split(
          subnormal ? k - 52 : k, Double.longBitsToDouble(bits - ((long) k << 52)) - 1);
    }

    /** The logarithm of {@code 2^exponent}. */
    DoublePair logOfScale() {
      return new DoublePair(exponent * LN2_HI, exponent * LN2_LO);
    }
  }

  static double log(double x) {
    return orSpecial(x, preciseLog(Split.of(x)).rounded());
  }

  static double log10(double x) {
    return orSpecial(x, preciseLog(Split.of(x)).mul(LOG10_E).rounded());
  }

  static double log1p(double x) {
    DoublePair sum = DoublePair.sum(1, x);
    Split split = Split.of(sum.hi());
    boolean small = split.exponent == 0;
    DoublePair log = preciseLog(new Split(split.exponent, small ? x : split.fraction));
    double correction = small ? 0 : sum.lo() / sum.hi();
    return orSpecial(sum.hi(), Math.copySign(log.hi() + (log.lo() + correction), x));
  }

  /** {@code value} if x is positive and finite, else the logarithm of x. */
  static double orSpecial(double x, double value) {
    if (x > 0 && x < Double.POSITIVE_INFINITY) {
      return value;
    }
    return x == 0 ? Double.NEGATIVE_INFINITY : x < 0 ? Double.NaN : x;
  }

  private static DoublePair preciseLog(Split split) {
    double f = split.fraction;
    double s = f / (2 + f);
    double z = s * s;
    double p = 0x1.2f040c0f6e8fp-4;
    p = Math.fma(p, z, 0x1.39a1e4656faa1p-4);
    p = Math.fma(p, z, 0x1.74663cf53bf55p-4);
    p = Math.fma(p, z, 0x1.c71c5214c7cf9p-4);
    p = Math.fma(p, z, 0x1.24924941e0348p-3);
    p = Math.fma(p, z, 0x1.999999997ff2fp-3);
    p = Math.fma(p, z, 0x1.5555555555592p-2);
    // What the division lost, doubled: 1 - s stands in for 2 / (2 + f).
    double lost = Math.fma(-s, f, f - 2 * s) * (1 - s);
    return split.logOfScale().addSmaller(new DoublePair(2 * s, Math.fma(2 * s * z, p, lost)));
  }
}
