package dev.weft.tests.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Profile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The {@code cpu} device's options, cache, dumps, profile and threads. */
class RuntimeTest {
  @TempDir Path folder;

  private static void squares(String name) {
    try (Device device = Device.open(name)) {
      Field<Integer> x = device.field(Integer.class, 100);
      x.forEach(i -> x.set(i, i * i));
      assertThat(x.toInts()).isEqualTo(IntStream.range(0, 100).map(i -> i * i).toArray());
      assertThat(device.stats().compilations()).isOne();
    }
  }

  @Test
  void aCachedKernelIsLoadedAndADamagedOneIsCompiledAgain() throws IOException {
    String name = "cpu:cache=" + folder;
    squares(name);
    Path entry = Dumps.files(folder).getFirst();
    byte[] whole = Files.readAllBytes(entry);
    Files.setLastModifiedTime(entry, FileTime.fromMillis(0));
    squares(name);
    assertThat(Files.getLastModifiedTime(entry).toMillis()).isZero();
    byte[] flipped = whole.clone();
    flipped[flipped.length / 4] ^= 1;
    for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, 100), new byte[0])) {
      Files.write(entry, damaged);
      squares(name);
      assertThat(entry).hasBinaryContent(whole);
    }
    squares(name + ",lanes=2");
    assertThat(Dumps.files(folder)).hasSize(2);
  }

  @Test
  void devicesCanFillOneCacheAtOnceAndOneThatCannotBeWrittenIsNoFault() throws IOException {
    IntStream.range(0, 4)
        .mapToObj(
            _ ->
                CompletableFuture.runAsync(
                    () -> squares("cpu:cache=" + folder), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(Dumps.files(folder)).hasSize(1);
    squares("cpu:cache=" + Files.createFile(folder.resolve("a file")));
  }

  @Test
  void aDumpHasEachStageAndIsTheSameEveryTime() throws IOException {
    squares("cpu:dump=" + folder.resolve("first"));
    squares("cpu:dump=" + folder.resolve("second"));
    List<String> stages =
        Dumps.files(folder.resolve("first")).stream()
            .map(file -> file.getFileName().toString().substring(2))
            .toList();
    assertThat(stages)
        .containsExactly(
            "lifted.ir",
            "forwarded.ir",
            "lowered.ir",
            "split.ir",
            "vectorised.ir",
            "emitted.ll",
            "optimised.ll",
            "assembly.s");
    for (String stage : stages) {
      assertThat(Dumps.stage(folder.resolve("first"), stage))
          .isNotBlank()
          .isEqualTo(Dumps.stage(folder.resolve("second"), stage));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "gpu|There is no device \"gpu\"",
        "cpu:threads=0|threads must be a number from 1",
        "cpu:lanes=3|power of two",
        "cpu:speed=9|no option \"speed\"",
        "cpu:threads|not NAME=VALUE",
        "jvm:memory=lots|a size such as 512m"
      })
  void aBadNameSaysWhatIsWrong(String name, String message) {
    assertThatThrownBy(() -> Device.open(name).close())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
  }

  @Test
  void theProfileNamesEachKernelByItsLineAndCountsItsLaunches() {
    try (Device device = Device.open("cpu")) {
      Field<Integer> x = device.field(Integer.class, 100);
      int line = new Throwable().getStackTrace()[0].getLineNumber();
      for (int n = 0; n < 3; n++) {
        x.forEach(i -> x.add(i, 1));
      }
      Profile.Entry entry = device.profile().kernels().getFirst();
      assertThat(entry.name()).isEqualTo("RuntimeTest.java:" + (line + 2));
      assertThat(entry.launches()).isEqualTo(3);
      assertThat(entry.time()).isPositive();
      assertThat(device.profile().toString()).startsWith("kernel").contains(entry.name(), "plain");
    }
  }

  private static List<Thread> workers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("weft-worker"))
        .toList();
  }

  @Test
  @Timeout(60)
  void aSmallLaunchStartsNoWorkerAndIdleWorkersSleepAndEnd() throws InterruptedException {
    List<Thread> others = workers();
    List<Thread> own;
    try (Device device = Device.open("cpu:threads=3")) {
      Field<Integer> x = device.field(Integer.class, 16);
      for (int n = 0; n < 100; n++) {
        x.forEach(i -> x.add(i, 1));
      }
      assertThat(workers()).isSubsetOf(others);
      device.field(Integer.class, 1 << 22).fill(1);
      own = workers().stream().filter(thread -> !others.contains(thread)).toList();
      assertThat(own).hasSize(2);
      while (own.stream().anyMatch(thread -> thread.getState() == Thread.State.RUNNABLE)) {
        Thread.sleep(1);
      }
    }
    for (Thread worker : own) {
      worker.join();
    }
  }

  @Test
  void copiesForManyThreadsStayWithinTheirAllowance() {
    try (Device device = Device.open("cpu:threads=64")) {
      Field<Float> dense = device.field(Float.class, 1 << 20);
      Field<Float> sparse =
          device.root().pointer(Axes.I, 1 << 12).dense(Axes.I, 256).place(Float.class);
      device.forEach(
          1 << 23,
          i -> {
            dense.add((i * 0x9E3779B1) >>> 12, 1f);
            sparse.add((i * 0x9E3779B1) >>> 12, 1f);
          });
      // Each tree has 64 MiB, and a chunk may go half as far again.
      assertThat(device.stats().bytesInUse()).isLessThan(192 << 20);
      assertThat(List.of(dense.sum(i -> dense.get(i)), sparse.sum(i -> sparse.get(i))))
          .containsOnly((double) (1 << 23));
    }
  }

  @Test
  @Timeout(60)
  void whatAnotherThreadStoresInACapturedArrayDuringALaunchIsKept() throws InterruptedException {
    int[] shared = new int[10_000];
    try (Device device = Device.open("cpu");
        Arena arena = Arena.ofShared()) {
      var memory = arena.allocate(ValueLayout.JAVA_INT, 2);
      Thread launcher =
          holdOpen(device, memory, () -> Arrays.setAll(shared, i -> i % 3 == 0 ? shared[i] : i));
      shared[3] = -1;
      ValueLayout.JAVA_INT.varHandle().setVolatile(memory, 4L, 1);
      launcher.join();
    }
    assertThat(shared)
        .isEqualTo(IntStream.range(0, 10_000).map(i -> i == 3 ? -1 : i % 3 == 0 ? 0 : i).toArray());
  }

  /** Starts a kernel, and returns while it waits for the second int of the memory to be set. */
  private static Thread holdOpen(Device device, MemorySegment memory, Kernel.Action afterwards)
      throws InterruptedException {
    Field<Integer> flags = device.wrap(memory, Integer.class, 2);
    Kernel.Action kernel =
        () -> {
          while (flags.at(1).get() == 0) {
            flags.at(0).set(1);
          }
          afterwards.run();
        };
    Thread launcher = Thread.ofPlatform().start(() -> device.serial(kernel));
    while ((int) ValueLayout.JAVA_INT.varHandle().getVolatile(memory, 0L) == 0) {
      Thread.sleep(1);
    }
    return launcher;
  }

  @Test
  @Timeout(60)
  void wrappedMemoryCannotBeFreedUnderARunningKernel() throws InterruptedException {
    Arena arena = Arena.ofShared();
    try (Device device = Device.open("cpu")) {
      var memory = arena.allocate(ValueLayout.JAVA_INT, 2);
      Thread launcher = holdOpen(device, memory, () -> {});
      assertThatThrownBy(arena::close).isInstanceOf(IllegalStateException.class);
      ValueLayout.JAVA_INT.varHandle().setVolatile(memory, 4L, 1);
      launcher.join();
    }
    arena.close();
  }

  @Test
  void aKernelGivesTheSameResultsWhileAnotherWidthIsTried(@TempDir Path dump) {
    try (Device device = Device.open("cpu:threads=2,dump=" + dump)) {
      int n = 1 << 14;
      Field<Integer> weights = device.field(Integer.class, n + 64);
      Field<Integer> sums = device.field(Integer.class, n);
      weights.copyFrom(IntStream.range(0, n + 64).map(e -> e * e % 61).toArray());
      int[] expected = new int[n];
      Arrays.setAll(expected, i -> IntStream.range(i, i + i % 64).map(e -> e * e % 61).sum());
      // The other width has a dump of its own, and the trial takes some 350 chunks after that.
      for (int after = 0; after < 40; after += dump.toFile().list().length > 1 ? 1 : 0) {
        sums.forEach(
            i -> {
              int[] parts = new int[64];
              for (int e = i; e < i + i % 64; e++) {
                parts[weights.get(e)] += weights.get(e);
              }
              sums.set(i, 0);
              for (int part : parts) {
                sums.add(i, part);
              }
            });
        assertThat(Arrays.mismatch(sums.toInts(), expected)).isNegative();
      }
    }
  }
}
