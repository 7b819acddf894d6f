package dev.weft.tests.layout;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.tests.OnEveryDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

class WrapTest {
  record Inner(short code, byte flag) {}

  record Outer(byte tag, double mass, Inner inner, int id, byte last) {}

  private static final StructLayout OUTER =
      structLayout(
          JAVA_BYTE.withName("tag"),
          paddingLayout(7),
          JAVA_DOUBLE.withName("mass"),
          JAVA_SHORT.withName("code"),
          JAVA_BYTE.withName("flag"),
          paddingLayout(1),
          JAVA_INT.withName("id"),
          JAVA_BYTE.withName("last"),
          paddingLayout(7));

  private static long offset(int cell, String name) {
    return cell * OUTER.byteSize() + OUTER.byteOffset(groupElement(name));
  }

  @OnEveryDevice
  void recordsAreCStructsInRowMajorOrder(Device device) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(OUTER, 6);
      Field<Outer> x = device.wrap(memory, Outer.class, 2, 3);
      memory.set(JAVA_DOUBLE, offset(5, "mass"), 2.5);
      x.forEach(
          (i, j) -> {
            Inner inner = new Inner((short) -i, (byte) j);
            x.set(i, j, new Outer((byte) 1, 2 * x.get(i, j).mass(), inner, 10 * i + j, (byte) 9));
          });
      assertThat(memory.get(JAVA_DOUBLE, offset(5, "mass"))).isEqualTo(5);
      assertThat(memory.get(JAVA_SHORT, offset(5, "code"))).isEqualTo((short) -1);
      assertThat(memory.get(JAVA_BYTE, offset(5, "flag"))).isEqualTo((byte) 2);
      assertThat(memory.get(JAVA_INT, offset(4, "id"))).isEqualTo(11);
      assertThat(memory.get(JAVA_BYTE, offset(0, "last"))).isEqualTo((byte) 9);
      assertThat(device.stats().bytesInUse()).isZero();
      Field<Outer> copy = device.field(Outer.class, 2, 3);
      copy.copyFrom(memory);
      assertThat(copy.toList()).isEqualTo(x.toList());
    }
  }

  @OnEveryDevice
  void memoryAroundTheFieldIsUntouched(Device device) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(4 * 39, 64);
      Field<Integer> x = device.wrap(memory.asSlice(4, 4 * 37), Integer.class, 37);
      x.fill(1);
      device.forEach(3700, i -> x.add(i % 37, 1));
      x.close();
      int[] expected = new int[39];
      Arrays.fill(expected, 1, 38, 101);
      assertThat(memory.toArray(JAVA_INT)).isEqualTo(expected);
    }
  }

  @OnEveryDevice
  void anIterationSeesItsWritesThroughAnOverlappingWrap(Device device) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(JAVA_INT, 101);
      Field<Integer> ints = device.wrap(memory, Integer.class, 101);
      Field<Integer> seen = device.field(Integer.class, 100);
      // The same kernel runs first on fields that do not overlap.
      for (MemorySegment other : List.of(arena.allocate(JAVA_INT, 100), memory.asSlice(4))) {
        Field<Float> floats = device.wrap(other, Float.class, 100);
        seen.forEach(
            i -> {
              ints.set(i + 1, 5);
              floats.set(i, 1f);
              ints.add(i + 1, 1);
              seen.set(i, ints.get(i + 1));
            });
        boolean overlaps = other.asOverlappingSlice(memory).isPresent();
        assertThat(seen.toInts()).containsOnly(overlaps ? Float.floatToIntBits(1f) + 1 : 6);
      }
    }
  }

  @OnEveryDevice
  void copyingBetweenOverlappingWrapsReadsFirst(Device device) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocateFrom(JAVA_INT, 1, 2, 3, 4);
      device
          .wrap(memory.asSlice(4), Integer.class, 3)
          .copyFrom(device.wrap(memory, Integer.class, 3));
      assertThat(memory.toArray(JAVA_INT)).containsExactly(1, 1, 2, 3);
    }
  }

  @OnEveryDevice
  void aClosedArenaIsAnException(Device device) {
    Field<Integer> x;
    Kernel.Action write;
    try (Arena arena = Arena.ofConfined()) {
      x = device.wrap(arena.allocate(JAVA_INT, 4), Integer.class, 4).named("x");
      write = () -> x.set(0, 1);
      device.serial(write);
    }
    for (Caller caller : Caller.values()) {
      assertThatIllegalStateException()
          .isThrownBy(() -> caller.run(device, write))
          .withMessageContaining("The memory that x wraps is closed");
    }
    assertThatIllegalStateException().isThrownBy(x::toInts).withMessageContaining("closed");
    device.root().deactivateAll();
    x.close();
  }

  @OnEveryDevice
  void aConfinedArenaIsRefusedOnAnotherThread(Device device) {
    try (Arena arena = Arena.ofConfined();
        ExecutorService thread = Executors.newSingleThreadExecutor()) {
      Field<Integer> x = device.wrap(arena.allocate(JAVA_INT, 4), Integer.class, 4);
      assertThatThrownBy(() -> thread.submit(() -> x.forEach(i -> x.set(i, 1))).get())
          .hasCauseInstanceOf(WrongThreadException.class);
    }
  }

  @OnEveryDevice
  void anOrdinalOutsideItsEnumIsAnException(Device device) {
    try (Arena arena = Arena.ofConfined()) {
      Field<Caller> x = device.wrap(arena.allocateFrom(JAVA_INT, 7), Caller.class, 1);
      for (Caller caller : Caller.values()) {
        assertThatIllegalStateException()
            .isThrownBy(() -> caller.get(device, () -> x.get(0)))
            .withMessageContaining("7 is not an ordinal of Caller");
      }
    }
  }

  @OnEveryDevice
  void unsuitableMemoryIsRefused(Device device) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(JAVA_INT, 4);
      for (MemorySegment bad : List.of(MemorySegment.ofArray(new int[4]), memory.asSlice(2))) {
        assertThatIllegalArgumentException()
            .isThrownBy(() -> device.wrap(bad, Integer.class, 2))
            .withMessageContaining("native memory that is aligned to 4 bytes");
      }
      assertThatIllegalArgumentException()
          .isThrownBy(() -> device.wrap(memory, Integer.class, 5))
          .withMessage("A field of shape (5) needs 20 bytes, but the segment has 16");
    }
  }
}
