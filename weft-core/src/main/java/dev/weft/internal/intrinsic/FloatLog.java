package dev.weft.internal.intrinsic;

/** Logarithms in float arithmetic. */
final class FloatLog {
  // The high part is short enough that its product with any exponent is exact.
  private static final float LN2_HI = 0x1.62e4p-1f;
  private static final float LN2_LO = 0x1.7f7d1cp-20f;
  private static final float LOG2_E_HI = 0x1.715476p0f;
  private static final float LOG2_E_LO = 0x1.4ae0cp-26f;
  private static final int SQRT_HALF_BITS = 0x3F3504F3;

  private FloatLog() {}

  /**
   * A positive finite number as {@code 2^exponent * (1 + fraction)}, with the last factor between
   * {@code sqrt(1/2)} and {@code sqrt(2)}.
   */
  record Split(float exponent, float fraction) {
    static Split of(float x) {
      boolean subnormal = x < Float.MIN_NORMAL;
      int bits = Float.floatToRawIntBits(subnormal ? x * 0x1p23f : x);
      int k = (bits - SQRT_HALF_BITS) >> 23;
      return new Split(
          (float) (subnormal ? k - 23 : k), Float.intBitsToFloat(bits - (k << 23)) - 1);
    }

    /** The logarithm of {@code 2^exponent}. */
    FloatPair logOfScale() {
      return new FloatPair(exponent * LN2_HI, exponent * LN2_LO);
    }
  }

  static float log(float x) {
    Split split = Split.of(x);
    return orSpecial(x, assemble(split.exponent, split.fraction, 0));
  }

  static float log2(float x) {
    Split split = Split.of(x);
    float f = split.fraction;
    float tail = f * Math.fma(f * LOG2_E_HI, curvature(f), LOG2_E_LO);
    return orSpecial(x, split.exponent + Math.fma(f, LOG2_E_HI, tail));
  }

  /** {@code log((1 + t) * 2^doublings)} for t of zero or more. */
  static float log1p(float t, float doublings) {
    FloatPair sum = FloatPair.sum(1, t);
    Split split = Split.of(sum.hi());
    boolean small = split.exponent == 0;
    float correction = small ? 0 : sum.lo() / sum.hi();
    return orSpecial(
        sum.hi(), assemble(split.exponent + doublings, small ? t : split.fraction, correction));
  }

  /** {@code value} if x is positive and finite, else the logarithm of x. */
  static float orSpecial(float x, float value) {
    if (x > 0 && x < Float.POSITIVE_INFINITY) {
      return value;
    }
    return x == 0 ? Float.NEGATIVE_INFINITY : x < 0 ? Float.NaN : x;
  }

  private static float assemble(float k, float f, float correction) {
    float tail = Math.fma(f * f, curvature(f), Math.fma(k, LN2_LO, correction));
    return Math.fma(k, LN2_HI, f + tail);
  }

  /** {@code (log(1 + f) - f) / f^2} for the fraction of a {@link Split}. */
  private static float curvature(float f) {
    float p = 0x1.65f466p-4f;
    p = Math.fma(p, f, -0x1.251612p-3f);
    p = Math.fma(p, f, 0x1.318384p-3f);
    p = Math.fma(p, f, -0x1.535a18p-3f);
    p = Math.fma(p, f, 0x1.98d2aap-3f);
    p = Math.fma(p, f, -0x1.0004bp-2f);
    p = Math.fma(p, f, 0x1.5556f4p-2f);
    p = Math.fma(p, f, -0x1.fffffap-2f);
    return p;
  }
}
