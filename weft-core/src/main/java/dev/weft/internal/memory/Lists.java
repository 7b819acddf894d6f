package dev.weft.internal.memory;

/** Routines for the lengths of lists. */
public final class Lists {
  private Lists() {}

  /**
   * Lengthens the list at {@code offset} by one and returns its old length, or -1 if it is full.
   */
  public static int append(long base, long offset, int maxLength) {
    while (true) {
      int length = Raw.acquireInt(base + offset);
      if (length >= maxLength) {
        return -1;
      }
      if (Raw.compareAndSetInt(base + offset, length, length + 1)) {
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
