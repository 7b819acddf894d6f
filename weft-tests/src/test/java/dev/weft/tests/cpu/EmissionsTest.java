package dev.weft.tests.cpu;

import static dev.weft.Axes.I;
import static dev.weft.Axes.J;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Output at slots that a counter hands out, which threads queue if nothing can tell. */
class EmissionsTest {
  private static final int N = 20_000;

  @TempDir Path dump;

  record Item(int source, long wide, float half, boolean odd, byte part) {}

  private Device open(String options) {
    return Device.open("cpu:cache=off,dump=" + dump + "," + options);
  }

  private boolean queued() throws IOException {
    return Dumps.stage(dump, "lowered.ir").contains("space=queue");
  }

  private static Item item(int i, int part) {
    return new Item(i, i * 3_000_000_000L, i / 2f, i % 2 == 1, (byte) -part);
  }

  @ParameterizedTest
  @ValueSource(strings = {"threads=1", "threads=3", "lanes=1", "lanes=4,variants=all"})
  void everyItemGetsASlotAndAnIterationsOwnAreInOrder(String options) throws IOException {
    try (Device device = open(options)) {
      Field<Item> out = device.field(Item.class, 2 * N);
      Field<Integer> count = device.field(Integer.class);
      count.set(7);
      device.forEach(
          N,
          i -> {
            for (int part = 0; part < i % 4; part++) {
              out.set(count.at().getAndAdd(1), item(i, part));
            }
          });
      List<Item> expected = new ArrayList<>();
      for (int i = 0; i < N; i++) {
        for (int part = 0; part < i % 4; part++) {
          expected.add(item(i, part));
        }
      }
      List<Item> found = new ArrayList<>(out.toList().subList(7, count.get()));
      found.sort(Comparator.comparingInt(Item::source));
      assertThat(found).isEqualTo(expected);
      assertThat(queued()).isTrue();
    }
  }

  @Test
  void severalSlotsAtOnceUnderAGuard() throws IOException {
    try (Device device = open("threads=2")) {
      Field<Integer> source = device.field(Integer.class, N);
      source.copyFrom(IntStream.rangeClosed(1, N).toArray());
      Field<Integer> out = device.field(Integer.class, 3000);
      Field<Long> counts = device.field(Long.class, 4);
      int step = Integer.parseInt("3");
      device.forEach(
          N,
          i -> {
            if (i % 5 != 0) {
              int slot = (int) (long) counts.at(2).getAndAdd((long) step);
              if (slot < out.size(0)) {
                out.set(slot, source.get(i));
                out.set(slot + 2, -i);
              }
            }
          });
      assertThat(counts.toLongs()).containsExactly(0, 0, 3L * N * 4 / 5, 0);
      int[] all = out.toInts();
      assertThat(IntStream.range(0, 1000).map(n -> all[3 * n]).distinct()).hasSize(1000);
      assertThat(IntStream.range(0, 1000))
          .allMatch(n -> all[3 * n] + all[3 * n + 2] == 1 && all[3 * n + 1] == 0);
      assertThat(queued()).isTrue();
    }
  }

  @Test
  void aFullOutputFaultsAndIsFull() throws IOException {
    try (Device device = open("threads=1")) {
      Field<Integer> out = device.field(Integer.class, 1000);
      Field<Integer> count = device.field(Integer.class);
      assertThatThrownBy(() -> device.forEach(N, i -> out.set(count.at().getAndAdd(1), i + 1)))
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("1000");
      assertThat(out.toInts()).doesNotContain(0).doesNotHaveDuplicates();
      assertThat(count.get()).isEqualTo(1001);
      assertThat(queued()).isTrue();
    }
  }

