package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Axes;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Maths;
import dev.weft.math.Vec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.nio.file.Path;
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
  void softwareDriversReadThroughTextures(DeviceName name) {
    // With small windows, any driver's textures are large enough.
    try (Dumped dumped = open(name.with("dialect=software,window=1m"))) {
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

  /** It has a sum that rounding twice gets wrong, and a huge angle. */
  @OnGpus
  void aLoopWithMultiplyAddsHasJavasBitsWhereItsQuickVersionWouldNot(DeviceName name) {
    float[] starts = {0.5f, 3e9f, -2};
    float[] factors = {1 + 0x1p-12f, 1 + 0x1p-12f, 3};
    float[] terms = {0x1p-60f, -0x1p-60f, 1};
    assertThat((float) ((double) factors[0] * factors[0] + terms[0]))
        .isNotEqualTo(Math.fma(factors[0], factors[0], terms[0]));
    try (Dumped dumped = open(name)) {
      Field<Vec2> out = dumped.device.field(Vec2.class, starts.length);
      out.forEach(
          i -> {
            float angle = starts[i];
            float sum = 0;
            for (int turn = 0; turn < starts.length + i; turn++) {
              angle = 3 * Maths.sin(angle);
              sum = Math.fma(factors[i], factors[Math.min(turn, i)], terms[i]);
            }
            out.set(i, new Vec2(angle, sum));
          });
      for (int i = 0; i < starts.length; i++) {
        float angle = starts[i];
        for (int turn = 0; turn < starts.length + i; turn++) {
          angle = 3 * Maths.sin(angle);
        }
        assertThat(out.get(i))
            .isEqualTo(new Vec2(angle, Math.fma(factors[i], factors[i], terms[i])));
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
