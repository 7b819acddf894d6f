package dev.weft.internal.intrinsic;

/** The inverse trigonometric functions in float arithmetic. */
final class FloatInverseTrig {
  private static final float HALF_PI_HI = 0x1.921fb6p0f;
  private static final float HALF_PI_LO = -0x1.777a5cp-25f;

  private FloatInverseTrig() {}

  static float asin(float x) {
    float a = Math.abs(x);
    FloatPair angle = foldedAsin(a);
    return Math.copySign(a > 0.5f ? offset(1, angle.scale(-2)) : angle.rounded(), x);
  }

  static float acos(float x) {
    float a = Math.abs(x);
    float quarterTurns = a > 0.5f ? (x < 0 ? 2 : 0) : 1;
    return offset(quarterTurns, foldedAsin(a).scale(Math.copySign(1f, x) * (a > 0.5f ? 2 : -1)));
  }

  static float atan(float x) {
    float a = Math.abs(x);
    boolean steep = a > 1;
    return Math.copySign(offset(steep ? 1 : 0, atanToOne(steep ? -1 / a : a)), x);
  }

  static float atan2(float y, float x) {
    float rise = Math.abs(y);
    float run = Math.abs(x);
    boolean steep = rise > run;
    boolean left = Float.floatToRawIntBits(x) < 0;
    float slope = (steep ? run : rise) / (steep ? rise : run);
    if (rise == run) {
      // Two zeros or two infinities have a direction, though their quotient is NaN.
      slope = run == 0 ? 0 : 1;
    }
    float quarterTurns = steep ? 1 : left ? 2 : 0;
    return Math.copySign(offset(quarterTurns, atanToOne(steep == left ? slope : -slope)), y);
  }

  /** {@code asin(a)} up to a half, and {@code acos(a) / 2 = asin(sqrt((1 - a) / 2))} above. */
  private static FloatPair foldedAsin(float a) {
    float z = a > 0.5f ? Math.fma(a, -0.5f, 0.5f) : a * a;
    float s = a > 0.5f ? (float) Math.sqrt(z) : a;
    float p = 0x1.5959d6p-5f;
    p = Math.fma(p, z, 0x1.8c4134p-6f);
    p = Math.fma(p, z, 0x1.747b74p-5f);
    p = Math.fma(p, z, 0x1.330206p-4f);
    p = Math.fma(p, z, 0x1.5555c8p-3f);
    return new FloatPair(s, s * z * p);
  }

  private static FloatPair atanToOne(float t) {
    float z = t * t;
    float p = -0x1.d58efap-10f;
    p = Math.fma(p, z, 0x1.65487p-7f);
    p = Math.fma(p, z, -0x1.fe756ap-6f);
    p = Math.fma(p, z, 0x1.da98ecp-5f);
    p = Math.fma(p, z, -0x1.582534p-4f);
    p = Math.fma(p, z, 0x1.c0944p-4f);
    p = Math.fma(p, z, -0x1.242118p-3f);
    p = Math.fma(p, z, 0x1.9991ecp-3f);
    p = Math.fma(p, z, -0x1.55553ep-2f);
    return new FloatPair(t, t * z * p);
  }

  private static float offset(float quarterTurns, FloatPair angle) {
    return new FloatPair(HALF_PI_HI, HALF_PI_LO).scale(quarterTurns).addSmaller(angle).rounded();
  }
}
