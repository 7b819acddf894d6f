package dev.weft.math;

/** The index of rank 1. */
record Index1(int i0) implements Index {
  @Override
  public int rank() {
    return 1;
  }

  @Override
  public int get(int axis) {
    Indices.checkAxis(this, axis);
    return i0;
  }

  @Override
  public int[] toArray() {
    return new int[] {i0};
  }

  @Override
  public String toString() {
    return "(" + i0 + ")";
  }
}
