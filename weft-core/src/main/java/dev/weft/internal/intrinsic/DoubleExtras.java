package dev.weft.internal.intrinsic;

/**
 * The double functions of GLSL that {@link Math} lacks.
 *
 * <p>They are plain formulas over {@link Math}, so differentiating their bodies is right.
 */
public final class DoubleExtras {
  private static final double LN2 = 0x1.62e42fefa39efp-1;
  private static final double LOG2_E_HI = 0x1.71547652b82fep0;
  private static final double LOG2_E_LO = 0x1.777d0ffda0d24p-56;
  private static final long SQRT_HALF_BITS = 0x3FE6A09E667F3BCDL;

  /** Above this, 1 is lost beside the square. */
  private static final double LARGE = 0x1p28;

  private DoubleExtras() {}

  /** The inverse hyperbolic sine. */
  public static double asinh(double x) {
    double sign = Math.copySign(1.0, x);
    double a = sign * x;
    double t = a > LARGE ? a - 1 : Math.fma(a, a / (1 + Math.sqrt(Math.fma(a, a, 1))), a);
    return sign * (Math.log1p(t) + (a > LARGE ? LN2 : 0));
  }

  /** The inverse hyperbolic cosine. */
  public static double acosh(double x) {
    double d = x - 1;
    double t = x > LARGE ? d : d + Math.sqrt(Math.fma(d, d, 2 * d));
    return x < 1 ? Double.NaN : Math.log1p(t) + (x > LARGE ? LN2 : 0);
  }

  /** The inverse hyperbolic tangent. */
  public static double atanh(double x) {
    double sign = Math.copySign(1.0, x);
    double a = sign * x;
    return a > 1 ? Double.NaN : sign * 0.5 * Math.log1p(2 * Math.fma(a, a / (1 - a), a));
  }

  /** The logarithm to base two. Taking the exponent out first makes powers of two exact. */
  public static double log2(double x) {
    boolean subnormal = x < Double.MIN_NORMAL;
    double normal = subnormal ? x * 0x1p52 : x;
    int k = (int) ((Double.doubleToRawLongBits(normal) - SQRT_HALF_BITS) >> 52);
    k = x > 0 ? Math.min(k, 1024) : 0;
    double log =
        Math.log(
            normal * DoubleExp.powerOfTwo(-(k >> 1)) * DoubleExp.powerOfTwo((k >> 1) - (long) k));
    return Math.fma(log, LOG2_E_HI, Math.fma(log, LOG2_E_LO, subnormal ? k - 52 : k));
  }
}
