package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Spreads a box over threads, in row-major order. A dispatch covers at most {@link #MOST}
 * iterations, so that threads need only 32-bit arithmetic, and divide by multiplying.
 */
public final class Ranges {
  public static final int MOST = 1 << 30;

  /** The threads in a group, unless a kernel has a reason for another number. */
  static final int GROUP = 256;

  private Ranges() {}

  /** Builds this thread's iteration, or with {@code repeats} its {@link Given#TRIPS}. */
  static void forEach(Builder b, int rank, int group, boolean repeats, Consumer<List<Value>> body) {
    forEach(b, rank, group, repeats, body, () -> {});
  }

  /** The same, with code after each iteration that all threads reach, even those without one. */
  static void forEach(
      Builder b, int rank, int group, boolean repeats, Consumer<List<Value>> body, Runnable after) {
    Value thread = b.value(GridOp.Where.THREAD);
    Value first = b.value(GridOp.Where.GROUP);
    Consumer<Value> tile =
        number -> {
          Value iteration = b.add(b.mul(number, group), thread);
          b.when(
              b.less(iteration, Given.COUNT.i32(b)), () -> body.accept(index(b, rank, iteration)));
          after.run();
        };
    if (repeats) {
      Value trips = Given.TRIPS.i32(b);
      b.count(Value.i32(0), trips, trip -> tile.accept(b.add(b.mul(first, trips), trip)));
    } else {
      tile.accept(first);
    }
  }

  private static List<Value> index(Builder b, int rank, Value iteration) {
    List<Value> index = new ArrayList<>();
    Value carry = iteration;
    for (int axis = rank - 1; axis >= 0; axis--) {
      Value sum = b.add(carry, Given.Axis.BEGIN.of(b, axis));
      if (axis > 0) {
        Value wide = b.convert(Op.Conversion.UNSIGNED, Scalar.I64, sum);
        Value product =
            b.mul(
                wide,
                b.convert(Op.Conversion.UNSIGNED, Scalar.I64, Given.Axis.MULTIPLIER.of(b, axis)));
        Value shift = b.index(Given.Axis.SHIFT.of(b, axis));
        carry =
            b.cast(
                Scalar.I32,
                b.binary(
                    Op.Binary.UNSIGNED_SHIFT_RIGHT, b.add(b.shiftRight(product, 32), wide), shift));
        sum = b.sub(sum, b.mul(carry, Given.Axis.SIZE.of(b, axis)));
      }
      index.addFirst(sum);
    }
    return index;
  }

  /** Takes an argument by its number. */
  public interface Arguments {
    void give(int number, long value);
  }

  /** Gives the arguments of a dispatch that starts at an iteration of a box that is not empty. */
  public static void describe(int[] sizes, long begin, Arguments given) {
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      long size = sizes[axis];
      int shift = 64 - Long.numberOfLeadingZeros(size - 1);
      given.give(Given.Axis.SIZE.number(axis), size);
      given.give(Given.Axis.BEGIN.number(axis), begin % size);
      given.give(Given.Axis.MULTIPLIER.number(axis), (((1L << shift) - size) << 32) / size + 1);
      given.give(Given.Axis.SHIFT.number(axis), shift);
      begin /= size;
    }
  }
}
