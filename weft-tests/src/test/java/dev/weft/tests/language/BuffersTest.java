package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.faults;
import static dev.weft.tests.language.Kernels.refused;
import static dev.weft.tests.language.Kernels.sameAsJava;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Tape;
import dev.weft.tests.OnCompiledDevices;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;

/** Captured buffers, memory segments and bit sets. */
class BuffersTest {
  private static byte[] noise() {
    byte[] bytes = new byte[8200];
    new Random(1).nextBytes(bytes);
    return bytes;
  }

  @OnCompiledDevices
  void everyWidthOrderAndAlignmentReadsAsInJava(Device device) {
    byte[] raw = noise();
    ByteBuffer heap = ByteBuffer.wrap(raw, 3, 8100).slice();
    ByteBuffer direct =
        ByteBuffer.allocateDirect(raw.length)
            .put(0, raw)
            .order(ByteOrder.LITTLE_ENDIAN)
            .position(4);
    ShortBuffer shorts = heap.asShortBuffer().asReadOnlyBuffer();
    MemorySegment segment =
        Arena.ofAuto().allocate(raw.length, 8).copyFrom(MemorySegment.ofArray(raw)).asReadOnly();
    BitSet bits = BitSet.valueOf(Arrays.copyOf(raw, 100));
    sameAsJava(
        device,
        i ->
            heap.getLong(7 * i)
                + heap.getChar(i)
                + direct.getLong(8 * i)
                + direct.asIntBuffer().get(i)
                + direct.remaining()
                + shorts.get(i)
                + segment.getAtIndex(JAVA_LONG, i)
                + segment.asSlice(4).get(JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN), 4L * i)
                + segment.get(JAVA_SHORT_UNALIGNED, 3L * i)
                + ByteBuffer.wrap(raw, i, 4).getInt()
                + (bits.get(i) ? bits.cardinality() : bits.nextSetBit(i)));
  }

  @OnCompiledDevices
  void writesArriveAndSharedUpdatesAreNotLost(Device device) {
    FloatBuffer floats = FloatBuffer.allocate(100);
    ByteBuffer packed = ByteBuffer.allocateDirect(900);
    ByteBuffer counts = ByteBuffer.allocate(8);
    try (Arena arena = Arena.ofShared()) {
      MemorySegment doubles = arena.allocate(JAVA_DOUBLE, 100);
      device.forEach(
          100,
          i -> {
            floats.put(i, i / 2f);
            packed.putDouble(9 * i, -i).put(9 * i + 8, (byte) i);
            doubles.setAtIndex(JAVA_DOUBLE, i, packed.getDouble(9 * i) + floats.get(i));
            counts.putInt(4 * (i % 2), counts.getInt(4 * (i % 2)) + i);
          });
      assertThat(doubles.getAtIndex(JAVA_DOUBLE, 99)).isEqualTo(-49.5);
    }
    assertThat(
            List.<Number>of(
                floats.get(99),
                packed.getDouble(891),
                packed.get(899),
                counts.getInt(0),
                counts.getInt(4)))
        .containsExactly(49.5f, -99.0, (byte) 99, 2450, 2500);
  }

  @OnCompiledDevices
  void misuseThrowsWhatJavaThrows(Device device) {
    IntBuffer limited = IntBuffer.allocate(20).limit(7);
    IntBuffer frozen = IntBuffer.allocate(20).asReadOnlyBuffer();
    int[] out = new int[8];
    assertThat(faults(device, IndexOutOfBoundsException.class, i -> out[i] = limited.get(i)))
        .hasMessageContaining("Index 7 is outside a buffer whose limit is 7");
    faults(device, ReadOnlyBufferException.class, i -> frozen.put(i, 1));
    refused(device, "whose position all iterations would share", i -> out[i] = limited.get());
    Arena arena = Arena.ofConfined();
    MemorySegment segment = arena.allocate(64, 8);

    assertThat(
            faults(device, IllegalArgumentException.class, i -> out[i] = segment.get(JAVA_INT, i)))
        .hasMessageContaining("not aligned to 4 bytes");
    arena.close();
    assertThat(faults(device, IllegalStateException.class, i -> out[i] = segment.get(JAVA_BYTE, i)))
        .hasMessageContaining("closed");
  }

  @OnCompiledDevices
  void memoryThatIsWrittenAndAlsoReachedInAnotherWayIsAnError(Device device) {
    int[] array = new int[8];
    IntBuffer view = IntBuffer.wrap(array);
    assertThat(faults(device, IllegalArgumentException.class, i -> view.put(i, array[i] + 1)))
        .hasMessageContainingAll("overlaps", "reach that memory in one way only");
    IntBuffer same = view.duplicate();
    device.forEach(8, i -> view.put(i, i).put(i, 2 * same.get(i)));
    assertThat(array).containsExactly(0, 2, 4, 6, 8, 10, 12, 14);
  }

  @OnCompiledDevices
  void aTapeKeepsWhatABufferHeld(Device device) {
    FloatBuffer weights = FloatBuffer.wrap(new float[] {2, 3});
    Field<Float> x = device.field(Float.class, 2);
    Field<Float> loss = device.field(Float.class);
    try (Tape tape = device.tape().watch(x)) {
      x.forEach(i -> loss.add(x.get(i) * weights.get(i)));
      weights.put(0, 9);
      tape.backward(loss);
      assertThat(tape.gradient(x).toFloats()).containsExactly(2, 3);
    }
  }

  @OnCompiledDevices
  void updatesAtAChoiceOfConstantIndicesAreNotLost(Device device) {
    IntBuffer ints = IntBuffer.allocate(2);
    ByteBuffer bytes = ByteBuffer.allocate(8).order(ByteOrder.nativeOrder());
    device.forEach(
        30_000,
        i -> {
          int k = i % 3 == 0 ? 0 : 1;
          ints.put(k, ints.get(k) + 1);
          bytes.putInt(4 * k, bytes.getInt(4 * k) + 1);
        });
    assertThat(ints.array()).containsExactly(10_000, 20_000);
    assertThat(List.of(bytes.getInt(0), bytes.getInt(4))).containsExactly(10_000, 20_000);
  }
}
