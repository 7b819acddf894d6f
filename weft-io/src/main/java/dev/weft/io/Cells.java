package dev.weft.io;

import dev.weft.Device;
import dev.weft.math.Index;
import java.io.IOException;
import java.io.Serializable;

/** Some cells of a field in the order that a file has them. Indices count from zero. */
interface Cells {
  /** The body of a kernel. */
  interface Visitor extends Serializable {
    void at(Index cell, int position);
  }

  /** Consecutive cells that are few enough to be copied at once. */
  interface Part {
    int count();

    /** See {@link Cells#isAllOf}. */
    boolean isAllOf(int[] shape);

    /** Launches a kernel over the cells, each with its position in this part. */
    void forEach(Visitor visitor);
  }

  /** What is done with a part. The part is of no use afterwards. */
  interface Action {
    void accept(Part part) throws IOException;
  }

  /** How many there are, or the largest long if they are more. */
  long count();

  /** Whether they are every cell of a shape, in row-major order. */
  default boolean isAllOf(int[] shape) {
    return false;
  }

  /** Goes through the cells in order, in parts of at most {@code capacity}. */
  void inParts(Device device, int capacity, Action action) throws IOException;

  /**
   * How many cells to copy at once. A part stays in the processor's cache between its copies, and
   * is still large beside the cost of a launch.
   */
  default int capacity(int bytesEach) {
    return Math.clamp(count(), 1, Math.max((1 << 20) / Math.max(bytesEach, 4), 1));
  }
}
