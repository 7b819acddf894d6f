package dev.weft.tests.cpu;

import static dev.weft.Axes.*;
import static dev.weft.math.Maths.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Profile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** That batches of launches too large for the cache are tiled, unasked, and give the same bits. */
class TilesTest {
  /** Makes its fields, and gives its steps and the field that they leave their result in. */
  private interface Case {
    Map.Entry<Runnable, Field<Float>> make(Device device);
  }

  private static Field<Float> noise(Device device, int... shape) {
    Field<Float> field = device.field(Float.class, shape);
    field.forEachIndex(at -> field.set(at, randomFloat()));
    return field;
  }

  /** The rows of the profile of a batch, whose result it checks. */
  private static List<Profile.Batched> batch(int threads, Case steps) {
    try (Device device = Device.open("cpu:variants=first,threads=" + threads)) {
      device.seed(1);
      Map.Entry<Runnable, Field<Float>> apart = steps.make(device);
      device.seed(1);
      Map.Entry<Runnable, Field<Float>> batched = steps.make(device);
      for (int round = 0; round < 4; round++) {
        apart.getKey().run();
        device.batch(batched.getKey());
      }
      assertThat(Arrays.equals(batched.getValue().toFloats(), apart.getValue().toFloats()))
          .isTrue();
      return device.profile().batches();
    }
  }

  private static void assertTiled(String note, int threads, Case steps) {
    assertThat(batch(threads, steps))
        .anyMatch(row -> row.treatment() == Profile.Treatment.TILED && row.note().matches(note));
  }

  private static Case pingPong(
      int steps, BiConsumer<Field<Float>, Field<Float>> step, int... shape) {
    return device -> {
      List<Field<Float>> two = List.of(noise(device, shape), noise(device, shape));
      return Map.entry(
          () ->
              IntStream.range(0, steps)
                  .forEach(t -> step.accept(two.get(t % 2), two.get(1 - t % 2))),
          two.getFirst());
    };
  }

