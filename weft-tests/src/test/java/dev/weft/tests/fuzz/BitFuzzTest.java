package dev.weft.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random kernels on single bits against {@code jvm}. The properties {@code weft.fuzz.seed} and
 * {@code weft.fuzz.count} change the run.
 */
class BitFuzzTest {
  private static final int[][] SHAPES = {
    {3, 7}, {5, 128}, {4, 1100}, {37, 613}, {6, 1096}, {3, 1536}
  };

  @Test
  void slicedKernelsAgreeWithJvm(@TempDir Path dumps) throws Exception {
    long first = Long.getLong("weft.fuzz.seed", 0);
    int count = Integer.getInteger("weft.fuzz.count", 40);
    Map<String, String> sources = new TreeMap<>();
    for (long seed = first; seed < first + count; seed++) {
      sources.put(BitPrograms.className(seed), BitPrograms.source(seed));
    }
    try (var javac = new Javac();
        Device jvm = Device.open("jvm");
        Device wide = Device.open("cpu:cache=off,variants=first,dump=" + dumps);
        Device narrow = Device.open("cpu:cache=off,isa=avx2,threads=3")) {
      ClassLoader classes = javac.compile(sources);
      var random = new Random(first);
      for (String name : sources.keySet()) {
        Method run =
            classes
                .loadClass(name)
                .getMethod("run", Device.class, int.class, int.class, int.class, int.class);
        Device cpu = random.nextBoolean() ? wide : narrow;
        for (int[] shape : SHAPES) {
          int rule = random.nextInt();
          int k = random.nextInt(4);
          assertThat(run.invoke(null, cpu, shape[0], shape[1], rule, k))
              .withFailMessage(
                  "%s, %d, %d:%n%s", Arrays.toString(shape), rule, k, sources.get(name))
              .isEqualTo(run.invoke(null, jvm, shape[0], shape[1], rule, k));
        }
        cpu.root().close();
        jvm.root().close();
      }
      assertThat(sliced(dumps, "VectorStore")).isGreaterThan(wide.stats().compilations() / 2);
      // A usual row's neighbour is a constant shift away.
      assertThat(sliced(dumps, "i64x\\d = unsigned_shift_right %\\d+, 7\\b")).isPositive();
    }
  }

  /** How many kernels have been sliced into code that has some pattern. */
  private static long sliced(Path dumps, String pattern) throws IOException {
    long count = 0;
    try (Stream<Path> files = Files.walk(dumps)) {
      for (Path file : files.filter(each -> each.toString().endsWith("sliced.ir")).toList()) {
        count += Pattern.compile(pattern).matcher(Files.readString(file)).find() ? 1 : 0;
      }
    }
    return count;
  }
}
