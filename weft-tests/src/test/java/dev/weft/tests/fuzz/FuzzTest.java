package dev.weft.tests.fuzz;

import static org.junit.jupiter.api.Assertions.fail;

import dev.weft.Device;
import dev.weft.tests.fuzz.Fuzzer.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The quick run. The properties {@code weft.fuzz.seed} and {@code weft.fuzz.count} change it. */
class FuzzTest {
  @Test
  void scalarAndVectorCpuAgreeWithJvm() {
    long first = Long.getLong("weft.fuzz.seed", 0);
    int count = Integer.getInteger("weft.fuzz.count", 120);
    List<Finding> findings = new ArrayList<>();
    try (var fuzzer = new Fuzzer(List.of("cpu:lanes=1", "cpu"), Device::open, Fuzzer.excluded())) {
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
