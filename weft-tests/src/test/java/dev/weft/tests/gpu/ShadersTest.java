package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Axes;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.internal.runtime.gpu.GpuDevice;
import dev.weft.internal.runtime.shader.DriverLimits;
import dev.weft.internal.runtime.shader.ShaderGpu;
import dev.weft.math.Maths;
import dev.weft.math.Vec2;
import dev.weft.math.Vec4;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/** What shaders say in each dialect, and that it gives the right results. */
class ShadersTest {
  @TempDir Path folder;

  private Dumped open(DeviceName name) {
    assumeFalse(name.isCuda(), "CUDA has no shaders");
    return new Dumped(name, folder);
  }

  @OnGpus
  void anAtomicLoadMakesNoOtherAccessVolatile(DeviceName name) {
    try (Dumped dumped = open(name.with("dialect=card"))) {
      Node cells = dumped.device.root().dense(Axes.I, 100);
      Field<Integer> x = cells.place(Integer.class);
      Field<Integer> flags = cells.place(Integer.class);
      x.forEach(
          i -> {
            flags.at(i).set(i);
            x.set(i, x.get(i) + flags.at(i).get());
          });
      assertThat(x.toInts()).isEqualTo(IntStream.range(0, 100).toArray());
      assertThat(dumped.stage("shader.comp"))
          .singleElement()
          .asString()
          .containsPattern("atomic(Load|Or)")
          .doesNotContain("volatile", "coherent");
    }
  }

  @OnGpus
  void anUnknownDialectIsRefused(DeviceName name) {
    assumeFalse(name.isCuda(), "CUDA has no shaders");
    assertThatThrownBy(() -> name.with("dialect=hlsl").open())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("dialect", "card", "software", "metal");
  }

  @OnGpus
  void mesa22ReadsThroughTextures(DeviceName name) {
    try (Dumped dumped = open(name)) {
      DriverLimits driver = ((ShaderGpu) ((GpuDevice) dumped.device).gpu()).driver();
      assumeTrue(
          driver.dialect().software() && driver.version().contains("Mesa 22"), "It is not Mesa 22");
      Field<Integer> x = dumped.device.field(Integer.class, 100);
      Field<Integer> y = dumped.device.field(Integer.class, 100);
      for (int round = 1; round <= 2; round++) {
        x.fill(round);
        y.forEach(i -> y.set(i, x.get(99 - i)));
        assertThat(y.toInts()).containsOnly(round);
      }
      assertThat(dumped.stage("shader.comp"))
          .isNotEmpty()
          .allMatch(glsl -> glsl.contains("texelFetch"));
    }
  }

  private static float twoMultiplyAdds(float a, float b, float c, float d) {
    return Math.fma(Math.fma(a, b, c), d, -0x1p15f) + 3 * Maths.sin(d);
  }

  /** Each row is a case that the quick version of a loop would get wrong, among ordinary ones. */
  @OnGpus
  void aLoopWithMultiplyAddsHasJavasBitsAndItsEffectsOnce(DeviceName name) {
    float[] cases = {
      1 + 0x1p-12f,
      1 + 0x1p-12f,
      -0x1p-60f,
      0x1p15f, // the double lies halfway
      0x1p100f,
      0x1p30f,
      0,
      0x1p-60f, // the first overflows
      3,
      5,
      7,
      3e9f, // the angle is huge
    };
    int spacing = 1024;
    float[] given = new float[cases.length * spacing];
    var random = new SplittableRandom(1);
    for (int n = 0; n < given.length; n++) {
      given[n] =
          n / 4 % spacing == 100 ? cases[n / 4 / spacing * 4 + n % 4] : random.nextFloat(-9, 9);
    }
    try (Dumped dumped = open(name)) {
      Field<Vec4> in = dumped.device.field(Vec4.class, given.length / 4);
      Field<Vec2> out = dumped.device.field(Vec2.class, given.length / 4);
      in.copyFrom(given);
      in.forEach(
          i -> {
            Vec4 v = in.get(i);
            float result = 0;
            for (int turn = 0; turn < 20 && turn <= i % 3; turn++) {
              result = twoMultiplyAdds(v.x(), v.y(), v.z(), v.w() * (turn + 1));
            }
            out.add(i, new Vec2(result, 1));
          });
      for (int i = 0; i < out.size(0); i++) {
        Vec4 v = in.get(i);
        assertThat(out.get(i))
            .isEqualTo(new Vec2(twoMultiplyAdds(v.x(), v.y(), v.z(), v.w() * (i % 3 + 1)), 1));
      }
      assumeTrue(dumped.stage("shader.comp").getFirst().contains("double"), "This driver fuses");
      assertThat(dumped.stage("speculated.ir")).hasSize(1);
    }
  }

  @OnGpus
  void aCheckThatFailsInSuchALoopIsThrown(DeviceName name) {
    try (Dumped dumped = open(name)) {
      Field<Float> x = dumped.device.field(Float.class, 50);
      Field<Float> y = dumped.device.field(Float.class, 8);
      y.forEach(
          i -> {
            float t = i;
            while (t < 1000) {
              t = Math.fma(t, 1.25f, 1 + x.get((int) t));
            }
            y.set(i, t);
          });
      assertThatThrownBy(dumped.device::sync).isInstanceOf(IndexOutOfBoundsException.class);
    }
  }
}
