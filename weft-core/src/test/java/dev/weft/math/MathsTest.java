package dev.weft.math;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class MathsTest {
  @Test
  void integersKeepTheirTypeAndBits() {
    int big = (1 << 24) + 1;
    assertThat(
            new Object[] {
              Maths.abs(-big),
              Maths.max(big, 0),
              Maths.clamp(big, 0, big),
              Maths.sign(-big),
              Maths.mod(-1, big + 1),
              Maths.min(Long.MAX_VALUE, Long.MAX_VALUE - 1),
              Maths.sqrt(4)
            })
        .containsExactly(big, big, big, -1, big, Long.MAX_VALUE - 1, 2f);
  }

  @Test
  void roundsToWholeNumbers() {
    assertThat(
            new float[] {
              Maths.round(0.5f),
              Maths.round(Math.nextDown(0.5f)),
              Maths.round(-2.5f),
              Maths.round(0x1p23f + 1),
              Maths.roundEven(2.5f),
              Maths.trunc(-0.7f),
              Maths.ceil(1.2f)
            })
        .containsExactly(1, 0, -3, 0x1p23f + 1, 2, -0f, 2);
    assertThat(
            new double[] {
              Maths.round(0.5),
              Maths.round(Math.nextDown(0.5)),
              Maths.round(0x1p52 + 1),
              Maths.trunc(-1.7)
            })
        .containsExactly(1, 0, 0x1p52 + 1, -1);
  }

  @Test
  void followsGlslsFormulas() {
    assertThat(Maths.fract(-0.25f)).isEqualTo(0.75f);
    assertThat(Maths.mod(-1f, 3f)).isEqualTo(2f);
    assertThat(Maths.mix(1e10f, 0.1f, 1f)).isEqualTo(0.1f);
    assertThat(Maths.step(1, Maths.vec2(0.5f, 1))).isEqualTo(Maths.vec2(0, 1));
    assertThat(Maths.smoothstep(2, 6, Maths.vec3(0, 3, 9))).isEqualTo(Maths.vec3(0, 0.15625f, 1));
    assertThat(Maths.clamp(Maths.dvec3(-1, 0.5, 2), 0, 1)).isEqualTo(Maths.dvec3(0, 0.5, 1));
    assertThat(Maths.sign(Maths.vec4(-3, -0f, 2, Float.NaN)))
        .isEqualTo(Maths.vec4(-1, -0f, 1, Float.NaN));
    assertThat(Maths.faceForward(Vec2.ONE, Vec2.UNIT_X, Vec2.UNIT_X)).isEqualTo(Maths.vec2(-1));
    assertThat(Maths.degrees(Maths.radians(30f))).isCloseTo(30f, within(1e-5f));
    assertThat(Maths.radians(180.0)).isEqualTo(Math.PI);
  }
}
