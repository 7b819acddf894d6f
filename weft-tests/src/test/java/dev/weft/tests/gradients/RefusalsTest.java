package dev.weft.tests.gradients;

import static dev.weft.Axes.I;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.KernelCompileException;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.math.Maths;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.Channels;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** What has no gradient says so, with its line. */
class RefusalsTest {
  private static Field<Float> input(Device device) {
    Field<Float> x = device.field(Float.class, 4).named("x");
    x.copyFrom(new float[] {1, 2, 3, 4});
    return x;
  }

  /** The action must be on the line of this call. */
  private static void refused(Class<?> type, String text, ThrowingCallable action) {
    int line = new Throwable().getStackTrace()[1].getLineNumber();
    assertThatThrownBy(action)
        .isInstanceOf(type)
        .hasMessageContaining(text)
        .hasMessageContaining("RefusalsTest.java:" + line);
  }

  private static void leaks(String text, ThrowingCallable action) {
    int line = new Throwable().getStackTrace()[1].getLineNumber();
    assertThatIllegalStateException()
        .isThrownBy(action)
        .withMessageContainingAll(text, "depends on a watched field", "RefusalsTest.java:" + line);
  }

  @OnCompiledDevices
  void noValueLeavesForTheHostAndTheTapeGoesOn(Device device) throws IOException {
    Field<Float> x = input(device), y = device.field(Float.class, 4).named("y");
    Field<Float> loss = device.field(Float.class);
    float[] array = new float[4];
    try (Device other = Device.open("jvm");
        Arena arena = Arena.ofShared();
        Tape tape = device.tape().watch(x)) {
      Field<Float> wrapped = device.wrap(arena.allocate(16, 4), Float.class, 4);
      x.forEach(i -> y.set(i, x.get(i) * x.get(i)));
      leaks("y", () -> y.get(1));
      leaks("y", () -> y.toFloats());
      leaks("y", () -> y.toList());
      leaks("y", () -> y.tryCopyTo(Channels.newChannel(OutputStream.nullOutputStream())));
      assertThat(y.tryCopyFrom(Channels.newChannel(InputStream.nullInputStream()))).isFalse();
      leaks("y", () -> y.activeValues());
      leaks("y", () -> y.at(0).getAndAdd(1f));
      leaks("y", () -> y.at(0).compareAndSet(1f, 2f));
      leaks("y", () -> other.field(Float.class, 4).copyFrom(y));
      leaks("sum", () -> y.sum(i -> y.get(i)));
      leaks("result", () -> device.serial(() -> y.get(0) + 1));
      leaks("captured array", () -> y.forEach(i -> array[i] = y.get(i)));
      leaks("wrapped memory", () -> wrapped.copyFrom(y));
      assertThat(array).containsOnly(0);

      assertThat(y.sum(i -> y.get(i) > 2 ? 1 : 0)).isEqualTo(3);
      assertThat(tape.constant(() -> y.get(1))).isEqualTo(4);
      y.forEach(i -> loss.add(y.get(i)));
      y.fill(7f);
      assertThat(y.get(0)).isEqualTo(7);
      tape.backward(loss);
      assertThat(loss.get()).isEqualTo(30);
      assertThat(tape.gradient(x).toFloats()).containsExactly(2, 4, 6, 8);
    }
  }

  private static float halved(float value) {
    return Float.intBitsToFloat(Float.floatToIntBits(value) - (1 << 23));
  }

  @OnCompiledDevices
  void whatAKernelWouldLoseIsRefusedBeforeItRuns(Device device) {
    Field<Float> x = input(device), y = device.field(Float.class, 4), z = input(device);
    Field<Integer> n = device.field(Integer.class, 4);
    Field<Float> q = device.root().dense(I, 4).place(Quant.fixed(8, 8));
    Class<?> type = KernelCompileException.class;
    try (Tangents _ = device.tangents().watch(x, z)) {
      assertThatThrownBy(() -> x.forEach(i -> y.set(i, Maths.sin(halved(x.get(i))))))
          .isInstanceOf(type)
          .hasMessageContainingAll("bits", "RefusalsTest.halved");
    }
    try (Tape _ = device.tape().watch(x)) {
      refused(type, "bits", () -> x.forEach(i -> n.set(i, Float.floatToRawIntBits(x.get(i)))));
      refused(type, "Quant", () -> x.forEach(i -> q.set(i, x.get(i))));
      refused(type, "Quant", () -> x.forEach(i -> q.add(0, x.get(i))));
      refused(type, "order", () -> x.forEach(i -> z.set(i, y.at(0).getAndAdd(x.get(i)))));
      refused(type, "order", () -> x.forEach(i -> y.at(0).compareAndSet(0f, x.get(i))));
      refused(type, "nothing else", () -> x.forEach(i -> x.at(0).min(x.get(i))));
      assertThat(y.toFloats()).containsOnly(0);
      z.forEach(i -> y.set(i, halved(z.get(i))));
      assertThat(y.get(3)).isEqualTo(2);
    }
  }

  private interface Race {
    void run(Field<Float> x, Field<Float> y);
  }

  private static void dropAfter(Node blocks, int block, Field<Float> total, float value) {
    total.add(0, value);
    blocks.deactivate(block);
  }

  /** The race must be on the line of this call. */
  private static void races(Device device, Race race) {
    int line = new Throwable().getStackTrace()[1].getLineNumber();
    Field<Float> x = input(device), y = input(device), ones = input(device);
    try (Tape tape = device.tape().watch(x)) {
      y.copyFrom(x);
      race.run(x, y);
      assertThatIllegalStateException()
          .isThrownBy(() -> tape.backward(y, ones))
          .withMessageContainingAll("another uses", "RefusalsTest.java:" + line);
      assertThatIllegalStateException().isThrownBy(() -> tape.gradient(x));
    }
  }

