package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.math.Maths.randomInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Device;
import dev.weft.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Launches that follow the plan of an earlier one, and how threads share them. */
class RepeatedLaunchesTest {
  private static final int[] SIZES = {1, 70, 3000, 3001, 40_000};
  private static final int BINS = 700;

  /** The same steps on any device. All its floats are small integers, so their sums are exact. */
  private static final class Script {
    private final Device device;
    private final Random random;
    private final List<Field<Integer>> fields = new ArrayList<>();
    private final List<Field<Float>> bins = new ArrayList<>();
    private final Field<Double> total;
    final List<Object> seen = new ArrayList<>();

    Script(Device device, long seed) {
      this.device = device;
      random = new Random(seed);
      total = device.field(Double.class);
      for (int f = 0; f < 4; f++) {
        fields.add(fresh());
        bins.add(device.field(Float.class, BINS + f / 3));
      }
    }

    private Field<Integer> fresh() {
      return device.field(Integer.class, SIZES[random.nextInt(SIZES.length)]);
    }

    void step() {
      int which = random.nextInt(fields.size());
      int kind = random.nextInt(7);
      if (random.nextInt(6) == 0) {
        fields.set(which, fresh()).close();
        bins.set(which, device.field(Float.class, BINS)).close();
      }
      Field<Integer> x = fields.get(which);
      int origin = random.nextInt(4) == 0 ? random.nextInt(3) - 1 : 0;
      for (int left = 1 + random.nextInt(6); left > 0; left--) {
        launch(kind, x.withOrigin(origin), bins.get((which + left % 2) % bins.size()));
      }
      seen.add(Arrays.hashCode(x.toInts()));
      seen.add(Arrays.hashCode(bins.get(which).toFloats()));
      seen.add(total.get());
    }

    private void launch(int kind, Field<Integer> x, Field<Float> counts) {
      int k = random.nextInt(5);
      int first = x.origin(0);
      switch (kind) {
        case 0 -> x.forEach(i -> x.set(i, (x.get(i) + k * i) & 255));
        case 1 -> x.forEach(i -> x.set(i, randomInt(100)));
        case 2 -> x.forEach(i -> total.add((double) (x.get(i) * k)));
        case 3 -> x.forEach(i -> counts.add(((x.get(i) + i) & 1023) % BINS, (float) k));
        case 4 -> seen.add(x.sum(i -> x.get(i) + k));
        case 5 -> device.forEach(x.size(0) / (1 + k / 3), i -> x.set(first + i, k));
        default -> {
          int past = k / 4;
          Throwable fault = catchThrowable(() -> x.max(i -> x.get(i + past)));
          seen.add(fault == null ? "" : fault.getMessage());
        }
      }
    }
  }

