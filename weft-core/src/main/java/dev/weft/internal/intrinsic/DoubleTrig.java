package dev.weft.internal.intrinsic;

/** Sine, cosine and tangent of doubles, by reduction to within an eighth of a turn of an axis. */
final class DoubleTrig {
  /** Adding this rounds to an integer and leaves it in the low bits of the sum. */
  private static final double ROUNDER = 0x1.8p52;

  /** Up to here three parts of pi/2 leave enough bits of even the smallest rest. */
  private static final double MODERATE = 0x1p32;

  private static final double TWO_OVER_PI = 0x1.45f306dc9c883p-1;
  private static final double HALF_PI_1 = 0x1.921fb54442d18p0;
  private static final double HALF_PI_2 = 0x1.1a62633145c07p-54;
  private static final double HALF_PI_3 = -0x1.f1976b7ed8fbcp-110;
  private static final DoublePair MINUS_SIXTH =
      new DoublePair(-0x1.5555555555555p-3, -0x1.5555555555555p-57);

  private DoubleTrig() {}

  /** The angle {@code quadrant * pi/2 + rest}. Only the quadrant's two low bits have meaning. */
  record Reduced(long quadrant, DoublePair rest) {}

  static double sin(double x) {
    Reduced angle = reduce(Math.abs(x));
    return Math.copySign(1.0, x) * sine(angle.quadrant, angle.rest);
  }

  static double cos(double x) {
    Reduced angle = reduce(Math.abs(x));
    return sine(angle.quadrant + 1, angle.rest);
  }

  static double tan(double x) {
    Reduced angle = reduce(Math.abs(x));
    DoublePair sin = preciseSinNearZero(angle.rest).normalized();
    DoublePair cos = cosNearZero(angle.rest).normalized();
    boolean odd = (angle.quadrant & 1) != 0;
    return Math.copySign(1.0, x) * (odd ? cos.scale(-1) : sin).div(odd ? sin : cos).rounded();
  }

  private static Reduced reduce(double a) {
    if (a > MODERATE) {
      return HugeAngles.reduce(a);
    }
    double shifted = Math.fma(a, TWO_OVER_PI, ROUNDER);
    double k = shifted - ROUNDER;
    DoublePair middle = DoublePair.product(k, -HALF_PI_2);
    DoublePair rest = DoublePair.sum(Math.fma(k, -HALF_PI_1, a), middle.hi());
    double lo = rest.lo() + Math.fma(k, -HALF_PI_3, middle.lo());
    return new Reduced(Double.doubleToRawLongBits(shifted), new DoublePair(rest.hi(), lo));
  }

  private static double sine(long quadrant, DoublePair rest) {
    double value = (quadrant & 1) == 0 ? sinNearZero(rest) : cosNearZero(rest).rounded();
    return (quadrant & 2) == 0 ? value : -value;
  }

  private static double sinNearZero(DoublePair angle) {
    double r = angle.hi();
    double z = r * r;
    double p = 0x1.5d8e504804669p-33;
    p = Math.fma(p, z, -0x1.ae5e54c14157ep-26);
    p = Math.fma(p, z, 0x1.71de355f55601p-19);
    p = Math.fma(p, z, -0x1.a01a019bf262fp-13);
    p = Math.fma(p, z, 0x1.111111110f75ep-7);
    p = Math.fma(p, z, -0x1.5555555555548p-3);
    return r + Math.fma(r * z, p, Math.fma(-0.5 * z, angle.lo(), angle.lo()));
  }

  /** Keeps the cubic term's rounding errors, for which a quotient has no room. */
  private static DoublePair preciseSinNearZero(DoublePair angle) {
    DoublePair square = angle.mul(angle);
    double z = square.hi();
    double p = -0x1.aad6714b4395ep-41;
    p = Math.fma(p, z, 0x1.6121001a64995p-33);
    p = Math.fma(p, z, -0x1.ae645358527a7p-26);
    p = Math.fma(p, z, 0x1.71de3a53e14f4p-19);
    p = Math.fma(p, z, -0x1.a01a01a019452p-13);
    p = Math.fma(p, z, 0x1.111111111110fp-7);
    DoublePair series = DoublePair.orderedSum(MINUS_SIXTH.hi(), Math.fma(z, p, MINUS_SIXTH.lo()));
    return angle.addSmaller(angle.mul(square).mul(series));
  }

  private static DoublePair cosNearZero(DoublePair angle) {
    double r = angle.hi();
    double z = r * r;
    double p = -0x1.8fa6c19b9478dp-37;
    p = Math.fma(p, z, 0x1.1ee9dc41627fep-29);
    p = Math.fma(p, z, -0x1.27e4f7f22e3e5p-22);
    p = Math.fma(p, z, 0x1.a01a019c8fdf6p-16);
    p = Math.fma(p, z, -0x1.6c16c16c1501ap-10);
    p = Math.fma(p, z, 0x1.555555555554bp-5);
    double head = Math.fma(-0.5 * r, r, 1);
    double lost = Math.fma(-0.5 * r, r, 1 - head);
    return new DoublePair(head, Math.fma(z * z, p, Math.fma(-r, angle.lo(), lost)));
  }
}
