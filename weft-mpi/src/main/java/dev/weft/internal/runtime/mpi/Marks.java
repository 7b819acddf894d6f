package dev.weft.internal.runtime.mpi;

import dev.weft.internal.lower.spmd.RowProbe;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.tree.TreeRows;

/**
 * What the marks of a {@link RowProbe} say of one node. They first cover its whole axis. If only a
 * few are set, they cover just those the next time, and so more finely.
 */
final class Marks {
  private static final int FEW = 8;

  /** The bits of a coordinate that a mark omits. */
  int shift;

  RowSet rows = RowSet.NONE;

  private final SplitTree tree;
  private final NodeLayout node;

  /** The coordinates that they cover. */
  private long from;

  private long to;

  Marks(SplitTree tree, NodeLayout node) {
    this.tree = tree;
    this.node = node;
    cover(0, (long) tree.rows.slabs() * TreeRows.below(node));
  }

  private void cover(long first, long end) {
    from = first;
    to = end;
    shift = Long.SIZE - Long.numberOfLeadingZeros((end - first - 1) / RowProbe.MARKS);
  }

  /** Takes its marks from among others, and says whether finer ones are worth another run. */
  boolean read(int[] marks, int offset) {
    long first = -1;
    long end = -1;
    rows = RowSet.NONE;
    for (long start = from, past; start < to; start = past + (1L << shift)) {
      past = start;
      while (past < to && marks[offset + (int) ((past >> shift) % RowProbe.MARKS)] != 0) {
        past += 1L << shift;
      }
      if (start < past) {
        first = first < 0 ? start : first;
        end = Math.min(past, to);
        rows = rows.plus(tree.rowsOf(node, start, end));
      }
    }
    boolean refines = shift > 0 && first >= 0 && end - first <= (long) FEW << shift;
    if (refines) {
      cover(first, end);
    }
    return refines;
  }
}
