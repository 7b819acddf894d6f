package dev.weft.benchmarks.everyday;

import dev.weft.Device;
import dev.weft.Field;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Sizes and seeded data for a {@link Pair}. */
public record Inputs(Device device, Scale scale) {
  /** Which of its sizes a job takes. */
  public enum Scale {
    FULL,
    /** Two thirds of each size and a bit, which is no multiple of anything. */
    ODD,
    /** For checking results quickly. */
    SMALL
  }

  /** A size that javac cannot fold, as one from a command line. */
  int size(int full) {
    return switch (scale) {
      case FULL -> full;
      case ODD -> full * 2 / 3 | 1;
      case SMALL -> Math.min(full, (int) (3 * Math.sqrt(full)) | 1);
    };
  }

  static float[] floats(int count, int seed) {
    var random = new SplittableRandom(seed);
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = random.nextFloat();
    }
    return values;
  }

  static int[] ints(int count, int seed, int bound) {
    return new SplittableRandom(seed).ints(count, 0, bound).toArray();
  }

  static byte[] bytes(int count, int seed) {
    byte[] values = new byte[count];
    new SplittableRandom(seed).nextBytes(values);
    return values;
  }

  static float[][] rows(float[] values, int length) {
    return IntStream.range(0, values.length / length)
        .mapToObj(row -> Arrays.copyOfRange(values, row * length, (row + 1) * length))
        .toArray(float[][]::new);
  }

  Field<Float> zeros(int... shape) {
    return device.field(Float.class, shape);
  }

  Field<Float> field(float[] values, int... shape) {
    Field<Float> field = zeros(shape);
    field.copyFrom(values);
    return field;
  }

  Field<Integer> field(int[] values, int... shape) {
    Field<Integer> field = device.field(Integer.class, shape);
    field.copyFrom(values);
    return field;
  }

  Field<Byte> field(byte[] values, int... shape) {
    Field<Byte> field = device.field(Byte.class, shape);
    field.copyFrom(MemorySegment.ofArray(values));
    return field;
  }
}
