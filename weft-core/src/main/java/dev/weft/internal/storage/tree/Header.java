package dev.weft.internal.storage.tree;

/** The words that precede a tree's base, as offsets from it. Pools come before these. */
public final class Header {
  /** Set when any cell's activity changes. It has a cache line that is rarely written. */
  public static final int CHANGED = -64;

  /** The address of the device's {@link Ledger}. */
  static final int LEDGER = -56;

  /** Lets one thread at a time activate a large block. */
  static final int LARGE_BLOCK_LOCK = -48;

  /** The position of the {@link Touched} marks, or zero if the tree has none. */
  static final int MARKS = -40;

  /** Guards the list of allocations and the log. */
  static final int LOCK = -128;

  static final int ALLOCATIONS = -120;
  static final int BYTES = -112;

  /** The log of links dropped in this launch: its address, length and capacity. */
  static final int LOG = -104;

  static final int LOG_LENGTH = -96;
  static final int LOG_CAPACITY = -88;

  /** A list of allocations that other threads may still be reading, to free after the launch. */
  static final int OUTGROWN = -80;

  /** Guards packed values that lie in two words. */
  static final int STRADDLE_LOCK = -72;

  private Header() {}

  /** The offset of a pool's 64 bytes. */
  public static long pool(int number) {
    return -128 - 64L * (number + 1);
  }

  static long bytes(int pools) {
    return -pool(pools - 1);
  }

  static void lock(long address) {
    while (Raw.acquire(address) != 0 || !Raw.compareAndSet(address, 0, 1)) {
      Thread.onSpinWait();
    }
  }

  static void unlock(long address) {
    Raw.release(address, 0);
  }

  static void noteChange(long base) {
    if (Raw.get(base + CHANGED) == 0) {
      Raw.set(base + CHANGED, 1);
    }
  }
}
