package dev.weft.math;

/** The argument checks that all kinds of {@link Index} share. */
final class Indices {
  private Indices() {}

  static void checkAxis(Index index, int axis) {
    if (axis < 0 || axis >= index.rank()) {
      throw new IndexOutOfBoundsException(
          "An index of rank " + index.rank() + " has no axis " + axis);
    }
  }

  static void checkSameRank(Index a, Index b) {
    if (a.rank() != b.rank()) {
      throw new IllegalArgumentException(
          "Expected an index of rank " + a.rank() + ", not " + b.rank());
    }
  }
}
