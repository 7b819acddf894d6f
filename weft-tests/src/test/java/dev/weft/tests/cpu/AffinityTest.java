package dev.weft.tests.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.Field;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Where the threads of a launch may run. */
class AffinityTest {
  private static final Path SELF = Path.of("/proc/thread-self");

  private static int allowed(Path thread) throws IOException {
    String line =
        Files.readAllLines(thread.resolve("status")).stream()
            .filter(each -> each.startsWith("Cpus_allowed:"))
            .findFirst()
            .orElseThrow();
    return new BigInteger(line.replaceAll(".*\\s|,", ""), 16).bitCount();
  }

  private static List<Path> threads() throws IOException {
    try (Stream<Path> all = Files.list(Path.of("/proc/self/task"))) {
      return all.toList();
    }
  }

  @Test
  void aHelperGivesUpOneProcessorAndTheLaunchingThreadNone() throws Exception {
    assumeTrue(Files.exists(SELF), "Only Linux moves helpers");
    assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "There is no other processor");
    int all = allowed(SELF);
    List<Path> before = threads();
    try (Device device = Device.open("cpu:threads=2,variants=all")) {
      Field<Float> x = device.field(Float.class, 1 << 20);
      for (int round = 0; round < 20; round++) {
        x.forEach(i -> x.add(i, 1f));
        // The helper goes to sleep.
        Thread.sleep(5);
      }
      List<Integer> helpers = new ArrayList<>();
      for (Path thread : threads()) {
        if (!before.contains(thread) && isHelper(thread)) {
          helpers.add(allowed(thread));
        }
      }
      assertThat(helpers).contains(all - 1);
      assertThat(allowed(SELF)).isEqualTo(all);
    }
  }

  private static boolean isHelper(Path thread) {
    try {
      return Files.readString(thread.resolve("comm")).startsWith("weft-worker");
    } catch (IOException ended) {
      return false;
    }
  }
}
