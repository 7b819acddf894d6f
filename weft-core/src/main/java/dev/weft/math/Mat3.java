package dev.weft.math;

/**
 * An immutable 3 by 3 matrix of floats that acts on column vectors. Components are in row-major
 * order: {@code m01} is in row 0 and column 1.
 */
public record Mat3(
    float m00,
    float m01,
    float m02,
    float m10,
    float m11,
    float m12,
    float m20,
    float m21,
    float m22) {
  /** All zeros. */
  public static final Mat3 ZERO = new Mat3(0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** Ones on the diagonal and zeros elsewhere. */
  public static final Mat3 IDENTITY = new Mat3(1, 0, 0, 0, 1, 0, 0, 0, 1);

  /**
   * A singular value decomposition, {@code u * diagonal(sigma) * transpose(v)}.
   *
   * @param u a rotation
   * @param sigma the singular values by decreasing magnitude; only the last can be negative, when
   *     the matrix reflects
   * @param v a rotation
   */
  public record Svd(Mat3 u, Vec3 sigma, Mat3 v) {}

  /**
   * A polar decomposition, {@code rotation * stretch}.
   *
   * @param rotation the rotation nearest to the matrix; never a reflection
   * @param stretch a symmetric matrix, with one negative eigenvalue when the matrix reflects
   */
  public record Polar(Mat3 rotation, Mat3 stretch) {}

  /**
   * An eigendecomposition, {@code vectors * diagonal(values) * transpose(vectors)}.
   *
   * @param values the eigenvalues in decreasing order
   * @param vectors a rotation whose column i is the eigenvector of value i
   */
  public record Eigen(Vec3 values, Mat3 vectors) {}

  /** The matrix with these rows. */
  public static Mat3 ofRows(Vec3 r0, Vec3 r1, Vec3 r2) {
    return new Mat3(r0.x(), r0.y(), r0.z(), r1.x(), r1.y(), r1.z(), r2.x(), r2.y(), r2.z());
  }

  /** The matrix with these columns. */
  public static Mat3 ofColumns(Vec3 c0, Vec3 c1, Vec3 c2) {
    return ofRows(c0, c1, c2).transpose();
  }

  /** The matrix with {@code d} on its diagonal and zeros elsewhere. */
  public static Mat3 diagonal(Vec3 d) {
    return new Mat3(d.x(), 0, 0, 0, d.y(), 0, 0, 0, d.z());
  }

  /** The components on the diagonal. */
  public Vec3 diagonal() {
    return new Vec3(m00, m11, m22);
  }

  /**
   * The right-handed rotation by {@code angle} radians about {@code axis}, of any length but zero.
   */
  public static Mat3 rotation(Vec3 axis, float angle) {
    Vec3 unit = axis.normalize();
    float c = Maths.cos(angle);
    float s = Maths.sin(angle);
    return IDENTITY.mul(c).add(skew(unit).mul(s)).add(unit.outer(unit).mul(1 - c));
  }

  /** The right-handed rotation by {@code angle} radians about the x axis. */
  public static Mat3 rotationX(float angle) {
    float c = Maths.cos(angle);
    float s = Maths.sin(angle);
    return new Mat3(1, 0, 0, 0, c, -s, 0, s, c);
  }

  /** The right-handed rotation by {@code angle} radians about the y axis. */
  public static Mat3 rotationY(float angle) {
    float c = Maths.cos(angle);
    float s = Maths.sin(angle);
    return new Mat3(c, 0, s, 0, 1, 0, -s, 0, c);
  }

  /** The right-handed rotation by {@code angle} radians about the z axis. */
  public static Mat3 rotationZ(float angle) {
    float c = Maths.cos(angle);
    float s = Maths.sin(angle);
    return new Mat3(c, -s, 0, s, c, 0, 0, 0, 1);
  }

  /** The matrix that maps {@code w} to {@code v.cross(w)}. */
  public static Mat3 skew(Vec3 v) {
    return new Mat3(0, -v.z(), v.y(), v.z(), 0, -v.x(), -v.y(), v.x(), 0);
  }

  /** One component; a bad row or column throws {@link IndexOutOfBoundsException}. */
  public float get(int row, int column) {
    Vec3 values = row(row);
    return switch (column) {
      case 0 -> values.x();
      case 1 -> values.y();
      case 2 -> values.z();
      default -> throw new IndexOutOfBoundsException("Mat3 has no column " + column);
    };
  }

  /** Row {@code i}, counting from 0. */
  public Vec3 row(int i) {
    return switch (i) {
      case 0 -> new Vec3(m00, m01, m02);
      case 1 -> new Vec3(m10, m11, m12);
      case 2 -> new Vec3(m20, m21, m22);
      default -> throw new IndexOutOfBoundsException("Mat3 has no row " + i);
    };
  }

  /** Column {@code j}, counting from 0. */
  public Vec3 column(int j) {
    return switch (j) {
      case 0 -> new Vec3(m00, m10, m20);
      case 1 -> new Vec3(m01, m11, m21);
      case 2 -> new Vec3(m02, m12, m22);
      default -> throw new IndexOutOfBoundsException("Mat3 has no column " + j);
    };
  }

  /** The sum. */
  public Mat3 add(Mat3 m) {
    return new Mat3(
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
  public Mat3 sub(Mat3 m) {
    return new Mat3(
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
  public Mat3 neg() {
    return new Mat3(-m00, -m01, -m02, -m10, -m11, -m12, -m20, -m21, -m22);
  }

  /** Multiplies each component by {@code s}. */
  public Mat3 mul(float s) {
    return new Mat3(
        m00 * s, m01 * s, m02 * s, m10 * s, m11 * s, m12 * s, m20 * s, m21 * s, m22 * s);
  }

  /** The product with a column vector, each row summed from left to right and never fused. */
  public Vec3 mul(Vec3 v) {
    return new Vec3(
        m00 * v.x() + m01 * v.y() + m02 * v.z(),
        m10 * v.x() + m11 * v.y() + m12 * v.z(),
        m20 * v.x() + m21 * v.y() + m22 * v.z());
  }

  /** The matrix product, which applies {@code m} first. */
  public Mat3 mul(Mat3 m) {
    return new Mat3(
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
  public Mat3 mulComponents(Mat3 m) {
    return new Mat3(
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
  public Mat3 div(float s) {
    return new Mat3(
        m00 / s, m01 / s, m02 / s, m10 / s, m11 / s, m12 / s, m20 / s, m21 / s, m22 / s);
  }

  /** The matrix whose rows are the columns of this one. */
  public Mat3 transpose() {
    return new Mat3(m00, m10, m20, m01, m11, m21, m02, m12, m22);
  }

  /** The sum of the diagonal. */
  public float trace() {
    return m00 + m11 + m22;
  }

  /** The sum of the products of matching components. */
  public float dot(Mat3 m) {
    return row(0).dot(m.row(0)) + row(1).dot(m.row(1)) + row(2).dot(m.row(2));
  }

  /** The Frobenius norm: the root of the sum of the squared components. */
  public float norm() {
    return Maths.sqrt(dot(this));
  }

  /** The determinant. */
  public float determinant() {
    return row(0).dot(row(1).cross(row(2)));
  }

  /**
   * The matrix of cofactors: the derivative of the determinant, defined for singular matrices too.
   */
  public Mat3 cofactor() {
    return ofRows(row(1).cross(row(2)), row(2).cross(row(0)), row(0).cross(row(1)));
  }

  /**
   * The inverse, by cofactors. It has infinities or NaNs if the determinant is zero or underflows.
   * To solve one system, {@link #solve} is more accurate.
   */
  public Mat3 inverse() {
    return cofactor().transpose().mul(1 / determinant());
  }

  /**
   * The {@code x} with {@code mul(x) = b}, by Gaussian elimination with partial pivoting. A zero
   * pivot gives infinities or NaNs.
   */
  public Vec3 solve(Vec3 b) {
    Equation e0 = new Equation(m00, new Vec2(m01, m02), b.x());
    Equation e1 = new Equation(m10, new Vec2(m11, m12), b.y());
    Equation e2 = new Equation(m20, new Vec2(m21, m22), b.z());
    Equation best1 = e1.outweighs(e0) ? e1 : e0;
    Equation pivot = e2.outweighs(best1) ? e2 : best1;
    Equation r1 = (e1.outweighs(e0) ? e0 : e1).eliminate(pivot);
    Equation r2 = (e2.outweighs(best1) ? best1 : e2).eliminate(pivot);
    Vec2 rest = Mat2.ofRows(r1.rest, r2.rest).solve(new Vec2(r1.right, r2.right));
    float x = (pivot.right - pivot.rest.dot(rest)) / pivot.first;
    return new Vec3(x, rest.x(), rest.y());
  }

  /** The singular value decomposition, for any finite matrix. */
  public Svd svd() {
    return Mat3Decompositions.svd(this);
  }

  /** The polar decomposition, for any finite matrix. */
  public Polar polar() {
    return Mat3Decompositions.polar(this);
  }

  /** The eigendecomposition of the symmetric part of any finite matrix. */
  public Eigen symmetricEigen() {
    return Mat3Decompositions.symmetricEigen(this);
  }

  /** The same matrix in doubles. */
  public DMat3 toDouble() {
    return new DMat3(m00, m01, m02, m10, m11, m12, m20, m21, m22);
  }

  /** The components in a new array, in row-major order. */
  public float[] toArray() {
    return new float[] {m00, m01, m02, m10, m11, m12, m20, m21, m22};
  }

  @Override
  public String toString() {
    return "(" + row(0) + ", " + row(1) + ", " + row(2) + ")";
  }

  /** One row of a linear system, with the coefficient of the first unknown set apart. */
  private record Equation(float first, Vec2 rest, float right) {
    boolean outweighs(Equation other) {
      return Math.abs(first) > Math.abs(other.first);
    }

    Equation eliminate(Equation pivot) {
      float factor = first / pivot.first;
      return new Equation(0, rest.sub(pivot.rest.mul(factor)), right - factor * pivot.right);
    }
  }
}
