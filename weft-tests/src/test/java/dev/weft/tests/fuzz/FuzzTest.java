package dev.weft.tests.fuzz;

import static org.junit.jupiter.api.Assertions.fail;

import dev.weft.Device;
import dev.weft.tests.DeviceName;
import dev.weft.tests.ExactFloats;
import dev.weft.tests.OnGpus;
import dev.weft.tests.fuzz.Fuzzer.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The quick run. The properties {@code weft.fuzz.seed} and {@code weft.fuzz.count} change it. */
class FuzzTest {
  @Test
  void cpuAgreesWithJvm() {
    agreeWithJvm(List.of("cpu"), 60, Fuzzer.excluded());
  }

  @OnGpus
  void gpusAgreeWithJvm(DeviceName name) {
    Set<Feature> without = Fuzzer.excluded();
    if (Long.getLong("weft.fuzz.seed") == null) {
      // Mesa takes minutes over some programs, and the quick run's are known not to be such.
      without.add(Feature.PERMUTED_FIELDS);
    }
    try (Device device = name.open()) {
      if (!ExactFloats.on(device)) {
        without.addAll(
            List.of(
                Feature.FLOATS,
                Feature.DOUBLES,
                Feature.VECTORS,
                Feature.FLOAT_REMAINDER,
                Feature.ELEMENTARY_FUNCTIONS));
      }
    }
    agreeWithJvm(List.of(name.text()), 15, without);
  }

  private static void agreeWithJvm(List<String> devices, int usualCount, Set<Feature> without) {
    long first = Long.getLong("weft.fuzz.seed", 0);
    int count = Integer.getInteger("weft.fuzz.count", usualCount);
    List<Finding> findings = new ArrayList<>();
    try (var fuzzer = new Fuzzer(devices, name -> new DeviceName(name).open(), without)) {
      fuzzer.run(first, count, _ -> {}, findings::add);
      if (!findings.isEmpty()) {
        StringBuilder report = new StringBuilder();
        findings.forEach(f -> report.append(f.headline()).append('\n'));
        Finding shrunk = fuzzer.shrink(findings.getFirst(), Duration.ofSeconds(30));
        fail(report + "\nThe first, shrunk:\n" + shrunk.report());
      }
    }
  }
}
