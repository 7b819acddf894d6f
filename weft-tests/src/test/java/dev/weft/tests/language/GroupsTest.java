package dev.weft.tests.language;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Group;
import dev.weft.KernelCompileException;
import dev.weft.math.Maths;
import dev.weft.math.Vec2;
import dev.weft.tests.AlsoSimulated;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.io.Serializable;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code forEachGroup}: what phases compute, against plain Java on {@code jvm}. */
class GroupsTest {
  private static final int GROUPS = 5;

  /** More than a vector, and no multiple of one. */
  private static final int WIDTH = 75;

  /** A group's body, which has the cells from {@code first} on to itself. */
  private interface Scene extends Serializable {
    void play(Group group, int first, Field<Integer> in, Field<Long> out);
  }

  private static long[] play(Device device, Scene scene) {
    Field<Integer> in = device.field(Integer.class, GROUPS * WIDTH);
    Field<Long> out = device.field(Long.class, GROUPS * WIDTH);
    in.copyFrom(new Random(1).ints(GROUPS * WIDTH, 0, 1000).toArray());
    device.seed(7);
    device.forEachGroup(GROUPS, group -> scene.play(group, WIDTH * group.index(), in, out));
    return out.toLongs();
  }

  private static void sameAsJava(Device device, Scene scene) {
    try (Device jvm = Device.open("jvm")) {
      long[] expected = play(jvm, scene);
      assertThat(expected).as("the scene does something").isNotEqualTo(new long[expected.length]);
      assertThat(play(device, scene)).isEqualTo(expected);
    }
  }

  @OnCompiledDevices
  @AlsoSimulated
  void phasesInLoopsAndBranchesSeeAllOfTheOneBefore(Device device) {
    sameAsJava(
        device,
        (group, first, in, out) -> {
          int[] from = new int[WIDTH];
          int[] to = new int[WIDTH];
          int[] start = from;
          group.forEach(WIDTH, t -> start[t] = in.get(first + t));
          for (int step = 1; step < 20 + in.get(first) % 60; step *= 2) {
            int reach = step;
            int[] old = from;
            int[] next = to;
            group.forEach(WIDTH, t -> next[t] = old[t] + (t >= reach ? old[t - reach] : 0));
            from = next;
            to = old;
          }
          int[] sums = from;
          if (sums[WIDTH - 1] % 2 == 0) {
            group.forEach(WIDTH, t -> out.set(first + t, (long) sums[WIDTH - 1 - t]));
          } else {
            out.set(first, (long) sums[3]);
          }
          out.add(first + 1, 5L);
          group.forEach(WIDTH, t -> to(sums, t, out.get(first + (t + 1) % WIDTH)));
          group.forEach(WIDTH, t -> out.set(first + t, (long) sums[t]));
        });
  }

  @OnCompiledDevices
  void anArrayStartsAsZerosInEachGroupUnlessAllOfItIsOverwritten(Device device) {
    sameAsJava(
        device,
        (group, first, in, out) -> {
          for (int round = 0; round < in.get(first) % 2 + 2; round++) {
            int[] most = new int[WIDTH];
            int[] some = new int[WIDTH];
            int[] added = new int[WIDTH];
            group.forEach(WIDTH - 1, t -> most[t] = t);
            group.forEach(
                WIDTH,
                t -> {
                  added[t] += t;
                  if (t % 2 == 0) {
                    some[t] = t;
                  }
                });
            group.forEach(WIDTH, t -> out.add(first + t, (long) most[t]++ + some[t]++ + added[t]));
          }
        });
  }

  private static void to(int[] array, int at, long value) {
    array[at] = (int) value;
  }

  @OnCompiledDevices
  void aPhaseTakesAnyCount(Device device) {
    sameAsJava(
        device,
        (group, first, in, out) -> {
          group.forEach(0, _ -> out.set(first, -1L));
          group.forEach(Integer.MIN_VALUE, _ -> out.set(first, -2L));
          group.forEach(group.index() - 2, t -> out.add(first + 1, t + 1L));
          group.forEach(1, t -> out.set(first + 2, t + 3L));
          group.forEach(in.get(first) * 3, t -> out.add(first + 3 + t % 7, (long) t));
        });
  }

  @OnEveryDevice
  void aPhaseMayBeHuge(DeviceName name) {
    name.assumeLongLoops();
    try (Device device = name.open()) {
      int n = 200_003;
      Field<Integer> x = device.field(Integer.class, n);
      device.forEachGroup(1, group -> group.forEach(n, t -> x.set(t, t + 1)));
      assertThat(x.toInts()).isEqualTo(IntStream.rangeClosed(1, n).toArray());
    }
  }

