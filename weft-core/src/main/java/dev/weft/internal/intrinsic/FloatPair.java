package dev.weft.internal.intrinsic;

/**
 * The unevaluated sum {@code hi + lo}, which has about twice the precision of a float.
 *
 * <p>Results are not renormalized: {@code lo} is small beside {@code hi}, but can exceed its last
 * place.
 */
record FloatPair(float hi, float lo) {
  static FloatPair of(float value) {
    return new FloatPair(value, 0);
  }

  /** The exact sum. */
  static FloatPair sum(float a, float b) {
    float hi = a + b;
    float fromB = hi - a;
    return new FloatPair(hi, (a - (hi - fromB)) + (b - fromB));
  }

  /** The exact sum, if {@code large} is zero or has at least the exponent of {@code small}. */
  static FloatPair orderedSum(float large, float small) {
    float hi = large + small;
    return new FloatPair(hi, (large - hi) + small);
  }

  /** The exact product, unless it overflows or underflows. */
  static FloatPair product(float a, float b) {
    float hi = a * b;
    return new FloatPair(hi, Math.fma(a, b, -hi));
  }

  /** The sum, under the condition of {@link #orderedSum}. */
  FloatPair addSmaller(FloatPair small) {
    FloatPair sum = orderedSum(hi, small.hi);
    return new FloatPair(sum.hi, sum.lo + (lo + small.lo));
  }

  FloatPair mul(float b) {
    FloatPair product = product(hi, b);
    return new FloatPair(product.hi, Math.fma(lo, b, product.lo));
  }

  FloatPair mul(FloatPair b) {
    FloatPair product = mul(b.hi);
    return new FloatPair(product.hi, Math.fma(hi, b.lo, product.lo));
  }

  /** The product with a power of two or its negative, which needs no correction. */
  FloatPair scale(float factor) {
    return new FloatPair(hi * factor, lo * factor);
  }

  /** The quotient by a divisor whose {@code lo} is within a few of its last places. */
  FloatPair div(FloatPair b) {
    float inverse = 1 / b.hi;
    float quotient = hi * inverse;
    float residual = Math.fma(-quotient, b.hi, hi) + Math.fma(-quotient, b.lo, lo);
    return new FloatPair(quotient, residual * inverse);
  }

  FloatPair normalized() {
    return orderedSum(hi, lo);
  }

  float rounded() {
    return hi + lo;
  }
}
