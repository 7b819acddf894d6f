package dev.weft.geometry;

import dev.weft.Domain;
import dev.weft.Field;

/** What the structures ask of their arguments. */
final class Things {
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
