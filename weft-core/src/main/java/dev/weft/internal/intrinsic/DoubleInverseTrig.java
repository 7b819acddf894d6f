package dev.weft.internal.intrinsic;

/** The inverse trigonometric functions of doubles, as a multiple of pi/4 plus a small angle. */
final class DoubleInverseTrig {
  // The high part ends in three zero bits, so its small multiples are exact.
  private static final double QUARTER_PI_HI = 0x1.921fb54442d18p-1;
  private static final double QUARTER_PI_LO = 0x1.1a62633145c07p-55;

  private DoubleInverseTrig() {}

  static double asin(double x) {
    double a = Math.abs(x);
    return Math.copySign(offset(a > 0.5 ? 2 : 0, foldedAsin(a).scale(a > 0.5 ? -2 : 1)), x);
  }

  static double acos(double x) {
    double a = Math.abs(x);
    double eighths = a > 0.5 ? (x < 0 ? 4 : 0) : 2;
    return offset(eighths, foldedAsin(a).scale(Math.copySign(1.0, x) * (a > 0.5 ? 2 : -1)));
  }

  static double atan(double x) {
    // The result has reached pi/2 long before the cap.
    double a = Math.abs(x) > 0x1p60 ? 0x1p60 : Math.abs(x);
    boolean steep = a > 1;
    return Math.copySign(angle(steep ? 1 : a, steep ? a : 1, steep ? 2 : 0, steep ? -1 : 1), x);
  }

  static double atan2(double y, double x) {
    boolean steep = Math.abs(y) > Math.abs(x);
    boolean left = Double.doubleToRawLongBits(x) < 0;
    double small = Math.abs(steep ? x : y);
    double large = Math.abs(steep ? y : x);
    if (large == 0 || large == Double.POSITIVE_INFINITY) {
      small = small == Double.POSITIVE_INFINITY ? 1 : 0 * small;
      large = 1;
    }
    // Keeps the sum and the reciprocal finite, and the division's residual normal.
    double scale = large > 0x1p900 ? 0x1p-100 : large < 1 ? 0x1p200 : 1;
    double eighths = steep ? 2 : left ? 4 : 0;
    return Math.copySign(angle(small * scale, large * scale, eighths, steep == left ? 1 : -1), y);
  }

  /** {@code eighths * pi/4 + sign * atan(small / large)}. */
  private static double angle(double small, double large, double eighths, double sign) {
    // Past a half, measure from the diagonal; the difference is then exact.
    boolean diagonal = 2 * small > large;
    DoublePair slope =
        DoublePair.of(diagonal ? small - large : small)
            .div(DoublePair.orderedSum(large, diagonal ? small : 0));
    double t = slope.hi();
    double z = t * t;
    double p = -0x1.125779e06cc04p-7;
    p = Math.fma(p, z, 0x1.83be483d34aa3p-6);
    p = Math.fma(p, z, -0x1.3024cd7d21a31p-5);
    p = Math.fma(p, z, 0x1.77ff4920adbep-5);
    p = Math.fma(p, z, -0x1.ac738510604e9p-5);
    p = Math.fma(p, z, 0x1.e182fd90c2e4ap-5);
    p = Math.fma(p, z, -0x1.110c7376920fcp-4);
    p = Math.fma(p, z, 0x1.3b1360e227b6ap-4);
    p = Math.fma(p, z, -0x1.745d1392097b3p-4);
    p = Math.fma(p, z, 0x1.c71c71ab0796ep-4);
    p = Math.fma(p, z, -0x1.24924924539e4p-3);
    p = Math.fma(p, z, 0x1.99999999990ddp-3);
    p = Math.fma(p, z, -0x1.5555555555552p-2);
    DoublePair atan = new DoublePair(t, Math.fma(t * z, p, Math.fma(-z, slope.lo(), slope.lo())));
    return offset(diagonal ? eighths + sign : eighths, atan.scale(sign));
  }

  /** {@code asin(a)} up to a half, and {@code acos(a) / 2 = asin(sqrt((1 - a) / 2))} above. */
  private static DoublePair foldedAsin(double a) {
    double z = a > 0.5 ? Math.fma(a, -0.5, 0.5) : a * a;
    double s = a > 0.5 ? Math.sqrt(z) : a;
    double lost = a > 0.5 && a < 1 ? Math.fma(-s, s, z) / (2 * s) : 0;
    double p = 0x1.0b413428363fep-5;
    p = Math.fma(p, z, -0x1.57ec689780243p-6);
    p = Math.fma(p, z, 0x1.6390d0385a2b9p-6);
    p = Math.fma(p, z, 0x1.e61a66461dcbp-9);
    p = Math.fma(p, z, 0x1.613a326400717p-7);
    p = Math.fma(p, z, 0x1.7585f11da1968p-7);
    p = Math.fma(p, z, 0x1.ca1f8149c8c32p-7);
    p = Math.fma(p, z, 0x1.1c49f0d8bcfcep-6);
    p = Math.fma(p, z, 0x1.6e8bded9c1e6ep-6);
    p = Math.fma(p, z, 0x1.f1c71a9528c8dp-6);
    p = Math.fma(p, z, 0x1.6db6db7211edcp-5);
    p = Math.fma(p, z, 0x1.333333332e138p-4);
    p = Math.fma(p, z, 0x1.5555555555577p-3);
    return new DoublePair(s, Math.fma(s * z, p, lost));
  }

  private static double offset(double eighths, DoublePair angle) {
    return new DoublePair(eighths * QUARTER_PI_HI, eighths * QUARTER_PI_LO)
        .addSmaller(angle)
        .rounded();
  }
}
