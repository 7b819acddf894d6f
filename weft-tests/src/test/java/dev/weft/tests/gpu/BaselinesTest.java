package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.tests.AlsoSimulated;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;

@AlsoSimulated
class BaselinesTest {
  @OnGpus
  void theKernelsInCudaComputeWhatWeftsDo(DeviceName name) {
    assumeTrue(name.isCuda(), "The baselines are in CUDA");
    try (Device device = name.open()) {
      var baselines = new Baselines(device);
      baselines.check(baselines.saxpy(1100));
      baselines.check(baselines.jacobi(6));
      Baselines.Twins scatter = baselines.scatter(300, 16);
      baselines.check(scatter);
      // One side is now a step ahead.
      scatter.cuda().run();
      assertThatThrownBy(() -> baselines.check(scatter)).hasMessageContaining("scatter, scalar");
    }
  }
}
