package dev.weft;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The axes that a node divides, each a number from 0 to 7. */
public final class Axes {
  /** The most axes that an index can have. */
  public static final int MAX = 8;

  public static final Axes I = of(0);
  public static final Axes J = of(1);
  public static final Axes K = of(2);
  public static final Axes L = of(3);
  public static final Axes IJ = of(0, 1);
  public static final Axes IJK = of(0, 1, 2);
  public static final Axes IJKL = of(0, 1, 2, 3);

  private final int[] axes;

  private Axes(int[] axes) {
    this.axes = axes;
  }

  /** These distinct axes. A node's sizes are given in the same order. */
  public static Axes of(int... axes) {
    int seen = 0;
    for (int axis : axes) {
      if (axis < 0 || axis >= MAX) {
        throw new IllegalArgumentException("Axis " + axis + " is not between 0 and " + (MAX - 1));
      }
      if ((seen & 1 << axis) != 0) {
        throw new IllegalArgumentException("Axis " + axis + " is named twice");
      }
      seen |= 1 << axis;
    }
    return new Axes(axes.clone());
  }

  /** Axes 0 to {@code rank - 1}. */
  public static Axes first(int rank) {
    if (rank < 0 || rank > MAX) {
      throw new IllegalArgumentException("Rank " + rank + " is not between 0 and " + MAX);
    }
    return new Axes(IntStream.range(0, rank).toArray());
  }

  public int count() {
    return axes.length;
  }

  public int[] toArray() {
    return axes.clone();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Axes that && Arrays.equals(axes, that.axes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(axes);
  }

  @Override
  public String toString() {
    return "Axes" + Arrays.toString(axes);
  }
}
