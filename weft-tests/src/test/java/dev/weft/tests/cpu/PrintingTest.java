package dev.weft.tests.cpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.Tape;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Printing runs the user's own code in the middle of a launch. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PrintingTest {
  private static final class Label {
    private final Supplier<Object> text;

    Label(Supplier<Object> text) {
      this.text = text;
    }

    @Override
    public String toString() {
      return String.valueOf(text.get());
    }
  }

  /** The lines that an action prints, while its thread holds the stream's lock. */
  private static List<String> printed(Runnable action) {
    var bytes = new ByteArrayOutputStream();
    var stream = new PrintStream(bytes, true, UTF_8);
    PrintStream original = System.out;
    System.setOut(stream);
    try {
      synchronized (stream) {
        action.run();
      }
    } finally {
      System.setOut(original);
    }
    return bytes.toString(UTF_8).lines().toList();
  }

  @Test
  void helpersPrintWhatNeedsTheLaunchingThreadsLocks() {
    try (Device device = Device.open("cpu:threads=4")) {
      Field<Integer> value = device.field(Integer.class);
      value.set(7);
      var label = new Label(() -> value.get());
      List<String> lines =
          printed(() -> device.forEach(50_000, i -> System.out.println(label + " " + i)));
      assertThat(lines.stream().distinct().filter(line -> line.startsWith("7 ")).count())
          .isEqualTo(lines.size())
          .isEqualTo(50_000);
    }
  }

  /** Runs an action while each write to {@code System.out} runs a hook. */
  private static void whileEachPrint(Runnable hook, Runnable action) {
    PrintStream original = System.out;
    System.setOut(
        new PrintStream(OutputStream.nullOutputStream()) {
          @Override
          public void print(@Nullable Object text) {
            hook.run();
          }

          @Override
          public void println(@Nullable String text) {
            hook.run();
          }
        });
    try {
      action.run();
    } finally {
      System.setOut(original);
    }
  }

  private static Runnable onAnotherThread(Runnable work) {
    return () -> CompletableFuture.runAsync(work, Thread.ofPlatform()::start).join();
  }

  /** Large enough that freeing it gives its pages back, so that a later write would be fatal. */
  private static final int LARGE = 9 << 20;

  private static void printAndFill(Field<Float> x) {
    x.forEach(
        i -> {
          if (i == 0) {
            System.out.println("filling");
          }
          x.set(i, 1f);
        });
  }

  @OnEveryDevice
  void aStreamMayCloseWhatTheKernelWrites(DeviceName name) {
    List<Function<Field<Float>, Runnable>> closers =
        List.of(
            x -> x::close,
            x -> x.parent()::close,
            x -> x.device().root()::close,
            x -> x.device()::close);
    for (var closer : closers) {
      try (Device device = name.open()) {
        Field<Float> x = device.field(Float.class, LARGE);
        Throwable thrown =
            catchThrowable(() -> whileEachPrint(closer.apply(x), () -> printAndFill(x)));
        // Only the jvm device prints in the middle of the iteration, which then finds x closed.
        if (thrown != null) {
          assertThat(name.isCompiled()).isFalse();
          assertThat(thrown).hasMessageContaining("closed");
        }
        assertThatThrownBy(() -> x.get(0)).hasMessageContaining("closed");
        assertThat(device.stats().bytesInUse()).isZero();
      }
    }
  }

  @OnCompiledDevices
  void aStreamSeesTheWholeLaunchAndMayChangeAnythingFromAnyThread(Device device) {
    Node blocks = device.root().pointer(Axes.I, 1 << 10);
    Field<Integer> x = blocks.dense(Axes.I, 16).place(Integer.class);
    int[] marks = new int[3000];
    List<Double> seen = new ArrayList<>();
    Runnable meddle =
        () -> {
          if (x.activeCount() > 0) {
            seen.add(x.sum(i -> x.get(i)) + Arrays.stream(marks).sum());
            blocks.deactivateAll();
            blocks.reserve(1 << 10);
          }
        };
    Runnable launch =
        () ->
            device.forEach(
                marks.length,
                i -> {
                  System.out.println("at " + i);
                  x.set(i, 1);
                  marks[i] += 1;
                });
    whileEachPrint(onAnotherThread(meddle), launch);
    whileEachPrint(meddle, launch);
    whileEachPrint(meddle, () -> device.aside(launch::run));
    assertThat(seen).containsExactly(6000.0, 9000.0, 12000.0);
  }

  @OnCompiledDevices
  void anotherThreadMayCloseTheDeviceUnderWrappedMemory(DeviceName name) {
    try (Device device = name.open();
        Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(ValueLayout.JAVA_FLOAT, 1000);
      Field<Float> x = device.wrap(memory, Float.class, 1000);
      whileEachPrint(onAnotherThread(device::close), () -> printAndFill(x));
      assertThat(memory.toArray(ValueLayout.JAVA_FLOAT)).containsOnly(1f);
    }
  }

  @OnCompiledDevices
  void aStreamMayCloseAFieldUnderATape(Device device) {
    Field<Float> x = device.field(Float.class, LARGE);
    try (Tape _ = device.tape()) {
      whileEachPrint(x::close, () -> printAndFill(x));
    }
    assertThat(device.stats().bytesInUse()).isLessThan(LARGE);
  }

  @OnCompiledDevices
  void aCapturedListMayCloseWhatTheLaunchHasAlreadyRead(Device device) {
    Field<Float> x = device.field(Float.class, LARGE);
    boolean[] armed = {false};
    List<Float> values =
        new AbstractList<>() {
          @Override
          public Float get(int index) {
            if (armed[0]) {
              x.close();
              device.close();
            }
            return 1f;
          }

          @Override
          public int size() {
            return 1;
          }
        };
    List<Float> view = Collections.unmodifiableList(values);
    Runnable launch = () -> x.forEach(i -> x.set(i, x.get(i) + view.get(0)));
    launch.run();
    armed[0] = true;
    launch.run();
    assertThatThrownBy(device::sync).hasMessageContaining("The device is closed");
  }

  @Test
  void aKernelThatNeverEndsIsHeardAndStopsWhenItsStreamThrows() {
    try (Device device = Device.open("cpu")) {
      Field<Integer> done = device.field(Integer.class);
      Runnable refuse =
          () -> {
            throw new UnsupportedOperationException("enough");
          };
      Kernel.Action chatter =
          () -> {
            while (done.get() == 0) {
              System.out.println("waiting");
            }
          };
      assertThatThrownBy(() -> whileEachPrint(refuse, () -> device.serial(chatter)))
          .hasMessage("enough");
      assertThat(device.serial(() -> done.get() + 1)).isOne();
    }
  }
}