  @OnCompiledDevices
  @AlsoSimulated
  void updatesOfSharedArraysAreNeverLost(Device device) {
    sameAsJava(
        device,
        (group, first, in, out) -> {
          int[] counts = new int[4];
          long[] total = {10};
          float[] halves = new float[3];
          double[] most = {-1};
          byte[] bits = new byte[5];
          int[] least = {Integer.MAX_VALUE, 1};
          int[] next = {0};
          int[] taken = new int[WIDTH];
          group.forEach(
              WIDTH,
              t -> {
                int v = in.get(first + t);
                counts[v & 3]++;
                total[0] += v;
                halves[v % 3] += v * 0.5f;
                most[0] = Math.max(most[0], v);
                bits[v % 5] ^= (byte) v;
                if (v < least[0]) {
                  least[0] = v;
                }
                least[1] *= 2 * v + 1;
                if (v % 2 == 0) {
                  taken[next[0]++] = v;
                }
              });
          group.forEach(next[0], t -> out.add(first, (long) taken[t] * taken[t]));
          group.forEach(
              20,
              t ->
                  out.set(
                      first + 1 + t,
                      counts[t % 4]
                          + 7L * bits[t % 5]
                          + (long) (2 * halves[t % 3])
                          + least[t % 2]));
          out.set(first + 30, total[0] + 10_000 * (long) most[0]);
        });
  }

  @OnCompiledDevices
  void updatesOfCellsThatOneGroupOwnsAreNeverLost(Device device) {
    sameAsJava(
        device,
        (group, first, in, out) ->
            group.forEach(
                WIDTH,
                t -> {
                  int at = first + (in.get(first + t) & 3);
                  out.set(at, out.get(at) + t);
                }));
    int[] counts = new int[GROUPS];
    Field<Integer> sums = device.field(Integer.class, GROUPS);
    Field<Integer> most = device.field(Integer.class, GROUPS);
    device.forEachGroup(
        GROUPS,
        group ->
            group.forEach(
                WIDTH,
                t -> {
                  counts[group.index()]++;
                  sums.add(group.index(), t);
                  most.set(group.index(), Math.max(most.get(group.index()), t * 31 % WIDTH));
                }));
    assertThat(counts).containsOnly(WIDTH);
    assertThat(sums.toInts()).containsOnly(WIDTH * (WIDTH - 1) / 2);
    assertThat(most.toInts()).containsOnly(WIDTH - 1);
  }

  @OnEveryDevice
  void manyAddsOfOnePhaseAreAccurate(Device device) {
    Field<Float> sums = device.field(Float.class, 2);
    device.forEachGroup(2, group -> group.forEach(30_000, _ -> sums.add(group.index(), 0.1f)));
    assertThat(sums.get(1)).isCloseTo(3000f, within(0.01f));
  }

  private record Pair(int key, Vec2 at) {}

  @OnCompiledDevices
  @AlsoSimulated
  void groupsShareArraysOfRecordsAndOfRows(Device device) {
    sameAsJava(
        device,
        (group, first, in, out) -> {
          Pair[] pairs = new Pair[WIDTH];
          Vec2[] sum = {new Vec2(0, 0)};
          short[][] square = new short[9][9];
          group.forEach(WIDTH - 1, t -> pairs[t] = new Pair(in.get(first + t), new Vec2(t, -t)));
          group.forEach(81, t -> square[t / 9][t % 9] = in.get(t + group.index()).shortValue());
          group.forEach(WIDTH - 1, t -> sum[0] = sum[0].add(pairs[t].at()));
          group.forEach(
              WIDTH,
              t -> {
                Pair other = pairs[WIDTH - 1 - t];
                long own = other == null ? (long) sum[0].y() : other.key() * (long) other.at().x();
                out.set(first + t, own + square[t % 9][t / 9]);
              });
        });
  }

  private static int depth(int n) {
    return n < 2 ? n : 1 + depth(n / 2) + depth(n / 16);
  }

  private static void halve(Group group, int[] tile, int n) {
    if (n > 1) {
      group.forEach(n / 2, t -> tile[t] += tile[n - 1 - t] + depth(t));
      halve(group, tile, n / 2);
    }
  }

  @OnCompiledDevices
  void iterationsHaveTheirOwnArraysCallsAndInnerLoops(Device device) {
    sameAsJava(
        device,
        (group, first, in, out) -> {
          int[] tile = new int[WIDTH];
          group.forEach(
              WIDTH,
              t -> {
                int[] own = new int[12];
                group.forEach(t, u -> own[in.get(first + u) % 12] = 3 * own[u % 12] + u);
                try {
                  tile[t] = own[t] + 1;
                } catch (ArrayIndexOutOfBoundsException _) {
                  tile[t] = own[t % 12];
                }
              });
          halve(group, tile, in.get(first) % WIDTH);
          group.forEach(WIDTH, t -> out.set(first + t, (long) tile[t]));
        });
  }

