package dev.weft.tests.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Profile.AddStrategy;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A captured array that a launch only adds to is summed apart, as a field is. */
class ArrayAddsTest {
  private static final int TERMS = 1 << 20;

  private static List<AddStrategy> adds(Device device) {
    return device.profile().kernels().getFirst().adds();
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Histograms(
      byte[] bytes, short[] shorts, int[] ints, long[] longs, double[] reals) {
    Histograms(int bins) {
      this(new byte[bins], new short[bins], new int[bins], new long[bins], new double[bins]);
    }

    void count(int key) {
      bytes[key]++;
      shorts[key]--;
      ints[key] += key;
      longs[key] += 1L << 33;
      reals[key] += 0.5;
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"threads=1", "threads=3", "threads=3,arrays=copied", "exact=on", "adds=atomic"})
  void histogramsOfEveryWidthAreJavas(String options) {
    try (Device device = Device.open("cpu:" + options)) {
      for (int bins : new int[] {1, 37, 5000, 1 << 21}) {
        int[] keys = new Random(bins).ints(100_000, 0, bins).toArray();
        var expected = new Histograms(bins);
        var actual = new Histograms(bins);
        for (int launch = 0; launch < 2; launch++) {
          Arrays.stream(keys).forEach(expected::count);
          device.forEach(keys.length, i -> actual.count(keys[i]));
        }
        assertThat(actual.bytes).isEqualTo(expected.bytes);
        assertThat(actual.shorts).isEqualTo(expected.shorts);
        assertThat(actual.ints).isEqualTo(expected.ints);
        assertThat(actual.longs).isEqualTo(expected.longs);
        assertThat(actual.reals).isEqualTo(expected.reals);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"threads=1", "threads=3", "exact=on", "adds=atomic"})
  void aCounterAloneIsJavas(String options) {
    try (Device device = Device.open("cpu:" + options)) {
      long[] counts = new long[3];
      for (int place : new int[] {2, 0, 2, 2, 2}) {
        device.forEach(100_000, i -> counts[place] += i % 3 == 0 ? 1 : 0);
      }
      assertThat(counts).containsExactly(33_334, 0, 4 * 33_334);
    }
  }

  @Test
  void keptCopiesGiveWayToANewField() {
    try (Device device = Device.open("cpu:threads=2,memory=8m")) {
      float[] sums = new float[50_000];
      device.forEach(4 * TERMS, i -> sums[i % 50_000] += 1);
      assertThat(device.stats().bytesInUse()).isGreaterThan(800_000);
      var large = device.field(Float.class, 1_950_000);
      device.forEach(4 * TERMS, i -> sums[i % 50_000] += 1);
      assertThat(sums[0] + large.get(0)).isEqualTo(2 * 84);
    }
  }

  @Test
  void floatsDoNotDriftAndNeedNoAtomics() {
    try (Device device = Device.open("cpu:threads=3")) {
      float[] sums = {1e8f, 0, 0, 0, -0f};
      device.forEach(TERMS, i -> sums[i & 3] += 0.1f);
      float quarter = TERMS / 4 * 0.1f;
      assertThat(sums).isEqualTo(new float[] {1e8f + quarter, quarter, quarter, quarter, -0f});
      assertThat(adds(device)).containsExactly(AddStrategy.COPIES);
    }
  }

  interface Deposit {
    void run(Device device, int[] keys, float[] sums);
  }

  static Stream<Deposit> deposits() {
    return Stream.of(
        (device, keys, sums) -> device.forEach(TERMS, i -> sums[keys[i] > 0 ? 0 : 2] += 0.1f),
        (device, keys, sums) ->
            device.forEach(
                TERMS / 2,
                i -> {
                  int left = keys[i];
                  sums[left] += 0.1f;
                  sums[left + 1] += 0.1f;
                }),
        (device, keys, sums) ->
            device.forEachGroup(1024, g -> g.forEach(1024, t -> sums[keys[t]] += 0.1f)),
        (device, _, sums) -> device.forEachGroup(1024, g -> g.forEach(1024, _ -> sums[1] += 0.1f)));
  }

  @ParameterizedTest
  @MethodSource("deposits")
  void choicesNeighboursAndPhasesDoNotDriftEither(Deposit deposit) {
    try (Device device = Device.open("cpu:threads=3")) {
      float[] sums = new float[3];
      deposit.run(device, new Random(1).ints(TERMS, 0, 2).toArray(), sums);
      assertThat((double) sums[0] + sums[1] + sums[2]).isCloseTo(0.1 * TERMS, within(0.05));
    }
  }

  @Test
  void severalFloatsOnAnElementThatMayBeTheIterationsOwnKeepJavasOrder() {
    try (Device device = Device.open("cpu:threads=3")) {
      int[] places = IntStream.range(0, 1000).map(i -> i * 7 % 1000).toArray();
      float[] sums = new float[places.length];
      Arrays.fill(sums, 1e8f);
      device.forEach(
          places.length,
          i -> {
            for (int term = 0; term < places.length; term++) {
              sums[places[i]] += 1f;
            }
          });
      assertThat(sums).containsOnly(1e8f);
      assertThat(adds(device)).containsExactly(AddStrategy.ATOMIC);
    }
  }

  @Test
  void oneArrayUnderTwoNamesTakesBothAdds() {
    try (Device device = Device.open("cpu:threads=3")) {
      int[] first = new int[16];
      int[] second = new int[16];
      for (int[] other : List.of(second, first)) {
        device.forEach(
            TERMS,
            i -> {
              first[i & 15]++;
              other[(i >> 4) & 15] += 2;
            });
      }
      assertThat(first).containsOnly(4 * TERMS / 16);
      assertThat(second).containsOnly(2 * TERMS / 16);
    }
  }

  @Test
  void whatWasAddedBeforeAFaultStaysAndNothingLingers() {
    try (Device device = Device.open("cpu:threads=1,lanes=1")) {
      float[] counts = new float[8];
      IntConsumer launch = bad -> device.forEach(4096, i -> counts[i == bad ? 8 : i & 7] += 1);
      assertThatThrownBy(() -> launch.accept(800)).isInstanceOf(IndexOutOfBoundsException.class);
      assertThat(counts).containsOnly(100);
      launch.accept(-1);
      assertThat(counts).containsOnly(612);
    }
  }

  @Test
  void anEmptyArrayThatNothingReachesIsLeftAlone() {
    try (Device device = Device.open("cpu:threads=3")) {
      float[] none = {};
      int[] noCounter = {};
      double added =
          device
              .field(Float.class, TERMS)
              .sum(
                  i -> {
                    if (i < none.length) {
                      none[i / 2] += 1;
                      noCounter[0]++;
                    }
                    return 1f;
                  });
      assertThat(added).isEqualTo(TERMS);
    }
  }

  @Test
  void theCopiesOfOldArraysAreLetGo() {
    try (Device device = Device.open("cpu:threads=2,arrays=pinned")) {
      for (int launch = 0; launch < 100; launch++) {
        float[] sums = new float[(1 << 16) + launch];
        device.forEach(TERMS, i -> sums[(i * 31) & 0xFFFF] += 1);
        assertThat(sums[launch]).isEqualTo(16);
      }
      // Each array's two copies take a megabyte.
      assertThat(device.stats().bytesInUse()).isLessThan(10L << 20);
    }
  }
}
