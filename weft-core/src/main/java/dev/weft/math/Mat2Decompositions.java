package dev.weft.math;

/**
 * The decompositions of Mat2 in closed form, and the plane rotations that Mat3's are built from.
 */
final class Mat2Decompositions {
  /**
   * In a matrix scaled to about 1, a sum of squares below this is noise and may have underflowed.
   */
  // In doubles: private static final double NEGLIGIBLE_SQUARE = 0x1p-900;
  private static final float NEGLIGIBLE_SQUARE = 0x1p-100f;

  private Mat2Decompositions() {}

  /** The rotation with cosine {@code c} and sine {@code s}. */
  record Turn(float c, float s) {
    Turn plus(Turn other) {
      return new Turn(c * other.c - s * other.s, s * other.c + c * other.s);
    }

    Mat2 matrix() {
      return new Mat2(c, -s, s, c);
    }
  }

  /**
   * A matrix as {@code left * s * transpose(right)}, where s has {@code values} on its diagonal, in
   * no particular order, and {@code residue} in both other places.
   */
  record Diagonal(Turn left, Vec2 values, float residue, Turn right) {}

  static Mat2.Svd svd(Mat2 m) {
    float scale = scaleOf(m);
    Mat2 a = m.mul(1 / scale);
    Turn turn = symmetrizer(a, 1);
    Mat2.Eigen eigen = sorted(diagonalize(turn.matrix().transpose().mul(a)));
    // The trace is not negative, so only rounding could make the second value the larger.
    float first = Math.abs(eigen.values().x());
    float second = eigen.values().y() < -first ? -first : eigen.values().y();
    return new Mat2.Svd(
        turn.matrix().mul(eigen.vectors()), new Vec2(first, second).mul(scale), eigen.vectors());
  }

  static Mat2.Polar polar(Mat2 m) {
    float scale = scaleOf(m);
    Mat2 a = m.mul(1 / scale);
    Mat2 rotation = symmetrizer(a, 1).matrix();
    Mat2 s = rotation.transpose().mul(a);
    return new Mat2.Polar(rotation, s.add(s.transpose()).mul(0.5f).mul(scale));
  }

  static Mat2.Eigen symmetricEigen(Mat2 m) {
    float scale = scaleOf(m);
    Mat2.Eigen eigen = sorted(diagonalize(m.mul(1 / scale)));
    return new Mat2.Eigen(eigen.values().mul(scale), eigen.vectors());
  }

  /** Diagonalizes any scaled matrix, by rotations that tend to the identity as it gets diagonal. */
  static Diagonal diagonalizeGeneral(Mat2 a) {
    Turn turn = symmetrizer(a, Math.copySign(1f, a.trace()));
    // Among equal singular values, turning far to remove a small symmetric part would stir the
    // skew parts of a larger matrix back in, and they would shrink only linearly.
    float skew = a.m10() - a.m01();
    Diagonal d =
        diagonalize(turn.matrix().transpose().mul(a), NEGLIGIBLE_SQUARE + skew * skew * 0x1p-8f);
    return new Diagonal(turn.plus(d.left), d.values, d.residue, d.right);
  }

  /**
   * Diagonalizes the symmetric part of a scaled matrix by Jacobi's rotation, of at most 45 degrees.
   */
  static Diagonal diagonalize(Mat2 a) {
    return diagonalize(a, NEGLIGIBLE_SQUARE);
  }

  private static Diagonal diagonalize(Mat2 a, float negligibleSquare) {
    float off = a.m01() + a.m10();
    float gap = a.m00() - a.m11();
    float square = gap * gap + off * off;
    boolean skip = square < negligibleSquare;
    float tangent = skip ? 0 : off / (gap + Math.copySign(1f, gap) * Maths.sqrt(square));
    float cosine = Maths.inverseSqrt(1 + tangent * tangent);
    Turn turn = new Turn(cosine, tangent * cosine);
    float shift = 0.5f * off * tangent;
    return new Diagonal(
        turn, new Vec2(a.m00() + shift, a.m11() - shift), skip ? 0.5f * off : 0, turn);
  }

  /** A power of two near {@code magnitude} such that it and its reciprocal are normal numbers. */
  static float powerOfTwoNear(float magnitude) {
    // In doubles: long exponent = Double.doubleToRawLongBits(magnitude) >>> 52;
    int exponent = Float.floatToRawIntBits(magnitude) >>> 23;
    // In doubles: return Double.longBitsToDouble(Math.min(Math.max(exponent, 1), 2045) << 52);
    return Float.intBitsToFloat(Math.min(Math.max(exponent, 1), 253) << 23);
  }

  private static float scaleOf(Mat2 m) {
    return powerOfTwoNear(m.row(0).abs().max(m.row(1).abs()).maxComponent());
  }

  /** The rotation R for which {@code transpose(R) * a} is symmetric, with a trace of that sign. */
  private static Turn symmetrizer(Mat2 a, float sign) {
    float x = a.trace();
    float y = a.m10() - a.m01();
    float square = x * x + y * y;
    if (square < NEGLIGIBLE_SQUARE) {
      return new Turn(1, 0);
    }
    float length = sign * Maths.sqrt(square);
    return new Turn(x / length, y / length);
  }

  private static Mat2.Eigen sorted(Diagonal d) {
    Turn turn = d.right;
    return d.values.x() < d.values.y()
        ? new Mat2.Eigen(d.values.yx(), new Turn(-turn.s, turn.c).matrix())
        : new Mat2.Eigen(d.values, turn.matrix());
  }
}
