package dev.weft.internal.intrinsic;

/**
 * Powers in float arithmetic, as {@code exp(y * log(x))}.
 *
 * <p>The exponential magnifies the logarithm's relative error by up to 104, so the logarithm is a
 * pair. The error before the last rounding is under half an ulp, so a power that is a float comes
 * out exactly.
 */
final class FloatPow {
  private static final FloatPair THIRD = new FloatPair(0x1.555556p-2f, -0x1.555556p-27f);

  private FloatPow() {}

  static float pow(float x, float y) {
    // Both fold away for the usual constant exponent.
    if (y == 0) {
      return 1;
    }
    if (y == 2) {
      return x * x;
    }
    float a = Math.abs(x);
    FloatPair log = log(a);
    float magnitude = FloatExp.exp(new FloatPair(FloatLog.orSpecial(a, log.hi()), log.lo()).mul(y));
    if (Float.floatToRawIntBits(x) < 0) {
      if (!isWhole(y)) {
        return a > 0 && a < Float.POSITIVE_INFINITY ? Float.NaN : magnitude;
      }
      return isWhole(0.5f * y) ? magnitude : -magnitude;
    }
    return magnitude;
  }

  private static boolean isWhole(float y) {
    return (float) Math.rint(y) == y;
  }

  /** By {@code log(1 + f) = 2 atanh(s)} with {@code s = f / (2 + f)}. */
  private static FloatPair log(float a) {
    FloatLog.Split split = FloatLog.Split.of(a);
    FloatPair s = FloatPair.of(split.fraction()).div(FloatPair.orderedSum(2, split.fraction()));
    FloatPair square = s.mul(s);
    float z = square.hi();
    float p = 0x1.dfa11ep-4f;
    p = Math.fma(p, z, 0x1.24528p-3f);
    p = Math.fma(p, z, 0x1.999ap-3f);
    FloatPair series = FloatPair.orderedSum(THIRD.hi(), Math.fma(z, p, THIRD.lo()));
    FloatPair atanh = s.addSmaller(s.mul(square).mul(series));
    return split.logOfScale().addSmaller(atanh.scale(2)).normalized();
  }
}
