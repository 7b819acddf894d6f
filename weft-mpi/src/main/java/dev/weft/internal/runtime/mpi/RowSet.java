package dev.weft.internal.runtime.mpi;

import java.util.Arrays;

/** An immutable set of rows, as ranges. */
final class RowSet {
  static final RowSet NONE = new RowSet(new int[0]);

  /** Takes the rows from one up to another. */
  interface Visitor {
    void visit(int from, int to);
  }

  /** Where each range starts and ends, strictly ascending. */
  private final int[] bounds;

  private RowSet(int[] bounds) {
    this.bounds = bounds;
  }

  static RowSet of(int from, int to) {
    return from < to ? new RowSet(new int[] {from, to}) : NONE;
  }

  /** The set whose {@link #bounds} these are. */
  static RowSet ofBounds(int[] bounds) {
    return new RowSet(bounds);
  }

  /** The same set for each of some processes. */
  RowSet[] times(int processes) {
    var sets = new RowSet[processes];
    Arrays.fill(sets, this);
    return sets;
  }

  static RowSet union(RowSet[] sets) {
    RowSet all = NONE;
    for (RowSet set : sets) {
      all = all.plus(set);
    }
    return all;
  }

  /** Each process's set together with its set among others. */
  static RowSet[] unions(RowSet[] some, RowSet[] others) {
    var sets = new RowSet[some.length];
    Arrays.setAll(sets, p -> some[p].plus(others[p]));
    return sets;
  }

  int[] bounds() {
    return bounds.clone();
  }

  boolean isEmpty() {
    return bounds.length == 0;
  }

  long size() {
    long size = 0;
    for (int b = 0; b < bounds.length; b += 2) {
      size += bounds[b + 1] - bounds[b];
    }
    return size;
  }

  /** Its first row. It must have one, as for the next. */
  int start() {
    return bounds[0];
  }

  int end() {
    return bounds[bounds.length - 1];
  }

  boolean contains(int row) {
    int found = Arrays.binarySearch(bounds, row);
    return found >= 0 ? found % 2 == 0 : ~found % 2 == 1;
  }

  boolean containsAll(RowSet other) {
    return other.minus(this).isEmpty();
  }

  RowSet plus(RowSet other) {
    return isEmpty() ? other : other.isEmpty() ? this : combine(other, 0b1110);
  }

  RowSet minus(RowSet other) {
    return (isEmpty() || other.isEmpty()) ? this : combine(other, 0b0010);
  }

  RowSet within(RowSet other) {
    return (isEmpty() || other.isEmpty()) ? NONE : combine(other, 0b1000);
  }

  /** Bit 1 of the table keeps rows that are only here, bit 2 only there, and bit 3 in both. */
  private RowSet combine(RowSet other, int table) {
    int[] merged = new int[bounds.length + other.bounds.length];
    int count = 0;
    int a = 0;
    int b = 0;
    while (a < bounds.length || b < other.bounds.length) {
      long mine = a < bounds.length ? bounds[a] : Long.MAX_VALUE;
      long theirs = b < other.bounds.length ? other.bounds[b] : Long.MAX_VALUE;
      a += mine <= theirs ? 1 : 0;
      b += theirs <= mine ? 1 : 0;
      if ((table >> (a % 2 + 2 * (b % 2)) & 1) != count % 2) {
        merged[count++] = (int) Math.min(mine, theirs);
      }
    }
    return count == 0 ? NONE : new RowSet(Arrays.copyOf(merged, count));
  }

  /** With every range widened to multiples of some rows. */
  RowSet roundedOut(int rows) {
    RowSet rounded = rows == 1 ? this : NONE;
    for (int b = 0; rows > 1 && b < bounds.length; b += 2) {
      rounded = rounded.plus(of(bounds[b] / rows * rows, Math.ceilDiv(bounds[b + 1], rows) * rows));
    }
    return rounded;
  }

  void forEach(Visitor visitor) {
    for (int b = 0; b < bounds.length; b += 2) {
      visitor.visit(bounds[b], bounds[b + 1]);
    }
  }

  @Override
  public String toString() {
    return Arrays.toString(bounds);
  }
}
