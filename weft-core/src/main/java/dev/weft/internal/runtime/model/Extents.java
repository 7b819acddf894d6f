package dev.weft.internal.runtime.model;

import dev.weft.math.Index;

/** Checks the sizes of ranges and lists, on the host and in kernels. */
public final class Extents {
  private Extents() {}

  public static void ofSize(int size) {
    if (size < 0) {
      throw new IllegalArgumentException("The size of a range cannot be negative, but is " + size);
    }
  }

  public static void ofList(int length) {
    if (length < 0) {
      throw new IllegalArgumentException("A list cannot have the length " + length);
    }
  }

  /** The shape of a range, which is empty on an axis where {@code to} is not past {@code from}. */
  public static int[] between(Index from, Index to) {
    if (from.rank() != to.rank()) {
      throw new IllegalArgumentException(
          "The ends of a range have ranks " + from.rank() + " and " + to.rank());
    }
    int[] shape = new int[from.rank()];
    for (int axis = 0; axis < shape.length; axis++) {
      long size = Math.max((long) to.get(axis) - from.get(axis), 0);
      if (size > Integer.MAX_VALUE) {
        throw new IllegalArgumentException("The size of a range overflows an int: " + size);
      }
      shape[axis] = (int) size;
    }
    return shape;
  }
}