  @Test
  void whatAnIterationEmittedBeforeItsFaultStays() throws IOException {
    try (Device device = open("threads=2")) {
      Field<Integer> out = device.field(Integer.class, 10);
      Field<Integer> count = device.field(Integer.class);
      assertThatThrownBy(
              () ->
                  device.forEach(
                      N,
                      i -> {
                        for (int left = i == 777 ? 2 : -1; left >= 0; left--) {
                          int quotient = 10 / left;
                          out.set(count.at().getAndAdd(1), quotient);
                        }
                      }))
          .isInstanceOf(ArithmeticException.class);
      assertThat(count.get()).isEqualTo(2);
      assertThat(out.toInts()).startsWith(5, 10, 0);
      assertThat(queued()).isTrue();
    }
  }

  @Test
  void aFaultInTheOutputStopsTheCounterThere() throws IOException {
    try (Device device = open("threads=2")) {
      Field<Integer> out = device.field(Integer.class, 8);
      Field<Integer> count = device.field(Integer.class);
      for (int trips : new int[] {20, 1000}) {
        count.set(0);
        assertThatThrownBy(
                () ->
                    device.forEach(
                        1,
                        _ -> {
                          for (int j = 0; j < trips; j++)
                            out.set(count.at().getAndAdd(1), 60 / (3 - j));
                        }))
            .isInstanceOf(ArithmeticException.class);
        assertThat(count.get()).isEqualTo(4);
        assertThat(out.toInts()).startsWith(20, 30, 60, 0);
      }
      assertThat(queued()).isTrue();
    }
  }

  @Test
  void anIterationThatGoesOnToUseItsOutputDoesNotWait() throws IOException {
    try (Device device = open("threads=2")) {
      Field<Integer> out = device.field(Integer.class, N);
      Field<Integer> where = device.field(Integer.class, N);
      Field<Integer> count = device.field(Integer.class);
      device.forEach(
          N,
          i -> {
            int slot = -1;
            if (i % 3 == 0) {
              slot = count.at().getAndAdd(1);
              out.set(slot, i);
            }
            where.set(i, slot);
          });
      int[] slots = where.toInts();
      int[] items = out.toInts();
      assertThat(IntStream.range(0, N))
          .allMatch(i -> i % 3 == 0 ? items[slots[i]] == i : slots[i] < 0);
      assertThat(queued()).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"threads=1", "threads=3", "lanes=1", "lanes=4,variants=all"})
  void appendsToOneListAreQueuedAndKnowTheirSlots(String options) throws IOException {
    try (Device device = open(options)) {
      Field<Item> lists = device.root().pointer(I, 3).dynamic(J, 2 * N).place(Item.class);
      Field<Integer> sources = device.field(Integer.class, 2 * N);
      lists.append(2, item(0, 0));
      device.forEach(
          N,
          i -> {
            for (int part = 0; part < i % 4; part++) {
              sources.set(lists.append(2, item(i, part)), i);
            }
          });
      List<Item> expected = new ArrayList<>(List.of(item(0, 0)));
      for (int i = 0; i < N; i++) {
        for (int part = 0; part < i % 4; part++) {
          expected.add(item(i, part));
        }
      }
      List<Item> found = new ArrayList<>(lists.activeValues());
      assertThat(sources.toInts()).startsWith(found.stream().mapToInt(Item::source).toArray());
      found.sort(Comparator.comparingInt(Item::source));
      assertThat(found).isEqualTo(expected);
      assertThat(queued()).isTrue();
    }
  }

  @Test
  void aListThatFaultsIsFull() throws IOException {
    try (Device device = open("threads=2")) {
      Field<Integer> list = device.root().dynamic(I, 1001).place(Integer.class);
      assertThatThrownBy(() -> device.forEach(N, i -> list.append(i + 1)))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("1001");
      assertThat(list.activeValues()).hasSize(1001).doesNotContain(0).doesNotHaveDuplicates();
      assertThat(queued()).isTrue();
    }
  }

  @Test
  void anAppendThatTheLaunchCouldSeeDoesNotWait() throws IOException {
    try (Device device = open("threads=1,lanes=1")) {
      Field<Integer> list = device.root().dynamic(I, N).place(Integer.class);
      device.forEach(N, _ -> list.append(list.length()));
      assertThat(list.activeValues()).isEqualTo(IntStream.range(0, N).boxed().toList());
      assertThat(queued()).isFalse();
    }
  }
}
