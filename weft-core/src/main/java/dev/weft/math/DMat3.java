package dev.weft.math;

/**
 * An immutable 3 by 3 matrix of doubles that acts on column vectors. Components are in row-major
 * order: {@code m01} is in row 0 and column 1.
 */
public record DMat3(
    double m00,
    double m01,
    double m02,
    double m10,
    double m11,
    double m12,
    double m20,
    double m21,
    double m22) {
  /** All zeros. */
  public static final DMat3 ZERO = new DMat3(0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** Ones on the diagonal and zeros elsewhere. */
  public static final DMat3 IDENTITY = new DMat3(1, 0, 0, 0, 1, 0, 0, 0, 1);

  /**
   * A singular value decomposition, {@code u * diagonal(sigma) * transpose(v)}.
   *
   * @param u a rotation
   * @param sigma the singular values by decreasing magnitude; only the last can be negative, when
   *     the matrix reflects
   * @param v a rotation
   */
  public record Svd(DMat3 u, DVec3 sigma, DMat3 v) {}

  /**
   * A polar decomposition, {@code rotation * stretch}.
   *
   * @param rotation the rotation nearest to the matrix; never a reflection
   * @param stretch a symmetric matrix, with one negative eigenvalue when the matrix reflects
   */
  public record Polar(DMat3 rotation, DMat3 stretch) {}

  /**
   * An eigendecomposition, {@code vectors * diagonal(values) * transpose(vectors)}.
   *
   * @param values the eigenvalues in decreasing order
   * @param vectors a rotation whose column i is the eigenvector of value i
   */
  public record Eigen(DVec3 values, DMat3 vectors) {}

  /** The matrix with these rows. */
  public static DMat3 ofRows(DVec3 r0, DVec3 r1, DVec3 r2) {
    return new DMat3(r0.x(), r0.y(), r0.z(), r1.x(), r1.y(), r1.z(), r2.x(), r2.y(), r2.z());
  }

  /** The matrix with these columns. */
  public static DMat3 ofColumns(DVec3 c0, DVec3 c1, DVec3 c2) {
    return ofRows(c0, c1, c2).transpose();
  }

  /** The matrix with {@code d} on its diagonal and zeros elsewhere. */
  public static DMat3 diagonal(DVec3 d) {
    return new DMat3(d.x(), 0, 0, 0, d.y(), 0, 0, 0, d.z());
  }

  /** The components on the diagonal. */
  public DVec3 diagonal() {
    return new DVec3(m00, m11, m22);
  }

  /**
   * The right-handed rotation by {@code angle} radians about {@code axis}, of any length but zero.
   */
  public static DMat3 rotation(DVec3 axis, double angle) {
    DVec3 unit = axis.normalize();
    double c = Maths.cos(angle);
    double s = Maths.sin(angle);
    return IDENTITY.mul(c).add(skew(unit).mul(s)).add(unit.outer(unit).mul(1 - c));
  }

  /** The right-handed rotation by {@code angle} radians about the x axis. */
  public static DMat3 rotationX(double angle) {
    double c = Maths.cos(angle);
    double s = Maths.sin(angle);
    return new DMat3(1, 0, 0, 0, c, -s, 0, s, c);
  }

  /** The right-handed rotation by {@code angle} radians about the y axis. */
  public static DMat3 rotationY(double angle) {
    double c = Maths.cos(angle);
    double s = Maths.sin(angle);
    return new DMat3(c, 0, s, 0, 1, 0, -s, 0, c);
  }

  /** The right-handed rotation by {@code angle} radians about the z axis. */
  public static DMat3 rotationZ(double angle) {
    double c = Maths.cos(angle);
    double s = Maths.sin(angle);
    return new DMat3(c, -s, 0, s, c, 0, 0, 0, 1);
  }

  /** The matrix that maps {@code w} to {@code v.cross(w)}. */
  public static DMat3 skew(DVec3 v) {
    return new DMat3(0, -v.z(), v.y(), v.z(), 0, -v.x(), -v.y(), v.x(), 0);
  }

  /** One component; a bad row or column throws {@link IndexOutOfBoundsException}. */
  public double get(int row, int column) {
    DVec3 values = row(row);
    return switch (column) {
      case 0 -> values.x();
      case 1 -> values.y();
      case 2 -> values.z();
      default -> throw new IndexOutOfBoundsException("DMat3 has no column " + column);
    };
  }

  /** Row {@code i}, counting from 0. */
  public DVec3 row(int i) {
    return switch (i) {
      case 0 -> new DVec3(m00, m01, m02);
      case 1 -> new DVec3(m10, m11, m12);
      case 2 -> new DVec3(m20, m21, m22);
      default -> throw new IndexOutOfBoundsException("DMat3 has no row " + i);
    };
  }

  /** Column {@code j}, counting from 0. */
  public DVec3 column(int j) {
    return switch (j) {
      case 0 -> new DVec3(m00, m10, m20);
      case 1 -> new DVec3(m01, m11, m21);
      case 2 -> new DVec3(m02, m12, m22);
      default -> throw new IndexOutOfBoundsException("DMat3 has no column " + j);
    };
  }

  /** The sum. */
  public DMat3 add(DMat3 m) {
    return new DMat3(
        m00 + m.m00,
        m01 + m.m01,
        m02 + m.m02,
        m10 + m.m10,
        m11 + m.m11,
        m12 + m.m12,
        m20 + m.m20,
        m21 + m.m21,
        m22 + m.m22);
  }

  /** The difference. */
  public DMat3 sub(DMat3 m) {
    return new DMat3(
        m00 - m.m00,
        m01 - m.m01,
        m02 - m.m02,
        m10 - m.m10,
        m11 - m.m11,
        m12 - m.m12,
        m20 - m.m20,
        m21 - m.m21,
        m22 - m.m22);
  }

  /** Each component negated. */
  public DMat3 neg() {
    return new DMat3(-m00, -m01, -m02, -m10, -m11, -m12, -m20, -m21, -m22);
  }

  /** Multiplies each component by {@code s}. */
  public DMat3 mul(double s) {
    return new DMat3(
        m00 * s, m01 * s, m02 * s, m10 * s, m11 * s, m12 * s, m20 * s, m21 * s, m22 * s);
  }

  /** The product with a column vector, each row summed from left to right and never fused. */
  public DVec3 mul(DVec3 v) {
    return new DVec3(
        m00 * v.x() + m01 * v.y() + m02 * v.z(),
        m10 * v.x() + m11 * v.y() + m12 * v.z(),
        m20 * v.x() + m21 * v.y() + m22 * v.z());
  }

  /** The matrix product, which applies {@code m} first. */
  public DMat3 mul(DMat3 m) {
    return new DMat3(
        m00 * m.m00 + m01 * m.m10 + m02 * m.m20,
        m00 * m.m01 + m01 * m.m11 + m02 * m.m21,
        m00 * m.m02 + m01 * m.m12 + m02 * m.m22,
        m10 * m.m00 + m11 * m.m10 + m12 * m.m20,
        m10 * m.m01 + m11 * m.m11 + m12 * m.m21,
        m10 * m.m02 + m11 * m.m12 + m12 * m.m22,
        m20 * m.m00 + m21 * m.m10 + m22 * m.m20,
        m20 * m.m01 + m21 * m.m11 + m22 * m.m21,
        m20 * m.m02 + m21 * m.m12 + m22 * m.m22);
  }

  /** The component-wise product. */
  public DMat3 mulComponents(DMat3 m) {
    return new DMat3(
        m00 * m.m00,
        m01 * m.m01,
        m02 * m.m02,
        m10 * m.m10,
        m11 * m.m11,
        m12 * m.m12,
        m20 * m.m20,
        m21 * m.m21,
        m22 * m.m22);
  }

  /** Divides each component by {@code s}. */
  public DMat3 div(double s) {
    return new DMat3(
        m00 / s, m01 / s, m02 / s, m10 / s, m11 / s, m12 / s, m20 / s, m21 / s, m22 / s);
  }

  /** The matrix whose rows are the columns of this one. */
  public DMat3 transpose() {
    return new DMat3(m00, m10, m20, m01, m11, m21, m02, m12, m22);
  }

  /** The sum of the diagonal. */
  public double trace() {
    return m00 + m11 + m22;
  }

  /** The sum of the products of matching components. */
  public double dot(DMat3 m) {
    return row(0).dot(m.row(0)) + row(1).dot(m.row(1)) + row(2).dot(m.row(2));
  }

  /** The Frobenius norm: the root of the sum of the squared components. */
  public double norm() {
    return Maths.sqrt(dot(this));
  }

  /** The determinant. */
  public double determinant() {
    return row(0).dot(row(1).cross(row(2)));
  }

  /**
   * The matrix of cofactors: the derivative of the determinant, defined for singular matrices too.
   */
  public DMat3 cofactor() {
    return ofRows(row(1).cross(row(2)), row(2).cross(row(0)), row(0).cross(row(1)));
  }

  /**
   * The inverse, by cofactors. It has infinities or NaNs if the determinant is zero or underflows.
   * To solve one system, {@link #solve} is more accurate.
   */
  public DMat3 inverse() {
    return cofactor().transpose().mul(1 / determinant());
  }

  /**
   * The {@code x} with {@code mul(x) = b}, by Gaussian elimination with partial pivoting. A zero
   * pivot gives infinities or NaNs.
   */
  public DVec3 solve(DVec3 b) {
    Equation e0 = new Equation(m00, new DVec2(m01, m02), b.x());
    Equation e1 = new Equation(m10, new DVec2(m11, m12), b.y());
    Equation e2 = new Equation(m20, new DVec2(m21, m22), b.z());
    Equation best1 = e1.outweighs(e0) ? e1 : e0;
    Equation pivot = e2.outweighs(best1) ? e2 : best1;
    Equation r1 = (e1.outweighs(e0) ? e0 : e1).eliminate(pivot);
    Equation r2 = (e2.outweighs(best1) ? best1 : e2).eliminate(pivot);
    DVec2 rest = DMat2.ofRows(r1.rest, r2.rest).solve(new DVec2(r1.right, r2.right));
    double x = (pivot.right - pivot.rest.dot(rest)) / pivot.first;
    return new DVec3(x, rest.x(), rest.y());
  }

  /** The singular value decomposition, for any finite matrix. */
  public Svd svd() {
    return DMat3Decompositions.svd(this);
  }

  /** The polar decomposition, for any finite matrix. */
  public Polar polar() {
    return DMat3Decompositions.polar(this);
  }

  /** The eigendecomposition of the symmetric part of any finite matrix. */
  public Eigen symmetricEigen() {
    return DMat3Decompositions.symmetricEigen(this);
  }

  /** Each component rounded to the nearest float. */
  public Mat3 toFloat() {
    return Mat3.ofRows(row(0).toFloat(), row(1).toFloat(), row(2).toFloat());
  }

  /** The components in a new array, in row-major order. */
  public double[] toArray() {
    return new double[] {m00, m01, m02, m10, m11, m12, m20, m21, m22};
  }

  @Override
  public String toString() {
    return "(" + row(0) + ", " + row(1) + ", " + row(2) + ")";
  }

  /** One row of a linear system, with the coefficient of the first unknown set apart. */
  private record Equation(double first, DVec2 rest, double right) {
    boolean outweighs(Equation other) {
      return Math.abs(first) > Math.abs(other.first);
    }

    Equation eliminate(Equation pivot) {
      double factor = first / pivot.first;
      return new Equation(0, rest.sub(pivot.rest.mul(factor)), right - factor * pivot.right);
    }
  }
}