  private static void spread(Field<Float> from, Field<Float> to) {
    to.forEach(
        (i, j) ->
            to.set(
                i,
                j,
                0.3f
                    * (from.getClamped(i - 1, j)
                        + from.getClamped(i + 1, j)
                        + from.getClamped(i, j + 1))));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 16})
  void stepsInAPlaneAreSkewed(int threads) {
    assertTiled("12 at a time", threads, pingPong(12, TilesTest::spread, 2001, 1203));
  }

  @Test
  void periodicEdgesAreToo() {
    BiConsumer<Field<Float>, Field<Float>> step =
        (a, b) ->
            b.forEach(
                (i, j) ->
                    b.set(
                        i,
                        j,
                        0.5f
                            * (a.get(Math.floorMod(i - 1, 1500), j)
                                + a.get((i + 1) % 1500, (j + 1) % 1500))));
    assertTiled("12 at a time", 2, pingPong(12, step, 1500, 1500));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 64})
  void stepsInACubeAreCutAlongTwoAxes(int threads) {
    BiConsumer<Field<Float>, Field<Float>> step =
        (a, b) ->
            a.device()
                .range(ivec3(1, 1, 1), ivec3(95, 299, 299))
                .forEach(
                    (i, j, k) ->
                        b.set(
                            i,
                            j,
                            k,
                            0.25f
                                * (a.get(i - 1, j, k)
                                    + a.get(i + 1, j, k)
                                    + a.get(i, j - 1, k)
                                    + a.get(i, j + 1, k + 1))));
    assertTiled("([3-9]|1.) at a time.*", threads, pingPong(10, step, 96, 300, 300));
  }

  @Test
  void theHostsChangeToACellAndAClosingSumStayInTheTiles() {
    List<Double> sums = new ArrayList<>();
    assertTiled(
        "9 at a time",
        2,
        device -> {
          Field<Float> a = noise(device, 2000, 1000);
          Field<Float> b = noise(device, 2000, 1000);
          Runnable steps =
              () -> {
                for (int t = 0; t < 2; t++) {
                  spread(a, b);
                  spread(b, a);
                  a.add(700, 30, 1f);
                  device.forEach(1000, j -> a.set(0, j, a.get(1, j)));
                }
                sums.add(a.sum((i, j) -> a.get(i, j)));
              };
          return Map.entry(steps, a);
        });
    IntStream.range(0, 4)
        .forEach(round -> assertThat(sums.get(2 * round + 1)).isEqualTo(sums.get(2 * round)));
  }

  @Test
  void aPipelineSlidesThroughItsTemporaryFields() {
    assertTiled(
        "3 at a time; 2 fields are not stored",
        2,
        device -> {
          Field<Float> image = noise(device, 2000, 1500);
          Field<Float> out = device.field(Float.class, 2000, 1500);
          Runnable stages =
              () -> {
                try (Field<Float> half = device.field(Float.class, 1000, 750);
                    Field<Float> smooth = device.field(Float.class, 1000, 750)) {
                  half.forEach(
                      (i, j) ->
                          half.set(
                              i, j, image.get(2 * i, 2 * j) + image.get(2 * i + 1, 2 * j + 1)));
                  spread(half, smooth);
                  out.forEach((i, j) -> out.set(i, j, image.get(i, j) - smooth.get(i / 2, j / 2)));
                }
              };
          return Map.entry(stages, out);
        });
  }

  @Test
  void sparseBlocksAreTiles() {
    assertTiled(
        "[4-8] at a time.*",
        2,
        device -> {
          Node leaf = device.root().pointer(IJ, 256).dense(IJ, 8);
          Field<Float> a = leaf.place(Float.class);
          Field<Float> b = leaf.place(Float.class);
          device.forEach(2048, 700, (i, j) -> a.set(i, j + i / 2, randomFloat()));
          return Map.entry(
              () ->
                  IntStream.range(0, 8)
                      .forEach(t -> spread(t % 2 == 0 ? a : b, t % 2 == 0 ? b : a)),
              a);
        });
  }

  @Test
  void launchesThatReadAcrossAFieldRunAsTheyAre() {
    assertThat(
            batch(
                2,
                pingPong(
                    4, (a, b) -> b.forEach((i, j) -> b.set(i, j, a.get(j, i) + 1)), 1500, 1500)))
        .allMatch(row -> row.treatment() == Profile.Treatment.APART)
        .anyMatch(row -> row.note().contains("too far"));
  }

  @Test
  void tinyLaunchesAreNotHeld() {
    assertThat(batch(2, pingPong(60, TilesTest::spread, 8, 8)))
        .extracting(Profile.Batched::note)
        .containsExactly("it is over sooner than it could be held");
  }

  @Test
  void shortLaunchesAreListsOfCalls() {
    assertTiled(".. at a time.*", 2, pingPong(60, TilesTest::spread, 256, 256));
    assertThat(batch(1, pingPong(60, TilesTest::spread, 256, 256)))
        .anyMatch(row -> row.treatment() == Profile.Treatment.CHAINED && row.launches() >= 60);
  }

  @Test
  void offsetsFromTablesAreFollowed() {
    int[] dx = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    int[] dy = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    int n = 2100;
    BiConsumer<Field<Float>, Field<Float>> step =
        (a, b) ->
            b.forEach(
                (i, j) -> {
                  float sum = 0;
                  for (int k = 0; k < 9; k++) {
                    sum += a.get((i - dx[k] + n) % n, (j - dy[k] + n) % n);
                  }
                  b.set(i, j, sum / 9);
                });
    assertTiled("4 at a time", 2, pingPong(4, step, n, n));
  }

  @Test
  void closedFieldsDoNotPileUp() {
    try (Device device = Device.open("cpu:variants=first")) {
      Field<Float> a = noise(device, 4096, 4096);
      device.batch(
          () -> {
            for (int step = 0; step < 12; step++) {
              try (Field<Float> between = device.field(Float.class, 4096, 4096)) {
                spread(a, between);
                spread(between, a);
              }
            }
          });
      assertThat(device.profile().batches())
          .extracting(Profile.Batched::note)
          .anyMatch(note -> note.contains("4 fields are not stored"))
          .noneMatch(note -> note.matches(".*([5-9]|\\d\\d) fields.*"));
    }
  }
}
