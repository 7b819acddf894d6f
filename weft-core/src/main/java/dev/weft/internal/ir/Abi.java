package dev.weft.internal.ir;

/**
 * How a compiled kernel is called: {@code long kernel(long *arguments, long begin, long end)}. It
 * returns the first word of its message, which is zero unless a check failed. Each thread has its
 * own argument words. These come first, and then what the kernel captured.
 */
public final class Abi {
  /** The address of a word that is not zero once the launch is stopped. */
  public static final int STOP = 0;

  /** The address of this thread's message: one more than a site's number, then its details. */
  public static final int MESSAGE = 1;

  /** The address of this thread's local arrays. */
  public static final int SCRATCH = 2;

  /** A function {@code void (long message)} that takes a report. */
  public static final int REPORTER = 3;

  public static final int RANDOM_KEY = 4;

  /** The address of the traversal's entries, after which {@link #ENTRIES_AHEAD} can be read. */
  public static final int ENTRIES = 5;

  /**
   * These two are the call's own parameters, and their words are unused. It runs the iterations
   * numbered from {@code BEGIN} up to {@code END}. Where the loop has entries, each is a multiple
   * of 64 or the count of all iterations.
   */
  public static final int BEGIN = 6;

  public static final int END = 7;

  /** Where to store the reduction of this call's iterations. */
  public static final int PARTIAL = 8;

  /** The {@link Op.AddMode} of adds that go straight to a tree: owned, if this thread is alone. */
  public static final int ADD_MODE = 9;

  /** Not zero if an array that the kernel may write is also reached in another way. */
  public static final int ALIASED = 10;

  /** The address of the table that this thread keeps sums of floats in. */
  public static final int SUM_TABLE = 11;

  /**
   * The address of the totals of each chunk, the number of iterations in a chunk, and that of the
   * chunks.
   */
  public static final int TOTALS = 12;

  public static final int CHUNK = 13;

  public static final int CHUNKS = 14;

  public static final int CAPTURED = 15;

  public static final int ENTRIES_AHEAD = 16;

  /** The most iterations in one call. */
  public static final int MAX_ITERATIONS = 1 << 30;

  private Abi() {}
}
