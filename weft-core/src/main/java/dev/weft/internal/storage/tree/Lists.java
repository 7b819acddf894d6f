package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.Segments;

/** Routines for the lengths of lists. */
public final class Lists {
  public static final int FULL = -1;
  public static final int NO_MEMORY = -2;

  private Lists() {}

  /**
   * Lengthens the list at {@code offset} by some elements that have memory, and returns its old
   * length. If it returns {@link #FULL} or {@link #NO_MEMORY}, the list is as it was.
   */
  public static int append(long base, long offset, int maxLength, int firstPool, int count) {
    while (true) {
      int length = Raw.acquireInt(base + offset);
      if (length > maxLength - count) {
        return FULL;
      }
      for (int s = Segments.of(length); s <= Segments.of(length + count - 1); s++) {
        long link = offset + Segments.LINKS + 8L * s;
        if (Pools.activate(base, Header.pool(firstPool + s), link) == 0) {
          return NO_MEMORY;
        }
      }
      if (Raw.compareAndSetInt(base + offset, length, length + count)) {
        Header.noteChange(base);
        return length;
      }
    }
  }

  /** Makes the list at {@code offset} at least this long. */
  public static void extend(long base, long offset, int wanted) {
    int length = Raw.acquireInt(base + offset);
    while (length < wanted && !Raw.compareAndSetInt(base + offset, length, wanted)) {
      length = Raw.acquireInt(base + offset);
    }
    Header.noteChange(base);
  }
}
