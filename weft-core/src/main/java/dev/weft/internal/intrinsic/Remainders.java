package dev.weft.internal.intrinsic;

/**
 * Exact floating-point remainders.
 *
 * <p>While a quotient fits the significand, its rounded floor is right or one too large, and a
 * fused multiply-add gives the rest exactly. Larger quotients are first worn down by multiples of
 * the divisor.
 */
final class Remainders {
  private Remainders() {}

  /** Java's {@code x % y}. */
  static double truncated(double x, double y) {
    double a = Math.abs(x);
    double b = Math.abs(y);
    // A normal number even if b is not, so that its exponent field can be replaced.
    double multiple = b * 0x1p52;
    while (a >= 2 * multiple && b > 0 && a < Double.POSITIVE_INFINITY) {
      long bits = Double.doubleToRawLongBits(multiple);
      long gap = (Double.doubleToRawLongBits(a) >>> 52) - (bits >>> 52);
      a = step(a, Double.longBitsToDouble(bits + (Math.max(gap - 52, 0) << 52)));
    }
    return Math.copySign(a < b ? a : step(a, b), x);
  }

  /** Java's {@code x % y}. */
  static float truncated(float x, float y) {
    float a = Math.abs(x);
    float b = Math.abs(y);
    // A normal number even if b is not, so that its exponent field can be replaced.
    float multiple = b * 0x1p23f;
    while (a >= 2 * multiple && b > 0 && a < Float.POSITIVE_INFINITY) {
      int bits = Float.floatToRawIntBits(multiple);
      int gap = (Float.floatToRawIntBits(a) >>> 23) - (bits >>> 23);
      a = step(a, Float.intBitsToFloat(bits + (Math.max(gap - 23, 0) << 23)));
    }
    return Math.copySign(a < b ? a : step(a, b), x);
  }

  /** The remainder from the nearest quotient, ties going to the even one. */
  static double nearest(double x, double y) {
    double b = Math.abs(y);
    // Reducing by twice the divisor keeps the quotient's parity.
    double rest = truncated(Math.abs(x), 2 * b);
    boolean odd = rest >= b;
    rest = odd ? rest - b : rest;
    boolean up = 2 * rest > b || (2 * rest == b && odd);
    return Math.copySign(1.0, x) * (up ? rest - b : rest);
  }

  private static double step(double a, double b) {
    double rest = Math.fma(-Math.floor(a / b), b, a);
    return rest < 0 ? rest + b : rest;
  }

  private static float step(float a, float b) {
    float rest = Math.fma(-(float) Math.floor(a / b), b, a);
    return rest < 0 ? rest + b : rest;
  }
}
