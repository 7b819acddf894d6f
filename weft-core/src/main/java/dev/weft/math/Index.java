package dev.weft.math;

/**
 * An immutable position with up to {@value #MAX_RANK} axes, for code that works at any rank.
 *
 * <p>Each rank has exactly one class, and those of ranks 2 to 4 are {@link IVec2}, {@link IVec3}
 * and {@link IVec4}. So {@code Index.of(1, 2)} equals {@code new IVec2(1, 2)}, and a kernel knows
 * the rank of every index when it is compiled.
 *
 * <p>Arithmetic is component-wise and wraps on overflow. An operand of another rank throws {@link
 * IllegalArgumentException}, and an axis outside {@code 0 .. rank() - 1} throws {@link
 * IndexOutOfBoundsException}.
 */
public sealed interface Index extends Comparable<Index>
    permits Index0, Index1, IVec2, IVec3, IVec4, Index5, Index6, Index7, Index8 {
  /** The largest number of axes. */
  int MAX_RANK = 8;

  /**
   * The index with these coordinates; more than {@value #MAX_RANK} throw {@link
   * IllegalArgumentException}.
   */
  static Index of(int... coordinates) {
    int[] c = coordinates;
    return switch (c.length) {
      case 0 -> new Index0();
      case 1 -> new Index1(c[0]);
      case 2 -> new IVec2(c[0], c[1]);
      case 3 -> new IVec3(c[0], c[1], c[2]);
      case 4 -> new IVec4(c[0], c[1], c[2], c[3]);
      case 5 -> new Index5(c[0], c[1], c[2], c[3], c[4]);
      case 6 -> new Index6(c[0], c[1], c[2], c[3], c[4], c[5]);
      case 7 -> new Index7(c[0], c[1], c[2], c[3], c[4], c[5], c[6]);
      case 8 -> new Index8(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]);
      default -> throw new IllegalArgumentException("An index has at most 8 axes, not " + c.length);
    };
  }

  /** The number of axes. */
  int rank();

  /** The coordinate on {@code axis}. */
  int get(int axis);

  /** The coordinates in a new array. */
  int[] toArray();

  /** A copy with the coordinate on {@code axis} replaced. */
  default Index with(int axis, int value) {
    Indices.checkAxis(this, axis);
    // Subscripts that are constant after unrolling keep the array out of a kernel's memory.
    int[] c = toArray();
    for (int i = 0; i < c.length; i++) {
      c[i] = i == axis ? value : c[i];
    }
    return of(c);
  }

  /** A copy moved along {@code axis}. */
  default Index shift(int axis, int by) {
    return with(axis, get(axis) + by);
  }

  /** The sum. */
  default Index add(Index other) {
    Indices.checkSameRank(this, other);
    int[] c = toArray();
    for (int i = 0; i < c.length; i++) {
      c[i] += other.get(i);
    }
    return of(c);
  }

  /** Adds {@code s} to each coordinate. */
  default Index add(int s) {
    int[] c = toArray();
    for (int i = 0; i < c.length; i++) {
      c[i] += s;
    }
    return of(c);
  }

  /** The difference. */
  default Index sub(Index other) {
    Indices.checkSameRank(this, other);
    int[] c = toArray();
    for (int i = 0; i < c.length; i++) {
      c[i] -= other.get(i);
    }
    return of(c);
  }

  /** Subtracts {@code s} from each coordinate. */
  default Index sub(int s) {
    int[] c = toArray();
    for (int i = 0; i < c.length; i++) {
      c[i] -= s;
    }
    return of(c);
  }

  /** The component-wise product. */
  default Index mul(Index other) {
    Indices.checkSameRank(this, other);
    int[] c = toArray();
    for (int i = 0; i < c.length; i++) {
      c[i] *= other.get(i);
    }
    return of(c);
  }

  /** Multiplies each coordinate by {@code s}. */
  default Index mul(int s) {
    int[] c = toArray();
    for (int i = 0; i < c.length; i++) {
      c[i] *= s;
    }
    return of(c);
  }

  /** The component-wise quotient, rounded down. */
  default Index floorDiv(Index other) {
    Indices.checkSameRank(this, other);
    int[] c = toArray();
    for (int i = 0; i < c.length; i++) {
      c[i] = Math.floorDiv(c[i], other.get(i));
    }
    return of(c);
  }

  /** Divides each coordinate by {@code s}, rounding down. */
  default Index floorDiv(int s) {
    int[] c = toArray();
    for (int i = 0; i < c.length; i++) {
      c[i] = Math.floorDiv(c[i], s);
    }
    return of(c);
  }

  /**
   * Row-major order: the first axis that differs decides. A lower rank comes before a higher one.
   */
  @Override
  default int compareTo(Index other) {
    if (rank() != other.rank()) {
      return rank() < other.rank() ? -1 : 1;
    }
    int order = 0;
    for (int i = rank() - 1; i >= 0; i--) {
      int a = get(i);
      int b = other.get(i);
      if (a != b) {
        order = a < b ? -1 : 1;
      }
    }
    return order;
  }
}
