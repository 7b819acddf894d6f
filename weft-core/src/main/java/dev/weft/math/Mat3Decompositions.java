package dev.weft.math;

import dev.weft.math.Mat2Decompositions.Diagonal;
import dev.weft.math.Mat2Decompositions.Turn;

/**
 * The decompositions of Mat3 by two-sided Jacobi rotations.
 *
 * <p>Each step diagonalizes the 2 by 2 block with the largest off-diagonal pair. That about halves
 * the off-diagonal sum of squares, and soon converges quadratically. Working on the matrix itself,
 * not on {@code transpose(A) * A}, keeps small singular values accurate.
 */
final class Mat3Decompositions {
  /** At least one more than millions of random, graded and clustered matrices needed. */
  // In doubles: private static final int SVD_STEPS = 16;
  private static final int SVD_STEPS = 12;

  // In doubles: private static final int EIGEN_STEPS = 12;
  private static final int EIGEN_STEPS = 10;

  /**
   * Adding and subtracting this drops what is far below rounding error, before it decays into
   * subnormal numbers, which are slow on CPUs.
   */
  // In doubles: private static final double FLUSH = 0x1p-32;
  private static final float FLUSH = 0x1p-16f;

  private Mat3Decompositions() {}

  static Mat3.Svd svd(Mat3 m) {
    float scale = scaleOf(m);
    Mat3.Svd svd = scaledSvd(m.mul(1 / scale));
    return new Mat3.Svd(svd.u(), svd.sigma().mul(scale), svd.v());
  }

  static Mat3.Polar polar(Mat3 m) {
    float scale = scaleOf(m);
    Mat3 a = m.mul(1 / scale);
    Mat3.Svd svd = scaledSvd(a);
    Mat3 rotation = svd.u().mul(svd.v().transpose());
    return new Mat3.Polar(rotation, symmetricPart(rotation.transpose().mul(a)).mul(scale));
  }

  static Mat3.Eigen symmetricEigen(Mat3 m) {
    float scale = scaleOf(m);
    Factors f = Factors.of(symmetricPart(m.mul(1 / scale)));
    for (int step = 0; step < EIGEN_STEPS; step++) {
      f = f.rotate(Mat2Decompositions.diagonalize(f.block())).nextPivot();
    }
    Sorter sorted = new Sorter(f.term(0), f.term(1), f.term(2)).sort(false);
    return new Mat3.Eigen(
        sorted.values().mul(scale), Mat3.ofColumns(sorted.a.v, sorted.b.v, sorted.c.v));
  }

  private static Mat3.Svd scaledSvd(Mat3 scaled) {
    Factors f = Factors.of(scaled);
    for (int step = 0; step < SVD_STEPS; step++) {
      f = f.rotate(Mat2Decompositions.diagonalizeGeneral(f.block())).nextPivot();
    }
    Sorter sorted = new Sorter(f.term(0), f.term(1), f.term(2)).sort(true);
    // Columns change sign in pairs, so that U stays a rotation.
    float first = Math.copySign(1f, sorted.a.value);
    float second = Math.copySign(1f, sorted.b.value);
    float third = first * second;
    return new Mat3.Svd(
        Mat3.ofColumns(sorted.a.u.mul(first), sorted.b.u.mul(second), sorted.c.u.mul(third)),
        sorted.values().mul(new Vec3(first, second, third)),
        Mat3.ofColumns(sorted.a.v, sorted.b.v, sorted.c.v));
  }

  private static float scaleOf(Mat3 m) {
    Vec3 largest = m.row(0).abs().max(m.row(1).abs()).max(m.row(2).abs());
    return Mat2Decompositions.powerOfTwoNear(largest.maxComponent());
  }

  private static Mat3 symmetricPart(Mat3 a) {
    return a.add(a.transpose()).mul(0.5f);
  }

  /** The matrix as {@code u * a * transpose(v)}, where u and v are rotations. */
  private record Factors(Mat3 u, Mat3 a, Mat3 v) {
    static Factors of(Mat3 a) {
      return new Factors(Mat3.IDENTITY, a, Mat3.IDENTITY);
    }

    Mat2 block() {
      return new Mat2(a.m00(), a.m01(), a.m10(), a.m11());
    }

    Term term(int i) {
      return new Term(u.column(i), a.get(i, i), v.column(i));
    }

    /** Applies the rotations that diagonalize the upper left block. */
    Factors rotate(Diagonal d) {
      Vec2 column = turn(a.column(2), d.left()).xy().add(FLUSH).sub(FLUSH);
      Vec2 row = turn(a.row(2), d.right()).xy().add(FLUSH).sub(FLUSH);
      Mat3 rotated =
          Mat3.ofRows(
              new Vec3(d.values().x(), d.residue(), column.x()),
              new Vec3(d.residue(), d.values().y(), column.y()),
              new Vec3(row.x(), row.y(), a.m22()));
      return new Factors(turn(u, d.left()), rotated, turn(v, d.right()));
    }

    /** Renames the axes cyclically, to put the larger remaining pair in the upper left block. */
    Factors nextPivot() {
      float pair12 = a.m12() * a.m12() + a.m21() * a.m21();
      float pair20 = a.m20() * a.m20() + a.m02() * a.m02();
      Factors once = cycle();
      return pair20 > pair12 ? once.cycle() : once;
    }

    private Factors cycle() {
      return new Factors(
          cycleColumns(u),
          cycleColumns(Mat3.ofRows(a.row(1), a.row(2), a.row(0))),
          cycleColumns(v));
    }

    private static Mat3 cycleColumns(Mat3 m) {
      return Mat3.ofColumns(m.column(1), m.column(2), m.column(0));
    }

    private static Mat3 turn(Mat3 m, Turn t) {
      return Mat3.ofRows(turn(m.row(0), t), turn(m.row(1), t), turn(m.row(2), t));
    }

    private static Vec3 turn(Vec3 r, Turn t) {
      return new Vec3(r.x() * t.c() + r.y() * t.s(), r.y() * t.c() - r.x() * t.s(), r.z());
    }
  }

  /** One of the three matrices {@code value * outer(u, v)} that add up to the whole. */
  private record Term(Vec3 u, float value, Vec3 v) {
    boolean isBelow(Term other, boolean byMagnitude) {
      return byMagnitude ? Math.abs(value) < Math.abs(other.value) : value < other.value;
    }

    Term flip() {
      return new Term(u.neg(), value, v.neg());
    }
  }

  /** A sorting network. Each exchange flips one term, so that U and V stay rotations. */
  private record Sorter(Term a, Term b, Term c) {
    Sorter sort(boolean byMagnitude) {
      return orderFront(byMagnitude).orderBack(byMagnitude).orderFront(byMagnitude);
    }

    Vec3 values() {
      return new Vec3(a.value, b.value, c.value);
    }

    private Sorter orderFront(boolean byMagnitude) {
      return a.isBelow(b, byMagnitude) ? new Sorter(b, a.flip(), c) : this;
    }

    private Sorter orderBack(boolean byMagnitude) {
      return b.isBelow(c, byMagnitude) ? new Sorter(a, c, b.flip()) : this;
    }
  }
}
