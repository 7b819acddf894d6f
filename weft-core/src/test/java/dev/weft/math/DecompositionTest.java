package dev.weft.math;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import org.junit.jupiter.api.Test;

/** Every result is widened to a {@link DMat3}, so that one set of checks serves all four types. */
class DecompositionTest {
  private static final int SAMPLES = Integer.getInteger("weft.samples", 1500);
  private static final double FLOAT_ERROR = 48 * 0x1p-23;
  private static final double DOUBLE_ERROR = 48 * 0x1p-52;

  private final SplittableRandom random = new SplittableRandom(1);

  @Test
  void doubles3() {
    for (int i = 0; i < SAMPLES; i++) {
      DMat3 m = matrix(i);
      double scale = Math.scalb(1.0, random.nextInt(-900, 1018));
      DMat3.Svd svd = m.mul(scale).svd();
      DMat3.Polar polar = m.mul(scale).polar();
      DMat3.Eigen eigen = m.mul(scale).symmetricEigen();
      Checker check = new Checker(m, 3, scale, DOUBLE_ERROR);
      check.svd(svd.u(), svd.sigma(), svd.v());
      check.polar(polar.rotation(), polar.stretch());
      check.eigen(eigen.values(), eigen.vectors());
    }
  }

  @Test
  void floats3() {
    for (int i = 0; i < SAMPLES; i++) {
      Mat3 m = matrix(i).toFloat();
      float scale = Math.scalb(1f, random.nextInt(-60, 122));
      Mat3.Svd svd = m.mul(scale).svd();
      Mat3.Polar polar = m.mul(scale).polar();
      Mat3.Eigen eigen = m.mul(scale).symmetricEigen();
      Checker check = new Checker(m.toDouble(), 3, scale, FLOAT_ERROR);
      check.svd(svd.u().toDouble(), svd.sigma().toDouble(), svd.v().toDouble());
      check.polar(polar.rotation().toDouble(), polar.stretch().toDouble());
      check.eigen(eigen.values().toDouble(), eigen.vectors().toDouble());
    }
  }

  @Test
  void doubles2() {
    for (int i = 0; i < SAMPLES; i++) {
      DMat2 m = corner(matrix(i));
      double scale = Math.scalb(1.0, random.nextInt(-900, 1018));
      DMat2.Svd svd = m.mul(scale).svd();
      DMat2.Polar polar = m.mul(scale).polar();
      DMat2.Eigen eigen = m.mul(scale).symmetricEigen();
      Checker check = new Checker(pad(m, 0), 2, scale, DOUBLE_ERROR);
      check.svd(pad(svd.u(), 1), Maths.dvec3(svd.sigma(), 0), pad(svd.v(), 1));
      check.polar(pad(polar.rotation(), 1), pad(polar.stretch(), 0));
      check.eigen(Maths.dvec3(eigen.values(), 0), pad(eigen.vectors(), 1));
    }
  }

  @Test
  void floats2() {
    for (int i = 0; i < SAMPLES; i++) {
      Mat2 m = corner(matrix(i)).toFloat();
      float scale = Math.scalb(1f, random.nextInt(-50, 122));
      Mat2.Svd svd = m.mul(scale).svd();
      Mat2.Polar polar = m.mul(scale).polar();
      Mat2.Eigen eigen = m.mul(scale).symmetricEigen();
      Checker check = new Checker(pad(m.toDouble(), 0), 2, scale, FLOAT_ERROR);
      check.svd(
          pad(svd.u().toDouble(), 1),
          Maths.dvec3(svd.sigma().toDouble(), 0),
          pad(svd.v().toDouble(), 1));
      check.polar(pad(polar.rotation().toDouble(), 1), pad(polar.stretch().toDouble(), 0));
      check.eigen(Maths.dvec3(eigen.values().toDouble(), 0), pad(eigen.vectors().toDouble(), 1));
    }
  }

  @Test
  void multiplesOfTheIdentityAreExact() {
    for (float s : new float[] {0, Float.MIN_VALUE, 1, Float.MAX_VALUE}) {
      assertThat(Mat3.IDENTITY.mul(s).svd().sigma()).isEqualTo(Maths.vec3(s));
      assertThat(Mat2.IDENTITY.mul(s).svd().sigma()).isEqualTo(Maths.vec2(s));
      assertThat(Mat3.IDENTITY.mul(s).polar().rotation().sub(Mat3.IDENTITY).norm()).isZero();
    }
  }

