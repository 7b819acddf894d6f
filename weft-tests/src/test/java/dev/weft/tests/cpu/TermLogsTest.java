package dev.weft.tests.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile.AddStrategy;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Floats that go to no copy are logged, and summed through the cells that they are for. */
class TermLogsTest {
  private static final int CELLS = 50_000;

  @ParameterizedTest
  @ValueSource(strings = {"threads=1", "threads=3,lanes=64", "threads=20,lanes=1"})
  void cellsWhoseBitsLookLikeTheNumbersOfSumsKeepThem(String options) {
    try (Device device = Device.open("cpu:adds=table," + options)) {
      var random = new Random(1);
      float[] floats = new float[CELLS];
      double[] doubles = new double[CELLS];
      for (int c = 0; c < CELLS; c++) {
        floats[c] = Float.intBitsToFloat(random.nextInt(2000));
        doubles[c] = Double.longBitsToDouble(random.nextInt(2000));
      }
      Field<Float> x = device.field(Float.class, CELLS);
      Field<Double> y = device.field(Double.class, CELLS);
      x.copyFrom(floats);
      y.copyFrom(doubles);
      int[] places = random.ints(2 * CELLS, 0, CELLS).toArray();
      device.forEach(
          places.length,
          i -> {
            if (i % 5 != 0) {
              x.add(places[i], Float.intBitsToFloat(i % 7));
              y.add(places[i], Double.longBitsToDouble(i % 9));
            }
          });
      IntStream.range(0, places.length)
          .filter(i -> i % 5 != 0)
          .forEach(
              i -> {
                floats[places[i]] += Float.intBitsToFloat(i % 7);
                doubles[places[i]] += Double.longBitsToDouble(i % 9);
              });
      assertThat(device.profile().kernels().getFirst().adds()).containsExactly(AddStrategy.TABLE);
      assertThat(x.toFloats()).isEqualTo(floats);
      assertThat(y.toDoubles()).isEqualTo(doubles);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1 << 20})
  void iterationsWithMoreTermsThanALogHoldsLoseNone(int cells) {
    try (Device device = Device.open("cpu:adds=table,threads=3")) {
      Field<Float> x = device.field(Float.class, cells);
      int terms = 1 << 20;
      device.forEach(
          4,
          i -> {
            for (int t = 0; t < terms; t++) {
              x.add((t * 1031 + i) & (cells - 1), 0.125f);
            }
          });
      assertThat(x.toFloats()).containsOnly(0.5f * terms / cells);
    }
  }

  @Test
  void moreSumsThanAThreadHasRoomForAreDeliveredInTurns() {
    try (Device device = Device.open("cpu:adds=table,threads=40")) {
      int cells = 5 << 20;
      Field<Float> x = device.field(Float.class, cells);
      device.forEach(cells, i -> x.add((int) (i * 1031L % cells), 1f));
      assertThat(x.min(i -> x.get(i))).isEqualTo(x.max(i -> x.get(i))).isOne();
    }
  }

  @Test
  void manyRoundsDoNotDrift() {
    try (Device device = Device.open("cpu:adds=table,threads=1")) {
      Field<Float> x = device.field(Float.class, 2);
      int terms = 1 << 26;
      device.forEach(terms, i -> x.add(i & 1, 0.1f));
      assertThat(x.get(0) / (0.05 * terms)).isBetween(1 - 0x1p-17, 1 + 0x1p-17);
    }
  }

  @Test
  void aFaultLeavesWhatCameBeforeItAndNothingForTheNextLaunch() {
    try (Device device = Device.open("cpu:adds=table,threads=1,lanes=8")) {
      Field<Float> x = device.field(Float.class, 8);
      assertThatThrownBy(() -> device.forEach(4096, i -> x.add(i < 800 ? i & 7 : 8, 1f)))
          .isInstanceOf(IndexOutOfBoundsException.class);
      device.forEach(80, i -> x.add(i & 7, 1f));
      assertThat(x.toFloats()).containsOnly(110);
    }
  }
}
