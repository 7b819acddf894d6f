package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;

/**
 * The arguments that a device gives a kernel, beside those that the kernel captured. They have
 * negative numbers.
 */
public enum Given {
  /** The base of the {@link Control} buffer. */
  CONTROL,
  /** The base of the buffer that holds captured arrays and wrapped trees. */
  STAGING,
  /** The base of the local arrays that are too large for a thread to keep to itself. */
  SCRATCH,
  /** The base of the buffer of {@link WideSums}. */
  SUMS,
  /** The base of the {@link Tiling list} that the kernel loops over. */
  INPUT,
  /** The base of the list that it makes. */
  OUTPUT,
  /** The base of the tree that one of Weft's own kernels works on. */
  TREE,
  /** What the kernel halts the device with. It is not zero. */
  SERIAL,
  /**
   * The limit of the loop of {@link Halting#withCanary}. It is an argument so that the driver's
   * compiler cannot fold that loop away.
   */
  CANARY_LIMIT,
  /** How many reports the log has room for. */
  LOG_ROOM,
  /** The iterations of a range in this dispatch. */
  COUNT,
  /** How many of them each thread runs. */
  TRIPS,
  /** The offsets of the counters that are in use in the two lists. */
  INPUT_COUNTER,
  OUTPUT_COUNTER,
  /** How many entries the output has room for. */
  OUTPUT_ROOM,

  /** The position of the {@link PoolHeader} that one of Weft's own kernels works on, or zero. */
  POOL,
  /** A position or an amount, as each of those kernels describes. */
  FIRST,
  SECOND;

  /** What is given for each axis of a range. */
  public enum Axis {
    SIZE,
    /** The coordinate of the dispatch's first iteration. */
    BEGIN,
    /** With the next, what divides by the size. */
    MULTIPLIER,
    SHIFT,
    /** For {@link Upkeep.Clear}, the bytes from one coordinate to the next. */
    STRIDE;

    public int number(int axis) {
      return ~(SECOND.ordinal() + 1 + axis * (STRIDE.ordinal() + 1) + ordinal());
    }

    Value of(Builder b, int axis) {
      return b.argument(number(axis), this == STRIDE ? Scalar.I64 : Scalar.I32);
    }
  }

  /**
   * The number of the argument that says where the {@link WideSums} of a kernel's nth such tree
   * start, as half their offset.
   */
  public static int sumsStart(int n) {
    return Integer.MIN_VALUE + n;
  }

  public int number() {
    return ~ordinal();
  }

  Value i32(Builder b) {
    return b.argument(number(), Scalar.I32);
  }

  Value i64(Builder b) {
    return b.argument(number(), Scalar.I64);
  }
}
