package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static dev.weft.Axes.J;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Vectors along a loop over a list. */
class ListRunsTest {
  private static final int LISTS = 130;

  private static int member(int list, int slot) {
    return (31 * list + 7 * slot * slot) % 500;
  }

  /** List {@code i} has {@code i} elements, and the last has a long gap without memory. */
  private static Field<Integer> lists(Device device) {
    Field<Integer> lists = device.root().dense(I, LISTS + 1).dynamic(J, 6000).place(Integer.class);
    device.forEach(
        LISTS,
        i -> {
          for (int slot = 0; slot < i; slot++) lists.append(i, member(i, slot));
        });
    lists.set(LISTS, 5000, 499);
    return lists;
  }

  private static int[] sums(Field<Integer> lists, Field<Integer> weights, Field<Integer> out) {
    out.forEach(
        i -> {
          int sum = 0;
          for (int slot = 0; slot < lists.length(i); slot++) {
            sum += (slot + 1) * weights.get(lists.get(i, slot));
          }
          out.set(i, sum);
        });
    return out.toInts();
  }

  private static int[] sums(Device device, int weightCount) {
    Field<Integer> weights = device.field(Integer.class, weightCount);
    weights.forEach(i -> weights.set(i, i * i + 3));
    return sums(lists(device), weights, device.field(Integer.class, LISTS + 1));
  }

  @Test
  void everySegmentIsReadInRuns(@TempDir Path dump) throws IOException {
    try (Device cpu = Device.open("cpu:variants=all,cache=off,dump=" + dump);
        Device jvm = Device.open("jvm")) {
      assertThat(sums(cpu, 500)).isEqualTo(sums(jvm, 500));
      assertThat(Dumps.stage(dump, "vectorised.ir")).contains("Accumulator[id=-1");
    }
  }

  private static float[] firstLarge(Device device, int most) {
    Field<Float> lists = device.root().dense(I, LISTS).dynamic(J, most).place(Float.class);
    Field<Float> out = device.field(Float.class, LISTS);
    out.forEach(
        i -> {
          for (int slot = 0; slot < i % (most + 1); slot++)
            lists.append(i, (float) member(i, slot));
        });
    out.forEach(
        i -> {
          float sum = 0;
          for (int slot = 0, end = lists.length(i); slot < end; slot++) {
            float element = lists.get(i, slot);
            if (element > 490) break;
            sum = sum / 2 + element;
          }
          out.set(i, sum);
        });
    return out.toFloats();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 6, 17, 50})
  void lanesWithListsOfTheirOwnLoadFourElementsAtOnce(int most, @TempDir Path dump)
      throws IOException {
    try (Device cpu = Device.open("cpu:lanes=8,dump=" + dump);
        Device jvm = Device.open("jvm")) {
      assertThat(firstLarge(cpu, most)).isEqualTo(firstLarge(jvm, most));
      assertThat(Dumps.stage(dump, "vectorised.ir")).contains("VectorLoad[scalar=F32, count=4");
    }
  }

  @Test
  void theFirstBadElementIsTheOneReported() {
    try (Device cpu = Device.open("cpu:variants=all")) {
      Field<Integer> lists = cpu.root().dense(I, 1).dynamic(J, 100).place(Integer.class);
      IntStream.range(0, 40).forEach(slot -> lists.append(0, slot < 19 ? 0 : 100 - slot));
      Field<Integer> weights = cpu.field(Integer.class, 1);
      Field<Integer> out = cpu.field(Integer.class, 1);
      // Each variant takes a turn.
      for (int turn = 0; turn < 3; turn++) {
        assertThatThrownBy(() -> sums(lists, weights, out)).hasMessageContaining("Index (81)");
      }
    }
  }
}
