package dev.weft.math;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.within;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class MatrixTest {
  private final SplittableRandom random = new SplittableRandom(1);

  @Test
  void algebraOfSize2() {
    for (int i = 0; i < 300; i++) {
      DMat2 a = DMat2.ofRows(next2(), next2());
      DMat2 b = DMat2.ofColumns(next2(), next2());
      DVec2 x = next2();
      // Small whole numbers make these exact.
      assertThat(a.mul(b).mul(x).distance(a.mul(b.mul(x)))).isZero();
      assertThat(a.mul(b).determinant() - a.determinant() * b.determinant())
          .isCloseTo(0, within(0.0));
      assertThat(a.transpose().mul(b).trace() - a.dot(b)).isCloseTo(0, within(0.0));
      assertThat(a.toFloat().mul(b.toFloat()).toDouble()).isEqualTo(a.mul(b));
      if (a.determinant() != 0) {
        assertThat(a.mul(a.inverse()).sub(DMat2.IDENTITY).norm()).isLessThan(1e-12);
        assertThat(a.solve(a.mul(x)).distance(x)).isLessThan(1e-11);
        assertThat(a.toFloat().inverse().toDouble().sub(a.inverse()).norm()).isLessThan(1e-4);
        assertThat(a.toFloat().solve(a.mul(x).toFloat()).distance(x.toFloat())).isLessThan(1e-3f);
      }
    }
  }

  @Test
  void algebraOfSize3() {
    for (int i = 0; i < 300; i++) {
      DMat3 a = DMat3.ofRows(next3(), next3(), next3());
      DMat3 b = DMat3.ofColumns(next3(), next3(), next3());
      DVec3 x = next3();
      // Small whole numbers make these exact.
      assertThat(a.mul(b).mul(x).distance(a.mul(b.mul(x)))).isZero();
      assertThat(a.mul(b).determinant() - a.determinant() * b.determinant())
          .isCloseTo(0, within(0.0));
      assertThat(a.transpose().mul(b).trace() - a.dot(b)).isCloseTo(0, within(0.0));
      assertThat(a.toFloat().mul(b.toFloat()).toDouble()).isEqualTo(a.mul(b));
      if (a.determinant() != 0) {
        assertThat(a.mul(a.inverse()).sub(DMat3.IDENTITY).norm()).isLessThan(1e-12);
        assertThat(a.solve(a.mul(x)).distance(x)).isLessThan(1e-11);
        assertThat(a.toFloat().inverse().toDouble().sub(a.inverse()).norm()).isLessThan(1e-4);
        assertThat(a.toFloat().solve(a.mul(x).toFloat()).distance(x.toFloat())).isLessThan(1e-3f);
      }
    }
  }

  @Test
  void algebraOfSize4() {
    for (int i = 0; i < 300; i++) {
      DMat4 a = DMat4.ofRows(next4(), next4(), next4(), next4());
      DMat4 b = DMat4.ofColumns(next4(), next4(), next4(), next4());
      DVec4 x = next4();
      // Small whole numbers make these exact.
      assertThat(a.mul(b).mul(x).distance(a.mul(b.mul(x)))).isZero();
      assertThat(a.mul(b).determinant() - a.determinant() * b.determinant())
          .isCloseTo(0, within(0.0));
      assertThat(a.transpose().mul(b).trace() - a.dot(b)).isCloseTo(0, within(0.0));
      assertThat(a.toFloat().mul(b.toFloat()).toDouble()).isEqualTo(a.mul(b));
      if (a.determinant() != 0) {
        assertThat(a.mul(a.inverse()).sub(DMat4.IDENTITY).norm()).isLessThan(1e-12);
        assertThat(a.solve(a.mul(x)).distance(x)).isLessThan(1e-11);
        assertThat(a.toFloat().inverse().toDouble().sub(a.inverse()).norm()).isLessThan(1e-4);
        assertThat(a.toFloat().solve(a.mul(x).toFloat()).distance(x.toFloat())).isLessThan(1e-3f);
      }
    }
  }

  @Test
  void isRowMajorAndActsOnColumns() {
    Mat2 m = new Mat2(1, 2, 3, 4);
    assertThat(m.get(0, 1)).isEqualTo(2f);
    assertThat(m.mul(Vec2.UNIT_X)).isEqualTo(m.column(0)).isEqualTo(new Vec2(1, 3));
    assertThat(m).hasToString("((1.0, 2.0), (3.0, 4.0))");
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> m.get(0, 2))
        .withMessage("Mat2 has no column 2");
  }

  @Test
  void solveSurvivesATinyLeadingEntry() {
    assertThat(new Mat2(1e-20f, 1, 1, 1).solve(new Vec2(1, 2))).isEqualTo(Vec2.ONE);
  }

  @Test
  void rotationsAreRightHanded() {
    float quarter = Maths.PI / 2;
    assertThat(Mat2.rotation(quarter).mul(Vec2.UNIT_X).distance(Vec2.UNIT_Y)).isLessThan(1e-6f);
    assertThat(Mat3.rotationZ(quarter).mul(Vec3.UNIT_X).distance(Vec3.UNIT_Y)).isLessThan(1e-6f);
    assertThat(Mat3.rotation(new Vec3(2, 0, 0), 1).sub(Mat3.rotationX(1)).norm()).isLessThan(1e-6f);
    assertThat(Mat3.rotation(Vec3.UNIT_Y, 1).sub(Mat3.rotationY(1)).norm()).isLessThan(1e-6f);
    assertThat(Mat3.rotation(Vec3.UNIT_Z, 1).sub(Mat3.rotationZ(1)).norm()).isLessThan(1e-6f);
  }

  @Test
  void translationMovesPointsButNotDirections() {
    Mat4 move = Mat4.translation(new Vec3(1, 2, 3));
    assertThat(move.transformPoint(Vec3.ONE)).isEqualTo(new Vec3(2, 3, 4));
    assertThat(move.transformDirection(Vec3.ONE)).isEqualTo(Vec3.ONE);
  }

  private DVec2 next2() {
    return new DVec2(random.nextInt(-3, 4), random.nextInt(-3, 4));
  }

  private DVec3 next3() {
    return new DVec3(random.nextInt(-3, 4), random.nextInt(-3, 4), random.nextInt(-3, 4));
  }

  private DVec4 next4() {
    return new DVec4(
        random.nextInt(-3, 4), random.nextInt(-3, 4), random.nextInt(-3, 4), random.nextInt(-3, 4));
  }
}
