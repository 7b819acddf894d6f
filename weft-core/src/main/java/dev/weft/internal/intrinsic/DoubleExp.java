package dev.weft.internal.intrinsic;

/** The exponential of doubles, and the functions made from it. */
final class DoubleExp {
  /** Adding this rounds to an integer and leaves it in the low bits of the sum. */
  private static final double ROUNDER = 0x1.8p52;

  private static final double LOG2_E = 0x1.71547652b82fep0;
  private static final double LN2_HI = 0x1.62e42fefa39efp-1;
  private static final double LN2_LO = 0x1.abc9e3b39803fp-56;

  /** Beyond this, the smaller of {@code exp(x)} and 1 is lost in their sum. */
  private static final double SATURATED = 40;

  /** Beyond this, every result has overflowed or underflowed. */
  private static final double OUT_OF_RANGE = 750;

  private DoubleExp() {}

  /** An exponential as {@code 2^k * (1 + excess)}. */
  private record Parts(long k, DoublePair excess) {
    static Parts of(double hi, double lo) {
      double shifted = Math.fma(hi, LOG2_E, ROUNDER);
      double k = shifted - ROUNDER;
      double r = Math.fma(k, -LN2_HI, hi);
      double rest = Math.fma(k, -LN2_LO, lo);
      double p = 0x1.1f2f9deb8bc9fp-29;
      p = Math.fma(p, r, 0x1.af5f01f3b94fbp-26);
      p = Math.fma(p, r, 0x1.27e50500a962cp-22);
      p = Math.fma(p, r, 0x1.71ddf824c3fa4p-19);
      p = Math.fma(p, r, 0x1.a01a0194d5023p-16);
      p = Math.fma(p, r, 0x1.a01a01affc9f9p-13);
      p = Math.fma(p, r, 0x1.6c16c16c1955ap-10);
      p = Math.fma(p, r, 0x1.111111110f66p-7);
      p = Math.fma(p, r, 0x1.555555555555p-5);
      p = Math.fma(p, r, 0x1.5555555555559p-3);
      double head = Math.fma(0.5 * r, r, r);
      double tail = Math.fma(r * r * r, p, Math.fma(0.5 * r, r, r - head));
      return new Parts(
          Double.doubleToRawLongBits(shifted) - Double.doubleToRawLongBits(ROUNDER),
          new DoublePair(head, tail + Math.fma(head + tail, rest, rest)));
    }

    DoublePair significand() {
      DoublePair sum = DoublePair.orderedSum(1, excess.hi());
      return new DoublePair(sum.hi(), sum.lo() + excess.lo());
    }

    /** {@code (exp + sign) / 2^k}, without cancellation. */
    DoublePair significandPlus(double sign) {
      return DoublePair.sum(1, sign * powerOfTwo(-Math.min(k, 200))).addSmaller(excess);
    }
  }

  static double exp(double x) {
    return exp(DoublePair.of(x));
  }

  /** The exponential. If {@code hi} is out of range, {@code lo} is ignored and may be NaN. */
  static double exp(DoublePair x) {
    Parts parts = Parts.of(x.hi(), x.lo());
    return scale(parts.significand().rounded(), parts.k, x.hi());
  }

  static double expm1(double x) {
    double capped = x < -SATURATED ? -SATURATED : x;
    Parts parts = Parts.of(capped, 0);
    return Math.copySign(scale(parts.significandPlus(-1).rounded(), parts.k, capped), x);
  }

  static double sinh(double x) {
    // With e = exp(a), twice the result is (e - 1) + (e - 1) / e, which has no cancellation.
    double a = Math.abs(x);
    Parts parts = Parts.of(a, 0);
    DoublePair less = parts.significandPlus(-1).normalized();
    DoublePair ratio = less.div(parts.significand().normalized());
    double sum = less.addSmaller(ratio.scale(powerOfTwo(-Math.min(parts.k, 200)))).rounded();
    return Math.copySign(scale(sum, parts.k - 1, a), x);
  }

  static double cosh(double x) {
    double a = Math.abs(x);
    Parts parts = Parts.of(a, 0);
    DoublePair up = parts.significand().normalized();
    DoublePair down = DoublePair.of(powerOfTwo(-2 * Math.min(parts.k, 100))).div(up);
    return scale(up.addSmaller(down).rounded(), parts.k - 1, a);
  }

  static double tanh(double x) {
    double twice = 2 * Math.abs(x);
    Parts parts = Parts.of(twice > SATURATED ? SATURATED : twice, 0);
    DoublePair below = parts.significandPlus(-1).normalized();
    return Math.copySign(below.div(parts.significandPlus(1).normalized()).rounded(), x);
  }

  /** {@code m * 2^k}, or the limit if the exponential's argument was out of range. */
  private static double scale(double m, long k, double argument) {
    if (Math.abs(argument) < 700) {
      return m * powerOfTwo(k);
    }
    if (Math.abs(argument) > OUT_OF_RANGE) {
      return argument < 0 ? 0 : Double.POSITIVE_INFINITY;
    }
    return m * powerOfTwo(k >> 1) * powerOfTwo(k - (k >> 1));
  }

  static double powerOfTwo(long k) {
    return Double.longBitsToDouble((k + 1023) << 52);
  }
}
