package dev.weft.internal.intrinsic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.math.Maths;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FloatMathTest {
  private static final float[] EDGES = {
    0,
    Float.MIN_VALUE,
    Float.MIN_NORMAL,
    1e-20f,
    0.5f,
    0.625f,
    Math.nextDown(1f),
    1,
    Math.nextUp(1f),
    2,
    2.5f,
    3,
    88.72283f,
    88.72284f,
    89.41598f,
    89.41599f,
    103.9f,
    104,
    127.99999f,
    128,
    149,
    150,
    0x1p16f,
    Math.nextUp(0x1p16f),
    0x1p23f + 1,
    0x1p24f,
    1e30f,
    Float.MAX_VALUE,
    Float.POSITIVE_INFINITY,
    Float.NaN
  };

  static List<FloatFunction> functions() {
    return FloatFunction.all();
  }

  @ParameterizedTest
  @MethodSource("functions")
  void keepsItsBound(FloatFunction f) {
    Worst everywhere = f.worst(0, Float.POSITIVE_INFINITY, 50_021);
    Worst middle = f.worst(0x1p-6f, 0x1p7f, 2003);
    assertThat(everywhere.ulps()).as("%s", everywhere).isLessThanOrEqualTo(f.bound());
    assertThat(middle.ulps()).as("%s", middle).isLessThanOrEqualTo(f.bound());
  }

  @ParameterizedTest
  @MethodSource("functions")
  void treatsEdgesAsMathDoes(FloatFunction f) {
    Worst worst = Worst.NONE;
    for (float x : EDGES) {
      for (float y : EDGES) {
        worst =
            worst
                .or(f.error(x, y), x, y)
                .or(f.error(-x, y), -x, y)
                .or(f.error(x, -y), x, -y)
                .or(f.error(-x, -y), -x, -y);
      }
    }
    assertThat(worst.ulps()).as("%s", worst).isLessThanOrEqualTo(f.bound());
  }

  @Test
  void trigKeepsItsRelativeErrorNearZerosAndPoles() {
    for (FloatFunction f : functions()) {
      if (List.of("sin", "cos", "tan").contains(f.name())) {
        Worst worst = Worst.NONE;
        for (int k = 1; k < 100_000; k++) {
          float x = (float) (k * Math.PI / 2);
          worst = worst.or(f.error(x, 1), x, 1);
        }
        assertThat(worst.ulps()).as("%s %s", f, worst).isLessThanOrEqualTo(f.bound());
      }
    }
  }

  @Test
  void sineAndCosinePeakAtExactlyOne() {
    float peak = 0;
    for (float x = 1.56f; x < 1.58f; x = Math.nextUp(x)) {
      peak = Math.max(peak, Math.max(Maths.sin(x), Maths.cos(x - Maths.PI / 2)));
    }
    assertThat(peak).isEqualTo(1f);
    assertThat(Maths.cos(0f)).isEqualTo(1f);
    assertThat(Maths.sin(Maths.PI / 2)).isEqualTo(1f);
    assertThat(Maths.cos(Maths.PI)).isEqualTo(-1f);
  }

  @Test
  void isExactWhereUsersExpectIt() {
    assertThat(new float[] {Maths.exp(0f), Maths.cosh(0f), Maths.tanh(20f)}).containsOnly(1f);
    for (int k = -149; k < 128; k++) {
      assertThat(Maths.exp2((float) k)).isEqualTo(Math.scalb(1f, k));
      assertThat(Maths.log2(Math.scalb(1f, k))).isEqualTo((float) k);
    }
    for (int base = 2; base < 300; base++) {
      long power = base;
      for (int n = 1; power < 1 << 24; n++, power *= base) {
        assertThat(Maths.pow(base, n)).isEqualTo((float) power);
      }
    }
  }
}
