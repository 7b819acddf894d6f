package dev.weft.internal.intrinsic;

/** Exponentials in float arithmetic, as {@code 2^k} times a polynomial in what is left. */
final class FloatExp {
  /** Adding this rounds to an integer and leaves it in the low bits of the sum. */
  private static final float ROUNDER = 0x1.8p23f;

  private static final float LOG2_E = 0x1.715476p0f;
  private static final float LN2_HI = 0x1.62e43p-1f;
  private static final float LN2_LO = -0x1.05c61p-29f;

  private FloatExp() {}

  static float exp(float x) {
    return expTimesPowerOfTwo(x, 0);
  }

  /** {@code exp(x) / 2}, which is still finite where {@code exp(x)} has just overflowed. */
  static float halfExp(float x) {
    return expTimesPowerOfTwo(x, -1);
  }

  /** The exponential with under half an ulp of error before its one rounding. */
  static float exp(FloatPair x) {
    float shifted = Math.fma(x.hi(), LOG2_E, ROUNDER);
    float k = shifted - ROUNDER;
    float r = Math.fma(k, -LN2_HI, x.hi());
    float rest = Math.fma(k, -LN2_LO, x.lo());
    FloatPair head = FloatPair.orderedSum(1, r);
    float tail = Math.fma(r * r, curvature(r), head.lo());
    return scale(head.hi() + Math.fma(head.hi() + tail, rest, tail), shifted);
  }

  static float exp2(float x) {
    float shifted = x + ROUNDER;
    float r = x - (shifted - ROUNDER);
    float p = 0x1.418872p-13f;
    p = Math.fma(p, r, 0x1.5f0ca2p-10f);
    p = Math.fma(p, r, 0x1.3b2dc6p-7f);
    p = Math.fma(p, r, 0x1.c6af74p-5f);
    p = Math.fma(p, r, 0x1.ebfbdcp-3f);
    p = Math.fma(p, r, 0x1.62e43p-1f);
    return scale(Math.fma(p, r, 1), shifted);
  }

  private static float expTimesPowerOfTwo(float x, int power) {
    float shifted = Math.fma(x, LOG2_E, ROUNDER + power);
    float k = shifted - (ROUNDER + power);
    float r = Math.fma(k, -LN2_LO, Math.fma(k, -LN2_HI, x));
    return scale(Math.fma(Math.fma(curvature(r), r, 1), r, 1), shifted);
  }

  /** {@code (exp(r) - 1 - r) / r^2} for r up to {@code log(2) / 2} in magnitude. */
  private static float curvature(float r) {
    float p = 0x1.6a51dp-10f;
    p = Math.fma(p, r, 0x1.123988p-7f);
    p = Math.fma(p, r, 0x1.5558acp-5f);
    p = Math.fma(p, r, 0x1.555492p-3f);
    p = Math.fma(p, r, 0x1.fffffcp-2f);
    return p;
  }

  /** {@code m * 2^k} for {@code shifted = ROUNDER + k}. A huge k decides alone, whatever m is. */
  private static float scale(float m, float shifted) {
    int bits = Float.floatToRawIntBits(shifted);
    if (Math.abs(shifted - ROUNDER) <= 125) {
      return Float.intBitsToFloat(Float.floatToRawIntBits(m) + (bits << 23));
    }
    if (shifted < ROUNDER - 151) {
      return 0;
    }
    if (shifted > ROUNDER + 129) {
      return Float.POSITIVE_INFINITY;
    }
    int k = bits - Float.floatToRawIntBits(ROUNDER);
    return m * powerOfTwo(k >> 1) * powerOfTwo(k - (k >> 1));
  }

  private static float powerOfTwo(int k) {
    return Float.intBitsToFloat((k + 127) << 23);
  }
}
