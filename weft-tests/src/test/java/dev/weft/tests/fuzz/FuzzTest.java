package dev.weft.tests.fuzz;

import static org.junit.jupiter.api.Assertions.fail;

import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import dev.weft.tests.fuzz.Fuzzer.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The quick run. The properties {@code weft.fuzz.seed} and {@code weft.fuzz.count} change it. */
class FuzzTest {
  @Test
  void cpuAgreesWithJvm() {
    agreeWithJvm(List.of("cpu"), 100);
  }

  @OnGpus
  void gpusAgreeWithJvm(DeviceName name) {
    agreeWithJvm(List.of(name.text()), 15);
  }

  private static void agreeWithJvm(List<String> devices, int usualCount) {
    long first = Long.getLong("weft.fuzz.seed", 0);
    int count = Integer.getInteger("weft.fuzz.count", usualCount);
    List<Finding> findings = new ArrayList<>();
    try (var fuzzer = new Fuzzer(devices, name -> new DeviceName(name).open(), Fuzzer.excluded())) {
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
