package dev.weft.tests.layout;

import static dev.weft.Axes.IJ;
import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec2;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.util.List;

/** Vectors as shapes, as loop indices and as places between cells. */
class VectorIndexTest {
  record Air(float heat, Vec2 wind) {
    Air mix(Air other, float share) {
      return new Air(heat + (other.heat - heat) * share, wind.mix(other.wind, share));
    }
  }

  @OnEveryDevice
  void anIndexGivesAShape(Device device) {
    IVec2 size = ivec2(2, 3);
    assertThat(device.field(Float.class, size).shape()).containsExactly(2, 3);
    assertThat(device.range(size).shape()).containsExactly(2, 3);
    assertThat(
            device
                .root()
                .hash(IJ, size)
                .pointer(IJ, size)
                .bitmasked(IJ, size)
                .dense(IJ, size)
                .shape())
        .containsExactly(16, 81);
    assertThat(device.serial(() -> device.range(size).sum((i, j) -> 10 * i + j))).isEqualTo(36);
  }

  @OnEveryDevice
  void loopsGiveVectors(Device device) {
    Field<IVec2> flat = device.field(IVec2.class, 1, 2).withOrigin(-1, 4);
    flat.forEach2(at -> flat.set(at, at));
    assertThat(flat.toList()).containsExactly(ivec2(-1, 4), ivec2(-1, 5));
    Field<Integer> deep = device.field(Integer.class, 2, 1, 2);
    deep.forEach3(at -> deep.set(at, at.dot(ivec3(100, 10, 1))));
    device.serial(() -> deep.forEach3(at -> flat.forEach2(other -> deep.add(at, other.y()))));
    assertThat(deep.toInts()).containsExactly(9, 10, 109, 110);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> deep.forEach2(at -> deep.set(at, 0)))
        .withMessage("forEach2 needs rank 2, not 3");
  }

  @OnCompiledDevices
  void aLoopOverVectorsIsNamedAfterItsLambda(Device device) {
    Field<Integer> flat = device.field(Integer.class, 2, 2);
    flat.forEach2(at -> flat.set(at, 1));
    assertThat(device.profile().toString()).contains("VectorIndexTest.java:");
  }

  @OnEveryDevice
  void samplingIsExactForLinearDataAndStopsAtTheEdges(Device device) {
    Field<Float> plane = device.field(Float.class, 4, 3).withOrigin(-2, 1);
    plane.forEach((i, j) -> plane.set(i, j, 8f * i + j));
    Vec2[] places = {
      vec2(-1.5f, 2.25f), vec2(1, 3), vec2(-9, 1.5f), vec2(3e30f, 2), vec2(0, Float.NaN)
    };
    Field<Float> found = device.field(Float.class, places.length);
    found.forEach(i -> found.set(i, plane.sample(places[i])));
    assertThat(found.toList()).isEqualTo(List.of(-9.75f, 11f, -14.5f, 10f, Float.NaN));
    assertThat(plane.sample(places[0])).isEqualTo(-9.75f);

    Field<Vec3> space = device.field(Vec3.class, 3, 4, 5);
    space.forEach3(at -> space.set(at, at.toFloat()));
    Vec3 place = vec3(0.5f, 2.25f, 3.75f);
    assertThat(device.serial(() -> space.sample(place))).isEqualTo(place);
    assertThat(device.serial(() -> space.sample(place.mul(-1)))).isEqualTo(Vec3.ZERO);
  }

  @OnEveryDevice
  void recordsAreSampledWithABlendAndInactiveCellsCountAsZero(Device device) {
    Field<Air> air = device.root().pointer(IJ, 2).place(Air.class);
    air.set(1, 1, new Air(8, vec2(4, -4)));
    assertThat(device.serial(() -> air.sample(vec2(0.5f), Air::mix)))
        .isEqualTo(new Air(2, vec2(1, -1)));
    assertThat(air.activeCount()).isEqualTo(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.serial(() -> air.sample(vec2(0.5f))))
        .withMessageContaining("give sample a Blend");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.serial(() -> air.sample(vec3(0.5f), Air::mix)))
        .withMessageContaining("Sampling at a Vec3 needs rank 3, not 2");
  }
}
