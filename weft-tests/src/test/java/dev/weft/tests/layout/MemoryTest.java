package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.K;
import static dev.weft.tests.layout.Caller.visits;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.math.Vec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.util.List;
import java.util.stream.IntStream;

class MemoryTest {
  @OnEveryDevice
  void aFieldThatDoesNotFitThrows(DeviceName name) {
    try (Device device = name.with("memory=1m").open()) {
      Field<Integer> kept = device.field(Integer.class, 100);
      kept.fill(7);
      long before = device.stats().bytesInUse();
      assertThatIllegalStateException()
          .isThrownBy(() -> device.field(Float.class, 1000, 1000))
          .withMessageContainingAll(
              "Out of device memory for a tree of 4,000,000 bytes", "the limit is 1,048,576");
      Field<Float> lazy = device.root().dense(IJ, 1000).place(Float.class);
      for (Caller caller : Caller.values()) {
        assertThatIllegalStateException()
            .isThrownBy(() -> caller.run(device, () -> lazy.set(0, 0, 1f)))
            .withMessageContaining("Out of device memory");
      }
      assertThat(device.stats().bytesInUse()).isEqualTo(before);
      assertThat(kept.toInts()).containsOnly(7);
    }
  }

  @OnEveryDevice
  void theLimitIsAtMostTheMachinesMemory(Device device) {
    assertThatIllegalStateException()
        .isThrownBy(() -> device.field(Double.class, 1 << 24, 1 << 24))
        .withMessageContaining("Out of device memory");
  }

  @OnEveryDevice
  void aKernelThatExhaustsMemoryThrowsAndLeavesEveryTreeValid(DeviceName name) {
    try (Device device = name.with("memory=300k").withThreads(4).open()) {
      Field<Integer> kept = device.field(Integer.class, 100);
      kept.fill(7);
      Node root = device.root();
      int cells = 1_000_000;
      for (Node node :
          List.of(
              root.pointer(I, 1000).dense(I, 1000), root.hash(I, cells), root.dynamic(I, cells))) {
        Field<Integer> x = node.place(Integer.class);
        x.set(0, 1);
        assertThatIllegalStateException()
            .isThrownBy(
                () -> {
                  device.forEach(cells, i -> x.set(i, i + 1));
                  device.sync();
                })
            .withMessageContaining("Out of device memory");
        assertThat(x.get(0)).isEqualTo(1);
        assertThat(x.max(i -> x.get(i) == 0 || x.get(i) == i + 1 ? 0 : 1)).isZero();
        assertThat(device.stats().bytesInUse()).isLessThanOrEqualTo(300 << 10);
        node.parent().deactivateAll();
        x.set(5, 6);
        assertThat(x.sum(i -> x.get(i))).isEqualTo(6);
        x.close();
      }
      assertThat(kept.toInts()).containsOnly(7);
    }
  }

  @OnEveryDevice
  void anAppendWithoutMemoryDoesNotLengthenTheList(DeviceName name) {
    try (Device device = name.with("memory=40k").open()) {
      for (Caller caller : Caller.values()) {
        try (Field<Integer> list = device.root().dynamic(I, 100_000).place(Integer.class)) {
          Kernel.Action fill =
              () -> {
                for (int n = 0; n < 100_000; n++) {
                  list.append(1);
                }
              };
          assertThatIllegalStateException()
              .isThrownBy(() -> caller.run(device, fill))
              .withMessageContaining("Out of device memory");
          // A GPU finds that memory is short before it appends anything.
          assertThat(list.activeValues().stream().distinct())
              .isEqualTo(name.isGpu() && caller == Caller.KERNEL ? List.of() : List.of(1));
        }
      }
    }
  }

  @OnEveryDevice
  void theHostCanDeactivateToMakeRoom(DeviceName name) {
    try (Device device = name.with("memory=64k").open()) {
      for (Node blocks : List.of(device.root().pointer(I, 100), device.root().hash(I, 100))) {
        Field<Byte> x = blocks.dense(I, 4096).place(Byte.class);
        assertThatIllegalStateException()
            .isThrownBy(() -> IntStream.range(0, 100).forEach(blocks::activate))
            .withMessageContaining("Out of device memory for activating a cell");
        blocks.deactivate(0);
        x.set(99 * 4096, (byte) 1);
        assertThat(blocks.isActive(99)).isTrue();
        x.close();
      }
    }
  }

