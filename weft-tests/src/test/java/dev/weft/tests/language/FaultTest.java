package dev.weft.tests.language;

import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec2;
import static dev.weft.tests.language.Kernels.faults;
import static dev.weft.tests.language.Kernels.nextLine;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.math.IVec2;
import dev.weft.math.Vec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToIntFunction;

class FaultTest {
  static final class Diverged extends RuntimeException {
    final int step;

    Diverged(int step, Throwable cause) {
      super("diverged at " + step, cause);
      this.step = step;
    }
  }

  record Positive(int value) {
    Positive {
      if (value <= 0) {
        throw new IllegalArgumentException(value + " is not positive");
      }
    }
  }

  static final class Broken {
    static final int VALUE = Integer.parseInt("broken");

    private Broken() {}
  }

  private static String placeOf(Throwable fault) {
    StackTraceElement frame =
        Arrays.stream(fault.getStackTrace())
            .filter(one -> one.getClassName().startsWith(FaultTest.class.getName()))
            .findFirst()
            .orElseThrow();
    return frame.getFileName() + ":" + frame.getLineNumber();
  }

  @OnEveryDevice
  void aBadIndexNamesTheFieldIndexShapeAndLine(Device device) {
    Field<Integer> x = device.field(Integer.class, 4, 7).named("heat");
    String line = nextLine();
    Throwable fault = faults(device, IndexOutOfBoundsException.class, j -> x.set(2, j, 1));
    assertThat(fault).hasMessage("Index (2, 7) is outside heat of shape (4, 7), at " + line);
    assertThat(placeOf(fault)).isEqualTo(line);
  }

  @OnEveryDevice
  void divisionByZeroHasItsLine(Device device) {
    long[] out = new long[8];
    String line = nextLine();
    Throwable fault = faults(device, ArithmeticException.class, i -> out[i] = 8L % (i - 5));
    assertThat(fault).hasMessageStartingWith("/ by zero");
    assertThat(placeOf(fault)).isEqualTo(line);
  }

  @OnEveryDevice
  void theJvmsOwnFaults(Device device) {
    int[] out = new int[8];
    int[] seven = new int[7];
    List<Integer> empty = new ArrayList<>();
    Field<Integer> absent = null;
    Field<Vec2> vectors = device.field(Vec2.class, 8);
    assertThat(faults(device, ArrayIndexOutOfBoundsException.class, i -> seven[i] = 1))
        .hasMessageStartingWith("Index 7 out of bounds for length 7");
    faults(device, NullPointerException.class, i -> absent.set(i, 1));
    faults(
        device,
        NullPointerException.class,
        i -> out[i] = i == 5 ? (Integer) null : Integer.valueOf(i));
    faults(device, NullPointerException.class, i -> vectors.set(i, i == 5 ? null : Vec2.ONE));
    faults(
        device, ClassCastException.class, i -> out[i] = (Integer) (i == 5 ? "five" : (Object) i));
    faults(
        device,
        ArrayStoreException.class,
        i -> ((Object[]) new Integer[1])[0] = i == 5 ? "five" : null);
    faults(device, NegativeArraySizeException.class, i -> out[i] = new int[0][-1].length);
    faults(device, ArithmeticException.class, i -> out[i] = Math.multiplyExact(i, 1 << 29));
    faults(device, IndexOutOfBoundsException.class, i -> out[i] = empty.get(i));
    faults(device, NoSuchElementException.class, i -> out[i] = empty.getFirst());
    faults(
        device,
        NoSuchElementException.class,
        i -> out[i] = Optional.of(i).filter(n -> n != 5).orElseThrow());
  }

  @OnEveryDevice
  @SuppressWarnings("SuspiciousSystemArraycopy")
  void aCopyBetweenArraysOfDifferentTypes(Device device) {
    faults(
        device,
        ArrayStoreException.class,
        i -> System.arraycopy(new int[] {i}, 0, new float[1], 0, 1));
  }

  @OnEveryDevice
  @SuppressWarnings("unchecked")
  void aLambdaCastsItsArguments(Device device) {
    int[] out = new int[8];
    faults(
        device,
        ClassCastException.class,
        i -> {
          ToIntFunction<IVec2> first = IVec2::x;
          out[i] =
              ((ToIntFunction<Object>) (Object) first)
                  .applyAsInt(i == 5 ? ivec3(1, 2, 3) : ivec2(1, 2));
        });
  }

  @OnEveryDevice
  void theUsersOwnThrow(Device device) {
    Throwable fault =
        faults(
            device,
            Diverged.class,
            i -> {
              if (i == 5) {
                throw new Diverged(i * 2, new ArithmeticException("at " + vec2(i, 0)));
              }
            });
    assertThat(fault).hasMessage("diverged at 10").hasRootCauseMessage("at " + vec2(5, 0));
    assertThat(((Diverged) fault).step).isEqualTo(10);
    int[] out = new int[8];
    assertThat(
            faults(
                device, IllegalArgumentException.class, i -> out[i] = new Positive(7 - i).value()))
        .hasMessage("0 is not positive");
  }

