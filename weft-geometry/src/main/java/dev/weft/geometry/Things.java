package dev.weft.geometry;

import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Kernel;
import java.io.Serializable;

/** The things that users hand to a structure, and the checks of its other arguments. */
final class Things {
  interface Order extends Serializable {
    int indexAt(int slot);
  }

  /** Twice this many nodes or buckets can still be numbered by an int. */
  private static final int MOST = 1 << 29;

  private Things() {}

  /** How many cells there are to look at now, from the origin on. */
  static int count(String role, Domain things) {
    if (things.rank() != 1) {
      throw new IllegalArgumentException("The " + role + " must have rank 1, unlike " + things);
    }
    int count = things instanceof Field<?> f && f.isList() ? f.length() : things.size(0);
    if (count > MOST) {
      throw new IllegalArgumentException(
          "There may be at most " + MOST + " " + role + ", unlike in " + things);
    }
    return count;
  }

  /** Launches a kernel for the active ones among some things, in an order. */
  static void forEach(Domain things, int count, Order order, Kernel.Body1 body) {
    things
        .device()
        .forEach(
            count,
            slot -> {
              int index = order.indexAt(slot);
              if (things.isActive(index)) {
                body.run(index);
              }
            });
  }

  static float positive(String role, float value) {
    if (!(value > 0 && value <= Float.MAX_VALUE)) {
      throw new IllegalArgumentException(
          "The " + role + " must be positive and finite, not " + value);
    }
    return value;
  }

  static void requireGrid(Field<Float> grid) {
    if (grid.rank() != 3) {
      throw new IllegalArgumentException("The grid must have rank 3, unlike " + grid);
    }
  }

  static void requireOneDevice(Domain one, Domain other) {
    if (!one.device().equals(other.device())) {
      throw new IllegalArgumentException(one + " must be on the same device as " + other);
    }
  }
}