  @Test
  void whatIsNotFiniteStaysSo() {
    for (float bad : new float[] {Float.NaN, Float.POSITIVE_INFINITY}) {
      assertThat(new Mat3(1, 0, bad, 0, 1, 0, 0, 0, 1).svd().sigma().isFinite()).isFalse();
      assertThat(new Mat2(1, bad, 0, 1).svd().sigma().isFinite()).isFalse();
    }
  }

  /** Random, singular, graded and nearly repeated matrices in turn. */
  private DMat3 matrix(int i) {
    DoubleSupplier nearWhole = () -> random.nextInt(-1, 2) + small(60);
    return switch (i % 7) {
      case 0 -> fill(random::nextGaussian);
      case 1 -> fill(() -> random.nextInt(-1, 2));
      case 2 -> fill(() -> small(30));
      case 3 -> fill(nearWhole);
      case 4 -> rotation(1).mul(DMat3.diagonal(vector(nearWhole))).mul(rotation(1));
      case 5 -> rotation(50).mul(DMat3.diagonal(vector(nearWhole))).mul(rotation(50));
      default -> {
        DMat3 q = rotation(1);
        yield q.mul(DMat3.diagonal(vector(nearWhole))).mul(q.transpose());
      }
    };
  }

  private double small(int halvings) {
    return Math.scalb(random.nextGaussian(), -random.nextInt(halvings));
  }

  private DMat3 rotation(int halvings) {
    return DMat3.rotation(vector(random::nextGaussian), 2 * small(halvings));
  }

  private static DVec3 vector(DoubleSupplier f) {
    return new DVec3(f.getAsDouble(), f.getAsDouble(), f.getAsDouble());
  }

  private static DMat3 fill(DoubleSupplier f) {
    return DMat3.ofRows(vector(f), vector(f), vector(f));
  }

  private static DMat2 corner(DMat3 m) {
    return DMat2.ofRows(m.row(0).xy(), m.row(1).xy());
  }

  private static DMat3 pad(DMat2 m, double last) {
    return new DMat3(m.m00(), m.m01(), 0, m.m10(), m.m11(), 0, 0, 0, last);
  }

  /** Checks decompositions of {@code m * scale}, of which {@code size} rows are in use. */
  private record Checker(DMat3 m, int size, double scale, double error) {
    void svd(DMat3 u, DVec3 sigma, DMat3 v) {
      isRotation(u);
      isRotation(v);
      isNear(u.mul(DMat3.diagonal(sigma.div(scale))).mul(v.transpose()), m);
      for (int i = 1; i < size; i++) {
        assertThat(sigma.get(i - 1)).as(m::toString).isGreaterThanOrEqualTo(Math.abs(sigma.get(i)));
      }
    }

    void polar(DMat3 rotation, DMat3 stretch) {
      isRotation(rotation);
      isNear(rotation.mul(stretch.div(scale)), m);
      assertThat(stretch).isEqualTo(stretch.transpose());
      // Among rotations, the nearest one has the largest trace of the stretch.
      double largest = size == 3 ? m.svd().sigma().sum() : corner(m).svd().sigma().sum();
      assertThat(stretch.div(scale).trace()).isGreaterThanOrEqualTo(largest - error * m.norm());
    }

    void eigen(DVec3 values, DMat3 vectors) {
      isRotation(vectors);
      isNear(
          vectors.mul(DMat3.diagonal(values.div(scale))).mul(vectors.transpose()),
          m.add(m.transpose()).mul(0.5));
      for (int i = 1; i < size; i++) {
        assertThat(values.get(i - 1)).as(m::toString).isGreaterThanOrEqualTo(values.get(i));
      }
    }

    private void isRotation(DMat3 r) {
      assertThat(r.mul(r.transpose()).sub(DMat3.IDENTITY).norm()).as(m::toString).isLessThan(error);
      assertThat(r.determinant()).isPositive();
    }

    private void isNear(DMat3 actual, DMat3 expected) {
      assertThat(actual.sub(expected).norm()).as(m::toString).isLessThanOrEqualTo(error * m.norm());
    }
  }
}