  @OnEveryDevice
  @SuppressWarnings("UnnecessaryStringBuilder")
  void aFailedAssertion(Device device) {
    Throwable fault =
        faults(
            device,
            AssertionError.class,
            i -> {
              assert i != 5 : "i is " + i;
            });
    assertThat(fault).hasMessage("i is 5");
    Throwable detailed =
        faults(
            device,
            AssertionError.class,
            i -> {
              assert i != 5 : new StringBuilder().append(i);
            });
    assertThat(detailed).hasMessage("5");
  }

  @OnEveryDevice
  void closedFieldsFullListsWrongRanksAndOtherDevices(Device device, DeviceName name) {
    Field<Integer> x = device.field(Integer.class, 8).named("x");
    Field<Integer> list = device.root().dynamic(Axes.I, 7).place(Integer.class).named("hits");
    assertThat(faults(device, IllegalStateException.class, i -> list.append(i)))
        .hasMessageContainingAll("hits", "full", "7", "FaultTest.java:");
    assertThat(faults(device, IllegalArgumentException.class, i -> x.set(i, i, 1)))
        .hasMessageContainingAll("rank 2", "x", "FaultTest.java:");
    try (Device other = name.open()) {
      assertThat(faults(other, IllegalArgumentException.class, i -> x.set(i, 1)))
          .hasMessageContaining("x belongs to another device");
    }
    Kernel.Body1 write = i -> x.set(i, 1);
    device.forEach(8, write);
    x.close();
    assertThat(faults(device, IllegalStateException.class, write))
        .hasMessageContainingAll("x is closed", "FaultTest.java:");
  }

  @OnEveryDevice
  void exhaustedMemory(DeviceName name) {
    try (Device device = name.with("memory=8m").open()) {
      Field<Long> pooled =
          device.root().pointer(Axes.I, 8).dense(Axes.I, 1 << 19).place(Long.class);
      Field<Long> neverUsed = device.root().dense(Axes.I, 1 << 22).place(Long.class);
      assertThat(faults(device, IllegalStateException.class, i -> neverUsed.set(i, 1L)))
          .hasMessageContaining("memory");
      assertThat(faults(device, IllegalStateException.class, i -> pooled.set(i << 19, 1L)))
          .hasMessageContaining("memory");
    }
  }

  @OnEveryDevice
  void codeThatJavaWouldNotExecuteNeverFaults(Device device) {
    Field<Integer> small = device.field(Integer.class, 3);
    Field<Integer> closed = device.field(Integer.class, 3);
    closed.close();
    int[] absent = null;
    int zero = small.get(0);
    sameAsJava(
        device,
        i -> {
          int sum = (i % 3 == 0 ? 0 : 100 / (i % 3)) + (i < 3 ? small.get(i) : 1);
          for (int n = 0; n < zero; n++) {
            sum += 1 / zero + small.get(zero - 1);
          }
          return switch (i + zero) {
            case -1 -> closed.get(0);
            case -2 -> absent[0];
            case -3 -> small.get(0, 0);
            case -4 -> Broken.VALUE;
            default -> sum;
          };
        });
    device.forEach(0, _ -> small.set(9, 1 / zero));
    assertThatThrownBy(() -> device.serial(() -> Broken.VALUE)).isInstanceOf(LinkageError.class);
  }

  @OnEveryDevice
  void theIterationStopsAtItsFaultAndTheDeviceGoesOn(Device device) {
    Field<Integer> x = device.field(Integer.class, 8);
    int[] array = new int[8];
    faults(
        device,
        ArithmeticException.class,
        i -> {
          x.set(i, 1);
          array[i] = 1;
          x.add(i, 10);
          array[i] += 100 / (i - 5);
          x.set(i, 2);
        });
    assertThat(List.of(x.get(5), array[5])).containsExactly(11, 1);
    x.forEach(i -> x.set(i, i));
    assertThat(x.sum(i -> x.get(i))).isEqualTo(28);
  }

  @OnCompiledDevices
  void interruptingTheCallerStopsAnEndlessKernel(Device device, DeviceName name)
      throws InterruptedException {
    assumeFalse(name.isGpu(), "Nothing can stop a kernel on a GPU");
    Field<Integer> x = device.field(Integer.class, 100);
    var outcome = new AtomicReference<Throwable>();
    var stillInterrupted = new CountDownLatch(1);
    Thread caller =
        Thread.ofPlatform()
            .daemon()
            .start(
                () -> {
                  outcome.set(
                      catchThrowable(
                          () ->
                              x.forEach(
                                  i -> {
                                    for (int n = i; n != -1; n = (n + 1) & 0xff) {
                                      x.set(i, n);
                                    }
                                  })));
                  if (Thread.currentThread().isInterrupted()) {
                    stillInterrupted.countDown();
                  }
                });
    caller.interrupt();
    caller.join();
    assertThat(outcome.get()).isInstanceOf(CancellationException.class);
    assertThat(stillInterrupted.getCount()).isZero();
    assertThat(device.serial(() -> 1)).isEqualTo(1);
  }
}
