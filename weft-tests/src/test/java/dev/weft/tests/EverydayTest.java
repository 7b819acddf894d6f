package dev.weft.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.benchmarks.everyday.Everyday;
import dev.weft.benchmarks.everyday.Inputs;
import dev.weft.benchmarks.everyday.Pair;

/** The everyday benchmarks give what their twins in plain Java do. */
class EverydayTest {
  @OnEveryDevice
  void resultsAreJavas(DeviceName name) {
    for (Everyday.Job job : Everyday.JOBS) {
      try (Device device = name.open()) {
        Pair pair = job.prepare().apply(new Inputs(device, Inputs.Scale.SMALL));
        pair.weft().run();
        pair.java().run();
        assertThat(pair.mismatch()).as(job.name()).isEqualTo(-1);
      }
    }
  }
}
