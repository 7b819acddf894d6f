package dev.weft.math;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import org.junit.jupiter.api.Test;

class QuatAndComplexTest {
  @Test
  void quaternionsRotateAsMatricesDo() {
    var random = new Random(1);
    for (int n = 0; n < 500; n++) {
      DVec3 axis = new DVec3(random.nextGaussian(), random.nextGaussian(), random.nextGaussian());
      double angle = n % 5 == 0 ? Math.PI : random.nextDouble(-7, 7) / (n % 3 == 0 ? 1e5 : 1);
      DMat3 matrix = DMat3.rotation(axis, angle);
      DQuat q = DQuat.rotation(axis, angle);
      DQuat other = DQuat.rotation(axis.yzx());
      assertThat(q.rotate(axis.zxy()).distance(matrix.mul(axis.zxy()))).isLessThan(1e-13);
      assertSame(q, matrix);
      assertSame(DQuat.rotation(matrix), matrix);
      assertSame(DQuat.rotation(q.neg().toRotationVector()), matrix);
      assertSame(q.mul(other), matrix.mul(other.toMatrix()));
      assertSame(other.slerp(q.neg(), 1), matrix);
      DQuat half = DQuat.IDENTITY.slerp(q, 0.5);
      assertSame(half.mul(half), matrix);
      assertThat(half.w()).as("the shorter way").isGreaterThan(0.7);
      assertThat(q.toFloat().toDouble().sub(q).length()).isLessThan(1e-7);
    }
  }

  private static void assertSame(DQuat q, DMat3 matrix) {
    assertThat(q.toMatrix().sub(matrix).norm()).isLessThan(1e-13);
  }

  @Test
  void complexNumbersAtZeroOnTheCutAndAtTheEndsOfTheRange() {
    assertThat(Complex.I.mul(Complex.I).add(Complex.ONE)).isEqualTo(Complex.ZERO);
    assertThat(Complex.ZERO.sqrt()).isEqualTo(Complex.ZERO);
    assertThat(Complex.ZERO.pow(0)).isEqualTo(Complex.ONE);
    assertThat(new Complex(-4, 0).sqrt()).isEqualTo(new Complex(0, 2));
    assertThat(new Complex(-4, -0f).sqrt()).isEqualTo(new Complex(0, -2));
    assertThat(new Complex(3, -4).mul(0x1p120f).abs()).isEqualTo(5 * 0x1p120f);
    assertThat(new Complex(3, -4).mul(0x1p-120f).abs()).isEqualTo(5 * 0x1p-120f);
    assertThat(Complex.ONE.div(new Complex(0, 0x1p-100f))).isEqualTo(new Complex(0, -0x1p100f));
    assertThat(new Complex(7, 24).mul(0x1p120f * 10.5f).sqrt().im())
        .isCloseTo(3 * 0x1p60f * (float) Math.sqrt(10.5), withinPercentage(1e-4));
    assertThat(new Complex(3e38f, 3e38f).log().re())
        .isCloseTo((float) Math.log(Math.hypot(3e38, 3e38)), withinPercentage(1e-4));
    assertThat(new Complex(100, 0).exp()).isEqualTo(new Complex(Float.POSITIVE_INFINITY, 0));
    assertThat(new Complex(1.5f, 2).neg()).hasToString("-1.5 - 2.0i");
  }
}
