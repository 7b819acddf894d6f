package dev.weft.math;

/** The index of rank 7. */
record Index7(int i0, int i1, int i2, int i3, int i4, int i5, int i6) implements Index {
  @Override
  public int rank() {
    return 7;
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
      case 6 -> i6;
      default -> throw new IndexOutOfBoundsException("An index of rank 7 has no axis " + axis);
    };
  }

  @Override
  public int[] toArray() {
    return new int[] {i0, i1, i2, i3, i4, i5, i6};
  }

  @Override
  public String toString() {
    return "(" + i0 + ", " + i1 + ", " + i2 + ", " + i3 + ", " + i4 + ", " + i5 + ", " + i6 + ")";
  }
}
