package dev.weft.math;

/**
 * An immutable 4 by 4 matrix of floats that acts on column vectors. Components are in row-major
 * order: {@code m01} is in row 0 and column 1.
 */
public record Mat4(
    float m00,
    float m01,
    float m02,
    float m03,
    float m10,
    float m11,
    float m12,
    float m13,
    float m20,
    float m21,
    float m22,
    float m23,
    float m30,
    float m31,
    float m32,
    float m33) {
  /** All zeros. */
  public static final Mat4 ZERO = new Mat4(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** Ones on the diagonal and zeros elsewhere. */
  public static final Mat4 IDENTITY = new Mat4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);

  /** The matrix with these rows. */
  public static Mat4 ofRows(Vec4 r0, Vec4 r1, Vec4 r2, Vec4 r3) {
    return new Mat4(
        r0.x(), r0.y(), r0.z(), r0.w(), r1.x(), r1.y(), r1.z(), r1.w(), r2.x(), r2.y(), r2.z(),
        r2.w(), r3.x(), r3.y(), r3.z(), r3.w());
  }

  /** The matrix with these columns. */
  public static Mat4 ofColumns(Vec4 c0, Vec4 c1, Vec4 c2, Vec4 c3) {
    return ofRows(c0, c1, c2, c3).transpose();
  }

  /** The matrix with {@code d} on its diagonal and zeros elsewhere. */
  public static Mat4 diagonal(Vec4 d) {
    return new Mat4(d.x(), 0, 0, 0, 0, d.y(), 0, 0, 0, 0, d.z(), 0, 0, 0, 0, d.w());
  }

  /** The components on the diagonal. */
  public Vec4 diagonal() {
    return new Vec4(m00, m11, m22, m33);
  }

  /** The transform that applies {@code linear} and then moves by {@code offset}. */
  public static Mat4 affine(Mat3 linear, Vec3 offset) {
    return ofRows(
        Maths.vec4(linear.row(0), offset.x()),
        Maths.vec4(linear.row(1), offset.y()),
        Maths.vec4(linear.row(2), offset.z()),
        Vec4.UNIT_W);
  }

  /** The transform that moves points by {@code offset}. */
  public static Mat4 translation(Vec3 offset) {
    return affine(Mat3.IDENTITY, offset);
  }

  /** The upper left 3 by 3 block. */
  public Mat3 linear() {
    return new Mat3(m00, m01, m02, m10, m11, m12, m20, m21, m22);
  }

  /** The image of the point {@code (p, 1)}, divided by its w. */
  public Vec3 transformPoint(Vec3 p) {
    Vec4 image = mul(Maths.vec4(p, 1));
    return image.xyz().div(image.w());
  }

  /** The image of a direction, which translation does not affect. */
  public Vec3 transformDirection(Vec3 d) {
    return linear().mul(d);
  }

  /** One component; a bad row or column throws {@link IndexOutOfBoundsException}. */
  public float get(int row, int column) {
    Vec4 values = row(row);
    return switch (column) {
      case 0 -> values.x();
      case 1 -> values.y();
      case 2 -> values.z();
      case 3 -> values.w();
      default -> throw new IndexOutOfBoundsException("Mat4 has no column " + column);
    };
  }

  /** Row {@code i}, counting from 0. */
  public Vec4 row(int i) {
    return switch (i) {
      case 0 -> new Vec4(m00, m01, m02, m03);
      case 1 -> new Vec4(m10, m11, m12, m13);
      case 2 -> new Vec4(m20, m21, m22, m23);
      case 3 -> new Vec4(m30, m31, m32, m33);
      default -> throw new IndexOutOfBoundsException("Mat4 has no row " + i);
    };
  }

  /** Column {@code j}, counting from 0. */
  public Vec4 column(int j) {
    return switch (j) {
      case 0 -> new Vec4(m00, m10, m20, m30);
      case 1 -> new Vec4(m01, m11, m21, m31);
      case 2 -> new Vec4(m02, m12, m22, m32);
      case 3 -> new Vec4(m03, m13, m23, m33);
      default -> throw new IndexOutOfBoundsException("Mat4 has no column " + j);
    };
  }

  /** The sum. */
  public Mat4 add(Mat4 m) {
    return new Mat4(
        m00 + m.m00,
        m01 + m.m01,
        m02 + m.m02,
        m03 + m.m03,
        m10 + m.m10,
        m11 + m.m11,
        m12 + m.m12,
        m13 + m.m13,
        m20 + m.m20,
        m21 + m.m21,
        m22 + m.m22,
        m23 + m.m23,
        m30 + m.m30,
        m31 + m.m31,
        m32 + m.m32,
        m33 + m.m33);
  }

  /** The difference. */
  public Mat4 sub(Mat4 m) {
    return new Mat4(
        m00 - m.m00,
        m01 - m.m01,
        m02 - m.m02,
        m03 - m.m03,
        m10 - m.m10,
        m11 - m.m11,
        m12 - m.m12,
        m13 - m.m13,
        m20 - m.m20,
        m21 - m.m21,
        m22 - m.m22,
        m23 - m.m23,
        m30 - m.m30,
        m31 - m.m31,
        m32 - m.m32,
        m33 - m.m33);
  }

  /** Each component negated. */
  public Mat4 neg() {
    return new Mat4(
        -m00, -m01, -m02, -m03, -m10, -m11, -m12, -m13, -m20, -m21, -m22, -m23, -m30, -m31, -m32,
        -m33);
  }

  /** Multiplies each component by {@code s}. */
  public Mat4 mul(float s) {
    return new Mat4(
        m00 * s, m01 * s, m02 * s, m03 * s, m10 * s, m11 * s, m12 * s, m13 * s, m20 * s, m21 * s,
        m22 * s, m23 * s, m30 * s, m31 * s, m32 * s, m33 * s);
  }

  /** The product with a column vector, each row summed from left to right and never fused. */
  public Vec4 mul(Vec4 v) {
    return new Vec4(
        m00 * v.x() + m01 * v.y() + m02 * v.z() + m03 * v.w(),
        m10 * v.x() + m11 * v.y() + m12 * v.z() + m13 * v.w(),
        m20 * v.x() + m21 * v.y() + m22 * v.z() + m23 * v.w(),
        m30 * v.x() + m31 * v.y() + m32 * v.z() + m33 * v.w());
  }

  /** The matrix product, which applies {@code m} first. */
  public Mat4 mul(Mat4 m) {
    return new Mat4(
        m00 * m.m00 + m01 * m.m10 + m02 * m.m20 + m03 * m.m30,
        m00 * m.m01 + m01 * m.m11 + m02 * m.m21 + m03 * m.m31,
        m00 * m.m02 + m01 * m.m12 + m02 * m.m22 + m03 * m.m32,
        m00 * m.m03 + m01 * m.m13 + m02 * m.m23 + m03 * m.m33,
        m10 * m.m00 + m11 * m.m10 + m12 * m.m20 + m13 * m.m30,
        m10 * m.m01 + m11 * m.m11 + m12 * m.m21 + m13 * m.m31,
        m10 * m.m02 + m11 * m.m12 + m12 * m.m22 + m13 * m.m32,
        m10 * m.m03 + m11 * m.m13 + m12 * m.m23 + m13 * m.m33,
        m20 * m.m00 + m21 * m.m10 + m22 * m.m20 + m23 * m.m30,
        m20 * m.m01 + m21 * m.m11 + m22 * m.m21 + m23 * m.m31,
        m20 * m.m02 + m21 * m.m12 + m22 * m.m22 + m23 * m.m32,
        m20 * m.m03 + m21 * m.m13 + m22 * m.m23 + m23 * m.m33,
        m30 * m.m00 + m31 * m.m10 + m32 * m.m20 + m33 * m.m30,
        m30 * m.m01 + m31 * m.m11 + m32 * m.m21 + m33 * m.m31,
        m30 * m.m02 + m31 * m.m12 + m32 * m.m22 + m33 * m.m32,
        m30 * m.m03 + m31 * m.m13 + m32 * m.m23 + m33 * m.m33);
  }

  /** The component-wise product. */
  public Mat4 mulComponents(Mat4 m) {
    return new Mat4(
        m00 * m.m00,
        m01 * m.m01,
        m02 * m.m02,
        m03 * m.m03,
        m10 * m.m10,
        m11 * m.m11,
        m12 * m.m12,
        m13 * m.m13,
        m20 * m.m20,
        m21 * m.m21,
        m22 * m.m22,
        m23 * m.m23,
        m30 * m.m30,
        m31 * m.m31,
        m32 * m.m32,
        m33 * m.m33);
  }

  /** Divides each component by {@code s}. */
  public Mat4 div(float s) {
    return new Mat4(
        m00 / s, m01 / s, m02 / s, m03 / s, m10 / s, m11 / s, m12 / s, m13 / s, m20 / s, m21 / s,
        m22 / s, m23 / s, m30 / s, m31 / s, m32 / s, m33 / s);
  }

  /** The matrix whose rows are the columns of this one. */
  public Mat4 transpose() {
    return new Mat4(m00, m10, m20, m30, m01, m11, m21, m31, m02, m12, m22, m32, m03, m13, m23, m33);
  }

  /** The sum of the diagonal. */
  public float trace() {
    return m00 + m11 + m22 + m33;
  }

  /** The sum of the products of matching components. */
  public float dot(Mat4 m) {
    return row(0).dot(m.row(0))
        + row(1).dot(m.row(1))
        + row(2).dot(m.row(2))
        + row(3).dot(m.row(3));
  }

  /** The Frobenius norm: the root of the sum of the squared components. */
  public float norm() {
    return Maths.sqrt(dot(this));
  }

  /** The determinant. */
  public float determinant() {
    return row(0).dot(cross(row(1), row(2), row(3)));
  }

  /**
   * The matrix of cofactors: the derivative of the determinant, defined for singular matrices too.
   */
  public Mat4 cofactor() {
    return ofRows(
        cross(row(1), row(2), row(3)),
        cross(row(0), row(2), row(3)).neg(),
        cross(row(3), row(0), row(1)),
        cross(row(2), row(0), row(1)).neg());
  }

  /**
   * The inverse, by cofactors. It has infinities or NaNs if the determinant is zero or underflows.
   * To solve one system, {@link #solve} is more accurate.
   */
  public Mat4 inverse() {
    return cofactor().transpose().mul(1 / determinant());
  }

  /**
   * The {@code x} with {@code mul(x) = b}, by Gaussian elimination with partial pivoting. A zero
   * pivot gives infinities or NaNs.
   */
  public Vec4 solve(Vec4 b) {
    Equation e0 = new Equation(m00, new Vec3(m01, m02, m03), b.x());
    Equation e1 = new Equation(m10, new Vec3(m11, m12, m13), b.y());
    Equation e2 = new Equation(m20, new Vec3(m21, m22, m23), b.z());
    Equation e3 = new Equation(m30, new Vec3(m31, m32, m33), b.w());
    Equation best1 = e1.outweighs(e0) ? e1 : e0;
    Equation best2 = e2.outweighs(best1) ? e2 : best1;
    Equation pivot = e3.outweighs(best2) ? e3 : best2;
    Equation r1 = (e1.outweighs(e0) ? e0 : e1).eliminate(pivot);
    Equation r2 = (e2.outweighs(best1) ? best1 : e2).eliminate(pivot);
    Equation r3 = (e3.outweighs(best2) ? best2 : e3).eliminate(pivot);
    Vec3 rest =
        Mat3.ofRows(r1.rest, r2.rest, r3.rest).solve(new Vec3(r1.right, r2.right, r3.right));
    float x = (pivot.right - pivot.rest.dot(rest)) / pivot.first;
    return new Vec4(x, rest.x(), rest.y(), rest.z());
  }

  /** The same matrix in doubles. */
  public DMat4 toDouble() {
    return new DMat4(
        m00, m01, m02, m03, m10, m11, m12, m13, m20, m21, m22, m23, m30, m31, m32, m33);
  }

  /** The components in a new array, in row-major order. */
  public float[] toArray() {
    return new float[] {
      m00, m01, m02, m03, m10, m11, m12, m13, m20, m21, m22, m23, m30, m31, m32, m33
    };
  }

  @Override
  public String toString() {
    return "(" + row(0) + ", " + row(1) + ", " + row(2) + ", " + row(3) + ")";
  }

  /** The vector whose dot product with {@code r} is the determinant of the rows r, a, b, c. */
  private static Vec4 cross(Vec4 a, Vec4 b, Vec4 c) {
    float xy = b.x() * c.y() - b.y() * c.x();
    float xz = b.x() * c.z() - b.z() * c.x();
    float xw = b.x() * c.w() - b.w() * c.x();
    float yz = b.y() * c.z() - b.z() * c.y();
    float yw = b.y() * c.w() - b.w() * c.y();
    float zw = b.z() * c.w() - b.w() * c.z();
    return new Vec4(
        a.y() * zw - a.z() * yw + a.w() * yz,
        a.z() * xw - a.x() * zw - a.w() * xz,
        a.x() * yw - a.y() * xw + a.w() * xy,
        a.y() * xz - a.x() * yz - a.z() * xy);
  }

  /** One row of a linear system, with the coefficient of the first unknown set apart. */
  private record Equation(float first, Vec3 rest, float right) {
    boolean outweighs(Equation other) {
      return Math.abs(first) > Math.abs(other.first);
    }

    Equation eliminate(Equation pivot) {
      float factor = first / pivot.first;
      return new Equation(0, rest.sub(pivot.rest.mul(factor)), right - factor * pivot.right);
    }
  }
}