  @OnEveryDevice
  void whatIsReservedIsActivatedWithoutGrowing(DeviceName name) {
    try (Device device = name.withThreads(1).open()) {
      Node root = device.root();
      for (Node node :
          List.of(root.pointer(I, 100).pointer(I, 100).dense(I, 30), root.dynamic(I, 1 << 20))) {
        Field<Integer> x = node.place(Integer.class);
        node.reserve(30_000);
        long reserved = device.stats().bytesInUse();
        assertThat(x.activeCount()).isZero();
        device.forEach(30_000, i -> x.set(i, 1));
        assertThat(device.stats().bytesInUse()).isEqualTo(reserved).isLessThan(200_000);
        x.close();
      }
    }
  }

  @OnEveryDevice
  void aReservationThatCannotBeMetThrows(DeviceName name) {
    try (Device device = name.with("memory=1m").open()) {
      Node node = device.root().pointer(I, 10).hash(Axes.of(1, 2, 3, 4), 1 << 16);
      node.reserve(100);
      assertThatIllegalStateException()
          .isThrownBy(() -> node.reserve(Long.MAX_VALUE))
          .withMessageContaining("Out of device memory for 9,223,372,036,854,775,807 cells");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> node.reserve(-1))
          .withMessage("Cannot reserve -1 cells");
    }
  }

  @OnEveryDevice
  void aHashCostsOnlyWhatIsActive(Device device, DeviceName name) {
    Field<Integer> pairs = device.root().hash(IJ, 900_000).place(Integer.class);
    device.forEach(20_000, n -> pairs.add(n % 10_000 * 90, 899_999 - n % 10_000, 1));
    assertThat(device.stats().bytesInUse()).isLessThan((name.isGpu() ? 130 : 100) * 10_000L);
    assertThat(List.of(visits(pairs), pairs.get(90, 899_998), pairs.get(5, 5)))
        .containsExactly(10_000, 2, 0);
  }

  @OnEveryDevice
  void aHashWhoseKeysKeepChangingDoesNotGrow(Device device) {
    Node keys = device.root().hash(I, Integer.MAX_VALUE);
    Field<Integer> x = keys.place(Integer.class);
    for (int round = 0; round < 300; round++) {
      int first = 100 * round;
      keys.forEach(i -> keys.deactivate(i));
      device.forEach(100, i -> x.add(first + i, 1));
    }
    assertThat(x.activeValues()).hasSize(100).containsOnly(1);
    assertThat(device.stats().bytesInUse()).isLessThan(32 << 10);
  }

  @OnEveryDevice
  void aSparseTreeTakesLittleMoreThanItsActiveBlocks(Device device, DeviceName name) {
    Node blocks = device.root().pointer(IJ, 128);
    Field<Float> x = blocks.dense(IJ, 16).place(Float.class);
    device.forEach(100, 100, (i, j) -> x.set(16 * i, 16 * j, 1f));
    // Threads on a GPU find a free block by chance, so its pools are never full.
    assertThat(device.stats().bytesInUse())
        .isBetween(10_240_000L, name.isGpu() ? 20_480_000L : 12_288_000L);
  }

  @OnEveryDevice
  void describeGivesSizesActiveCellsAndBytes(Device device, DeviceName name) {
    Node blocks = device.root().pointer(IJ, 4, 2);
    Field<Vec2> x = blocks.bitmasked(IJ, 8).place(Vec2.class);
    Node lists = blocks.dynamic(K, 10);
    Field<Integer> ids = lists.place(Integer.class);
    x.set(9, 9, Vec2.ZERO);
    ids.append(0, 0, 1);
    assertThat(device.describe(blocks))
        .isEqualTo(
            """
            pointer IJ (4, 2): shape (4, 2), 2 active, 4,096 bytes
              bitmasked IJ (8, 8): shape (32, 16), 1 active, fields [Vec2]
              dynamic K (10): shape (4, 2, 10), 1 active, %d bytes, fields [Integer]
            """
                .formatted(name.isGpu() ? 384 : 320));
    assertThat(device.describe(lists)).startsWith("dynamic K (10)").hasLineCount(1);
    assertThat(device.describe(device.root())).startsWith("root\n  pointer IJ").hasLineCount(4);
    blocks.close();
    assertThat(device.describe(device.root())).isEqualTo("root\n");
  }
}
