package dev.weft.math;

import dev.weft.math.DMat2Decompositions.Diagonal;
import dev.weft.math.DMat2Decompositions.Turn;

/**
 * The decompositions of DMat3 by two-sided Jacobi rotations.
 *
 * <p>Each step diagonalizes the 2 by 2 block with the largest off-diagonal pair. That about halves
 * the off-diagonal sum of squares, and soon converges quadratically. Working on the matrix itself,
 * not on {@code transpose(A) * A}, keeps small singular values accurate.
 */
final class DMat3Decompositions {
  /** At least one more than millions of random, graded and clustered matrices needed. */
  private static final int SVD_STEPS = 16;

  private static final int EIGEN_STEPS = 12;

  /**
   * Adding and subtracting this drops what is far below rounding error, before it decays into
   * subnormal numbers, which are slow on CPUs.
   */
  private static final double FLUSH = 0x1p-32;

  private DMat3Decompositions() {}

  static DMat3.Svd svd(DMat3 m) {
    double scale = scaleOf(m);
    DMat3.Svd svd = scaledSvd(m.mul(1 / scale));
    return new DMat3.Svd(svd.u(), svd.sigma().mul(scale), svd.v());
  }

  static DMat3.Polar polar(DMat3 m) {
    double scale = scaleOf(m);
    DMat3 a = m.mul(1 / scale);
    DMat3.Svd svd = scaledSvd(a);
    DMat3 rotation = svd.u().mul(svd.v().transpose());
    return new DMat3.Polar(rotation, symmetricPart(rotation.transpose().mul(a)).mul(scale));
  }

  static DMat3.Eigen symmetricEigen(DMat3 m) {
    double scale = scaleOf(m);
    Factors f = Factors.of(symmetricPart(m.mul(1 / scale)));
    for (int step = 0; step < EIGEN_STEPS; step++) {
      f = f.rotate(DMat2Decompositions.diagonalize(f.block())).nextPivot();
    }
    Sorter sorted = new Sorter(f.term(0), f.term(1), f.term(2)).sort(false);
    return new DMat3.Eigen(
        sorted.values().mul(scale), DMat3.ofColumns(sorted.a.v, sorted.b.v, sorted.c.v));
  }

  private static DMat3.Svd scaledSvd(DMat3 scaled) {
    Factors f = Factors.of(scaled);
    for (int step = 0; step < SVD_STEPS; step++) {
      f = f.rotate(DMat2Decompositions.diagonalizeGeneral(f.block())).nextPivot();
    }
    Sorter sorted = new Sorter(f.term(0), f.term(1), f.term(2)).sort(true);
    // Columns change sign in pairs, so that U stays a rotation.
    double first = Math.copySign(1.0, sorted.a.value);
    double second = Math.copySign(1.0, sorted.b.value);
    double third = first * second;
    return new DMat3.Svd(
        DMat3.ofColumns(sorted.a.u.mul(first), sorted.b.u.mul(second), sorted.c.u.mul(third)),
        sorted.values().mul(new DVec3(first, second, third)),
        DMat3.ofColumns(sorted.a.v, sorted.b.v, sorted.c.v));
  }

  private static double scaleOf(DMat3 m) {
    DVec3 largest = m.row(0).abs().max(m.row(1).abs()).max(m.row(2).abs());
    return DMat2Decompositions.powerOfTwoNear(largest.maxComponent());
  }

  private static DMat3 symmetricPart(DMat3 a) {
    return a.add(a.transpose()).mul(0.5);
  }

  /** The matrix as {@code u * a * transpose(v)}, where u and v are rotations. */
  private record Factors(DMat3 u, DMat3 a, DMat3 v) {
    static Factors of(DMat3 a) {
      return new Factors(DMat3.IDENTITY, a, DMat3.IDENTITY);
    }

    DMat2 block() {
      return new DMat2(a.m00(), a.m01(), a.m10(), a.m11());
    }

    Term term(int i) {
      return new Term(u.column(i), a.get(i, i), v.column(i));
    }

    /** Applies the rotations that diagonalize the upper left block. */
    Factors rotate(Diagonal d) {
      DVec2 column = turn(a.column(2), d.left()).xy().add(FLUSH).sub(FLUSH);
      DVec2 row = turn(a.row(2), d.right()).xy().add(FLUSH).sub(FLUSH);
      DMat3 rotated =
          DMat3.ofRows(
              new DVec3(d.values().x(), d.residue(), column.x()),
              new DVec3(d.residue(), d.values().y(), column.y()),
              new DVec3(row.x(), row.y(), a.m22()));
      return new Factors(turn(u, d.left()), rotated, turn(v, d.right()));
    }

    /** Renames the axes cyclically, to put the larger remaining pair in the upper left block. */
    Factors nextPivot() {
      double pair12 = a.m12() * a.m12() + a.m21() * a.m21();
      double pair20 = a.m20() * a.m20() + a.m02() * a.m02();
      Factors once = cycle();
      return pair20 > pair12 ? once.cycle() : once;
    }

    private Factors cycle() {
      return new Factors(
          cycleColumns(u),
          cycleColumns(DMat3.ofRows(a.row(1), a.row(2), a.row(0))),
          cycleColumns(v));
    }

    private static DMat3 cycleColumns(DMat3 m) {
      return DMat3.ofColumns(m.column(1), m.column(2), m.column(0));
    }

    private static DMat3 turn(DMat3 m, Turn t) {
      return DMat3.ofRows(turn(m.row(0), t), turn(m.row(1), t), turn(m.row(2), t));
    }

    private static DVec3 turn(DVec3 r, Turn t) {
      return new DVec3(r.x() * t.c() + r.y() * t.s(), r.y() * t.c() - r.x() * t.s(), r.z());
    }
  }

  /** One of the three matrices {@code value * outer(u, v)} that add up to the whole. */
  private record Term(DVec3 u, double value, DVec3 v) {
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

    DVec3 values() {
      return new DVec3(a.value, b.value, c.value);
    }

    private Sorter orderFront(boolean byMagnitude) {
      return a.isBelow(b, byMagnitude) ? new Sorter(b, a.flip(), c) : this;
    }

    private Sorter orderBack(boolean byMagnitude) {
      return b.isBelow(c, byMagnitude) ? new Sorter(a, c, b.flip()) : this;
    }
  }
}