  private static List<Object> play(String name, long seed) {
    try (Device device = Device.open(name)) {
      var script = new Script(device, seed);
      IntStream.range(0, 120).forEach(_ -> script.step());
      return script.seen;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu:threads=1", "cpu:threads=2", "cpu:threads=7", "cpu:exact=on"})
  void numbersFieldsAndSizesMayChangeFromLaunchToLaunch(String name) {
    assertThat(play(name, name.hashCode())).isEqualTo(play("jvm", name.hashCode()));
  }

  private static void scatter(Field<Float> counts, int n, int bad) {
    counts.device().forEach(n, i -> counts.add(i == bad ? -1 : i % BINS, 1f));
  }

  private static boolean wasPlannedAnew(Throwable fault) {
    return Arrays.stream(fault.getStackTrace())
        .anyMatch(frame -> frame.getClassName().endsWith(".LoadedProgram"));
  }

  @Test
  void aLaunchLikeAnEarlierOneIsNotPlannedAndItsFaultLeavesTheCopiesEmpty() {
    int n = 100 * BINS;
    try (Device device = Device.open("cpu:threads=3")) {
      Field<Float> counts = device.field(Float.class, BINS);
      assertThat(wasPlannedAnew(catchThrowable(() -> scatter(counts, n, n - 1)))).isTrue();
      // A plan is also dropped if launches take much more or less time than it expected.
      boolean repeated = false;
      for (int round = 0; round < 50 && !repeated; round++) {
        IntStream.range(0, 3).forEach(_ -> scatter(counts, n, -1));
        Throwable fault = catchThrowable(() -> scatter(counts, n, n - 1));
        assertThat(fault).isInstanceOf(IndexOutOfBoundsException.class);
        repeated = !wasPlannedAnew(fault);
      }
      assertThat(repeated).isTrue();
      counts.fill(0f);
      scatter(counts, n, -1);
      assertThat(counts.toFloats()).containsOnly(100f);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu:threads=3", "cpu:threads=3,exact=on"})
  void copiesOfNestedDenseBlocksAreMergedEachTime(String name) {
    try (Device device = Device.open(name)) {
      Field<Float> counts = device.root().dense(I, 7).dense(I, BINS / 7).place(Float.class);
      IntStream.range(0, 6).forEach(_ -> scatter(counts, 100 * BINS, -1));
      assertThat(counts.toFloats()).containsOnly(600f);
    }
    try (Device device = Device.open(name)) {
      Field<Float> counts = device.root().dense(IJ, 5).dense(IJ, 16).place(Float.class);
      for (int launch = 0; launch < 6; launch++) {
        device.forEach(64_000, i -> counts.add(i % 80, i / 80 % 80, 1f));
      }
      assertThat(counts.toFloats()).containsOnly(60f);
    }
  }

  /** Its stores are known to be apart only if the stride is 8 or more. */
  private static double sumBeside(Field<Integer> cells, Field<Double> total, int stride) {
    total.set(0.0);
    cells
        .device()
        .forEach(
            5000,
            8,
            (i, j) -> {
              cells.set(i * stride + j, cells.get(i * stride + j) * 3 + 1);
              total.add(1.0 / (1 + i * 3 + j));
            });
    return total.get();
  }

  @Test
  void aSumHasTheSameBitsAfterLaunchesThatNeededOtherCode() {
    try (Device device = Device.open("cpu")) {
      Field<Integer> cells = device.field(Integer.class, 40_000);
      Field<Double> total = device.field(Double.class);
      double first = sumBeside(cells, total, 8);
      for (int round = 0; round < 10; round++) {
        IntStream.range(0, 4).forEach(_ -> sumBeside(cells, total, 0));
        assertThat(sumBeside(cells, total, 8)).isEqualTo(first);
      }
    }
  }

  @Test
  @Timeout(60)
  void farMoreThreadsThanCoresStillStart() {
    try (Device device = Device.open("cpu:threads=500")) {
      Field<Integer> visits = device.field(Integer.class, 1 << 22);
      IntStream.range(0, 3).forEach(_ -> visits.forEach(i -> visits.add(i, 1)));
      assertThat(visits.sum(i -> visits.get(i))).isEqualTo(3 << 22);
    }
  }

  private static void spin(Field<Integer> x, int rounds) {
    x.forEach(
        i -> {
          int h = i;
          for (int round = 0; round != rounds; round += 2) {
            h = h * 31 + round;
          }
          x.set(i, h);
        });
  }

  @Test
  void aRepeatedLaunchCanBeInterruptedAndIsCounted() {
    try (Device device = Device.open("cpu:threads=2")) {
      Field<Integer> x = device.field(Integer.class, 1 << 14);
      IntStream.range(0, 20).forEach(_ -> spin(x, 200));
      int[] before = x.toInts();
      Thread launcher = Thread.currentThread();
      Thread.ofPlatform()
          .start(
              () -> {
                LockSupport.parkNanos(100_000_000);
                launcher.interrupt();
              });
      assertThatThrownBy(() -> spin(x, 1)).isInstanceOf(CancellationException.class);
      assertThat(Thread.interrupted()).isTrue();
      spin(x, 200);
      assertThat(x.toInts()).isEqualTo(before);
      assertThat(device.profile().kernels().getFirst().launches()).isBetween(21L, 22L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5, 64})
  void eachIterationRunsOnceWhetherHelpersSpinSleepOrAreLate(int threads) {
    var random = new Random(threads);
    try (Device device = Device.open("cpu:threads=" + threads)) {
      Field<Integer> visits = device.field(Integer.class, 300_001);
      int launches = 300;
      for (int launch = 0; launch < launches; launch++) {
        visits.forEach(i -> visits.set(i, visits.get(i) + 1));
        if (random.nextInt(3) == 0) {
          LockSupport.parkNanos(random.nextInt(400_000));
        }
      }
      assertThat(visits.toInts()).containsOnly(launches);
    }
  }
}
