package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Field;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import dev.weft.tests.language.Kernels;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/** Kernels that may print, whose lines wait in a log on the device. */
class PrintLogTest {
  private static final int CELLS = 1 << 17;

  private static List<String> lines(Runnable launch) {
    return Kernels.printed(launch).getFirst().lines().toList();
  }

  /** It never prints, but makes every message so long that the log has room for too few. */
  private static void widen(int i) {
    if (i < 0) {
      long[] wide = new long[70];
      Arrays.fill(wide, i);
      System.out.println(Arrays.toString(wide));
    }
  }

  @OnGpus
  void aKernelThatMayPrintCopiesNoField(DeviceName name, @TempDir Path folder) {
    try (var dumped = new Dumped(name, folder)) {
      Field<Integer> x = dumped.device.field(Integer.class, CELLS);
      int[] visits = new int[2];
      Runnable launch =
          () ->
              x.forEach(
                  i -> {
                    x.add(i, 1);
                    widen(x.get(i));
                    if (i % 100 == 0) {
                      visits[0]++;
                      System.out.println(i);
                    }
                  });
      List<String> expected =
          IntStream.range(0, CELLS).filter(i -> i % 100 == 0).mapToObj(String::valueOf).toList();
      assertThat(lines(launch).stream().sorted()).isEqualTo(expected.stream().sorted().toList());
      assertThat(x.toInts()).containsOnly(1);
      assertThat(visits[0]).isEqualTo(expected.size());
      assertThat(dumped.profile().copiedBytes()).isLessThan(1000);
    }
  }

  @OnGpus
  void tooManyLinesFromALoopAreReportedAndThenFit(DeviceName name, @TempDir Path folder) {
    try (var dumped = new Dumped(name, folder)) {
      Field<Integer> x = dumped.device.field(Integer.class, CELLS);
      Runnable launch =
          () ->
              x.forEach(
                  i -> {
                    x.add(i, 1);
                    widen(x.get(i));
                    for (int left = x.get(i); left > 0; left >>= 2) {
                      System.out.println();
                    }
                  });
      assertThatThrownBy(() -> lines(launch))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("of the 131,072 lines");
      assertThat(x.toInts()).containsOnly(1);
      assertThat(lines(launch).size()).isEqualTo(CELLS);
      assertThat(x.toInts()).containsOnly(2);
      assertThat(dumped.profile().copiedBytes()).isZero();
    }
  }
}
