package dev.weft.math;

/**
 * The decompositions of DMat2 in closed form, and the plane rotations that DMat3's are built from.
 */
final class DMat2Decompositions {
  /**
   * In a matrix scaled to about 1, a sum of squares below this is noise and may have underflowed.
   */
  private static final double NEGLIGIBLE_SQUARE = 0x1p-900;

  private DMat2Decompositions() {}

  /** The rotation with cosine {@code c} and sine {@code s}. */
  record Turn(double c, double s) {
    Turn plus(Turn other) {
      return new Turn(c * other.c - s * other.s, s * other.c + c * other.s);
    }

    DMat2 matrix() {
      return new DMat2(c, -s, s, c);
    }
  }

  /**
   * A matrix as {@code left * s * transpose(right)}, where s has {@code values} on its diagonal, in
   * no particular order, and {@code residue} in both other places.
   */
  record Diagonal(Turn left, DVec2 values, double residue, Turn right) {}

  static DMat2.Svd svd(DMat2 m) {
    double scale = scaleOf(m);
    DMat2 a = m.mul(1 / scale);
    Turn turn = symmetrizer(a, 1);
    DMat2.Eigen eigen = sorted(diagonalize(turn.matrix().transpose().mul(a)));
    // The trace is not negative, so only rounding could make the second value the larger.
    double first = Math.abs(eigen.values().x());
    double second = eigen.values().y() < -first ? -first : eigen.values().y();
    return new DMat2.Svd(
        turn.matrix().mul(eigen.vectors()), new DVec2(first, second).mul(scale), eigen.vectors());
  }

  static DMat2.Polar polar(DMat2 m) {
    double scale = scaleOf(m);
    DMat2 a = m.mul(1 / scale);
    DMat2 rotation = symmetrizer(a, 1).matrix();
    DMat2 s = rotation.transpose().mul(a);
    return new DMat2.Polar(rotation, s.add(s.transpose()).mul(0.5).mul(scale));
  }

  static DMat2.Eigen symmetricEigen(DMat2 m) {
    double scale = scaleOf(m);
    DMat2.Eigen eigen = sorted(diagonalize(m.mul(1 / scale)));
    return new DMat2.Eigen(eigen.values().mul(scale), eigen.vectors());
  }

  /** Diagonalizes any scaled matrix, by rotations that tend to the identity as it gets diagonal. */
  static Diagonal diagonalizeGeneral(DMat2 a) {
    Turn turn = symmetrizer(a, Math.copySign(1.0, a.trace()));
    // Among equal singular values, turning far to remove a small symmetric part would stir the
    // skew parts of a larger matrix back in, and they would shrink only linearly.
    double skew = a.m10() - a.m01();
    Diagonal d =
        diagonalize(turn.matrix().transpose().mul(a), NEGLIGIBLE_SQUARE + skew * skew * 0x1p-8);
    return new Diagonal(turn.plus(d.left), d.values, d.residue, d.right);
  }

  /**
   * Diagonalizes the symmetric part of a scaled matrix by Jacobi's rotation, of at most 45 degrees.
   */
  static Diagonal diagonalize(DMat2 a) {
    return diagonalize(a, NEGLIGIBLE_SQUARE);
  }

  private static Diagonal diagonalize(DMat2 a, double negligibleSquare) {
    double off = a.m01() + a.m10();
    double gap = a.m00() - a.m11();
    double square = gap * gap + off * off;
    boolean skip = square < negligibleSquare;
    double tangent = skip ? 0 : off / (gap + Math.copySign(1.0, gap) * Maths.sqrt(square));
    double cosine = Maths.inverseSqrt(1 + tangent * tangent);
    Turn turn = new Turn(cosine, tangent * cosine);
    double shift = 0.5 * off * tangent;
    return new Diagonal(
        turn, new DVec2(a.m00() + shift, a.m11() - shift), skip ? 0.5 * off : 0, turn);
  }

  /** A power of two near {@code magnitude} such that it and its reciprocal are normal numbers. */
  static double powerOfTwoNear(double magnitude) {
    long exponent = Double.doubleToRawLongBits(magnitude) >>> 52;
    return Double.longBitsToDouble(Math.min(Math.max(exponent, 1), 2045) << 52);
  }

  private static double scaleOf(DMat2 m) {
    return powerOfTwoNear(m.row(0).abs().max(m.row(1).abs()).maxComponent());
  }

  /** The rotation R for which {@code transpose(R) * a} is symmetric, with a trace of that sign. */
  private static Turn symmetrizer(DMat2 a, double sign) {
    double x = a.trace();
    double y = a.m10() - a.m01();
    double square = x * x + y * y;
    if (square < NEGLIGIBLE_SQUARE) {
      return new Turn(1, 0);
    }
    double length = sign * Maths.sqrt(square);
    return new Turn(x / length, y / length);
  }

  private static DMat2.Eigen sorted(Diagonal d) {
    Turn turn = d.right;
    return d.values.x() < d.values.y()
        ? new DMat2.Eigen(d.values.yx(), new Turn(-turn.s, turn.c).matrix())
        : new DMat2.Eigen(d.values, turn.matrix());
  }
}
