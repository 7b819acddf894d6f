package dev.weft.tests.mpi;

import static dev.weft.Axes.IJ;
import static dev.weft.tests.mpi.Sharing.mostBytes;
import static dev.weft.tests.mpi.Sharing.traffic;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Processes;
import dev.weft.io.Checkpoint;
import dev.weft.math.Maths;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Processes hold and send only what they must. The figures are for three. */
@InJob
class CostCases {
  private static final int N = 768;
  private static final long ROW = N * Float.BYTES;

  private static void relax(Field<Float> from, Field<Float> to) {
    to.forEach(
        (i, j) -> to.set(i, j, 0.5f * (from.getClamped(i - 1, j) + from.getClamped(i + 1, j))));
  }

  private static Field<Float> noise(Device device) {
    Field<Float> field = device.field(Float.class, N, N);
    field.forEach((i, j) -> field.set(i, j, Maths.randomFloat()));
    return field;
  }

  @Test
  void halosAreSentOnlyWhenStale() {
    try (Device device = Device.open("mpi")) {
      Field<Float> a = noise(device);
      Field<Float> b = noise(device);
      Processes.Traffic first = traffic(device, () -> relax(a, b));
      assertThat(first.messages()).isEqualTo(2);
      assertThat(first.bytes()).isBetween(2 * ROW, 2 * ROW + 64);
      assertThat(traffic(device, () -> relax(a, b))).isEqualTo(new Processes.Traffic(0, 0, 0));
      assertThat(traffic(device, () -> relax(b, a)).messages()).isEqualTo(2);
    }
  }

  @Test
  void aBatchTradesDeeperHalosForFewerMessages() {
    List<float[]> results = new ArrayList<>();
    List<Long> messages = new ArrayList<>();
    for (boolean batched : List.of(false, true)) {
      try (Device device = Device.open("mpi")) {
        Field<Float> a = noise(device);
        Field<Float> b = noise(device);
        Runnable steps =
            () ->
                IntStream.range(0, 16).forEach(n -> relax(n % 2 == 0 ? a : b, n % 2 == 0 ? b : a));
        Runnable work = batched ? () -> device.batch(steps) : steps;
        work.run();
        messages.add(traffic(device, work).messages());
        results.add(a.toFloats());
      }
    }
    assertThat(messages).containsExactly(32L, 2L);
    assertThat(Arrays.equals(results.get(0), results.get(1))).isTrue();
  }

  @Test
  void aFieldMayPassOneProcesssMemory() {
    try (Device device = Device.open("mpi:memory=2m")) {
      Field<Float> a = noise(device);
      Field<Float> b = noise(device);
      relax(a, b);
      assertThat(b.toFloats()[400 * N]).isEqualTo(0.5f * (a.get(399, 0) + a.get(401, 0)));
      assertThat(mostBytes(device)).isLessThan((long) (0.4 * 2 * N * ROW));
      assertThatThrownBy(() -> b.forEach((i, j) -> b.set(i, j, a.get(j, i))))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("Out of device memory");
      relax(b, a);
    }
  }

  @Test
  void aSparseTreeIsCutByItsActiveCells() {
    try (Device device = Device.open("mpi")) {
      Field<Float> x = device.root().pointer(IJ, 96).dense(IJ, 16).place(Float.class);
      Field<Float> y = device.root().pointer(IJ, 96).dense(IJ, 16).place(Float.class);
      device.forEach(480, 1536, (i, j) -> x.set(i, j, 1f));
      x.forEach((i, j) -> y.set(i, j, x.getOr(i + 1, j, 0f)));
      assertThat(mostBytes(device)).isLessThan((long) (0.45 * 2 * 480 * 1536 * Float.BYTES));
      assertThat(y.sum((i, j) -> y.get(i, j))).isEqualTo(479 * 1536);
    }
  }

  @Test
  void sortedParticlesStayNearTheirCells() {
    try (Device device = Device.open("mpi")) {
      Field<Float> grid = noise(device);
      Field<Integer> row = device.field(Integer.class, 60_000);
      Field<Float> taken = device.field(Float.class, 60_000);
      row.forEach(p -> row.set(p, (int) (Maths.randomFloat() * N)));
      Runnable step =
          () -> {
            row.forEach(p -> grid.add(row.get(p), p % N, 1f));
            row.forEach(p -> taken.set(p, grid.get(row.get(p), p % N)));
          };
      long mixed = traffic(device, step).bytes();
      Algorithms.sort(row);
      assertThat(traffic(device, step).bytes()).isLessThan(mixed / 20);
      assertThat(row.toInts()).isSorted();
    }
  }

  @Test
  void theInteriorRunsBeforeTheEdges() {
    PrintStream standard = System.out;
    var lines = new ByteArrayOutputStream();
    try (Device device = Device.open("mpi:split=eager,threads=1,lanes=1")) {
      Field<Integer> x = device.field(Integer.class, 18);
      System.setOut(new PrintStream(lines, true, UTF_8));
      Field<Integer> y = device.field(Integer.class, 18);
      y.forEach(
          i -> {
            y.set(i, x.getClamped(i - 1) + x.getClamped(i + 1));
            System.out.print(i + " ");
          });
    } finally {
      System.setOut(standard);
    }
    assertThat(lines.toString(UTF_8)).contains(" 7 8 9 10 6 11 ");
  }

  @Test
  void aCompactBodyIsBuiltAndSavedWithinEachProcesssMemory() throws IOException {
    try (Device device = Device.open("mpi:memory=13m")) {
      Field<Float> x = device.root().hash(IJ, 1 << 20).dense(IJ, 32).place(Float.class);
      device.forEach(2048, 2048, (i, j) -> x.set(i, j, 1f));
      Path file = Files.createTempFile("weft", ".npz");
      Checkpoint.save(file, Map.of("x", x));
      assertThat(Files.size(file)).isGreaterThan(16 << 20);
      Files.delete(file);
    }
  }

  @Test
  void samplesFetchOnlyTheirRows() {
    try (Device device = Device.open("mpi")) {
      Field<Float> grid = noise(device);
      Field<Float> samples = device.field(Float.class, 12, 12);
      float scale = 64.25f;
      Runnable sample =
          () ->
              samples.forEach(
                  (i, j) -> samples.set(i, j, grid.get((int) (j * scale), (int) (i * scale))));
      assertThat(traffic(device, sample).bytes()).isLessThan(2 * ROW);
    }
  }
}
