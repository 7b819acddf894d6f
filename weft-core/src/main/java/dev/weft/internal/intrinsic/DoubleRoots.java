package dev.weft.internal.intrinsic;

/** Cube roots and hypotenuses: an estimate, then one Newton step on an exact residual. */
final class DoubleRoots {
  private static final double CBRT_HALF = 0x1.965fea53d6e3dp-1;
  private static final double CBRT_QUARTER = 0x1.428a2f98d728bp-1;

  private DoubleRoots() {}

  static double cbrt(double x) {
    double a = Math.abs(x);
    boolean subnormal = a < Double.MIN_NORMAL;
    long bits = Double.doubleToRawLongBits(subnormal ? a * 0x1p54 : a);
    // The bias, 1023, is a multiple of three.
    int biased = (int) (bits >>> 52);
    int third = biased / 3;
    int extra = biased - 3 * third;
    double m = Double.longBitsToDouble((bits & ((1L << 52) - 1)) | (1023L << 52));
    double w = m * DoubleExp.powerOfTwo(extra);

    // Iterating on the reciprocal root needs no division.
    double p = 0x1.d469f277d90dcp-6;
    p = Math.fma(p, m, -0x1.c51439724d1bdp-3);
    p = Math.fma(p, m, 0x1.641405723b599p-1);
    p = Math.fma(p, m, -0x1.2c40c8009078cp0);
    p = Math.fma(p, m, 0x1.ab852c8714f7bp0);
    double inverse = p * (extra == 0 ? 1 : extra == 1 ? CBRT_HALF : CBRT_QUARTER);
    double error = Math.fma(-w * inverse, inverse * inverse, 1);
    inverse = Math.fma(inverse * error, Math.fma(error, 2.0 / 9, 1.0 / 3), inverse);

    double root = w * (inverse * inverse);
    DoublePair cube = DoublePair.product(root, root).mul(root);
    root = Math.fma((w - cube.hi()) - cube.lo(), inverse * inverse * (1.0 / 3), root);
    double result = root * DoubleExp.powerOfTwo(third - (subnormal ? 341L + 18 : 341L));
    return a > 0 && a < Double.POSITIVE_INFINITY ? Math.copySign(result, x) : x;
  }

  static double hypot(double x, double y) {
    double a = Math.abs(x);
    double b = Math.abs(y);
    double large = a > b ? a : b;
    double small = a > b ? b : a;
    double scale = large > 0x1p300 ? 0x1p-600 : large < 0x1p-300 ? 0x1p700 : 1;
    double unscale = large > 0x1p300 ? 0x1p600 : large < 0x1p-300 ? 0x1p-700 : 1;
    DoublePair square = square(large * scale).addSmaller(square(small * scale));
    double root = Math.sqrt(square.hi());
    double lost = root == 0 ? 0 : (Math.fma(-root, root, square.hi()) + square.lo()) / (2 * root);
    boolean infinite = a == Double.POSITIVE_INFINITY || b == Double.POSITIVE_INFINITY;
    return infinite ? Double.POSITIVE_INFINITY : (root + lost) * unscale;
  }

  private static DoublePair square(double x) {
    return DoublePair.product(x, x);
  }
}
