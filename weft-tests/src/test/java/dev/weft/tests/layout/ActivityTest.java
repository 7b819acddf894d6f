package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.J;
import static dev.weft.tests.layout.Caller.visits;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.math.IVec4;
import dev.weft.math.Index;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.util.List;
import java.util.stream.IntStream;

class ActivityTest {
  private static List<Node> sparseNodes(Device device, int size) {
    Node root = device.root();
    return List.of(root.bitmasked(I, size), root.pointer(I, size), root.hash(I, size));
  }

  @OnEveryDevice
  void readsActivateNothing(Device device) {
    for (Node node : sparseNodes(device, 100)) {
      Field<Integer> x = node.dense(I, 3).place(Integer.class);
      Kernel.Term1 reads = i -> x.get(i) + x.getOr(i, 1) + x.getClamped(i) + x.at(i).get();
      assertThat(device.range(300).sum(reads) + reads.at(7)).isZero();
      assertThat(node.activeCount()).isZero();
    }
  }

  @OnEveryDevice
  void everyKindOfWriteActivatesEvenWithZero(Device device) {
    for (Caller caller : Caller.values()) {
      Node top = device.root().pointer(I, 8);
      Field<Integer> x = top.bitmasked(I, 2).place(Integer.class);
      caller.run(
          device,
          () -> {
            x.set(0, 0);
            x.add(2, 0);
            x.at(4).min(0);
            x.at(6).max(0);
            x.at(8).getAndAdd(0);
            x.at(10).compareAndSet(0, 0);
            x.parent().activate(12);
          });
      assertThat(x.activeIndices())
          .extracting(at -> at.get(0))
          .containsExactly(0, 2, 4, 6, 8, 10, 12);
      assertThat(top.activeCount()).isEqualTo(7);
    }
  }

  @OnEveryDevice
  void anIterationSeesItsOwnActivationsAndDeactivations(Device device) {
    for (Node node : sparseNodes(device, 70)) {
      Field<IVec4> seen = device.field(IVec4.class, 70);
      Field<Integer> x = node.place(Integer.class);
      device.forEach(
          70,
          i -> {
            int activity = node.isActive(i) ? 100 : 0;
            x.set(i, 233);
            activity += node.isActive(i) ? 10 : 0;
            int written = x.get(i);
            node.deactivate(i);
            activity += node.isActive(i) ? 1 : 0;
            int dropped = x.get(i);
            x.add(i, 1);
            seen.set(i, new IVec4(activity, written, dropped, x.get(i)));
          });
      assertThat(seen.toList()).containsOnly(new IVec4(10, 233, 0, 1));
    }
  }

  @OnEveryDevice
  void deactivationDropsAllBelowAndKeepsParents(Device device) {
    for (Caller caller : Caller.values()) {
      Node top = device.root().pointer(I, 2);
      Node middle = top.bitmasked(I, 2);
      Field<Integer> deep = middle.hash(I, 9).pointer(I, 2).place(Integer.class);
      Field<Integer> list = middle.dynamic(J, 50).place(Integer.class);
      deep.set(40, 1);
      list.set(2, 40, 1);
      caller.run(device, () -> middle.deactivate(2));
      assertThat(List.of(top.activeCount(), middle.activeCount())).containsExactly(1L, 0L);
      middle.activate(2);
      assertThat(List.of(deep.activeCount(), list.activeCount())).containsOnly(0L);
      deep.parent().activate(40);
      list.set(2, 41, 2);
      assertThat(List.of(deep.get(40), list.get(2, 40))).containsOnly(0);
    }
  }

  @OnEveryDevice
  void deactivatingAnInactiveCellChangesNothing(Device device) {
    Node top = device.root().pointer(I, 4);
    Node leaf = top.hash(I, 4).bitmasked(I, 4);
    device.forEach(64, leaf::deactivate);
    leaf.deactivate(5);
    assertThat(top.activeCount()).isZero();
  }

  @OnEveryDevice
  void recycledBlocksReadZeroAndTakeNoMoreMemory(Device device) {
    for (Node top : sparseNodes(device, 80)) {
      Field<Integer> x = top.dense(I, 64).place(Integer.class);
      long[] bytes = new long[6];
      for (int round = 0; round < bytes.length; round++) {
        device.forEach(80 * 64, i -> x.add(i, 1));
        assertThat(x.toInts()).containsOnly(1);
        if (round % 2 == 0) {
          top.forEach(i -> top.deactivate(i));
        } else {
          top.deactivateAll();
        }
        bytes[round] = device.stats().bytesInUse();
      }
      // Threads that race for a cell may each take a block, so a pool can grow by one more step.
      assertThat(bytes[5]).isLessThanOrEqualTo(bytes[1] + 4096);
    }
  }

