package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Maths;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A lane that starts a new iteration while others go on must leave every result as it was. */
class RefillingTest {
  private static final int COUNT = 1003;

  @TempDir Path dump;

  interface Work extends Serializable {
    int of(int seed);
  }

  static int collatz(int seed) {
    int steps = 0;
    for (long n = seed + 1L; n > 1; steps++) {
      n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    }
    return steps;
  }

  static int inBranches(int seed) {
    int before = seed * seed;
    if (seed % 5 == 0) {
      return before;
    }
    int inner = before ^ 77;
    return inner + (seed % 3 == 0 ? -seed : collatz(seed) * before);
  }

  static int betweenOtherLoops(int seed) {
    int hash = 0;
    for (int n = seed; n > 0; n /= 7) hash += n;
    for (int n = 0; n < seed % 19; n++) hash = 31 * hash + collatz(n + seed % 4);
    for (int n = hash & 1023; n > 0; n /= 3) hash ^= n;
    return hash;
  }

  static int withOwnArray(int seed) {
    int[] seen = new int[40];
    int at = seed % 40;
    while (seen[at]++ < seed % 3) at = (at * at + seed) % 40;
    return 100 * seen[seed * 7 % 40] + at;
  }

  static int withRandomNumbers(int seed) {
    int draws = Maths.randomFloat() < 0.5f ? seed : 0;
    while (Maths.randomFloat() < 0.9f) draws++;
    return draws + (int) (1000 * Maths.randomFloat());
  }

  static Stream<Work> works() {
    return Stream.of(
        RefillingTest::collatz,
        RefillingTest::inBranches,
        RefillingTest::betweenOtherLoops,
        RefillingTest::withOwnArray,
        RefillingTest::withRandomNumbers);
  }

  private void agreesWithJvm(Function<Device, int[]> run) throws IOException {
    try (Device jvm = Device.open("jvm")) {
      int[] expected = run.apply(jvm);
      for (String options : List.of("threads=1", "lanes=4,threads=3", "isa=avx2")) {
        try (Device cpu =
            Device.open("cpu:variants=refilled,cache=off,dump=" + dump + "," + options)) {
          assertThat(run.apply(cpu)).as(options).isEqualTo(expected);
        }
      }
    }
    assertThat(Dumps.stage(dump, "refilled.ir")).contains("CountOfLanes");
  }

  @ParameterizedTest
  @MethodSource("works")
  void eachIterationKeepsItsOwnValues(Work work) throws IOException {
    agreesWithJvm(
        device -> {
          Field<Integer> results = device.field(Integer.class, COUNT);
          results.forEach(i -> results.add(i, work.of(i)));
          return results.toInts();
        });
  }

  @Test
  void rowsMayBeShorterThanAVector() throws IOException {
    agreesWithJvm(
        device -> {
          Field<Integer> results = device.field(Integer.class, 70, 3);
          results.forEach((i, j) -> results.add(i, j, collatz(100 * j + i)));
          return results.toInts();
        });
  }

  @Test
  void theCellsMayBeAList() throws IOException {
    agreesWithJvm(
        device -> {
          Field<Integer> results = device.root().dynamic(I, COUNT).place(Integer.class);
          device.forEach(777, _ -> results.append(1));
          results.forEach(i -> results.add(i, collatz(i)));
          return results.toInts();
        });
  }

  @Test
  void outputAtCountedSlotsIsWhole() throws IOException {
    agreesWithJvm(
        device -> {
          Field<Integer> count = device.field(Integer.class);
          Field<Integer> found = device.field(Integer.class, COUNT);
          device.forEach(
              COUNT,
              i -> {
                int steps = collatz(i);
                if (steps % 4 != 0) found.set(count.at().getAndAdd(1), 1000 * i + steps);
              });
          return Arrays.stream(found.toInts()).sorted().toArray();
        });
  }

  @Test
  void aFaultInTheLoopIsThrown() {
    try (Device cpu = Device.open("cpu:variants=refilled")) {
      Field<Integer> next = cpu.field(Integer.class, COUNT);
      Field<Integer> lengths = cpu.field(Integer.class, COUNT);
      next.forEach(i -> next.set(i, i == 700 ? 5000 : i / 2));
      assertThatThrownBy(
              () ->
                  lengths.forEach(
                      i -> {
                        for (int at = i; at != 0; at = next.get(at)) lengths.add(i, 1);
                      }))
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("5000");
    }
  }
}
