package dev.weft.internal.intrinsic;

/**
 * The unevaluated sum {@code hi + lo}, which has about twice the precision of a double.
 *
 * <p>Results are not renormalized: {@code lo} is small beside {@code hi}, but can exceed its last
 * place.
 */
record DoublePair(double hi, double lo) {
  static DoublePair of(double value) {
    return new DoublePair(value, 0);
  }

  /** The exact sum. */
  static DoublePair sum(double a, double b) {
    double hi = a + b;
    double fromB = hi - a;
    return new DoublePair(hi, (a - (hi - fromB)) + (b - fromB));
  }

  /** The exact sum, if {@code large} is zero or has at least the exponent of {@code small}. */
  static DoublePair orderedSum(double large, double small) {
    double hi = large + small;
    return new DoublePair(hi, (large - hi) + small);
  }

  /** The exact product, unless it overflows or underflows. */
  static DoublePair product(double a, double b) {
    double hi = a * b;
    return new DoublePair(hi, Math.fma(a, b, -hi));
  }

  /** The sum, under the condition of {@link #orderedSum}. */
  DoublePair addSmaller(DoublePair small) {
    DoublePair sum = orderedSum(hi, small.hi);
    return new DoublePair(sum.hi, sum.lo + (lo + small.lo));
  }

  DoublePair mul(double b) {
    DoublePair product = product(hi, b);
    return new DoublePair(product.hi, Math.fma(lo, b, product.lo));
  }

  DoublePair mul(DoublePair b) {
    DoublePair product = mul(b.hi);
    return new DoublePair(product.hi, Math.fma(hi, b.lo, product.lo));
  }

  /** The product with a power of two or its negative, which needs no correction. */
  DoublePair scale(double factor) {
    return new DoublePair(hi * factor, lo * factor);
  }

  /** The quotient by a divisor whose {@code lo} is within a few of its last places. */
  DoublePair div(DoublePair b) {
    double inverse = 1 / b.hi;
    double quotient = hi * inverse;
    double residual = Math.fma(-quotient, b.hi, hi) + Math.fma(-quotient, b.lo, lo);
    return new DoublePair(quotient, residual * inverse);
  }

  DoublePair normalized() {
    return orderedSum(hi, lo);
  }

  double rounded() {
    return hi + lo;
  }
}
