package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.J;
import static dev.weft.tests.layout.Caller.bothThrow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Vec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

class LifetimesTest {
  private static void copy(Field<Float> from, Field<Float> to) {
    to.forEach(i -> to.set(i, from.get(i)));
  }

  private static void assertClosed(Field<?> field) {
    assertThatIllegalStateException()
        .isThrownBy(field::activeCount)
        .withMessageContaining("closed");
  }

  @OnEveryDevice
  void fieldsComeAndGoAfterKernelsHaveRun(Device device) {
    Field<Float> x = device.field(Float.class, 233).named("x");
    Field<Float> y = device.field(Float.class, 233);
    y.fill(7f);
    copy(y, x);
    x.close();
    x.close();
    Field<Float> z = device.field(Float.class, 230);
    assertThatIllegalStateException()
        .isThrownBy(
            () -> {
              copy(y, x);
              device.sync();
            })
        .withMessageContaining("x is closed");
    assertThatIllegalStateException()
        .isThrownBy(
            () -> {
              copy(x, z);
              device.sync();
            })
        .withMessageContaining("x is closed");
    assertThat(z.toFloats()).containsOnly(0);
    copy(y, z);
    assertThat(z.toFloats()).containsOnly(7);
  }

  @OnEveryDevice
  void everyUseOfAClosedFieldThrows(Device device) {
    Field<Vec2> x = device.root().pointer(I, 2).dynamic(J, 2).place(Vec2.class);
    Node blocks = x.parent().parent();
    x.append(0, Vec2.ZERO);
    blocks.close();
    List<Runnable> uses =
        List.of(
            () -> x.get(0, 0),
            () -> x.getOr(9, 9, Vec2.ZERO),
            () -> x.add(0, 0, Vec2.ZERO),
            () -> x.length(0),
            () -> x.fill(Vec2.ZERO),
            () -> x.copyFrom(x),
            () -> x.member(Vec2::x),
            () -> x.withOrigin(1, 1),
            x::toFloats,
            x::activeIndices,
            blocks::deactivateAll,
            () -> blocks.reserve(1),
            () -> blocks.place(Float.class),
            () -> device.describe(blocks));
    for (Runnable use : uses) {
      assertThatIllegalStateException().isThrownBy(use::run).withMessageContaining("is closed");
    }
    bothThrow(device, IllegalStateException.class, "is closed", () -> blocks.activate(0));
  }

  @OnEveryDevice
  void aClosedFieldThatAKernelNeverReachesIsNoFault(Device device) {
    Field<Integer> closed = device.field(Integer.class, 4);
    Field<Integer> x = device.field(Integer.class, 4);
    closed.close();
    x.forEach(i -> x.set(i, x.get(i) == 0 ? 1 : closed.get(i)));
    assertThat(x.toInts()).containsOnly(1);
  }

  @OnEveryDevice
  void closingAViewClosesOnlyTheView(Device device) {
    Field<Vec2> x = device.root().pointer(I, 4).place(Vec2.class);
    Field<Vec2> moved = x.withOrigin(1);
    Field<Float> member = moved.member(Vec2::y);
    x.parent().withOrigin(0).close();
    moved.close();
    bothThrow(device, IllegalStateException.class, "is closed", () -> moved.set(1, Vec2.ZERO));
    member.set(1, 2f);
    assertThat(x.get(0)).isEqualTo(new Vec2(0, 2));
    x.close();
    assertClosed(member);
  }

  @OnEveryDevice
  void aTreeIsFreedWithItsLastOpenField(Device device) {
    Node top = device.root().pointer(I, 4);
    Node branch = top.dense(I, 4);
    Field<Integer> below = branch.bitmasked(I, 2).place(Integer.class);
    Field<Integer> beside = top.place(Integer.class);
    beside.set(1, 5);
    branch.close();
    assertClosed(below);
    assertThat(beside.sum(i -> beside.get(i))).isEqualTo(5);
    beside.close();
    assertThat(device.stats().bytesInUse()).isZero();
  }

  @OnEveryDevice
  void closingATreeReturnsAllItsMemory(Device device) {
    for (int round = 0; round < 300; round++) {
      try (Node tree = device.root().dense(I, 4)) {
        Node blocks = tree.hash(I, 30);
        Field<Integer> x = blocks.pointer(I, 2).dynamic(J, 99).place(Integer.class);
        device.forEach(240, i -> x.set(i, i % 99, i));
        device.forEach(9, blocks::deactivate);
      }
      assertThat(device.stats().bytesInUse()).isZero();
    }
  }

