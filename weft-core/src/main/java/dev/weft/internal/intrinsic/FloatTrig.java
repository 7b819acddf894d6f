package dev.weft.internal.intrinsic;

/**
 * Sine, cosine and tangent in float arithmetic.
 *
 * <p>Moderate arguments are reduced by subtracting a multiple of pi in three parts. Large ones are
 * multiplied by 1/pi in integers, which is shorter than the double routine and needs no doubles on
 * the device.
 */
final class FloatTrig {
  /** Adding this rounds to an integer and leaves it in the low bits of the sum. */
  private static final float ROUNDER = 0x1.8p23f;

  /** Up to here the rounded quotient by pi keeps the rest inside the polynomials' ranges. */
  private static final float MODERATE = 0x1p16f;

  private static final float INVERSE_PI = 0x1.45f306p-2f;
  private static final float PI_1 = 0x1.921fb6p1f;
  private static final float PI_2 = -0x1.777a5cp-24f;
  private static final float PI_3 = -0x1.ee59dap-49f;

  /** Pi with 61 fraction bits. */
  private static final long FIXED_PI = 0x6487ED5110B4611AL;

  // The binary fraction of 1 / (256 pi).
  private static final long BITS_0 = 0x00517CC1B727220AL;
  private static final long BITS_1 = 0x94FE13ABE8FA9A6EL;
  private static final long BITS_2 = 0xE06DB14ACC9E21C8L;
  private static final long BITS_3 = 0x20FF28B1D5EF5DE2L;

  private FloatTrig() {}

  static float sin(float x) {
    float a = Math.abs(x);
    float shifted = Math.fma(a, INVERSE_PI, ROUNDER);
    float r = subtractHalfTurns(a, shifted - ROUNDER);
    int sign = Float.floatToRawIntBits(shifted) << 31;
    if (a > MODERATE) {
      long angle = halfTurns(a);
      r = radians(angle << 1, a);
      sign = nearestIsOdd(angle);
    }
    return flip(sinNearZero(r), sign ^ (Float.floatToRawIntBits(x) & Integer.MIN_VALUE));
  }

  static float cos(float x) {
    // cos(a) = sin(a + pi/2), with the quarter turn taken from the multiple, where it is exact.
    float a = Math.abs(x);
    float shifted = Math.fma(a, INVERSE_PI, 0.5f) + ROUNDER;
    float r = subtractHalfTurns(a, (shifted - ROUNDER) - 0.5f);
    int sign = Float.floatToRawIntBits(shifted) << 31;
    if (a > MODERATE) {
      long angle = halfTurns(a) + (1L << 62);
      r = radians(angle << 1, a);
      sign = nearestIsOdd(angle);
    }
    return flip(sinNearZero(r), sign);
  }

  static float tan(float x) {
    float a = Math.abs(x);
    float shifted = Math.fma(a, 2 * INVERSE_PI, ROUNDER);
    float k = shifted - ROUNDER;
    // The first difference is a multiple of the middle part's last place, so the sum is exact.
    FloatPair middle = FloatPair.product(k, -PI_2 / 2);
    FloatPair reduced = FloatPair.orderedSum(Math.fma(k, -PI_1 / 2, a), middle.hi());
    float r = reduced.hi();
    float rest = reduced.lo() + Math.fma(k, -PI_3 / 2, middle.lo());
    boolean odd = (Float.floatToRawIntBits(shifted) & 1) != 0;
    if (a > MODERATE) {
      long angle = halfTurns(a) << 1;
      long fixed = Math.multiplyHigh(angle << 1, FIXED_PI);
      float head = (float) fixed;
      r = Math.fma(head, 0x1p-62f, 0 * a);
      rest = (float) (fixed - (long) head) * 0x1p-62f;
      odd = nearestIsOdd(angle) != 0;
    }
    float z = r * r;
    float p = 0x1.392bd6p-7f;
    p = Math.fma(p, z, 0x1.73412ep-9f);
    p = Math.fma(p, z, 0x1.932afcp-6f);
    p = Math.fma(p, z, 0x1.b524aap-5f);
    p = Math.fma(p, z, 0x1.1130cap-3f);
    p = Math.fma(p, z, 0x1.5554dp-2f);
    FloatPair t = FloatPair.orderedSum(r, Math.fma(r * z, p, Math.fma(rest, z, rest)));
    float result = odd ? FloatPair.of(-1).div(t).rounded() : t.hi();
    return flip(result, Float.floatToRawIntBits(x) & Integer.MIN_VALUE);
  }

  private static float subtractHalfTurns(float a, float k) {
    return Math.fma(k, -PI_3, Math.fma(k, -PI_2, Math.fma(k, -PI_1, a)));
  }

  /** For arguments up to a little over pi/2. */
  static float sinNearZero(float r) {
    float z = r * r;
    // The fitted coefficients, moved by a search over their last bits until no rounding exceeds 1.
    float p = 0x1.5d8da8p-19f;
    p = Math.fma(p, z, -0x1.9f702p-13f);
    p = Math.fma(p, z, 0x1.110ee6p-7f);
    p = Math.fma(p, z, -0x1.55554cp-3f);
    return Math.fma(r * z, p, r);
  }

  /** A large {@code a / pi} modulo 2, with 63 fraction bits. */
  private static long halfTurns(float a) {
    int bits = Float.floatToRawIntBits(a);
    long significand = (bits & 0x7FFFFF) | 0x800000;
    // Earlier bits of 1/pi would contribute only whole turns.
    int skip = (bits >>> 23) - 143;
    long first = skip < 64 ? BITS_0 : BITS_1;
    long second = skip < 64 ? BITS_1 : BITS_2;
    long third = skip < 64 ? BITS_2 : BITS_3;
    long high = HugeAngles.window(first, second, skip);
    long low = HugeAngles.window(second, third, skip) >>> 32;
    return significand * high + ((significand * low) >>> 32);
  }

  /** The sign bit, if the whole number of half turns nearest to the angle is odd. */
  private static int nearestIsOdd(long angle) {
    return angle + (1L << 62) < 0 ? Integer.MIN_VALUE : 0;
  }

  /** Converts a signed 64-bit fraction of a half turn; NaN if the argument was infinite. */
  private static float radians(long fraction, float argument) {
    return Math.fma((float) Math.multiplyHigh(fraction, FIXED_PI), 0x1p-61f, 0 * argument);
  }

  private static float flip(float value, int signBit) {
    return Float.intBitsToFloat(Float.floatToRawIntBits(value) ^ signBit);
  }
}