  private static void count(int[] counts, int n) {
    if (n > 0) {
      counts[n % 3] += depth(n);
      count(counts, n / 4);
    }
  }

  @OnCompiledDevices
  void updatesOfSharedArraysInRecursionsAreNeverLost(Device device) {
    sameAsJava(
        device,
        (group, first, in, out) -> {
          int[] counts = new int[3];
          group.forEach(WIDTH, t -> count(counts, in.get(first + t)));
          group.forEach(3, t -> out.set(first + t, (long) counts[t]));
        });
    refused(
        "by way of a call",
        (group, first, in, out) -> {
          int[] counts = new int[3];
          group.forEach(WIDTH, t -> RecursionTest.addEach(counts, in.get(first + t) % 9));
          out.set(first, (long) counts[0]);
        });
  }

  @OnCompiledDevices
  void eachIterationOfEachPhaseHasItsOwnRandomNumbers(Device device) {
    Scene scene =
        (group, first, _, out) -> {
          long before = Maths.randomLong();
          for (int round = 0; round < 2 + group.index(); round++) {
            group.forEach(
                WIDTH, t -> out.set(first + t, 3 * out.get(first + t) + Maths.randomLong()));
          }
          out.add(first, before ^ Maths.randomLong());
        };
    sameAsJava(device, scene);
    assertThat(play(device, scene)).doesNotHaveDuplicates();
  }

  @OnEveryDevice
  void phasesWriteSparseFieldsAndLists(Device device) {
    Field<Integer> grid =
        device.root().pointer(Axes.I, 64).bitmasked(Axes.I, 16).place(Integer.class);
    Field<Integer> list = device.root().dynamic(Axes.I, 1000).place(Integer.class);
    device.forEachGroup(
        GROUPS,
        group -> {
          group.forEach(WIDTH, t -> grid.add(7 * t, 1 + group.index()));
          group.forEach(WIDTH, t -> grid.set(600 + WIDTH * group.index() + t, 1));
          group.forEach(10, t -> list.append(grid.get(600 + WIDTH * group.index() + 20 + t)));
        });
    assertThat(grid.activeCount()).isEqualTo(WIDTH + GROUPS * WIDTH);
    assertThat(grid.sum(i -> grid.get(i))).isEqualTo((15 + GROUPS) * WIDTH);
    assertThat(list.sum(i -> list.get(i))).isEqualTo(10 * GROUPS);
  }

  @OnEveryDevice
  void theBodyPrintsOnceAndAPhaseForEachIteration(Device device) {
    Runnable launch =
        () -> {
          device.forEachGroup(
              1,
              group -> {
                System.out.println("before");
                group.forEach(3, t -> System.out.println("in " + t));
                System.out.println("after");
              });
          device.sync();
        };
    assertThat(Kernels.printed(launch).getFirst().lines())
        .containsExactlyInAnyOrder("before", "in 0", "in 1", "in 2", "after")
        .startsWith("before")
        .endsWith("after");
  }

  @OnEveryDevice
  void aFaultEndsItsGroupBeforeTheNextPhase(Device device) {
    Field<Integer> reached = device.field(Integer.class, WIDTH);
    assertThatThrownBy(
            () -> {
              device.forEachGroup(
                  1,
                  group -> {
                    int[] tile = new int[WIDTH];
                    group.forEach(WIDTH, t -> tile[t] = 1 / (t - 70));
                    group.forEach(WIDTH, t -> reached.set(t, 1 + Math.abs(tile[t])));
                  });
              device.sync();
            })
        .isInstanceOf(ArithmeticException.class)
        .hasMessageContaining("GroupsTest.java:");
    assertThat(reached.toInts()).containsOnly(0);
  }

  @OnEveryDevice
  void groupsRunInABatch(Device device) {
    Field<Integer> x = device.field(Integer.class, GROUPS * WIDTH);
    Field<Integer> y = device.field(Integer.class, GROUPS * WIDTH);
    device.batch(
        () -> {
          for (int round = 0; round < 3; round++) {
            x.forEach(i -> x.set(i, y.get(i) + i));
            device.forEachGroup(
                GROUPS,
                group -> {
                  int first = WIDTH * group.index();
                  int[] tile = new int[WIDTH];
                  group.forEach(WIDTH, t -> tile[t] = x.get(first + t));
                  group.forEach(WIDTH, t -> y.set(first + t, tile[WIDTH - 1 - t]));
                });
          }
        });
    assertThat(y.toInts())
        .isEqualTo(
            IntStream.range(0, GROUPS * WIDTH)
                .map(i -> i + 2 * (i / WIDTH * WIDTH + WIDTH - 1 - i % WIDTH))
                .toArray());
  }

