package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static dev.weft.Axes.J;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Atomics and appends that several lanes make in one turn, or in none. */
class SharedAtomicsTest {
  private static final int COUNT = 100_003;

  @ParameterizedTest
  @ValueSource(ints = {2, 8, 32, 64})
  void countersHandOutRangesWithoutGapsOrOverlaps(int lanes) {
    try (Device device = Device.open("cpu:threads=4,lanes=" + lanes)) {
      Field<Long> counters = device.field(Long.class, 3);
      Field<Byte> narrow = device.field(Byte.class);
      Field<Long> starts = device.field(Long.class, COUNT);
      Field<Integer> tickets = device.field(Integer.class, 256);
      starts.forEach(
          i -> {
            if (i % 7 != 0) {
              starts.set(i, counters.at(i / 5 % 3).getAndAdd(1L + i % 2));
              tickets.add(narrow.at().getAndAdd((byte) 1) & 255, 1);
            }
          });
      long[] start = starts.toLongs();
      long[] next = new long[3];
      int[] expectedTickets = new int[256];
      int taken = 0;
      for (int i :
          IntStream.range(0, COUNT)
              .filter(n -> n % 7 != 0)
              .boxed()
              .sorted(Comparator.comparingLong(n -> start[n]))
              .toList()) {
        assertThat(start[i]).isEqualTo(next[i / 5 % 3]);
        next[i / 5 % 3] += 1 + i % 2;
        expectedTickets[taken++ % 256]++;
      }
      assertThat(counters.toLongs()).isEqualTo(next);
      assertThat(tickets.toInts()).isEqualTo(expectedTickets);
    }
  }

  @Test
  void aThreadThatIsAloneNeedsNoLocksUnlessOthersShareTheMemory(
      @TempDir Path own, @TempDir Path wrapped) throws IOException {
    for (Path dump : List.of(own, wrapped)) {
      try (Device device = Device.open("cpu:threads=1,cache=off,dump=" + dump)) {
        Field<Integer> least =
            dump.equals(own)
                ? device.field(Integer.class, 7)
                : device.wrap(Arena.ofAuto().allocate(28, 4), Integer.class, 7);
        device.forEach(700, i -> least.at(i % 7).min(-i / 7));
        assertThat(least.toInts()).containsOnly(-99);
      }
    }
    assertThat(Dumps.stage(own, "solo.ir")).contains("Store[");
    assertThat(Dumps.stage(wrapped, "solo.ir")).doesNotContain("Store[");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5})
  void launchesThatTryOneThreadStillRunEachIterationOnce(int threads) {
    try (Device device = Device.open("cpu:threads=" + threads)) {
      Field<Integer> counters = device.field(Integer.class, 64);
      Field<Integer> tickets = device.field(Integer.class, 1 << 20);
      for (int launch = 0; launch < 30; launch++) {
        counters.fill(0);
        double sum = tickets.sum(i -> counters.at((i * 7) & 63).getAndAdd(1));
        assertThat(counters.toInts()).containsOnly(1 << 14);
        assertThat(sum).isEqualTo(32.0 * (1 << 14) * ((1 << 14) - 1));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 8, 64})
  void appendsFillAListToItsLastSlotAndNoFurther(int lanes) {
    try (Device device = Device.open("cpu:threads=4,lanes=" + lanes)) {
      Field<Integer> lists = device.root().dense(I, 2).dynamic(J, 5001).place(Integer.class);
      Field<Integer> slots = device.field(Integer.class, 10_002);
      slots.forEach(i -> slots.set(i, lists.append(i % 2, i)));
      int[] slot = slots.toInts();
      int[] stored = lists.toInts();
      assertThat(IntStream.range(0, slot.length))
          .allMatch(i -> stored[i % 2 * 5001 + slot[i]] == i);

      Field<Integer> list = device.root().dynamic(I, 21).place(Integer.class);
      assertThatThrownBy(() -> device.forEach(64, i -> list.append(i + 1)))
          .isInstanceOf(IllegalStateException.class);
      assertThat(list.activeValues()).hasSize(21).doesNotHaveDuplicates().doesNotContain(0);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 8, 64})
  void extremesSeeNanAndSignedZerosInAnyLane(int lanes) {
    try (Device device = Device.open("cpu:threads=4,lanes=" + lanes)) {
      float[] values = new float[COUNT];
      Arrays.fill(values, 3f);
      values[77] = 0f;
      values[50_077] = -0f;
      values[90_078] = Float.NaN;
      values[COUNT - 1] = 2.5f;
      Field<Float> least = device.field(Float.class, 5);
      Field<Integer> last = device.field(Integer.class);
      least.fill(9f);
      device.forEach(
          COUNT,
          i -> {
            least.at(i % 5).min(values[i]);
            if (i % 10 == 1) {
              last.at().max(i);
            }
          });
      assertThat(least.toList()).containsExactly(3f, 3f, -0f, Float.NaN, 3f);
      assertThat(last.get()).isEqualTo(100_001);
    }
  }
}
