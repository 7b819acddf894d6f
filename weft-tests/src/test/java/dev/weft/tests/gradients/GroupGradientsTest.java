package dev.weft.tests.gradients;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.tests.OnCompiledDevices;
import org.junit.jupiter.api.Test;

/** Derivatives of kernels whose phases share arrays. */
class GroupGradientsTest {
  private static final int WIDTH = 10;

  private static void tiled(Differences.Run run, Field<Double> x, Field<Double> loss) {
    Field<Double> y = run.scratch();
    run.device()
        .forEachGroup(
            x.size(0) / WIDTH,
            group -> {
              int first = WIDTH * group.index();
              double[] tile = new double[16];
              double[] norm = {1};
              group.forEach(WIDTH, t -> tile[t] = Math.sin(x.get(first + t)));
              group.forEach(WIDTH, t -> norm[0] += tile[t] * tile[WIDTH - 1 - t]);
              group.forEach(WIDTH, t -> y.set(first + t, tile[(t + 3) % WIDTH] / norm[0]));
              for (int half = 8; half > 0; half /= 2) {
                int reach = half;
                group.forEach(half, t -> tile[t] += tile[t] * tile[t + reach]);
              }
              loss.add(tile[0] / 100);
            });
    run.score(y);
  }

  @OnCompiledDevices
  void theTapeAndTangentsFollowPhases(Device device) {
    assumeFalse(
        device.name().equals("opengl"),
        "It runs the same shaders as vulkan, which take long to compile");
    Differences.both(device, GroupGradientsTest::tiled);
  }

  @Test
  void phasesHaveSecondDerivatives() {
    try (Device device = Device.open("cpu")) {
      Differences.second(device, GroupGradientsTest::tiled);
    }
  }
}
