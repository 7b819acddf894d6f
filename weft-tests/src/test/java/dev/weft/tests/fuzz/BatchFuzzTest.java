package dev.weft.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Profile;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random sequences in a batch against the same without one. The properties {@code weft.fuzz.seed}
 * and {@code weft.fuzz.count} change the run.
 */
public class BatchFuzzTest {
  public static void compare(Device device, int usualCount) {
    long first = Long.getLong("weft.fuzz.seed", 0);
    for (long seed = first;
        seed < first + Integer.getInteger("weft.fuzz.count", usualCount);
        seed++) {
      assertThat(LaunchSequences.run(device, seed, true))
          .as("seed %d", seed)
          .isEqualTo(LaunchSequences.run(device, seed, false));
    }
  }

  private static Stream<Profile.Treatment> treatments(Device device) {
    return device.profile().batches().stream().map(Profile.Batched::treatment);
  }

  @ParameterizedTest
  @ValueSource(strings = {"threads=1", "threads=3", "threads=7,isa=avx2"})
  void tilesGiveTheSameBits(String options) {
    try (Device device = Device.open("cpu:batches=eager,variants=first," + options)) {
      compare(device, 20);
      assertThat(treatments(device)).contains(Profile.Treatment.values());
      assertThat(device.profile().batches())
          .anyMatch(
              row ->
                  row.treatment() == Profile.Treatment.TILED && row.note().contains("not stored"));
    }
  }

  @OnGpus
  void fusedKernelsGiveTheSameBits(DeviceName name) {
    try (Device device = name.with("batches=eager").open()) {
      compare(device, 5);
      assertThat(treatments(device)).contains(Profile.Treatment.FUSED);
    }
  }
}
