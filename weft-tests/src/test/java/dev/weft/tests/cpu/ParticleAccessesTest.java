package dev.weft.tests.cpu;

import static dev.weft.Axes.IJ;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static dev.weft.math.Maths.vec4;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scattered adds that wait in queues, and gathers whose offsets lie in memory. */
class ParticleAccessesTest {
  private static final int SIDE = 32;
  private static final int PARTICLES = 1003;

  private static Field<Integer> cells(Device device) {
    Field<Integer> cells = device.field(Integer.class, PARTICLES);
    cells.copyFrom(IntStream.range(0, PARTICLES).map(p -> p / 3 * 37 % (24 * 24)).toArray());
    return cells;
  }

  /** Terms are small whole numbers, so their order does not show. */
  private static List<Object> scatter(Device device) {
    Field<Integer> cells = cells(device);
    Node blocks = device.root().pointer(IJ, SIDE / 4).dense(IJ, 4);
    Field<Vec4> four = blocks.place(Vec4.class);
    Field<Vec2> two = device.field(Vec2.class, SIDE, SIDE);
    Field<IVec3> three = device.field(IVec3.class, SIDE, SIDE);
    Field<Double> one = device.field(Double.class, SIDE, SIDE);
    cells.forEach(
        p -> {
          int i = cells.get(p) / 24, j = cells.get(p) % 24;
          // More in a row than a queue takes without being tested.
          for (int di = 0; di < 6; di++)
            for (int dj = 0; dj < 6; dj++) four.add(i + di, j + dj, vec4(p, di, dj, 1));
          if (p % 5 != 0) two.add(i, j, vec2(p, -1));
          else three.add(j, i, new IVec3(p, 2, -p));
          for (int n = 0; n < p % 70; n++) one.add(i, (j + n) % SIDE, (double) n);
        });
    return List.of(four.toFloats(), two.toFloats(), three.toInts(), one.toDoubles());
  }

  @ParameterizedTest
  @ValueSource(strings = {"lanes=4", "lanes=8,isa=avx2,threads=3", "lanes=16", "exact=on,lanes=4"})
  void queuedAddsOfEveryWidthArriveUnderAnyMask(String options, @TempDir Path dump)
      throws IOException {
    try (Device cpu = Device.open("cpu:adds=copies," + options + ",dump=" + dump);
        Device jvm = Device.open("jvm")) {
      assertThat(scatter(cpu)).usingRecursiveComparison().isEqualTo(scatter(jvm));
      assertThat(Dumps.stage(dump, "queued.ir")).contains("drain_adds");
    }
  }

  @Test
  void addsThatWaitAtAFaultAreStillMade() {
    try (Device cpu = Device.open("cpu:adds=copies,threads=1,lanes=8")) {
      Field<Integer> cells = cells(cpu);
      Field<Float> sums = cpu.field(Float.class, SIDE * SIDE);
      assertThatThrownBy(
              () ->
                  cells.forEach(
                      p -> {
                        sums.add(cells.get(p), 1f);
                        sums.add(p == 23 ? -1 : cells.get(p) + 1, 100f);
                      }))
          .hasMessageContaining("Index (-1)");
      // Two whole vectors, and the first add of the third.
      assertThat(sums.sum(i -> sums.get(i))).isEqualTo(24 + 1600);
    }
  }

  private static float[] gather(Device device) {
    Field<Integer> cells = cells(device);
    Field<Vec3> table = device.field(Vec3.class, SIDE * SIDE);
    Field<Vec3> grid = device.root().pointer(IJ, SIDE / 4).dense(IJ, 4).place(Vec3.class);
    table.forEach(c -> table.set(c, vec3(c, 1, -c)));
    device.forEach(SIDE - 9, SIDE, (i, j) -> grid.set(i, j, vec3(i, j, i * j)));
    Field<Vec3> out = device.field(Vec3.class, PARTICLES);
    out.forEach(
        p -> {
          Vec3 sum = table.get(cells.get(p));
          for (int di = 0; di < 3; di++)
            for (int dj = 0; dj < 3; dj++)
              sum = sum.mul(0.5f).add(grid.get(cells.get(p) / 24 + di, cells.get(p) % 24 + dj));
          out.set(p, sum);
        });
    return out.toFloats();
  }

  @Test
  void gathersTakeTheirOffsetsFromMemoryAndRowsArePrefetched(@TempDir Path dump)
      throws IOException {
    try (Device cpu = Device.open("cpu:lanes=8,dump=" + dump);
        Device jvm = Device.open("jvm")) {
      assertThat(gather(cpu)).isEqualTo(gather(jvm));
      List<String> staged = Dumps.stage(dump, "staged.ir").lines().toList();
      assertThat(staged).filteredOn(line -> line.contains("IndirectLoad[scalar=F32")).hasSize(9);
      assertThat(staged).anyMatch(line -> line.contains("Prefetch[displacement=1024]"));
    }
  }
}