  @OnCompiledDevices
  void exactSumsInSharedArraysAreJavas(DeviceName name) {
    try (Device device = name.with("exact=on").open()) {
      sameAsJava(
          device,
          (group, first, in, out) -> {
            float[] sum = new float[1];
            group.forEach(WIDTH, t -> sum[0] += 1f / (1 + in.get(first + t)));
            out.set(first, (long) Float.floatToIntBits(sum[0]));
          });
    }
  }

  /** All compiled devices refuse alike. */
  private static void refused(String words, Scene scene) {
    try (Device device = Device.open("cpu")) {
      assertThatThrownBy(() -> play(device, scene))
          .isInstanceOf(KernelCompileException.class)
          .hasMessageStartingWith("GroupsTest.java:")
          .hasMessageContaining(words);
    }
  }

  private static final class Box {
    int value;
  }

  @Test
  void whatIterationsCannotShareIsRefused() {
    refused(
        "no other object that the group made",
        (group, first, _, out) -> {
          var box = new Box();
          group.forEach(WIDTH, t -> box.value += t);
          out.set(first, (long) box.value);
        });
    refused(
        "move the try into the phase",
        (group, first, _, out) -> {
          try {
            group.forEach(WIDTH, t -> out.set(first + t, 1L / t));
          } catch (ArithmeticException _) {
            out.set(first, 1L);
          }
        });
    refused("only on the host", (_, _, in, _) -> in.device().forEachGroup(2, _ -> {}));
    refused(
        "is still in use when this loop",
        (group, first, in, out) -> {
          int[] last = new int[4];
          for (int round = 0; round < in.get(first); round++) {
            int[] old = last;
            int[] next = new int[4];
            group.forEach(4, t -> next[t] = old[3 - t] + t);
            last = next;
          }
          out.set(first, (long) last[0]);
        });
  }

  @Test
  void aPhaseThatCertainlyRacesIsRefused() {
    refused(
        "overwrites a place that another reads",
        (group, first, in, out) -> {
          int[] tile = new int[WIDTH];
          for (int step = 1; step < in.size(0); step *= 2) {
            int reach = step;
            group.forEach(WIDTH - reach, t -> tile[t + reach] += tile[t] + 1);
          }
          out.set(first, (long) tile[9]);
        });
    refused(
        "overwrites a place that another reads",
        (group, first, _, out) ->
            group.forEach(WIDTH, t -> out.set(first + t, out.get(first + WIDTH - 1 - t) + 1)));
  }

  @OnEveryDevice
  void theOptionCheckFindsRacesWithinAPhase(DeviceName name) {
    try (Device device = name.with("check=on").open()) {
      sameAsJava(
          device,
          (group, first, in, out) -> {
            int[] counts = new int[4];
            for (int round = 0; round < in.get(first) % 3 + 2; round++) {
              int turned = round + in.get(first);
              group.forEach(WIDTH, t -> out.set(first + (t + turned) % WIDTH, (long) t));
              group.forEach(WIDTH, t -> counts[in.get(t) & 3]++);
            }
            out.set(first, (long) counts[0]);
          });
      Field<Integer> to = device.field(Integer.class, WIDTH);
      to.forEach(i -> to.set(i, i == 60 ? 4 : i));
      Field<Integer> x = device.field(Integer.class, 2 * WIDTH).named("x");
      assertThatThrownBy(
              () -> {
                device.forEachGroup(
                    2,
                    group ->
                        group.forEach(WIDTH * group.index(), t -> x.set(WIDTH + to.get(t), t)));
                device.sync();
              })
          .hasMessageContainingAll("cell (79) of x", "iteration (1, 4)", "iteration (1, 60)");
      if (name.isCompiled()) {
        assertThatThrownBy(
                () -> {
                  device.forEachGroup(
                      1,
                      group -> {
                        int[] tile = new int[WIDTH];
                        group.forEach(WIDTH, t -> tile[to.get(t)] = t);
                        x.set(0, tile[4]);
                      });
                  device.sync();
                })
            .hasMessageContainingAll(
                "element 4 of an array of the group",
                "iteration (0, 60) writes it at GroupsTest.java:");
      }
    }
  }
}
