package dev.weft.math;

/** The index of rank 6. */
record Index6(int i0, int i1, int i2, int i3, int i4, int i5) implements Index {
  @Override
  public int rank() {
    return 6;
  }

  @Override
  public int get(int axis) {
    return switch (axis) {
      case 0 -> i0;
      case 1 -> i1;
      case 2 -> i2;
      case 3 -> i3;
      case 4 -> i4;
      case 5 -> i5;
      default -> throw new IndexOutOfBoundsException("An index of rank 6 has no axis " + axis);
    };
  }

  @Override
  public int[] toArray() {
    return new int[] {i0, i1, i2, i3, i4, i5};
  }

  @Override
  public String toString() {
    return "(" + i0 + ", " + i1 + ", " + i2 + ", " + i3 + ", " + i4 + ", " + i5 + ")";
  }
}