  @OnEveryDevice
  void aTreeIsAllocatedAtFirstUseAndCannotGrowAfterwards(Device device) {
    Node top = device.root().dense(I, 1000);
    Field<Integer> x = top.place(Integer.class);
    assertThat(x.withOrigin(1).shape()).containsExactly(1000);
    assertThat(device.stats().bytesInUse()).isZero();
    Field<Integer> y = top.place(Integer.class);
    device.serial(() -> y.set(1, 1));
    assertThat(device.stats().bytesInUse()).isGreaterThanOrEqualTo(8000);
    assertThatIllegalStateException()
        .isThrownBy(() -> top.place(Integer.class))
        .withMessageContaining("This tree is in use");
    assertThatIllegalStateException()
        .isThrownBy(() -> top.dense(J, 2))
        .withMessageContaining("start a new one from the root");
  }

  @OnEveryDevice
  void unreachableTreesMakeRoomForNewOnes(DeviceName name) {
    try (Device device = name.with("memory=20m").open()) {
      Field<Float> view = device.field(Vec2.class, 10).member(Vec2::y);
      view.fill(3f);
      for (int round = 0; round < 10; round++) {
        Field<Float> dropped = device.field(Float.class, 1 << 20);
        device.forEach(10, i -> dropped.set(i, view.get(i)));
      }
      assertThat(view.toFloats()).containsOnly(3);
    }
  }

  @OnEveryDevice
  void aCompiledKernelDoesNotKeepItsFieldsAlive(DeviceName name) {
    try (Device device = name.with("memory=5m").open()) {
      copy(device.field(Float.class, 1 << 20), device.field(Float.class, 1));
      assertThat(device.field(Float.class, 1 << 20).get(0)).isZero();
    }
  }

  @OnEveryDevice
  void closingADeviceClosesItsFieldsAndNoOthers(Device device, Device other) {
    Field<Float> x = device.field(Float.class, 4);
    Field<Float> y = other.field(Float.class, 4);
    assertThat(x.device()).isSameAs(device);
    copy(x, x);
    device.close();
    device.close();
    assertClosed(x);
    x.close();
    assertThatIllegalStateException()
        .isThrownBy(() -> device.field(Float.class))
        .withMessageContaining("The device is closed");
    y.fill(1f);
    assertThat(y.toFloats()).containsOnly(1);
  }

  @OnEveryDevice
  void threadsShareADevice(Device device) throws InterruptedException, ExecutionException {
    Field<Integer> shared = device.root().hash(I, 64).place(Integer.class);
    Callable<Double> work =
        () -> {
          double total = 0;
          for (int round = 0; round < 50; round++) {
            try (Field<Integer> own =
                device.root().pointer(I, 8).dense(I, 8).place(Integer.class)) {
              device.forEach(64, i -> own.set(i, 1));
              own.forEach(i -> shared.add(i, own.get(i)));
              shared.add(round, 0);
              total += own.sum(i -> own.get(i));
            }
          }
          return total;
        };
    try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
      for (Future<Double> result : threads.invokeAll(Collections.nCopies(4, work))) {
        assertThat(result.get()).isEqualTo(50 * 64);
      }
    }
    assertThat(shared.toInts()).containsOnly(200);
  }

  @OnEveryDevice
  void closingWaitsForAnotherThreadsLaunch(Device device) {
    Field<Integer> x = device.root().pointer(I, 100).dense(I, 100).place(Integer.class);
    try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
      Future<?> launches =
          thread.submit(
              () -> {
                while (true) {
                  device.forEach(10_000, i -> x.add(i, 1));
                }
              });
      while (x.get(9999) < 3 && !launches.isDone()) {
        Thread.onSpinWait();
      }
      x.close();
      assertThatThrownBy(launches::get)
          .hasCauseInstanceOf(IllegalStateException.class)
          .hasMessageContaining("is closed");
    }
  }

  @OnEveryDevice
  void oppositeCopiesBetweenDevicesFinish(Device device, Device other)
      throws InterruptedException, ExecutionException {
    Field<Integer> x = device.field(Integer.class, 100);
    Field<Integer> y = other.root().bitmasked(I, 100).place(Integer.class);
    x.fill(1);
    y.copyFrom(x);
    try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
      Future<?> back = thread.submit(() -> IntStream.range(0, 300).forEach(_ -> x.copyFrom(y)));
      IntStream.range(0, 300).forEach(_ -> y.copyFrom(x));
      back.get();
    }
    assertThat(x.toInts()).containsOnly(1);
  }
}
