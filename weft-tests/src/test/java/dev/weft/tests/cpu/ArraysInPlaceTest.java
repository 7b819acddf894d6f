package dev.weft.tests.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.Field;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Captured arrays on {@code cpu} are used where they lie, if the collector can go on meanwhile. */
class ArraysInPlaceTest {
  private static void assumeG1() {
    assumeTrue(
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .anyMatch(collector -> collector.getName().startsWith("G1")),
        "only G1 and Shenandoah pin single regions");
  }

  private static long copiedByTwoLaunches(String name, float[] values) {
    try (Device device = Device.open(name)) {
      for (int launch = 0; launch < 2; launch++) {
        device.forEach(values.length, i -> values[i] += 1);
      }
      assertThat(values).containsOnly(2f);
      return device.profile().kernels().getFirst().copiedBytes();
    }
  }

  @Test
  void largeArraysAreNotCopied() {
    assumeG1();
    assertThat(copiedByTwoLaunches("cpu", new float[1 << 20])).isZero();
  }

  @Test
  void theProfileShowsCopies() {
    assertThat(copiedByTwoLaunches("cpu:arrays=copied", new float[1000])).isEqualTo(4000);
  }

  @Test
  void theCollectorRunsAndMovesNothingUnderAKernel() throws Exception {
    assumeG1();
    try (Device device = Device.open("cpu:arrays=pinned");
        Arena arena = Arena.ofShared()) {
      MemorySegment flags = arena.allocate(ValueLayout.JAVA_INT, 2);
      Field<Integer> state = device.wrap(flags, Integer.class, 2);
      int[][] rows = new int[50][20];
      var collector =
          CompletableFuture.runAsync(
              () -> {
                while ((int) ValueLayout.JAVA_INT.varHandle().getVolatile(flags, 0L) == 0) {
                  Thread.onSpinWait();
                }
                System.gc();
                ValueLayout.JAVA_INT.varHandle().setVolatile(flags, 4L, 1);
              });
      device.serial(
          () -> {
            state.at(0).set(1);
            for (int turn = 0; state.at(1).get() == 0; turn++) {
              rows[0][0] = turn;
            }
            for (int[] row : rows) {
              Arrays.fill(row, 7);
            }
          });
      collector.get();
      assertThat(Arrays.stream(rows).flatMapToInt(Arrays::stream)).containsOnly(7);
    }
  }

  @Test
  void oneKernelServesDistinctAndAliasedArrays() {
    try (Device device = Device.open("cpu")) {
      int[] first = new int[100];
      Arrays.fill(first, 1);
      int[] second = new int[100];
      for (int[] to : List.of(second, first)) {
        device.forEach(
            100,
            i -> {
              to[i] = first[i] + 1;
              to[i] = first[i] + to[i];
            });
      }
      assertThat(second).containsOnly(3);
      assertThat(first).containsOnly(4);
      assertThat(device.stats().compilations()).isOne();
    }
  }
}