  @OnCompiledDevices
  void racesAreFound(Device device) {
    races(device, (x, y) -> x.forEach(i -> y.set(i / 2, x.get(i))));
    int[] next = {1, 2, 3, 3};
    races(device, (x, y) -> x.forEach(i -> y.set(i, y.get(next[i]) * x.get(i))));
    races(device, (x, y) -> x.forEach(i -> y.add(i / 2, y.get(3 - i))));
    Node blocks = device.root().bitmasked(I, 2);
    Field<Float> z = blocks.dense(I, 2).place(Float.class);
    races(device, (x, y) -> x.forEach(i -> dropAfter(blocks, i / 2, y, z.get(i) * x.get(i))));
  }

  @OnCompiledDevices
  void afterAFaultThereIsNoGradient(Device device) {
    Field<Float> x = input(device), loss = device.field(Float.class);
    try (Tape tape = device.tape().watch(x)) {
      assertThatThrownBy(() -> x.set(9, 1f)).isInstanceOf(IndexOutOfBoundsException.class);
      assertThatThrownBy(
              () -> {
                x.forEach(i -> loss.add(x.get(i + 1)));
                device.sync();
              })
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("(4)");
      assertThatIllegalStateException()
          .isThrownBy(() -> tape.backward(loss))
          .withMessageContaining("(4)");
    }
  }

  @OnCompiledDevices
  void runningOutOfMemoryLeavesTheFieldsIntact(DeviceName name) {
    try (Device device = name.with("memory=8m").open()) {
      Field<Float> x = device.field(Float.class, 1 << 18), loss = device.field(Float.class);
      x.fill(1f);
      long before = device.stats().bytesInUse();
      Runnable step = () -> x.forEach(i -> x.set(i, x.get(i) * x.get(i) / x.get(i) + 1));
      int[] done = {0};
      try (Tape _ = device.tape().watch(x)) {
        assertThatIllegalStateException()
            .isThrownBy(
                () -> {
                  for (; done[0] < 100; done[0]++) {
                    step.run();
                  }
                })
            .withMessageContaining("tape.steps");
      }
      assertThat(done[0]).isPositive();
      assertThat(x.toFloats()).containsOnly(1 + done[0]);

      x.fill(1f);
      try (Tape tape = device.tape().watch(x)) {
        tape.steps(25, _ -> step.run());
        device.serial(() -> loss.set(x.get(0)));
        assertThatIllegalStateException()
            .isThrownBy(() -> tape.backward(loss))
            .withMessageContaining("out of memory");
      }
      assertThat(x.toFloats()).containsOnly(26);
      assertThat(device.stats().bytesInUse()).isEqualTo(before);
    }
  }

  @OnCompiledDevices
  void wrappedMemoryCannotChangeBehindTheTape(Device device) {
    try (Arena arena = Arena.ofShared()) {
      MemorySegment memory = arena.allocate(16, 4);
      Field<Float> x = device.wrap(memory, Float.class, 4), loss = device.field(Float.class);
      Field<Float> alias = device.wrap(memory, Float.class, 4);
      try (Tape _ = device.tape().watch(x)) {
        Class<?> type = IllegalStateException.class;
        refused(type, "same memory", () -> x.forEach(i -> loss.add(alias.get(i))));
        device.sync();
        memory.set(ValueLayout.JAVA_FLOAT, 0, 5f);
        refused(type, "changed directly", () -> x.forEach(i -> loss.add(x.get(i))));
      }
    }
  }

  @OnCompiledDevices
  void misuseIsNamed(Device device) {
    Field<Float> x = input(device), loss = device.field(Float.class), closed = input(device);
    closed.close();
    try (Device other = Device.open("jvm")) {
      badWatch(device, other.field(Float.class), "another device");
    }
    badWatch(device, device.field(Integer.class), "no floats");
    badWatch(device, device.root().place(Quant.half()), "packed");
    assertThatIllegalStateException().isThrownBy(() -> device.tape().watch(closed));
    Tape tape = device.tape();
    illegal("watches no field", () -> tape.backward(loss));
    tape.watch(x);
    illegal("already", device::tape);
    illegal("already", device::tangents);
    illegal("until backward", () -> tape.gradient(x));
    illegal("inside steps", () -> tape.steps(1, _ -> tape.backward(loss)));
    bad("negative", () -> tape.steps(-1, _ -> {}));
    bad("one Float or Double", () -> tape.backward(x));
    bad("type and shape", () -> tape.backward(x, loss));
    tape.backward(loss);
    assertThat(tape.gradient(x).toFloats()).containsOnly(0);
    bad("not watched", () -> tape.gradient(loss));
    illegal("has been run backward", () -> tape.watch(loss));
    tape.close();
    tape.close();
    illegal("closed", () -> tape.gradient(x));

    try (Tape second = device.tape().watch(x)) {
      device.root().close();
      illegal("root was closed", () -> second.backward(loss));
    }
  }

  private static void badWatch(Device device, Field<?> field, String text) {
    bad(text, () -> device.tape().watch(field));
  }

  private static void bad(String text, ThrowingCallable action) {
    assertThatIllegalArgumentException().isThrownBy(action).withMessageContaining(text);
  }

  private static void illegal(String text, ThrowingCallable action) {
    assertThatIllegalStateException().isThrownBy(action).withMessageContaining(text);
  }

  @Test
  void jvmHasNoTape() {
    try (Device device = Device.open("jvm")) {
      assertThatThrownBy(device::tape)
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContaining("use cpu");
    }
  }
}
