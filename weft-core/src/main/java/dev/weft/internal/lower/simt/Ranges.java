package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Loop;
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
    Value span = b.mul(repeats ? Given.TRIPS.i32(b) : Value.i32(1), group);
    Value first = b.add(b.mul(b.value(GridOp.Where.GROUP), span), thread);
    if (!repeats) {
      b.when(b.less(first, Given.COUNT.i32(b)), () -> body.accept(index(b, rank, first)));
      after.run();
      return;
    }
    // Each index is worked out a trip ahead, so that no access waits for the divisions.
    List<Value> initial = index(b, rank, first);
    Loop loop = b.loop();
    Value iteration = loop.carry(first);
    List<Value> index = initial.stream().map(loop::carry).toList();
    Value next = b.add(iteration, group);
    List<Value> ahead = index(b, rank, next);
    b.when(b.less(iteration, Given.COUNT.i32(b)), () -> body.accept(index));
    after.run();
    loop.next(iteration, next);
    for (int axis = 0; axis < rank; axis++) {
      loop.next(index.get(axis), ahead.get(axis));
    }
    loop.end(b.less(next, b.add(first, span)));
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
