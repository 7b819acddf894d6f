package dev.weft.math;

/**
 * An immutable 4 by 4 matrix of doubles that acts on column vectors. Components are in row-major
 * order: {@code m01} is in row 0 and column 1.
 */
public record DMat4(
    double m00,
    double m01,
    double m02,
    double m03,
    double m10,
    double m11,
    double m12,
    double m13,
    double m20,
    double m21,
    double m22,
    double m23,
    double m30,
    double m31,
    double m32,
    double m33) {
  /** All zeros. */
  public static final DMat4 ZERO = new DMat4(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** Ones on the diagonal and zeros elsewhere. */
  public static final DMat4 IDENTITY = new DMat4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);

  /** The matrix with these rows. */
  public static DMat4 ofRows(DVec4 r0, DVec4 r1, DVec4 r2, DVec4 r3) {
    return new DMat4(
        r0.x(), r0.y(), r0.z(), r0.w(), r1.x(), r1.y(), r1.z(), r1.w(), r2.x(), r2.y(), r2.z(),
        r2.w(), r3.x(), r3.y(), r3.z(), r3.w());
  }

  /** The matrix with these columns. */
  public static DMat4 ofColumns(DVec4 c0, DVec4 c1, DVec4 c2, DVec4 c3) {
    return ofRows(c0, c1, c2, c3).transpose();
  }

  /** The matrix with {@code d} on its diagonal and zeros elsewhere. */
  public static DMat4 diagonal(DVec4 d) {
    return new DMat4(d.x(), 0, 0, 0, 0, d.y(), 0, 0, 0, 0, d.z(), 0, 0, 0, 0, d.w());
  }

  /** The components on the diagonal. */
  public DVec4 diagonal() {
    return new DVec4(m00, m11, m22, m33);
  }

  /** The transform that applies {@code linear} and then moves by {@code offset}. */
  public static DMat4 affine(DMat3 linear, DVec3 offset) {
    return ofRows(
        Maths.dvec4(linear.row(0), offset.x()),
        Maths.dvec4(linear.row(1), offset.y()),
        Maths.dvec4(linear.row(2), offset.z()),
        DVec4.UNIT_W);
  }

  /** The transform that moves points by {@code offset}. */
  public static DMat4 translation(DVec3 offset) {
    return affine(DMat3.IDENTITY, offset);
  }

  /** The upper left 3 by 3 block. */
  public DMat3 linear() {
    return new DMat3(m00, m01, m02, m10, m11, m12, m20, m21, m22);
  }

  /** The image of the point {@code (p, 1)}, divided by its w. */
  public DVec3 transformPoint(DVec3 p) {
    DVec4 image = mul(Maths.dvec4(p, 1));
    return image.xyz().div(image.w());
  }

  /** The image of a direction, which translation does not affect. */
  public DVec3 transformDirection(DVec3 d) {
    return linear().mul(d);
  }

  /** One component; a bad row or column throws {@link IndexOutOfBoundsException}. */
  public double get(int row, int column) {
    DVec4 values = row(row);
    return switch (column) {
      case 0 -> values.x();
      case 1 -> values.y();
      case 2 -> values.z();
      case 3 -> values.w();
      default -> throw new IndexOutOfBoundsException("DMat4 has no column " + column);
    };
  }

  /** Row {@code i}, counting from 0. */
  public DVec4 row(int i) {
    return switch (i) {
      case 0 -> new DVec4(m00, m01, m02, m03);
      case 1 -> new DVec4(m10, m11, m12, m13);
      case 2 -> new DVec4(m20, m21, m22, m23);
      case 3 -> new DVec4(m30, m31, m32, m33);
      default -> throw new IndexOutOfBoundsException("DMat4 has no row " + i);
    };
  }

  /** Column {@code j}, counting from 0. */
  public DVec4 column(int j) {
    return switch (j) {
      case 0 -> new DVec4(m00, m10, m20, m30);
      case 1 -> new DVec4(m01, m11, m21, m31);
      case 2 -> new DVec4(m02, m12, m22, m32);
      case 3 -> new DVec4(m03, m13, m23, m33);
      default -> throw new IndexOutOfBoundsException("DMat4 has no column " + j);
    };
  }

  /** The sum. */
  public DMat4 add(DMat4 m) {
    return new DMat4(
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
  public DMat4 sub(DMat4 m) {
    return new DMat4(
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
  public DMat4 neg() {
    return new DMat4(
        -m00, -m01, -m02, -m03, -m10, -m11, -m12, -m13, -m20, -m21, -m22, -m23, -m30, -m31, -m32,
        -m33);
  }

  /** Multiplies each component by {@code s}. */
  public DMat4 mul(double s) {
    return new DMat4(
        m00 * s, m01 * s, m02 * s, m03 * s, m10 * s, m11 * s, m12 * s, m13 * s, m20 * s, m21 * s,
        m22 * s, m23 * s, m30 * s, m31 * s, m32 * s, m33 * s);
  }

  /** The product with a column vector, each row summed from left to right and never fused. */
  public DVec4 mul(DVec4 v) {
    return new DVec4(
        m00 * v.x() + m01 * v.y() + m02 * v.z() + m03 * v.w(),
        m10 * v.x() + m11 * v.y() + m12 * v.z() + m13 * v.w(),
        m20 * v.x() + m21 * v.y() + m22 * v.z() + m23 * v.w(),
        m30 * v.x() + m31 * v.y() + m32 * v.z() + m33 * v.w());
  }

  /** The matrix product, which applies {@code m} first. */
  public DMat4 mul(DMat4 m) {
    return new DMat4(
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
  public DMat4 mulComponents(DMat4 m) {
    return new DMat4(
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
  public DMat4 div(double s) {
    return new DMat4(
        m00 / s, m01 / s, m02 / s, m03 / s, m10 / s, m11 / s, m12 / s, m13 / s, m20 / s, m21 / s,
        m22 / s, m23 / s, m30 / s, m31 / s, m32 / s, m33 / s);
  }

  /** The matrix whose rows are the columns of this one. */
  public DMat4 transpose() {
    return new DMat4(
        m00, m10, m20, m30, m01, m11, m21, m31, m02, m12, m22, m32, m03, m13, m23, m33);
  }

  /** The sum of the diagonal. */
  public double trace() {
    return m00 + m11 + m22 + m33;
  }

  /** The sum of the products of matching components. */
  public double dot(DMat4 m) {
    return row(0).dot(m.row(0))
        + row(1).dot(m.row(1))
        + row(2).dot(m.row(2))
        + row(3).dot(m.row(3));
  }

  /** The Frobenius norm: the root of the sum of the squared components. */
  public double norm() {
    return Maths.sqrt(dot(this));
  }

  /** The determinant. */
  public double determinant() {
    return row(0).dot(cross(row(1), row(2), row(3)));
  }

  /**
   * The matrix of cofactors: the derivative of the determinant, defined for singular matrices too.
   */
  public DMat4 cofactor() {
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
  public DMat4 inverse() {
    return cofactor().transpose().mul(1 / determinant());
  }

  /**
   * The {@code x} with {@code mul(x) = b}, by Gaussian elimination with partial pivoting. A zero
   * pivot gives infinities or NaNs.
   */
  public DVec4 solve(DVec4 b) {
    Equation e0 = new Equation(m00, new DVec3(m01, m02, m03), b.x());
    Equation e1 = new Equation(m10, new DVec3(m11, m12, m13), b.y());
    Equation e2 = new Equation(m20, new DVec3(m21, m22, m23), b.z());
    Equation e3 = new Equation(m30, new DVec3(m31, m32, m33), b.w());
    Equation best1 = e1.outweighs(e0) ? e1 : e0;
    Equation best2 = e2.outweighs(best1) ? e2 : best1;
    Equation pivot = e3.outweighs(best2) ? e3 : best2;
    Equation r1 = (e1.outweighs(e0) ? e0 : e1).eliminate(pivot);
    Equation r2 = (e2.outweighs(best1) ? best1 : e2).eliminate(pivot);
    Equation r3 = (e3.outweighs(best2) ? best2 : e3).eliminate(pivot);
    DVec3 rest =
        DMat3.ofRows(r1.rest, r2.rest, r3.rest).solve(new DVec3(r1.right, r2.right, r3.right));
    double x = (pivot.right - pivot.rest.dot(rest)) / pivot.first;
    return new DVec4(x, rest.x(), rest.y(), rest.z());
  }

  /** Each component rounded to the nearest float. */
  public Mat4 toFloat() {
    return Mat4.ofRows(row(0).toFloat(), row(1).toFloat(), row(2).toFloat(), row(3).toFloat());
  }

  /** The components in a new array, in row-major order. */
  public double[] toArray() {
    return new double[] {
      m00, m01, m02, m03, m10, m11, m12, m13, m20, m21, m22, m23, m30, m31, m32, m33
    };
  }

  @Override
  public String toString() {
    return "(" + row(0) + ", " + row(1) + ", " + row(2) + ", " + row(3) + ")";
  }

  /** The vector whose dot product with {@code r} is the determinant of the rows r, a, b, c. */
  private static DVec4 cross(DVec4 a, DVec4 b, DVec4 c) {
    double xy = b.x() * c.y() - b.y() * c.x();
    double xz = b.x() * c.z() - b.z() * c.x();
    double xw = b.x() * c.w() - b.w() * c.x();
    double yz = b.y() * c.z() - b.z() * c.y();
    double yw = b.y() * c.w() - b.w() * c.y();
    double zw = b.z() * c.w() - b.w() * c.z();
    return new DVec4(
        a.y() * zw - a.z() * yw + a.w() * yz,
        a.z() * xw - a.x() * zw - a.w() * xz,
        a.x() * yw - a.y() * xw + a.w() * xy,
        a.y() * xz - a.x() * yz - a.z() * xy);
  }

  /** One row of a linear system, with the coefficient of the first unknown set apart. */
  private record Equation(double first, DVec3 rest, double right) {
    boolean outweighs(Equation other) {
      return Math.abs(first) > Math.abs(other.first);
    }

    Equation eliminate(Equation pivot) {
      double factor = first / pivot.first;
      return new Equation(0, rest.sub(pivot.rest.mul(factor)), right - factor * pivot.right);
    }
  }
}
