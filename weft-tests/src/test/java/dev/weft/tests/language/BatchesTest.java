package dev.weft.tests.language;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import dev.weft.Tape;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.OnGpus;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A batch changes the time that launches take, and nothing else. */
class BatchesTest {
  /** Enough for a launch to be worth holding. */
  private static final int CELLS = 70_000;

  private static Field<Integer> counted(Device device) {
    Field<Integer> x = device.field(Integer.class, CELLS);
    x.forEach(i -> x.set(i, i));
    return x;
  }

  private static void bump(Field<Integer> x) {
    x.forEach(i -> x.add(i, 1));
  }

  @OnEveryDevice
  void capturedValuesAreReadWhenALaunchIsCalled(Device device) {
    Field<Integer> x = counted(device);
    int[] by = {1};
    int[] table = new int[CELLS];
    device.batch(
        () -> {
          for (int step = 0; step < 3; step++) {
            x.forEach(i -> x.add(i, by[0]));
            x.forEach(i -> x.add(i, table[i]));
            by[0] *= 10;
            table[5] += 1000;
          }
        });
    assertThat(x.get(5)).isEqualTo(5 + 111 + 3000);
  }

  @OnEveryDevice
  void theHostSeesWhatLaunchesWriteOutsideFields(Device device) {
    Field<Integer> x = counted(device);
    int[] out = new int[CELLS];
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(4L * CELLS, 4);
      Field<Integer> wrapped = device.wrap(memory, Integer.class, CELLS);
      device.batch(
          () -> {
            bump(x);
            x.forEach(i -> out[i] = x.get(i));
            assertThat(out[7]).isEqualTo(8);
            bump(x);
            wrapped.copyFrom(x);
            assertThat(memory.getAtIndex(ValueLayout.JAVA_INT, 7)).isEqualTo(9);
          });
    }
  }

  @OnEveryDevice
  void aFaultLeavesEarlierLaunchesWholeAndLaterOnesUnbegun(DeviceName name) {
    try (Device device = name.isCompiled() ? name.with("batches=eager").open() : name.open()) {
      Field<Integer> x = counted(device);
      Field<Integer> y = device.field(Integer.class, CELLS).named("shifted");
      assertThatThrownBy(
              () ->
                  device.batch(
                      () -> {
                        bump(x);
                        bump(x);
                        y.forEach(i -> y.set(i + 1, x.get(i)));
                        bump(x);
                        x.fill(0);
                      }))
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("shifted");
      assertThat(x.toInts()).isEqualTo(IntStream.range(2, CELLS + 2).toArray());
    }
  }

  @OnEveryDevice
  void theHostsOwnExceptionLeavesItsLaunchesDone(Device device) {
    Field<Integer> x = counted(device);
    var own = new ArithmeticException();
    assertThatThrownBy(
            () ->
                device.batch(
                    () -> {
                      device.batch(() -> bump(x));
                      bump(x);
                      throw own;
                    }))
        .isSameAs(own);
    assertThat(x.get(0)).isEqualTo(2);
  }

  @OnCompiledDevices
  void anInterruptStopsTheNextLaunchAndNoEarlierOne(Device device) {
    Field<Integer> x = counted(device);
    assertThatThrownBy(
            () ->
                device.batch(
                    () -> {
                      bump(x);
                      bump(x);
                      Thread.currentThread().interrupt();
                      bump(x);
                    }))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(x.get(0)).isEqualTo(2);
  }

  @OnEveryDevice
  void anotherThreadCanUseTheDeviceAndSeesEarlierLaunches(Device device) {
    Field<Integer> x = counted(device);
    device.batch(
        () -> {
          bump(x);
          assertThat(CompletableFuture.supplyAsync(() -> x.get(0)).join()).isEqualTo(1);
          bump(x);
          CompletableFuture.runAsync(
                  () -> device.batch(() -> x.forEach(i -> x.set(i, 10 * x.get(i)))))
              .join();
          bump(x);
        });
    assertThat(x.get(0)).isEqualTo(21);
  }

  @OnGpus
  void anotherThreadDoesNotRunWhatWasHeldBehindAFault(Device device) {
    Field<Integer> x = counted(device);
    Field<Integer> y = device.field(Integer.class, 10);
    assertThatThrownBy(
            () ->
                device.batch(
                    () -> {
                      x.forEach(i -> y.set(x.get(i), 1));
                      bump(x);
                      assertThat(CompletableFuture.supplyAsync(() -> x.get(0)).join()).isZero();
                    }))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThat(x.get(0)).isZero();
  }

  @OnEveryDevice
  void threadsThatBatchAtOnceLoseNothing(Device device) {
    Field<Integer> x = counted(device);
    Runnable steps = () -> device.batch(() -> IntStream.range(0, 30).forEach(_ -> bump(x)));
    Stream.generate(() -> CompletableFuture.runAsync(steps, Thread.ofPlatform()::start))
        .limit(3)
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(x.toInts()).isEqualTo(IntStream.range(90, CELLS + 90).toArray());
  }

  @OnEveryDevice
  void aThreadThatWaitsForTheDeviceCanBeInterrupted(Device device) throws Exception {
    Field<Integer> x = counted(device);
    var waiter =
        new FutureTask<>(
            () ->
                assertThatThrownBy(() -> x.get(0)).isInstanceOf(CancellationException.class) != null
                    && Thread.interrupted());
    device.aside(
        () -> {
          Thread.ofPlatform().start(waiter).interrupt();
          assertThat(waiter.get(30, TimeUnit.SECONDS)).isTrue();
        });
  }

  @OnCompiledDevices
  void aTapeSeesLaunchesInsideAndRoundABatch(Device device) {
    Field<Float> x = device.field(Float.class, CELLS);
    Field<Float> y = device.field(Float.class, CELLS);
    Field<Float> loss = device.field(Float.class);
    device.batch(
        () -> {
          x.fill(3f);
          try (Tape tape = device.tape()) {
            tape.watch(x);
            device.batch(
                () -> {
                  y.forEach(i -> y.set(i, x.get(i) * x.get(i)));
                  y.forEach(i -> loss.add(y.get(i)));
                });
            tape.backward(loss);
            assertThat(tape.gradient(x).toFloats()).containsOnly(6f);
          }
        });
  }

  @OnEveryDevice
  void fieldsThatAreClosedInsideNeedNoMoreMemoryThanWithout(DeviceName name) {
    try (Device device = name.with("memory=1m").open()) {
      Field<Float> x = device.field(Float.class, CELLS);
      long before = device.stats().bytesInUse();
      device.batch(
          () -> {
            for (int step = 0; step < 20; step++) {
              try (Field<Float> next = device.field(Float.class, CELLS)) {
                next.forEach(i -> next.set(i, x.getClamped(i - 1) + 1));
                x.forEach(i -> x.set(i, next.getClamped(i + 1)));
              }
            }
            assertThatThrownBy(() -> device.field(Float.class, 1 << 20))
                .hasMessageContaining("Out of device memory");
          });
      assertThat(x.toFloats()).containsOnly(20f);
      assertThat(device.stats().bytesInUse()).isEqualTo(before);
    }
  }

  @OnCompiledDevices
  void aKernelCanBeEvictedAndTheDeviceClosedInside(DeviceName name) {
    Device device = name.with("kernels=1").open();
    Field<Integer> x = counted(device);
    device.batch(
        () -> {
          bump(x);
          x.forEach(i -> x.set(i, 2 * x.get(i)));
          bump(x);
          assertThat(x.get(3)).isEqualTo(9);
          bump(x);
          device.close();
        });
    assertThatThrownBy(() -> device.batch(() -> {})).hasMessageContaining("closed");
  }

  @OnCompiledDevices
  void elementwiseLaunchesBecomeOneKernelAndDeadOnesGo(DeviceName name) {
    try (Device device = name.with("batches=eager").open()) {
      Field<Integer> x = counted(device);
      Field<Integer> y = device.field(Integer.class, CELLS);
      device.batch(
          () -> {
            y.fill(-1);
            try (Field<Integer> between = device.field(Integer.class, CELLS)) {
              between.copyFrom(x);
              bump(between);
              y.forEach(i -> y.set(i, 2 * between.get(i)));
            }
          });
      assertThat(y.toInts()).isEqualTo(IntStream.range(0, CELLS).map(i -> 2 * i + 2).toArray());
      assertThat(device.profile().kernels()).noneMatch(kernel -> kernel.time().isNegative());
      assertThat(device.profile().toString())
          .containsPattern("dropped +1 ")
          .containsPattern("fused +3 .*: 1 field is not stored");
    }
  }

  @OnCompiledDevices
  void theProfileSaysWhyALaunchWasNotHeld(Device device) {
    Field<Integer> x = counted(device);
    Field<Integer> y = device.field(Integer.class, CELLS);
    device.batch(
        () -> {
          y.forEach(i -> y.set(i, x.get(x.get(i))));
          x.forEach(i -> y.add(i / 2, 1));
          y.forEach(
              i -> {
                for (int rest = x.get(i); rest > 0; rest /= 2) {
                  y.add(i, 1);
                }
              });
        });
    assertThat(device.profile().batches())
        .extracting(Profile.Batched::note)
        .containsExactly(
            "it may fault: an index, a condition or an enum depends on data, or is out of range",
            "it has atomic updates: to shared or packed cells, or exact adds",
            "it has a loop that only data can end");
  }

  @OnCompiledDevices
  void exactAddsStayExactInAChain(DeviceName name) {
    try (Device device = name.with("exact=on").with("batches=eager").open()) {
      Field<Float> a = device.field(Float.class, CELLS);
      Field<Float> b = device.field(Float.class, CELLS);
      device.batch(
          () -> {
            a.fill(0.1f);
            a.forEach(
                i -> {
                  a.add(i, 1e4f);
                  a.add(i, -1e4f);
                });
            b.copyFrom(a);
          });
      assertThat(b.toFloats()).containsOnly(0.1f);
      assertThat(device.profile().kernels())
          .extracting(Profile.Entry::name)
          .contains("fill", "copyFrom");
    }
  }

  @OnEveryDevice
  void aTableThatChangesToReachTooFarFaults(Device device) {
    Field<Integer> x = counted(device);
    Field<Integer> y = device.field(Integer.class, CELLS - 2);
    int[] offsets = {0, 1, 2};
    Runnable steps =
        () -> {
          for (int step = 0; step < 3; step++) {
            y.forEach(i -> y.add(i, x.get(i + offsets[i % 3])));
            offsets[step] += step == 0 ? 1 : 5;
          }
        };
    assertThatThrownBy(() -> device.batch(steps)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThat(y.get(0)).isBetween(1, 2);
  }
}
