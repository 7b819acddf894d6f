package dev.weft.math;

/**
 * An immutable 2 by 2 matrix of floats that acts on column vectors. Components are in row-major
 * order: {@code m01} is in row 0 and column 1.
 */
public record Mat2(float m00, float m01, float m10, float m11) {
  /** All zeros. */
  public static final Mat2 ZERO = new Mat2(0, 0, 0, 0);

  /** Ones on the diagonal and zeros elsewhere. */
  public static final Mat2 IDENTITY = new Mat2(1, 0, 0, 1);

  /**
   * A singular value decomposition, {@code u * diagonal(sigma) * transpose(v)}.
   *
   * @param u a rotation
   * @param sigma the singular values by decreasing magnitude; only the last can be negative, when
   *     the matrix reflects
   * @param v a rotation
   */
  public record Svd(Mat2 u, Vec2 sigma, Mat2 v) {}

  /**
   * A polar decomposition, {@code rotation * stretch}.
   *
   * @param rotation the rotation nearest to the matrix; never a reflection
   * @param stretch a symmetric matrix, with one negative eigenvalue when the matrix reflects
   */
  public record Polar(Mat2 rotation, Mat2 stretch) {}

  /**
   * An eigendecomposition, {@code vectors * diagonal(values) * transpose(vectors)}.
   *
   * @param values the eigenvalues in decreasing order
   * @param vectors a rotation whose column i is the eigenvector of value i
   */
  public record Eigen(Vec2 values, Mat2 vectors) {}

  /** The matrix with these rows. */
  public static Mat2 ofRows(Vec2 r0, Vec2 r1) {
    return new Mat2(r0.x(), r0.y(), r1.x(), r1.y());
  }

  /** The matrix with these columns. */
  public static Mat2 ofColumns(Vec2 c0, Vec2 c1) {
    return ofRows(c0, c1).transpose();
  }

  /** The matrix with {@code d} on its diagonal and zeros elsewhere. */
  public static Mat2 diagonal(Vec2 d) {
    return new Mat2(d.x(), 0, 0, d.y());
  }

  /** The components on the diagonal. */
  public Vec2 diagonal() {
    return new Vec2(m00, m11);
  }

  /** The rotation by {@code angle} radians from x towards y. */
  public static Mat2 rotation(float angle) {
    float c = Maths.cos(angle);
    float s = Maths.sin(angle);
    return new Mat2(c, -s, s, c);
  }

  /** One component; a bad row or column throws {@link IndexOutOfBoundsException}. */
  public float get(int row, int column) {
    Vec2 values = row(row);
    return switch (column) {
      case 0 -> values.x();
      case 1 -> values.y();
      default -> throw new IndexOutOfBoundsException("Mat2 has no column " + column);
    };
  }

  /** Row {@code i}, counting from 0. */
  public Vec2 row(int i) {
    return switch (i) {
      case 0 -> new Vec2(m00, m01);
      case 1 -> new Vec2(m10, m11);
      default -> throw new IndexOutOfBoundsException("Mat2 has no row " + i);
    };
  }

  /** Column {@code j}, counting from 0. */
  public Vec2 column(int j) {
    return switch (j) {
      case 0 -> new Vec2(m00, m10);
      case 1 -> new Vec2(m01, m11);
      default -> throw new IndexOutOfBoundsException("Mat2 has no column " + j);
    };
  }

  /** The sum. */
  public Mat2 add(Mat2 m) {
    return new Mat2(m00 + m.m00, m01 + m.m01, m10 + m.m10, m11 + m.m11);
  }

  /** The difference. */
  public Mat2 sub(Mat2 m) {
    return new Mat2(m00 - m.m00, m01 - m.m01, m10 - m.m10, m11 - m.m11);
  }

  /** Each component negated. */
  public Mat2 neg() {
    return new Mat2(-m00, -m01, -m10, -m11);
  }

  /** Multiplies each component by {@code s}. */
  public Mat2 mul(float s) {
    return new Mat2(m00 * s, m01 * s, m10 * s, m11 * s);
  }

  /** The product with a column vector, each row summed from left to right and never fused. */
  public Vec2 mul(Vec2 v) {
    return new Vec2(m00 * v.x() + m01 * v.y(), m10 * v.x() + m11 * v.y());
  }

  /** The matrix product, which applies {@code m} first. */
  public Mat2 mul(Mat2 m) {
    return new Mat2(
        m00 * m.m00 + m01 * m.m10,
        m00 * m.m01 + m01 * m.m11,
        m10 * m.m00 + m11 * m.m10,
        m10 * m.m01 + m11 * m.m11);
  }

  /** The component-wise product. */
  public Mat2 mulComponents(Mat2 m) {
    return new Mat2(m00 * m.m00, m01 * m.m01, m10 * m.m10, m11 * m.m11);
  }

  /** Divides each component by {@code s}. */
  public Mat2 div(float s) {
    return new Mat2(m00 / s, m01 / s, m10 / s, m11 / s);
  }

  /** The matrix whose rows are the columns of this one. */
  public Mat2 transpose() {
    return new Mat2(m00, m10, m01, m11);
  }

  /** The sum of the diagonal. */
  public float trace() {
    return m00 + m11;
  }

  /** The sum of the products of matching components. */
  public float dot(Mat2 m) {
    return row(0).dot(m.row(0)) + row(1).dot(m.row(1));
  }

  /** The Frobenius norm: the root of the sum of the squared components. */
  public float norm() {
    return Maths.sqrt(dot(this));
  }

  /** The determinant. */
  public float determinant() {
    return m00 * m11 - m01 * m10;
  }

  /**
   * The matrix of cofactors: the derivative of the determinant, defined for singular matrices too.
   */
  public Mat2 cofactor() {
    return new Mat2(m11, -m10, -m01, m00);
  }

  /**
   * The inverse, by cofactors. It has infinities or NaNs if the determinant is zero or underflows.
   * To solve one system, {@link #solve} is more accurate.
   */
  public Mat2 inverse() {
    return cofactor().transpose().mul(1 / determinant());
  }

  /**
   * The {@code x} with {@code mul(x) = b}, by Gaussian elimination with partial pivoting. A zero
   * pivot gives infinities or NaNs.
   */
  public Vec2 solve(Vec2 b) {
    boolean swap = Math.abs(m10) > Math.abs(m00);
    Vec2 pivot = swap ? row(1) : row(0);
    Vec2 other = swap ? row(0) : row(1);
    Vec2 right = swap ? b.yx() : b;
    float factor = other.x() / pivot.x();
    float y = (right.y() - factor * right.x()) / (other.y() - factor * pivot.y());
    return new Vec2((right.x() - pivot.y() * y) / pivot.x(), y);
  }

  /** The singular value decomposition, for any finite matrix. */
  public Svd svd() {
    return Mat2Decompositions.svd(this);
  }

  /** The polar decomposition, for any finite matrix. */
  public Polar polar() {
    return Mat2Decompositions.polar(this);
  }

  /** The eigendecomposition of the symmetric part of any finite matrix. */
  public Eigen symmetricEigen() {
    return Mat2Decompositions.symmetricEigen(this);
  }

  /** The same matrix in doubles. */
  public DMat2 toDouble() {
    return new DMat2(m00, m01, m10, m11);
  }

  /** The components in a new array, in row-major order. */
  public float[] toArray() {
    return new float[] {m00, m01, m10, m11};
  }

  @Override
  public String toString() {
    return "(" + row(0) + ", " + row(1) + ")";
  }
}
