package dev.weft.math;

/** The index of rank 5. */
record Index5(int i0, int i1, int i2, int i3, int i4) implements Index {
  @Override
  public int rank() {
    return 5;
  }

  @Override
  public int get(int axis) {
    return switch (axis) {
      case 0 -> i0;
      case 1 -> i1;
      case 2 -> i2;
      case 3 -> i3;
      case 4 -> i4;
      default -> throw new IndexOutOfBoundsException("An index of rank 5 has no axis " + axis);
    };
  }

  @Override
  public int[] toArray() {
    return new int[] {i0, i1, i2, i3, i4};
  }

  @Override
  public String toString() {
    return "(" + i0 + ", " + i1 + ", " + i2 + ", " + i3 + ", " + i4 + ")";
  }
}
