package dev.weft.math;

/** The index of rank 0. */
record Index0() implements Index {
  @Override
  public int rank() {
    return 0;
  }

  @Override
  public int get(int axis) {
    throw new IndexOutOfBoundsException("An index of rank 0 has no axis " + axis);
  }

  @Override
  public int[] toArray() {
    return new int[] {};
  }

  @Override
  public String toString() {
    return "()";
  }
}
