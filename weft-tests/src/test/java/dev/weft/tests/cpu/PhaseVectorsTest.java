package dev.weft.tests.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On {@code cpu}, vectors lie along phases. */
class PhaseVectorsTest {
  @Test
  void aPhaseIsALoopOverWholeVectorsWithoutChecks(@TempDir Path folder) throws IOException {
    try (Device device = Device.open("cpu:lanes=8,dump=" + folder)) {
      Field<Float> x = device.field(Float.class, 4 * 300);
      device.forEachGroup(
          4,
          group -> {
            int first = 300 * group.index();
            float[] tile = new float[300];
            float[] sum = new float[1];
            group.forEach(300, t -> tile[t] = x.get(first + t));
            group.forEach(300, t -> sum[0] += tile[t]);
            group.forEach(300, t -> x.set(first + t, tile[299 - t] * sum[0]));
          });
      Profile.Entry kernel = device.profile().kernels().getFirst();
      assertThat(List.of(kernel.lanes(), kernel.checks(), kernel.gathers(), kernel.perLane()))
          .containsExactly(8, 0, 0, 0);
      assertThat(Dumps.stage(folder, "split.ir").split("unmasked_for")).hasSize(1 + 3);
      // The tile is overwritten, so only the sum is zeroed.
      assertThat(Dumps.stage(folder, "unfilled.ir").split("PhaseStart")).hasSize(1 + 4);
      assertThat(Dumps.stage(folder, "shared.ir")).containsOnlyOnce("LocalUpdate");
    }
  }
}
