package dev.weft.tests.gpu;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.J;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Profile;
import dev.weft.math.Index;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Launches are queued, and what goes wrong in one is put right, or thrown, later. */
class QueueTest {
  @OnGpus
  void aSparseSimulationStepReadsNothingBack(DeviceName name) {
    try (var watched = new Watched(name)) {
      Device device = watched.device;
      Node blocks = device.root().pointer(IJ, 32);
      Field<Integer> grid = blocks.dense(IJ, 4).place(Integer.class);
      Field<Integer> members = device.root().dense(I, 16).dynamic(J, 4096).place(Integer.class);
      Field<Long> total = device.field(Long.class);
      for (int step = 0; step < 20; step++) {
        int reach = 6 * (step + 1);
        blocks.deactivateAll();
        device.forEach(16, cell -> members.clearList(cell));
        device.forEach(
            reach,
            reach,
            (i, j) -> {
              grid.add(i, j, 1);
              members.append(i % 16, j);
            });
        grid.forEach((i, j) -> total.add((long) grid.get(i, j)));
        members.forEach((_, _) -> total.add(1L));
      }
      assertThat(watched.reads).isZero();
      assertThat(total.get())
          .isEqualTo(2L * IntStream.rangeClosed(1, 20).map(step -> 36 * step * step).sum());
      assertThat(device.profile().kernels())
          .extracting(Profile.Entry::growth)
          .contains(Profile.Growth.PROBED)
          .doesNotContain(Profile.Growth.UNDONE);
    }
  }

  @OnGpus
  void launchesBehindAFaultDoNothing(Device device) {
    Node top = device.root().pointer(I, 8);
    Field<Integer> x = top.dense(I, 8).place(Integer.class);
    Field<Integer> visits = device.field(Integer.class);
    Runnable count = () -> x.forEach(_ -> visits.add(1));
    x.set(3, 7);
    count.run();
    device.forEach(1, i -> visits.add(100 / i));
    top.deactivateAll();
    device.forEach(64, i -> x.set(i, 1));
    count.run();
    assertThatThrownBy(device::sync).isInstanceOf(ArithmeticException.class);
    assertThat(List.of(visits.get(), x.get(3), x.get(63))).containsExactly(8, 7, 0);
    count.run();
    assertThat(visits.get()).isEqualTo(16);
  }

  @OnGpus
  void aFaultGoesToItsOwnThreadAndDropsNoOtherThreadsLaunch(Device device) throws Exception {
    Field<Integer> x = device.root().pointer(I, 4096).dense(I, 2).place(Integer.class);
    Field<Integer> visits = device.field(Integer.class);
    Runnable count = () -> x.forEach(_ -> visits.add(1));
    Runnable fault = () -> device.forEach(1, i -> visits.add(100 / i));
    try (ExecutorService other = Executors.newSingleThreadExecutor()) {
      // The pool runs short, so it is grown by the other thread's wait.
      device.forEach(8192, i -> x.set(i, 1));
      other.submit(fault).get();
      other.submit(count).get();
      count.run();
      assertThat(visits.get()).isEqualTo(8192);
      assertThat(x.sum(i -> x.get(i))).isEqualTo(8192);
      assertThatThrownBy(other.submit(device::sync)::get)
          .hasCauseInstanceOf(ArithmeticException.class);
      other.submit(count).get();
      other.submit(fault).get();
      assertThat(visits.get()).isEqualTo(2 * 8192);
      assertThatThrownBy(device::close).isInstanceOf(ArithmeticException.class);
    }
  }

  @OnGpus
  void theFaultOfAThreadThatHasEndedGoesToWhoeverWaitsNext(Device device) throws Exception {
    Field<Integer> x = device.field(Integer.class, 8);
    int[] copied = new int[8];
    for (Runnable wait : List.<Runnable>of(device::sync, x::toInts, () -> x.sum(i -> x.get(i)))) {
      Thread.ofVirtual().start(() -> device.forEach(1, i -> x.add(0, 100 / i))).join();
      x.forEach(i -> x.add(i, 1));
      x.forEach(i -> copied[i] = x.get(i));
      assertThatThrownBy(wait::run).isInstanceOf(ArithmeticException.class);
      device.sync();
    }
    assertThat(copied).containsOnly(3);
  }

  @OnGpus
  void aFaultArrivesAtAHostReadOrAClose(DeviceName name) {
    Device device = name.open();
    Field<Integer> x = device.field(Integer.class, 4);
    Field<Integer> other = device.field(Integer.class, 4);
    Runnable fault = () -> device.forEach(5, i -> x.set(i, i));
    for (Runnable action :
        List.<Runnable>of(() -> other.get(0), other::toInts, other::close, device::close)) {
      fault.run();
      assertThatThrownBy(action::run).isInstanceOf(IndexOutOfBoundsException.class);
    }
    assertThat(device.stats().bytesInUse()).isZero();
  }

  @OnGpus
  void aLaunchThatIsRunAgainSeesTheArrayAsItWas(Device device) {
    Field<Integer> x = device.root().hash(I, 1 << 20).place(Integer.class);
    int[] keys = new int[500];
    for (int round = 0; round < 3; round++) {
      int first = 1000 * round;
      Arrays.setAll(keys, k -> first + k);
      device.forEach(keys.length, k -> x.add(keys[k], k + 1));
    }
    Arrays.fill(keys, 0);
    assertThat(x.activeCount()).isEqualTo(1500);
    assertThat(List.of(x.get(0), x.get(1007), x.get(2499))).containsExactly(1, 8, 500);
  }

