package dev.weft.math;

/** An immutable complex number of floats. Functions with a cut give their principal value. */
public record Complex(float re, float im) {
  /** Zero. */
  public static final Complex ZERO = new Complex(0, 0);

  /** One. */
  public static final Complex ONE = new Complex(1, 0);

  /** The imaginary unit. */
  public static final Complex I = new Complex(0, 1);

  /** The number with this magnitude, at this angle in radians. */
  public static Complex polar(float magnitude, float angle) {
    return new Complex(Maths.cos(angle), Maths.sin(angle)).mul(magnitude);
  }

  /** The sum. */
  public Complex add(Complex z) {
    return new Complex(re + z.re, im + z.im);
  }

  /** The difference. */
  public Complex sub(Complex z) {
    return new Complex(re - z.re, im - z.im);
  }

  /** The product. */
  public Complex mul(Complex z) {
    return new Complex(re * z.re - im * z.im, re * z.im + im * z.re);
  }

  /** The product with a real number. */
  public Complex mul(float s) {
    return new Complex(re * s, im * s);
  }

  /** The quotient; NaNs if {@code z} is zero. The square of {@code z} need not be in range. */
  public Complex div(Complex z) {
    float scale = z.largerPart();
    Complex small = z.div(scale);
    return div(scale).mul(small.conjugate()).div(small.absSquared());
  }

  /** The quotient by a real number. */
  public Complex div(float s) {
    return new Complex(re / s, im / s);
  }

  /** The negative. */
  public Complex neg() {
    return new Complex(-re, -im);
  }

  /** The conjugate. */
  public Complex conjugate() {
    return new Complex(re, -im);
  }

  /** The squared magnitude. */
  public float absSquared() {
    return re * re + im * im;
  }

  /** The magnitude, whose square need not be in range. */
  public float abs() {
    float scale = largerPart();
    return scale == 0 || Maths.isInf(scale) ? scale : scale * Maths.sqrt(div(scale).absSquared());
  }

  /** The angle, from -pi to pi. */
  public float arg() {
    return Maths.atan2(im, re);
  }

  /** The exponential. */
  public Complex exp() {
    float size = Maths.exp(re);
    return (Maths.isInf(size) && im == 0) ? new Complex(size, im) : polar(size, im);
  }

  /** The natural logarithm. */
  public Complex log() {
    float size = abs();
    boolean overflows = Maths.isInf(size);
    float log = Maths.log(overflows ? div(2).abs() : size);
    return new Complex(overflows ? log + Maths.log(2f) : log, arg());
  }

  /** The square root whose real part is not negative. */
  public Complex sqrt() {
    float size = abs();
    float halfSize = Maths.isInf(size) ? div(2).abs() : size / 2;
    float larger = Maths.sqrt(halfSize + Math.abs(re) / 2);
    if (larger == 0) {
      return new Complex(0, im);
    }
    float signed = Math.copySign(larger, im);
    return re >= 0 ? new Complex(larger, im / larger / 2) : new Complex(im / signed / 2, signed);
  }

  /** A real power. */
  public Complex pow(float exponent) {
    return polar(Maths.pow(abs(), exponent), arg() * exponent);
  }

  /** The same number in doubles. */
  public DComplex toDouble() {
    return new DComplex(re, im);
  }

  @Override
  public String toString() {
    return re + (Float.compare(im, 0) < 0 ? " - " : " + ") + Math.abs(im) + "i";
  }

  private float largerPart() {
    return Math.max(Math.abs(re), Math.abs(im));
  }
}
