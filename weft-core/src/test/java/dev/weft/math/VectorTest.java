package dev.weft.math;

import static dev.weft.math.Maths.dvec3;
import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static dev.weft.math.Maths.vec4;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.within;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Map;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VectorTest {
  private static final int[] A = {12, -30, 6, 60};
  private static final int[] B = {-4, 5, 2, 10};

  /** Small whole numbers are exact in every element type, so one oracle serves all nine classes. */
  @ParameterizedTest
  @ValueSource(
      classes = {
        Vec2.class,
        Vec3.class,
        Vec4.class,
        DVec2.class,
        DVec3.class,
        DVec4.class,
        IVec2.class,
        IVec3.class,
        IVec4.class
      })
  void everyTypeWorksOnEachComponent(Class<?> type) throws ReflectiveOperationException {
    int size = type.getRecordComponents().length;
    Class<?> scalar = type.getRecordComponents()[0].getType();
    Object a = make(type, i -> A[i]);
    Object b = make(type, i -> B[i]);
    Map<String, IntBinaryOperator> operations =
        Map.of(
            "add",
            (x, y) -> x + y,
            "sub",
            (x, y) -> x - y,
            "mul",
            (x, y) -> x * y,
            "div",
            (x, y) -> x / y,
            "min",
            Math::min,
            "max",
            Math::max);
    for (var entry : operations.entrySet()) {
      IntBinaryOperator f = entry.getValue();
      assertThat(type.getMethod(entry.getKey(), type).invoke(a, b))
          .isEqualTo(make(type, i -> f.applyAsInt(A[i], B[i])));
      assertThat(type.getMethod(entry.getKey(), scalar).invoke(a, 3))
          .isEqualTo(make(type, i -> f.applyAsInt(A[i], 3)));
    }
    assertThat(type.getMethod("neg").invoke(a)).isEqualTo(make(type, i -> -A[i]));
    assertThat(type.getMethod("abs").invoke(a)).isEqualTo(make(type, i -> Math.abs(A[i])));
    assertThat(((Number) type.getMethod("dot", type).invoke(a, b)).intValue())
        .isEqualTo(IntStream.range(0, size).map(i -> A[i] * B[i]).sum());
    for (int axis : IntStream.range(0, size).toArray()) {
      assertThat(((Number) type.getMethod("get", int.class).invoke(a, axis)).intValue())
          .isEqualTo(A[axis]);
      assertThat(type.getMethod("with" + "XYZW".charAt(axis), scalar).invoke(a, 7))
          .isEqualTo(make(type, i -> i == axis ? 7 : A[i]));
    }
  }

  @Test
  void roundsAsThePlainExpressionDoes() {
    assertThat(vec3(1e8f, -1e8f, 1).dot(Vec3.ONE)).isEqualTo(1f);
    assertThat(vec3(1, 1e8f, -1e8f).dot(Vec3.ONE)).isZero();
    assertThat(vec2(0.1f, 0.1f).dot(vec2(0.1f, -0.1f))).isZero();
    assertThat(dvec3(49).div(49)).isEqualTo(DVec3.ONE);
  }

  @Test
  void convertsAsJavaDoes() {
    assertThat(vec3(-1.5f, 1e20f, Float.NaN).toInt()).isEqualTo(ivec3(-1, Integer.MAX_VALUE, 0));
    assertThat(vec2(-1.5f, 1.5f).floorToInt()).isEqualTo(ivec2(-2, 1));
    assertThat(ivec2(-7, 7).floorMod(4)).isEqualTo(ivec2(1, 3));
    assertThat(ivec2(300_000, 400_000).length()).isCloseTo(500_000f, within(0.1f));
    assertThat(vec4(1, 2, 3, 4).toDouble().toFloat().xyz().zxy()).hasToString("(3.0, 1.0, 2.0)");
  }

  @Test
  void geometry() {
    assertThat(vec3(1, 2, 3).cross(vec3(4, 5, 7))).isEqualTo(vec3(-1, 5, -3));
    assertThat(vec2(1, 2).outer(vec2(3, 4))).isEqualTo(new Mat2(3, 4, 6, 8));
    assertThat(vec2(3, 4).normalize()).isEqualTo(vec2(0.6f, 0.8f));
    assertThat(Vec2.ZERO.normalizeOr(Vec2.UNIT_X)).isEqualTo(Vec2.UNIT_X);
    assertThat(vec2(1, -2).reflect(Vec2.UNIT_Y)).isEqualTo(vec2(1, 2));
    assertThat(vec2(0.8f, -0.6f).refract(Vec2.UNIT_Y, 0.75f).distance(vec2(0.6f, -0.8f)))
        .isLessThan(1e-6f);
    assertThat(vec2(0.8f, -0.6f).refract(Vec2.UNIT_Y, 1.5f)).isEqualTo(Vec2.ZERO);
  }

  @Test
  void refusesAMissingComponent() {
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> Vec3.ZERO.get(3))
        .withMessage("Vec3 has no component 3");
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> DVec2.ZERO.with(-1, 0))
        .withMessage("DVec2 has no component -1");
  }

  private static Object make(Class<?> type, IntUnaryOperator component)
      throws ReflectiveOperationException {
    Class<?>[] types =
        Arrays.stream(type.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    return type.getConstructor(types)
        .newInstance(IntStream.range(0, types.length).map(component).boxed().toArray());
  }
}
