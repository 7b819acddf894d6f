package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.J;
import static dev.weft.tests.layout.Caller.bothThrow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.math.DMat4;
import dev.weft.math.IVec4;
import dev.weft.math.Index;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.util.List;
import java.util.stream.IntStream;

class ListsTest {
  record Hit(int id, float depth, byte kind) {}

  @OnEveryDevice
  void appendReturnsTheSlotAndKeepsOrder(Device device) {
    Field<Hit> hits = device.root().dense(I, 30).dynamic(J, 500).place(Hit.class);
    device.forEach(
        30,
        i -> {
          for (int n = 0; n < 17 * i; n++) {
            int slot = hits.append(i, new Hit(n, i, (byte) 1));
            hits.member(Hit::id).add(i, slot, 1000 * slot);
          }
        });
    assertThat(hits.length(29)).isEqualTo(493);
    assertThat(hits.activeIndices())
        .hasSize(17 * 29 * 15)
        .allMatch(at -> hits.get(at).equals(new Hit(1001 * at.get(1), at.get(0), (byte) 1)));
  }

  @OnEveryDevice
  void writingPastTheLengthExtendsWithZeros(Device device) {
    for (Caller caller : Caller.values()) {
      Field<Integer> list = device.root().dynamic(I, 1000).place(Integer.class);
      caller.run(device, () -> list.set(300, 7));
      assertThat(list.length()).isEqualTo(301);
      assertThat(List.of(list.isActive(20), list.isActive(301))).containsExactly(true, false);
      assertThat(list.sum(i -> list.get(i))).isEqualTo(7);
      // The loop writes to elements that have no memory yet.
      list.forEach(i -> list.add(i, 1));
      assertThat(list.activeValues()).hasSize(301).containsOnly(1, 8);
      assertThat(caller.get(device, () -> list.append(9))).isEqualTo(301);
    }
  }

  @OnEveryDevice
  void aLargeElementPastTheLengthReadsZero(Device device) {
    Field<DMat4> lists = device.root().dense(I, 2).dynamic(J, 100).place(DMat4.class);
    lists.append(0, DMat4.IDENTITY);
    for (Caller caller : Caller.values()) {
      assertThat(caller.get(device, () -> lists.get(0, 99).add(lists.get(1, 0))))
          .isEqualTo(DMat4.ZERO);
    }
    assertThat(lists.activeCount()).isEqualTo(1);
  }

  @OnEveryDevice
  void fieldsOfOneListShareItsLengthAndAreClearedTogether(Device device) {
    for (Caller caller : Caller.values()) {
      Node cell = device.root().pointer(I, 2);
      Node node = cell.dynamic(J, 40);
      Field<Integer> a = node.place(Integer.class);
      Field<Integer> b = node.place(Quant.signed(5));
      a.append(1, 4);
      b.set(1, 30, -3);
      assertThat(a.length(1)).isEqualTo(31);
      Kernel.Query<IVec4> afterClearing =
          () -> {
            a.clearList(0);
            a.clearList(1);
            return new IVec4(b.length(1), b.get(1, 30), b.append(1, 2), a.get(1, 0));
          };
      assertThat(caller.get(device, afterClearing)).isEqualTo(new IVec4(0, 0, 0, 0));
      assertThat(b.activeValues()).containsExactly(2);
      assertThat(cell.activeIndices()).containsExactly(Index.of(1));
    }
  }

  @OnEveryDevice
  void racingAppendsFillAListExactly(DeviceName name) {
    try (Device device = name.withThreads(5).open()) {
      Field<Integer> lists = device.root().hash(I, 3).dynamic(J, 20_000).place(Integer.class);
      device.forEach(60_000, i -> lists.append(i % 3, i));
      assertThat(lists.activeValues().stream().sorted().toList())
          .isEqualTo(IntStream.range(0, 60_000).boxed().toList());
    }
  }

  @OnEveryDevice
  void aFullListThrowsAndKeepsItsElements(Device device) {
    Field<Integer> lists =
        device.root().dense(I, 2).dynamic(J, 10).place(Integer.class).named("ids");
    lists.append(0, 5);
    assertThatIllegalStateException()
        .isThrownBy(
            () -> {
              device.forEach(100, i -> lists.append(1, i + 1));
              device.sync();
            })
        .withMessageContaining("full");
    assertThat(lists.activeValues()).hasSize(11).startsWith(5).doesNotContain(0);
    bothThrow(
        device,
        IllegalStateException.class,
        "The list at (1) of ids is full, at its maxLength of 10",
        () -> lists.append(1, 1));
    bothThrow(device, IndexOutOfBoundsException.class, "(0, 10)", () -> lists.set(0, 10, 1));
    assertThat(List.of(lists.length(0), lists.length(1))).containsExactly(1, 10);
  }

  @OnEveryDevice
  void memoryFollowsTheLength(Device device) {
    Field<Integer> list = device.root().dynamic(I, Integer.MAX_VALUE).place(Integer.class);
    list.append(0);
    assertThat(device.stats().bytesInUse()).isLessThan(8192);
    device.forEach(100_000, i -> list.append(i));
    assertThat(device.stats().bytesInUse()).isBetween(400_000L, 808_192L);
  }

  @OnEveryDevice
  void aLoopDoesNotVisitWhatItAppends(Device device) {
    Field<Integer> list = device.root().dynamic(I, 1000).place(Integer.class);
    list.append(1);
    for (int round = 0; round < 8; round++) {
      list.forEach(i -> list.append(list.get(i)));
    }
    assertThat(list.activeValues()).hasSize(256).containsOnly(1);
  }

  @OnEveryDevice
  void listOperationsNeedAListAndAnIndexWithoutItsAxis(Device device) {
    Field<Integer> dense = device.field(Integer.class, 4).named("x");
    Field<Integer> lists = device.root().dense(I, 2).dynamic(J, 4).place(Integer.class);
    bothThrow(device, IllegalArgumentException.class, "x is not a list", () -> dense.append(1));
    bothThrow(device, IllegalArgumentException.class, "needs rank 1", () -> lists.length(0, 0));
    bothThrow(device, IndexOutOfBoundsException.class, "Index (2)", () -> lists.clearList(2));
    bothThrow(
        device, IllegalArgumentException.class, "clearList", () -> lists.parent().deactivate(0, 0));
  }
}