  @OnGpus
  void activationsThatDependOnTheLaunchItselfAreUndoneAndRunAgain(Device device) {
    Field<Integer> next = device.field(Integer.class);
    Field<Integer> x = device.root().pointer(I, 4096).dense(I, 2).place(Integer.class);
    device.forEach(5000, _ -> x.add(next.at().getAndAdd(1), 1));
    assertThat(next.get()).isEqualTo(5000);
    assertThat(x.activeValues()).hasSize(5000).containsOnly(1);
    assertThat(device.profile().kernels())
        .extracting(Profile.Entry::growth)
        .containsExactly(Profile.Growth.UNDONE);
  }

  @OnGpus
  void aProbeActivatesNothingPastAFault(Device device) {
    Field<Integer> x = device.root().pointer(I, 8).place(Integer.class);
    device.forEach(
        1,
        i -> {
          x.set(i, 1);
          x.set(i + 1, 1 / i);
        });
    assertThatThrownBy(device::sync).isInstanceOf(ArithmeticException.class);
    assertThat(x.activeIndices()).containsExactly(Index.of(0));
  }

  @OnGpus
  void norPastAThrowThatItCannotForesee(Device device) {
    Field<Integer> counter = device.field(Integer.class);
    Field<Integer> x = device.root().pointer(I, 8).place(Integer.class);
    assertThatThrownBy(
            () -> {
              device.forEach(
                  8,
                  i -> {
                    if (counter.at().getAndAdd(1) >= 0) {
                      throw new UnsupportedOperationException();
                    }
                    x.set(i, 1);
                  });
              device.sync();
            })
        .isInstanceOf(UnsupportedOperationException.class);
    assertThat(x.activeIndices()).isEmpty();
  }

  @OnGpus
  void aPoolThatIsNearlyAsLargeAsItsNodeCanStillGrow(Device device) {
    Node top = device.root().pointer(I, 1000);
    Field<Integer> x = top.dense(I, 4).place(Integer.class);
    top.reserve(995);
    device.forEach(1000, i -> x.set(4 * i, 1));
    device.forEach(
        1000,
        i -> {
          top.deactivate(i);
          x.set(4 * i, 2);
        });
    assertThat(x.sum(i -> x.get(i))).isEqualTo(2000);
  }

  @OnGpus
  void oneCellCanBeDroppedAndMadeManyTimesInALaunch(Device device) {
    Node top = device.root().pointer(I, 2);
    Field<Integer> x = top.dense(I, 4).place(Integer.class);
    int rounds = 200;
    device.serial(
        () -> {
          for (int round = 0; round < rounds; round++) {
            top.deactivate(0);
            x.add(round % 4, round);
          }
        });
    assertThat(x.toInts()).containsExactly(0, 0, 0, 199, 0, 0, 0, 0);
    assertThat(device.stats().bytesInUse()).isLessThan(1 << 20);
  }

  @OnGpus
  void keysThatComeAndGoDoNotGrowTheTable(Device device) {
    Field<Integer> x = device.root().hash(I, 1 << 30).place(Integer.class);
    long early = 0;
    for (int step = 0; step < 60; step++) {
      int first = 100 * step;
      x.forEach(i -> x.parent().deactivate(i));
      device.forEach(100, i -> x.set(first + i, 1));
      early = step == 10 ? device.stats().bytesInUse() : early;
    }
    assertThat(x.activeIndices()).hasSize(100).startsWith(Index.of(5900));
    assertThat(device.stats().bytesInUse()).isLessThanOrEqualTo(2 * early);
  }

  @OnGpus
  void aSumIsTheSameHoweverItsCellsWereActivated(Device device) {
    Set<Double> sums = new HashSet<>();
    for (int multiplier : new int[] {1, 7, 1001}) {
      Field<Double> x = device.root().hash(I, 1 << 12).dense(I, 4).place(Double.class);
      device.forEach(
          1 << 14,
          n -> {
            int i = n * multiplier & (1 << 14) - 1;
            x.set(i, (i % 3 - 1.0) * i * i * i * i * i / 7);
          });
      sums.add(x.sum(i -> x.get(i)));
    }
    assertThat(sums).hasSize(1);
  }

  @OnGpus
  void aLoopIsRunToItsEndOrThrows(Device device) {
    Field<Integer> x = device.field(Integer.class, 8);
    int turns = 200_000;
    x.forEach(
        i -> {
          int hash = i;
          for (int turn = 0; turn < turns; turn++) {
            hash = 31 * hash + turn;
          }
          x.set(i, hash);
        });
    Throwable cut = catchThrowable(device::sync);
    if (cut == null) {
      assertThat(x.get(3))
          .isEqualTo(IntStream.range(0, turns).reduce(3, (hash, turn) -> 31 * hash + turn));
    } else {
      assertThat(cut)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll("QueueTest.java", "cut the loops", "newer driver");
    }
    x.fill(5);
    assertThat(x.toInts()).containsOnly(5);
  }

  @OnGpus
  void aLostDeviceSaysSoAndCloses(DeviceName name) {
    try (var watched = new Watched(name)) {
      Field<Integer> x = watched.device.field(Integer.class, 4);
      x.fill(1);
      watched.lost = true;
      assertThatThrownBy(watched.device::sync)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("was lost");
      assertThatThrownBy(x::toInts).hasMessageContaining("was lost");
      watched.device.close();
      assertThat(watched.closed).isTrue();
    }
  }

  @OnGpus
  void aCardThatIsNotThereIsNamed(DeviceName name) {
    assertThatThrownBy(() -> Device.open(name.kind() + ":63"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("no card 63");
  }
}