  @OnEveryDevice
  void deactivateAllReachesOnlyWhatIsAtOrBelowANode(Device device) {
    Node top = device.root().pointer(I, 2);
    Node middle = top.dense(I, 2);
    Field<Integer> own = middle.place(Integer.class);
    Field<Integer> below = middle.bitmasked(I, 2).place(Integer.class);
    Field<Integer> beside = top.hash(I, 2).place(Integer.class);
    Field<Integer> dense = device.field(Integer.class, 1);
    List<Field<Integer>> all = List.of(own, below, beside, dense);
    all.forEach(field -> field.set(0, 1));
    middle.deactivateAll();
    assertThat(all).extracting(field -> field.get(0)).containsExactly(1, 0, 1, 1);
    device.root().deactivateAll();
    assertThat(all).extracting(field -> field.get(0)).containsExactly(0, 0, 0, 1);
  }

  @OnEveryDevice
  void aLoopVisitsWhatWasActiveAtLaunch(Device device) {
    Field<Integer> x = device.root().pointer(I, 4).bitmasked(I, 64).place(Integer.class);
    x.set(62, 1);
    for (int step = 0; step < 3; step++) {
      x.forEach(i -> x.add(i + 1, 1));
    }
    assertThat(x.activeValues()).containsExactly(1, 3, 2, 1);
    Field<Integer> count = device.field(Integer.class);
    x.forEach(
        i -> {
          count.add(1);
          x.parent().deactivate(127 - i);
        });
    assertThat(count.get()).isEqualTo(4);
    assertThat(visits(x)).isZero();
  }

  @OnEveryDevice
  void aLoopInAKernelVisitsActiveCellsOfEveryKind(Device device) {
    Node root = device.root();
    for (Node node :
        List.of(
            root.pointer(I, 5).bitmasked(IJ, 3, 70),
            root.hash(IJ, 50).dense(J, 3),
            root.bitmasked(I, 15).dynamic(J, 90))) {
      Field<Integer> x = node.place(Integer.class).withOrigin(-3, 2);
      x.set(-3, 2, 1);
      x.set(4, 40, 20);
      x.set(11, 71, 300);
      double expected = 0;
      for (Index at : x.activeIndices()) {
        expected += x.get(at) + 1000 * at.get(0) + at.get(1);
      }
      Field<Double> totals = device.field(Double.class, 20);
      totals.forEach(
          n -> {
            totals.set(n, x.sum((i, j) -> x.get(i, j) + 1000 * i));
            x.forEach((_, j) -> totals.add(n, (double) j));
          });
      assertThat(totals.toDoubles()).containsOnly(expected);
      assertThat(device.serial(() -> x.activeCount())).isEqualTo(x.activeIndices().size());
    }
  }

  @OnEveryDevice
  void reductionsOverNothingGiveTheirIdentities(Device device) {
    Node empty = device.root().pointer(I, 4);
    Kernel.Term1 one = _ -> 1;
    assertThat(List.of(empty.sum(one), empty.min(one), empty.max(one)))
        .containsExactly(0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
  }

  @OnEveryDevice
  void racingWritesActivateEachBlockOnce(DeviceName name) {
    try (Device device = name.withThreads(5).open()) {
      for (Node top : sparseNodes(device, 10)) {
        Field<Integer> x = top.hash(I, 20).pointer(I, 5).dense(I, 4).place(Integer.class);
        device.forEach(200_000, i -> x.add(i % 4000, 1));
        assertThat(x.toInts()).containsOnly(50);
      }
    }
  }

  @OnEveryDevice
  void aWriteRacingWithDeactivationLeavesNoBlockInTwoCells(DeviceName name) {
    try (Device device = name.withThreads(4).open()) {
      int rounds = name.isCompiled() ? 30 : 1;
      for (Node top : sparseNodes(device, 64)) {
        Node blocks = top.pointer(I, 4);
        Field<Integer> x = blocks.dense(I, 2).place(Integer.class);
        for (int round = 0; round < rounds; round++) {
          device.forEach(
              20_000,
              n -> {
                int mixed = n * 0x9E3779B9;
                if (n % 3 == 0) {
                  top.deactivate(mixed >>> 26);
                } else {
                  x.set(mixed >>> 23, 1);
                }
              });
          assertThat(IntStream.range(0, 512).filter(i -> !top.isActive(i / 8)).map(x::get).sum())
              .as("the sum of inactive cells")
              .isZero();
          blocks.deactivateAll();
          device.forEach(512, i -> x.add(i, i));
          assertThat(x.toInts()).isEqualTo(IntStream.range(0, 512).toArray());
        }
      }
    }
  }
}
