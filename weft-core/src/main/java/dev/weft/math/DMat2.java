package dev.weft.math;

/**
 * An immutable 2 by 2 matrix of doubles that acts on column vectors. Components are in row-major
 * order: {@code m01} is in row 0 and column 1.
 */
public record DMat2(double m00, double m01, double m10, double m11) {
  /** All zeros. */
  public static final DMat2 ZERO = new DMat2(0, 0, 0, 0);

  /** Ones on the diagonal and zeros elsewhere. */
  public static final DMat2 IDENTITY = new DMat2(1, 0, 0, 1);

  /**
   * A singular value decomposition, {@code u * diagonal(sigma) * transpose(v)}.
   *
   * @param u a rotation
   * @param sigma the singular values by decreasing magnitude; only the last can be negative, when
   *     the matrix reflects
   * @param v a rotation
   */
  public record Svd(DMat2 u, DVec2 sigma, DMat2 v) {}

  /**
   * A polar decomposition, {@code rotation * stretch}.
   *
   * @param rotation the rotation nearest to the matrix; never a reflection
   * @param stretch a symmetric matrix, with one negative eigenvalue when the matrix reflects
   */
  public record Polar(DMat2 rotation, DMat2 stretch) {}

  /**
   * An eigendecomposition, {@code vectors * diagonal(values) * transpose(vectors)}.
   *
   * @param values the eigenvalues in decreasing order
   * @param vectors a rotation whose column i is the eigenvector of value i
   */
  public record Eigen(DVec2 values, DMat2 vectors) {}

  /** The matrix with these rows. */
  public static DMat2 ofRows(DVec2 r0, DVec2 r1) {
    return new DMat2(r0.x(), r0.y(), r1.x(), r1.y());
  }

  /** The matrix with these columns. */
  public static DMat2 ofColumns(DVec2 c0, DVec2 c1) {
    return ofRows(c0, c1).transpose();
  }

  /** The matrix with {@code d} on its diagonal and zeros elsewhere. */
  public static DMat2 diagonal(DVec2 d) {
    return new DMat2(d.x(), 0, 0, d.y());
  }

  /** The components on the diagonal. */
  public DVec2 diagonal() {
    return new DVec2(m00, m11);
  }

  /** The rotation by {@code angle} radians from x towards y. */
  public static DMat2 rotation(double angle) {
    double c = Maths.cos(angle);
    double s = Maths.sin(angle);
    return new DMat2(c, -s, s, c);
  }

  /** One component; a bad row or column throws {@link IndexOutOfBoundsException}. */
  public double get(int row, int column) {
    DVec2 values = row(row);
    return switch (column) {
      case 0 -> values.x();
      case 1 -> values.y();
      default -> throw new IndexOutOfBoundsException("DMat2 has no column " + column);
    };
  }

  /** Row {@code i}, counting from 0. */
  public DVec2 row(int i) {
    return switch (i) {
      case 0 -> new DVec2(m00, m01);
      case 1 -> new DVec2(m10, m11);
      default -> throw new IndexOutOfBoundsException("DMat2 has no row " + i);
    };
  }

  /** Column {@code j}, counting from 0. */
  public DVec2 column(int j) {
    return switch (j) {
      case 0 -> new DVec2(m00, m10);
      case 1 -> new DVec2(m01, m11);
      default -> throw new IndexOutOfBoundsException("DMat2 has no column " + j);
    };
  }

  /** The sum. */
  public DMat2 add(DMat2 m) {
    return new DMat2(m00 + m.m00, m01 + m.m01, m10 + m.m10, m11 + m.m11);
  }

  /** The difference. */
  public DMat2 sub(DMat2 m) {
    return new DMat2(m00 - m.m00, m01 - m.m01, m10 - m.m10, m11 - m.m11);
  }

  /** Each component negated. */
  public DMat2 neg() {
    return new DMat2(-m00, -m01, -m10, -m11);
  }

  /** Multiplies each component by {@code s}. */
  public DMat2 mul(double s) {
    return new DMat2(m00 * s, m01 * s, m10 * s, m11 * s);
  }

  /** The product with a column vector, each row summed from left to right and never fused. */
  public DVec2 mul(DVec2 v) {
    return new DVec2(m00 * v.x() + m01 * v.y(), m10 * v.x() + m11 * v.y());
  }

  /** The matrix product, which applies {@code m} first. */
  public DMat2 mul(DMat2 m) {
    return new DMat2(
        m00 * m.m00 + m01 * m.m10,
        m00 * m.m01 + m01 * m.m11,
        m10 * m.m00 + m11 * m.m10,
        m10 * m.m01 + m11 * m.m11);
  }

  /** The component-wise product. */
  public DMat2 mulComponents(DMat2 m) {
    return new DMat2(m00 * m.m00, m01 * m.m01, m10 * m.m10, m11 * m.m11);
  }

  /** Divides each component by {@code s}. */
  public DMat2 div(double s) {
    return new DMat2(m00 / s, m01 / s, m10 / s, m11 / s);
  }

  /** The matrix whose rows are the columns of this one. */
  public DMat2 transpose() {
    return new DMat2(m00, m10, m01, m11);
  }

  /** The sum of the diagonal. */
  public double trace() {
    return m00 + m11;
  }

  /** The sum of the products of matching components. */
  public double dot(DMat2 m) {
    return row(0).dot(m.row(0)) + row(1).dot(m.row(1));
  }

  /** The Frobenius norm: the root of the sum of the squared components. */
  public double norm() {
    return Maths.sqrt(dot(this));
  }

  /** The determinant. */
  public double determinant() {
    return m00 * m11 - m01 * m10;
  }

  /**
   * The matrix of cofactors: the derivative of the determinant, defined for singular matrices too.
   */
  public DMat2 cofactor() {
    return new DMat2(m11, -m10, -m01, m00);
  }

  /**
   * The inverse, by cofactors. It has infinities or NaNs if the determinant is zero or underflows.
   * To solve one system, {@link #solve} is more accurate.
   */
  public DMat2 inverse() {
    return cofactor().transpose().mul(1 / determinant());
  }

  /**
   * The {@code x} with {@code mul(x) = b}, by Gaussian elimination with partial pivoting. A zero
   * pivot gives infinities or NaNs.
   */
  public DVec2 solve(DVec2 b) {
    boolean swap = Math.abs(m10) > Math.abs(m00);
    DVec2 pivot = swap ? row(1) : row(0);
    DVec2 other = swap ? row(0) : row(1);
    DVec2 right = swap ? b.yx() : b;
    double factor = other.x() / pivot.x();
    double y = (right.y() - factor * right.x()) / (other.y() - factor * pivot.y());
    return new DVec2((right.x() - pivot.y() * y) / pivot.x(), y);
  }

  /** The singular value decomposition, for any finite matrix. */
  public Svd svd() {
    return DMat2Decompositions.svd(this);
  }

  /** The polar decomposition, for any finite matrix. */
  public Polar polar() {
    return DMat2Decompositions.polar(this);
  }

  /** The eigendecomposition of the symmetric part of any finite matrix. */
  public Eigen symmetricEigen() {
    return DMat2Decompositions.symmetricEigen(this);
  }

  /** Each component rounded to the nearest float. */
  public Mat2 toFloat() {
    return Mat2.ofRows(row(0).toFloat(), row(1).toFloat());
  }

  /** The components in a new array, in row-major order. */
  public double[] toArray() {
    return new double[] {m00, m01, m10, m11};
  }

  @Override
  public String toString() {
    return "(" + row(0) + ", " + row(1) + ")";
  }
}
