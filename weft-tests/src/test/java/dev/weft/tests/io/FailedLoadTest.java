package dev.weft.tests.io;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.J;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Quant;
import dev.weft.io.Checkpoint;
import dev.weft.io.FileFormatException;
import dev.weft.io.Images;
import dev.weft.io.Npy;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A load that fails, at whatever point, leaves its fields as they were. */
class FailedLoadTest {
  @TempDir Path folder;

  /** Fields of each kind that is undone in its own way. */
  private static Map<String, Field<?>> state(Device device, int cells, int value) {
    Field<Integer> step = device.field(Integer.class);
    Field<Float> fine = device.root().pointer(I, 64).bitmasked(I, 4).place(Quant.fixed(32, 1));
    Field<Integer> lists = device.root().hash(I, 8).dynamic(J, 1 << 20).place(Integer.class);
    step.set(value);
    fine.steps(0).set(0, (1 << 30) + value);
    fine.steps(0).set(4 * value, value);
    lists.append(value, value);
    device.forEach(cells, n -> lists.set(0, n, n + value));
    device.seed(value);
    return new TreeMap<>(Map.of("a", step, "fine", fine, "lists", lists));
  }

  private static List<Object> seen(Map<String, Field<?>> state) {
    Field<?> fine = state.get("fine");
    return List.of(
        state.values().stream().map(Samples::stateOf).toList(),
        fine.steps(0).activeValues(),
        fine.device().randomState());
  }

  @OnCompiledDevices
  void aRestoreThatRunsOutOfMemory(DeviceName name) throws IOException {
    Path path = folder.resolve("state.npz");
    try (Device roomy = name.open()) {
      Checkpoint.save(path, state(roomy, 1 << 19, 1));
    }
    // One runs short while the list grows, and the other after that.
    for (String limit : List.of("memory=2m", "memory=5500k")) {
      try (Device small = name.with(limit).open()) {
        Map<String, Field<?>> state = state(small, 20, 2);
        List<Object> before = seen(state);
        assertThatThrownBy(() -> Checkpoint.restore(path, state))
            .hasMessageContaining("Out of device memory")
            .hasNoSuppressedExceptions();
        assertThat(seen(state)).isEqualTo(before);
      }
    }
  }

  @OnCompiledDevices
  void anArrayOrAnImageThatRunsOutOfMemory(DeviceName name) throws IOException {
    try (Device roomy = name.open();
        Device small = name.with("memory=3m").open()) {
      Field<Float> full = roomy.field(Float.class, 1024, 1024);
      full.fill(1f);
      Npy.save(folder.resolve("full.npy"), full);
      Images.save(folder.resolve("full.png"), full);
      Field<Float> target = small.root().pointer(IJ, 64).dense(IJ, 16).place(Float.class);
      target.set(0, 0, 7f);
      List<Object> before = Samples.stateOf(target);
      assertThatThrownBy(() -> Npy.load(folder.resolve("full.npy"), target))
          .hasMessageContaining("Out of device memory");
      assertThatThrownBy(() -> Images.load(folder.resolve("full.png"), target))
          .hasMessageContaining("Out of device memory");
      assertThat(Samples.stateOf(target)).isEqualTo(before);
    }
  }

  /** Does something to the loading thread or its file as soon as a condition holds. */
  private static Thread when(BooleanSupplier condition, Runnable action) {
    return Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              while (!Thread.currentThread().isInterrupted()) {
                if (condition.getAsBoolean()) {
                  action.run();
                  return;
                }
              }
            });
  }

  /** Memory that another thread can watch, to act once a load has begun to write. */
  private static MemorySegment watchable(Arena arena, int ints) {
    return arena.allocate(4L * ints, 64);
  }

  @Test
  void anInterruptedRestore() throws Exception {
    Path path = folder.resolve("state.npz");
    Thread loader = Thread.currentThread();
    try (Arena arena = Arena.ofShared();
        Device device = Device.open("cpu")) {
      MemorySegment first = watchable(arena, 1);
      Field<Integer> flag = device.wrap(first, Integer.class, 1);
      Map<String, Field<?>> saved = state(device, 1 << 20, 1);
      saved.put("flag", flag);
      flag.set(0, 1);
      Checkpoint.save(path, saved);
      Map<String, Field<?>> state = state(device, 20, 2);
      state.put("flag", flag);
      flag.set(0, 2);
      List<Object> before = seen(state);
      // The flag is written before the long list, and after the other fields.
      Thread other = when(() -> first.get(JAVA_INT, 0) == 1, loader::interrupt);
      Throwable failure = catchThrowable(() -> Checkpoint.restore(path, state));
      other.interrupt();
      while (other.isAlive()) {
        Thread.onSpinWait();
      }
      boolean pending = Thread.interrupted();
      assumeTrue(failure != null, "the restore ended before the other thread ran");
      assertThat(failure).isInstanceOf(CancellationException.class).hasNoSuppressedExceptions();
      assertThat(pending).isTrue();
      assertThat(seen(state)).isEqualTo(before);
    }
  }

  @Test
  void aFileThatIsCutShortWhileItIsRead() throws Exception {
    Path path = folder.resolve("large.npy");
    int count = 1 << 24;
    try (Arena arena = Arena.ofShared();
        Device device = Device.open("cpu");
        var file = new RandomAccessFile(path.toFile(), "rw")) {
      MemorySegment memory = watchable(arena, count);
      Field<Integer> field = device.wrap(memory, Integer.class, count);
      field.fill(-1);
      Npy.save(folder.resolve("whole.npy"), field);
      Files.write(path, Files.readAllBytes(folder.resolve("whole.npy")));
      // Too much to keep in memory, and with stretches of zeros.
      field.forEach(i -> field.set(i, i / 1_000_000 % 2 == 1 ? i : 0));
      Thread other = when(() -> memory.get(JAVA_INT, 0) == -1, () -> empty(file));
      Throwable failure = catchThrowable(() -> Npy.load(path, field));
      other.interrupt();
      other.join();
      assumeTrue(failure != null, "the load ended before the other thread ran");
      assertThat(failure).isInstanceOf(FileFormatException.class).hasMessageContaining("truncated");
      assertThat(field.sum(i -> field.get(i) == (i / 1_000_000 % 2 == 1 ? i : 0) ? 0 : 1)).isZero();
    }
  }

  private static void empty(RandomAccessFile file) {
    try {
      file.setLength(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
