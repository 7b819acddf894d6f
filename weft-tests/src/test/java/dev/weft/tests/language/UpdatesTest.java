package dev.weft.tests.language;

import static dev.weft.Axes.I;
import static dev.weft.math.Maths.vec3;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Quant;
import dev.weft.math.Vec3;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plain updates of places that iterations share, against the same lambdas on the jvm device. */
@SuppressWarnings("NarrowingCompoundAssignment")
class UpdatesTest {
  private static final int N = 3001;

  record Tally(int count, float weight, int label) {}

  private static void sameAsJvm(DeviceName name, Function<Device, Object[]> program) {
    try (Device oracle = Device.open("jvm");
        Device device = name.withThreads(4).open()) {
      assertThat(program.apply(device)).isEqualTo(program.apply(oracle));
    }
  }

  private static int mix(int i) {
    return ((i * 0x9E3779B1) >>> 12) - 500_000;
  }

  @OnCompiledDevices
  void everyOperatorOnArrays(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          int[][] ints = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {-1, -1, -1}, {0, 0, 0}, {1, 1, 1}};
          int[] sums = new int[3];
          long[] least = {0, 0, 0};
          double[] most = {0, 0, 0};
          device.forEach(
              N,
              i -> {
                int k = i * i % 7 % 3;
                ints[0][k]++;
                ints[1][k] -= i;
                ints[2][k] |= 1 << i % 29;
                ints[3][k] &= ~(1 << i % 23);
                ints[4][k] ^= mix(i);
                ints[5][k] *= 2 * i + 1;
                sums[k] = i + sums[k] - 2 * k + 1;
                least[k] = Math.min(least[k], mix(i));
                most[k] = Math.max(mix(i), most[k]);
              });
          return new Object[] {ints, sums, least, most};
        });
  }

  @OnCompiledDevices
  @SuppressWarnings("lossy-conversions") // The hidden casts are what is tested.
  void narrowTypesAndConversions(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          byte[] bytes = new byte[3];
          short[] shorts = new short[3];
          char[] chars = new char[3];
          boolean[] flags = new boolean[3];
          float[] floats = new float[3];
          Vec3[] vectors = {Vec3.ZERO, Vec3.ZERO, Vec3.ZERO};
          device.forEach(
              N,
              i -> {
                bytes[i % 3] += i;
                shorts[i % 3] ^= mix(i);
                chars[i % 3] = (char) Math.max(chars[i % 3], (char) mix(i));
                flags[i % 3] ^= i % 5 == 0;
                floats[i % 3] += 0.5 * (i % 4);
                vectors[i % 3] = vectors[i % 3].add(vec3(1, i % 2, 0)).sub(vec3(0, 0, 2));
              });
          return new Object[] {bytes, shorts, chars, flags, floats, vectors};
        });
  }

  @OnCompiledDevices
  void everyLayout(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          Field<Integer> total = device.field(Integer.class);
          Field<Integer> rows = device.field(Integer.class, 3);
          Field<Float> sparse = device.root().pointer(I, 8).bitmasked(I, 4).place(Float.class);
          Field<Long> hashed = device.root().hash(I, 1000).place(Long.class);
          Field<Integer> packed = device.root().dense(I, 5).place(Quant.unsigned(11));
          Field<Tally> tallies = device.field(Tally.class, 4);
          device.forEach(
              3,
              500,
              (i, j) -> {
                total.set(total.get() + j);
                rows.set(i, rows.get(i) + 1);
                sparse.set(j % 5 * 3, sparse.get(j % 5 * 3) - 1);
                hashed.set(j % 7 * 99, hashed.get(j % 7 * 99) ^ mix(i + j));
                packed.set(j % 5, packed.get(j % 5) + i);
                Tally old = tallies.get(j % 4);
                tallies.set(
                    j % 4,
                    i == 0
                        ? new Tally(old.count() + 1, old.weight(), 7)
                        : new Tally(old.count(), old.weight() + 2, 7));
              });
          return new Object[] {
            total.get(),
            rows.toInts(),
            sparse.toFloats(),
            sparse.activeCount(),
            hashed.toLongs(),
            packed.toInts(),
            tallies.toList()
          };
        });
  }

  @OnCompiledDevices
  void aFieldChosenAtRunTime(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          List<Field<Integer>> counts =
              Stream.generate(() -> device.field(Integer.class, 3)).limit(5).toList();
          Field<Integer> even = device.field(Integer.class);
          Field<Integer> odd = device.field(Integer.class);
          device.forEach(
              N,
              i -> {
                Field<Integer> count = counts.get(i % 5);
                count.set(i % 3, count.get(i % 3) + 1);
                Field<Integer> least = i % 2 == 0 ? even : odd;
                if (mix(i) < least.get()) {
                  least.set(mix(i));
                }
              });
          return new Object[] {counts.stream().map(Field::toList).toList(), even.get(), odd.get()};
        });
  }

  @OnCompiledDevices
  void compareAndStore(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          float[] values = new float[N];
          for (int i = 0; i < N; i++) {
            values[i] = i % 97 == 0 ? Float.NaN : mix(i);
          }
          Field<Float> low = device.field(Float.class);
          Field<Integer> high = device.root().bitmasked(I, 8).place(Integer.class);
          float[] other = {0, -0f};
          int[] capped = new int[2];
          device.forEach(
              N,
              i -> {
                if (values[i] < low.get()) {
                  low.set(values[i]);
                }
                if (i % 8 < 4 && mix(i) - 400_000 * (i % 4) > high.get(i % 8)) {
                  high.set(i % 8, mix(i) - 400_000 * (i % 4));
                }
                other[0] = values[i] > other[0] ? values[i] : other[0];
                if (0f > other[1]) {
                  other[1] = 0f;
                }
                if (capped[i % 2] < 1000 + 1000 * (i % 2)) {
                  capped[i % 2]++;
                }
              });
          return new Object[] {low.get(), high.toInts(), high.activeCount(), other, capped};
        });
  }

  @OnEveryDevice
  void aCounterHandsOutEachNumberOnce(Device device) {
    int[] count = {0};
    int[] kept = new int[N];
    int[] next = {0, 1000, 2000};
    int[] sorted = new int[3000];
    device.forEach(
        3000,
        i -> {
          if (i % 3 == 1) {
            kept[count[0]++] = i;
          }
          sorted[next[i % 3]++] = i;
        });
    assertThat(Arrays.stream(kept, 0, count[0]).sorted().toArray())
        .isEqualTo(IntStream.range(0, 1000).map(i -> 3 * i + 1).toArray());
    assertThat(Arrays.stream(sorted).sorted().toArray())
        .isEqualTo(IntStream.range(0, 3000).toArray());
    assertThat(IntStream.range(0, 3000)).allMatch(s -> sorted[s] % 3 == s / 1000);
  }

  @OnCompiledDevices
  void whetherPlacesAreSharedDependsOnTheLaunch(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          List<Object> results = new ArrayList<>();
          for (int stride : new int[] {40, 39, 1, 0, 1 << 28}) {
            int[] flat = new int[1600];
            device.forEach(
                40,
                40,
                (i, j) -> {
                  if (i * stride + j >= 0 && i * stride + j < 1600) {
                    flat[i * stride + j] += i + 1;
                  }
                });
            results.add(flat);
          }
          for (boolean aliased : new boolean[] {false, true}) {
            int[][] rows = new int[200][];
            Arrays.setAll(rows, r -> aliased && r > 0 ? rows[0] : new int[50]);
            device.forEach(200, 50, (i, j) -> rows[i][j] += i);
            int[] first = new int[N + 1];
            int[] second = aliased ? first : new int[N + 1];
            device.forEach(
                N,
                i -> {
                  first[i] += 1;
                  second[i + 1] += 2;
                });
            results.addAll(List.of(rows, first, second));
          }
          return results.toArray();
        });
  }

  @OnEveryDevice
  void wrapsThatOverlap(Device device) {
    try (Arena arena = Arena.ofShared()) {
      MemorySegment memory = arena.allocate(ValueLayout.JAVA_INT, 101);
      Field<Integer> early = device.wrap(memory, Integer.class, 100);
      Field<Integer> late = device.wrap(memory.asSlice(4), Integer.class, 100);
      early.forEach(
          i -> {
            early.set(i, early.get(i) + 1);
            late.set(i, late.get(i) + 10);
          });
      assertThat(memory.asSlice(4, 396).toArray(ValueLayout.JAVA_INT)).containsOnly(11);
    }
  }

  @OnCompiledDevices
  void aCellThatOnlyDataMakePrivateKeepsJavasRounding(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          int[] shuffled = IntStream.range(0, 40_000).map(i -> i * 7 % 40_000).toArray();
          Field<Float> sums = device.field(Float.class, 40_000);
          sums.fill(1e3f);
          int terms = shuffled[1];
          for (int round = 0; round < 4; round++) {
            sums.forEach(
                i -> {
                  for (int t = 0; t < terms; t++) {
                    sums.set(shuffled[i], sums.get(shuffled[i]) + 0.1f * t - 1e-3f * i);
                  }
                });
          }
          return new Object[] {sums.toFloats()};
        });
  }

  @OnEveryDevice
  void aCheckedUpdateFaultsOnTheLatestValue(Device device) {
    int[] total = {Integer.MAX_VALUE - 10};
    assertThatThrownBy(() -> device.forEach(16, _ -> total[0] = Math.addExact(total[0], 1)))
        .isInstanceOf(ArithmeticException.class);
  }

  private static int bin(int x) {
    int bits = 0;
    for (int rest = x & 255; rest != 0; rest >>= 1) {
      bits += rest & 1;
    }
    return bits % 3;
  }

  @OnCompiledDevices
  void anIndexThatIsWrittenTwice(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          int[] key = IntStream.range(0, N).map(i -> i * i % 7 % 3).toArray();
          Field<Integer> keys = device.field(Integer.class, N);
          keys.copyFrom(key);
          Field<Integer> dense = device.field(Integer.class, 3);
          Field<Integer> sparse = device.root().pointer(Axes.I, 3).place(Integer.class);
          int[] counts = new int[3];
          int[] binned = new int[3];
          int[] low = new int[3];
          int[] capped = new int[3];
          int[] around = new int[3];
          int[] other = new int[N];
          device.forEach(
              N,
              i -> {
                dense.set(keys.get(i), dense.get(keys.get(i)) + 1);
                sparse.set(keys.get(i), sparse.getOr(keys.get(i), 0) + 2);
                counts[key[i]] = counts[key[i]] + 1;
                binned[bin(i)] = binned[bin(i)] + i;
                if (mix(i) < low[key[i]]) {
                  low[key[i]] = mix(i);
                }
                if (capped[key[i]] < 10) {
                  capped[key[i]]++;
                }
                int old = around[key[i]];
                other[i] = i;
                around[key[i]] = old + 3;
              });
          return new Object[] {
            dense.toInts(), sparse.toInts(), counts, binned, low, capped, around
          };
        });
  }

  /** The second read gives another index, so this is a copy. */
  @OnCompiledDevices
  void anIndexThatChangesInBetweenMakesNoUpdate(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          Field<Integer> key = device.field(Integer.class, N);
          Field<Integer> x = device.field(Integer.class, 2 * N);
          key.forEach(i -> key.set(i, 2 * i));
          x.forEach(i -> x.set(i, mix(i)));
          device.forEach(
              N,
              i -> {
                int old = x.get(key.get(i));
                key.set(i, 2 * i + 1);
                x.set(key.get(i), old + 1);
              });
          return new Object[] {x.toInts()};
        });
  }

  @OnCompiledDevices
  void aCounterThatIsUsedAndThenStepped(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          int[] key = IntStream.range(0, N).map(i -> i * i % 7 % 3).toArray();
          int[] kept = new int[N];
          int[] length = {0};
          int[][] buckets = new int[3][N];
          int[] sizes = new int[3];
          Field<Integer> out = device.field(Integer.class, N);
          Field<Integer> next = device.field(Integer.class);
          device.forEach(
              N,
              i -> {
                if (mix(i) > 0) {
                  kept[length[0]] = key[i] + i;
                  length[0]++;
                }
                buckets[key[i]][sizes[key[i]]] = i + 1;
                sizes[key[i]] += 1;
                out.set(next.get(), i + 1);
                next.set(next.get() + 1);
              });
          Arrays.sort(kept);
          Arrays.stream(buckets).forEach(Arrays::sort);
          return new Object[] {
            kept, length, buckets, sizes, IntStream.of(out.toInts()).sorted().toArray()
          };
        });
  }

  @OnCompiledDevices
  void updatesInBranchesAndSideBySide(DeviceName name) {
    sameAsJvm(
        name,
        device -> {
          int[] key = IntStream.range(0, N).map(i -> i * i % 7 % 3).toArray();
          int[] either = new int[3];
          int[] wrapping = new int[3];
          int[] low = new int[3];
          boolean[] changed = {false};
          int[] moved = new int[6];
          device.forEach(
              N,
              i -> {
                int k = key[i];
                int old = either[k];
                if (mix(i) > 0) {
                  either[k] = old + 1;
                } else {
                  either[k] = old + 1000;
                }
                if (wrapping[k] < 96) {
                  wrapping[k]++;
                } else {
                  wrapping[k] = 0;
                }
                if (mix(i) < low[k]) {
                  low[k] = mix(i);
                  changed[0] = true;
                }
                int to = 3 + key[N - 1 - i];
                int here = moved[k];
                int there = moved[to];
                moved[k] = here - 1;
                moved[to] = there + 1;
              });
          int[] one = new int[3];
          int[] two = new int[3];
          plusOne(device, key, one, one);
          plusOne(device, key, one, two);
          return new Object[] {either, wrapping, low, changed, moved, one, two};
        });
  }

  private static void plusOne(Device device, int[] key, int[] from, int[] to) {
    device.forEach(N, i -> to[key[i]] = from[key[i]] + 1);
  }

  @OnEveryDevice
  void bitsAreSetClearedAndFlippedAtomically(Device device) {
    Field<Long> seen = device.field(Long.class);
    Field<Byte> masks = device.field(Byte.class, 2);
    Field<Boolean> taken = device.field(Boolean.class);
    Field<Integer> firsts = device.field(Integer.class);
    masks.set(0, (byte) -1);
    device.forEach(
        1001,
        i -> {
          boolean first = (seen.at().getAndOr(1L << i) & (1L << i)) == 0;
          firsts.add((first ? 1 : 0) + (taken.at().getAndOr(true) ? 0 : 1000));
          masks.at(0).getAndAnd((byte) ~(1 << (i % 7)));
          masks.at(1).getAndXor((byte) i);
        });
    assertThat(List.<Number>of(seen.get(), firsts.get(), masks.get(0), masks.get(1)))
        .containsExactly(-1L, 1064, (byte) -128, (byte) 1000);
    Field<Float> real = device.field(Float.class);
    assertThat(Kernels.faults(device, IllegalArgumentException.class, _ -> real.at().getAndOr(1f)))
        .hasMessageContaining("whole number");
  }
}
