package dev.weft.internal.intrinsic;

/** The hyperbolic functions and their inverses in float arithmetic. */
final class FloatHyperbolic {
  /** Above this, 1 is lost beside the square. */
  private static final float LARGE = 0x1p13f;

  private FloatHyperbolic() {}

  static float sinh(float x) {
    float a = Math.abs(x);
    float z = a * a;
    float p = 0x1.d04b26p-26f;
    p = Math.fma(p, z, 0x1.70ae34p-19f);
    p = Math.fma(p, z, 0x1.a023b4p-13f);
    p = Math.fma(p, z, 0x1.1110eep-7f);
    p = Math.fma(p, z, 0x1.555556p-3f);
    float half = FloatExp.halfExp(a);
    return Math.copySign(a < 2 ? Math.fma(a * z, p, a) : half - 0.25f / half, x);
  }

  static float cosh(float x) {
    float half = FloatExp.halfExp(Math.abs(x));
    return half + 0.25f / half;
  }

  static float tanh(float x) {
    float a = Math.abs(x);
    float z = a * a;
    float p = -0x1.758facp-8f;
    p = Math.fma(p, z, 0x1.5211c4p-6f);
    p = Math.fma(p, z, -0x1.b838ap-5f);
    p = Math.fma(p, z, 0x1.110704p-3f);
    p = Math.fma(p, z, -0x1.555532p-2f);
    // The result is 1 well before the cap, which keeps the exponential on its short path.
    float far = 1 - 2 / (FloatExp.exp(a > 10 ? 20 : 2 * a) + 1);
    return Math.copySign(a < 0.625f ? Math.fma(a * z, p, a) : far, x);
  }

  static float asinh(float x) {
    float a = Math.abs(x);
    float t = Math.fma(a, a / (1 + (float) Math.sqrt(Math.fma(a, a, 1))), a);
    return Math.copySign(FloatLog.log1p(a > LARGE ? a - 1 : t, a > LARGE ? 1 : 0), x);
  }

  static float acosh(float x) {
    float d = x - 1;
    float t = d + (float) Math.sqrt(Math.fma(d, d, 2 * d));
    return x < 1 ? Float.NaN : FloatLog.log1p(x > LARGE ? d : t, x > LARGE ? 1 : 0);
  }

  static float atanh(float x) {
    float a = Math.abs(x);
    float t = 2 * Math.fma(a, a / (1 - a), a);
    return a > 1 ? Float.NaN : Math.copySign(0.5f * FloatLog.log1p(t, 0), x);
  }
}
