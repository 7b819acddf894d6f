package dev.weft.solve;

import java.util.Arrays;
import java.util.BitSet;

/**
 * Groups the rows of a matrix into small clumps that are strongly coupled, as Vaněk, Mandel and
 * Brezina do. The order of the rows decides, so it runs on the host.
 *
 * @param of each row's clump, or -1 for a row that is coupled to none, which smoothing solves
 */
record Aggregates(int count, @SuppressWarnings("ArrayRecordComponent") int[] of) {
  /** A coupling is strong if it is this much of the row's strongest. */
  private static final float STRONG = 0.2f;

  /** Takes compressed rows, with the size of each entry. */
  static Aggregates find(int[] starts, int[] columns, float[] sizes) {
    int rows = starts.length - 1;
    var strong = new BitSet();
    for (int row = 0; row < rows; row++) {
      float most = 0;
      for (int k = starts[row]; k < starts[row + 1]; k++) {
        most = columns[k] == row ? most : Math.max(most, sizes[k]);
      }
      for (int k = starts[row]; k < starts[row + 1]; k++) {
        strong.set(k, columns[k] != row && sizes[k] > STRONG * most);
      }
    }
    int[] roots = new int[rows];
    Arrays.fill(roots, -1);
    int count = 0;
    for (int row = 0; row < rows; row++) {
      int neighbours = 0;
      boolean isFree = roots[row] < 0;
      for (int k = starts[row]; k < starts[row + 1] && isFree; k++) {
        neighbours += strong.get(k) ? 1 : 0;
        isFree = !strong.get(k) || roots[columns[k]] < 0;
      }
      if (isFree && neighbours > 0) {
        roots[row] = count;
        for (int k = starts[row]; k < starts[row + 1]; k++) {
          roots[columns[k]] = strong.get(k) ? count : roots[columns[k]];
        }
        count++;
      }
    }
    // A row that is left over has a neighbour in a clump, or it would have started one.
    int[] of = roots.clone();
    for (int row = 0; row < rows; row++) {
      for (int k = starts[row]; k < starts[row + 1] && of[row] < 0; k++) {
        of[row] = strong.get(k) ? roots[columns[k]] : -1;
      }
    }
    return new Aggregates(count, of);
  }
}
