package dev.weft.internal.front.lift;

import dev.weft.Domain;
import dev.weft.math.Index;

/**
 * What {@link SerialLoops} asks about the levels of a sparse domain. The lifter answers these
 * calls, so they have no code. Indices are the domain's, counted from zero.
 */
final class Walks {
  private Walks() {}

  /** The levels on the domain's path, or zero if all its cells are active. */
  static native int depth(Domain domain);

  /** How many of those levels lead to the last one that is not dense. */
  static native int sparseDepth(Domain domain);

  /** Whether the loop's body may change which of the domain's cells are active. */
  static native boolean mustList(Domain domain);

  /** Room for the coordinates of cells. It is not zeroed. */
  static native int[] list(Domain domain);

  /** Says which cell the body is about to run for. */
  static native void visit(Domain domain, Index at);

  /** Faults unless a loop that had no room for its list has visited the right cells. */
  static native void requireUnchanged(Domain domain, boolean unchanged);

  static native boolean isHash(Domain domain, int level);

  /** Which of a level's own axes a position of the index is, or -1. */
  static native int digit(Domain domain, int level, int position);

  /** How far apart a level's cells are at a position of the index. */
  static native int step(Domain domain, int level, int position);

  /** A level's own size at a position of the index; one if it does not divide it. */
  static native int size(Domain domain, int level, int position);

  /** The table of a hash level, above an index. */
  static native long table(Domain domain, int level, Index at);

  /** As {@link dev.weft.internal.ir.FieldOp.TableRoom}. */
  static native long room(Domain domain, int level, Index at, long table);

  /** As {@link dev.weft.internal.ir.FieldOp.TableKey}. */
  static native int key(Domain domain, int level, Index at, long table, long entry, int digit);

  /** The length of the list at an index, or the largest {@code int} if the level is no list. */
  static native int length(Domain domain, int level, Index at);

  /** Whether the cell of a level above an index is active, given that its ancestors are. */
  static native boolean isActive(Domain domain, int level, Index at);
}
