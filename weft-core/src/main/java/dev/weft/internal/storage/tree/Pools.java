package dev.weft.internal.storage.tree;

/**
 * Routines for the blocks that links lead to. A pool hands out blocks of one size from a chain of
 * chunks, and zeroes each as it is taken, so that emptying a pool touches none of them.
 */
public final class Pools {
  // The words of a pool.
  static final int LOCK = 0;
  private static final int FREE = 8;
  private static final int CURSOR = 16;
  private static final int CHUNK = 24;
  private static final int FIRST_CHUNK = 32;
  private static final int BLOCK_BYTES = 40;
  private static final int CAPACITY = 48;
  private static final int MOST_BLOCKS = 56;

  private static final long LARGE_BLOCK = 32 << 10;
  private static final long SMALLEST_CHUNK = 4096;
  private static final long LARGEST_CHUNK = 64 << 20;

  private Pools() {}

  /**
   * Makes the link at {@code offset} lead to a block, and returns it; zero if memory is exhausted.
   */
  public static long activate(long base, long poolOffset, long offset) {
    long link = Raw.acquire(base + offset);
    return link != 0 ? link : install(base, base + poolOffset, offset);
  }

  private static long install(long base, long pool, long offset) {
    Touched.mark(base, offset);
    enterIfLarge(base, pool);
    long link = Raw.acquire(base + offset);
    while (link == 0) {
      link = take(base, pool);
      if (link == 0 || Raw.compareAndSet(base + offset, 0, link)) {
        break;
      }
      giveBack(base, pool, link);
      link = Raw.acquire(base + offset);
    }
    leaveIfLarge(base, pool);
    return link;
  }

  /**
   * Threads that race for a cell each take a block, which for large ones would waste much memory.
   */
  static void enterIfLarge(long base, long pool) {
    if (Raw.get(pool + BLOCK_BYTES) >= LARGE_BLOCK) {
      Header.lock(base + Header.LARGE_BLOCK_LOCK);
    }
  }

  static void leaveIfLarge(long base, long pool) {
    if (Raw.get(pool + BLOCK_BYTES) >= LARGE_BLOCK) {
      Header.unlock(base + Header.LARGE_BLOCK_LOCK);
    }
  }

  /**
   * Clears the link at {@code offset}. What it led to is logged and recycled after the launch,
   * since other iterations may still be using it.
   *
   * @param tag the pool's number, or the complement of the node's for a hash table
   * @return false if memory is exhausted, and then nothing has changed
   */
  public static boolean drop(long base, long offset, int tag) {
    long link = Raw.acquire(base + offset);
    if (link == 0) {
      return true;
    }
    if (!lockLog(base)) {
      return false;
    }
    while (link != 0 && !Raw.compareAndSet(base + offset, link, 0)) {
      link = Raw.acquire(base + offset);
    }
    appendAndUnlock(base, link, tag);
    return true;
  }

  /** Takes the tree's lock with room for one more entry in the log, or fails without the lock. */
  static boolean lockLog(long base) {
    Header.lock(base + Header.LOCK);
    long length = Raw.get(base + Header.LOG_LENGTH);
    if (length < Raw.get(base + Header.LOG_CAPACITY)) {
      return true;
    }
    long ledger = Raw.get(base + Header.LEDGER);
    long capacity = 2 * length + 256;
    long grown = Heap.claim(ledger, 16 * capacity, 16 * capacity);
    if (grown == 0) {
      Header.unlock(base + Header.LOCK);
      return false;
    }
    long old = Raw.get(base + Header.LOG);
    for (long at = 0; at < 16 * length; at += 8) {
      Raw.set(grown + at, Raw.get(old + at));
    }
    if (old != 0) {
      Heap.refund(ledger, old);
    }
    Raw.set(base + Header.LOG, grown);
    Raw.set(base + Header.LOG_CAPACITY, capacity);
    return true;
  }

  static void appendAndUnlock(long base, long link, int tag) {
    if (link != 0) {
      long length = Raw.get(base + Header.LOG_LENGTH);
      long entry = Raw.get(base + Header.LOG) + 16 * length;
      Raw.set(entry, link);
      Raw.set(entry + 8, tag);
      Raw.set(base + Header.LOG_LENGTH, length + 1);
      Header.noteChange(base);
    }
    Header.unlock(base + Header.LOCK);
  }

  /** The link to a zeroed block, or zero. */
  static long take(long base, long pool) {
    long bytes = Raw.get(pool + BLOCK_BYTES);
    Header.lock(pool + LOCK);
    long block = Raw.get(pool + FREE);
    if (block != 0) {
      Raw.set(pool + FREE, Raw.get(block));
    } else if (advance(base, pool)) {
      block = Raw.get(pool + CURSOR);
      Raw.set(pool + CURSOR, block + bytes);
    }
    Header.unlock(pool + LOCK);
    if (block == 0) {
      return 0;
    }
    Raw.zero(block, bytes);
    Header.noteChange(base);
    return block - base;
  }

  /** Returns a block that no other thread can reach. */
  static void giveBack(long base, long pool, long link) {
    Header.lock(pool + LOCK);
    recycle(base, pool, link);
    Header.unlock(pool + LOCK);
  }

  /** As {@link #giveBack}, for a caller that has the pool to itself. */
  static void recycle(long base, long pool, long link) {
    Raw.set(base + link, Raw.get(pool + FREE));
    Raw.set(pool + FREE, base + link);
  }

  /** Moves the cursor to a chunk with room. Growing by an eighth bounds what lies unused. */
  private static boolean advance(long base, long pool) {
    long chunk = Raw.get(pool + CHUNK);
    if (chunk != 0 && Raw.get(pool + CURSOR) < Raw.get(chunk + Heap.END)) {
      return true;
    }
    long chain = chunk == 0 ? pool + FIRST_CHUNK : chunk + Heap.CHAIN;
    if (Raw.get(chain) == 0) {
      long bytes = Raw.get(pool + BLOCK_BYTES);
      long capacity = Raw.get(pool + CAPACITY);
      long share = Math.min(Math.max(capacity * bytes / 8, SMALLEST_CHUNK), LARGEST_CHUNK);
      long wanted =
          share < Heap.HUGE_PAGE ? share / bytes : ((share & -Heap.HUGE_PAGE) + bytes - 1) / bytes;
      long possible = Raw.get(pool + MOST_BLOCKS) - capacity;
      long blocks = Math.max(possible > 0 ? Math.min(wanted, possible) : wanted, 1);
      if (!grow(base, pool, chain, blocks)) {
        return false;
      }
    }
    Raw.set(pool + CHUNK, Raw.get(chain));
    Raw.set(pool + CURSOR, Raw.get(chain));
    return true;
  }

  private static boolean grow(long base, long pool, long chain, long blocks) {
    long bytes = blocks * Raw.get(pool + BLOCK_BYTES);
    long chunk = Heap.allocate(base, bytes);
    if (chunk != 0) {
      Raw.set(chunk + Heap.END, chunk + bytes);
      Raw.set(chain, chunk);
      Raw.set(pool + CAPACITY, Raw.get(pool + CAPACITY) + blocks);
    }
    return chunk != 0;
  }

  /** Sets a pool up. Host only, as are the rest. */
  static void create(long pool, long cellBytes, long mostBlocks) {
    // Whole cache lines keep vector accesses aligned, where the padding is at most an eighth.
    long alignment = cellBytes >= 512 ? 64 : 8;
    Raw.set(pool + BLOCK_BYTES, (Math.max(cellBytes, 1) + alignment - 1) & -alignment);
    Raw.set(pool + MOST_BLOCKS, mostBlocks);
  }

  /** Makes every block free. */
  static void empty(long pool) {
    Raw.set(pool + FREE, 0);
    Raw.set(pool + CHUNK, 0);
  }

  /** Grows a pool to at least this many blocks, or says that memory is exhausted. */
  static boolean reserve(long base, long pool, long blocks) {
    long missing = Math.min(blocks, Raw.get(pool + MOST_BLOCKS)) - Raw.get(pool + CAPACITY);
    if (missing <= 0) {
      return true;
    }
    long chain = pool + FIRST_CHUNK;
    while (Raw.get(chain) != 0) {
      chain = Raw.get(chain) + Heap.CHAIN;
    }
    return missing < (1L << 60) / Raw.get(pool + BLOCK_BYTES) && grow(base, pool, chain, missing);
  }

  static long bytes(long pool) {
    return Raw.get(pool + CAPACITY) * Raw.get(pool + BLOCK_BYTES);
  }

  /**
   * The bytes of the blocks that have been taken since it was last empty, those that are free again
   * included.
   */
  static long takenBytes(long pool) {
    long current = Raw.get(pool + CHUNK);
    if (current == 0) {
      return 0;
    }
    long bytes = Raw.get(pool + CURSOR) - current;
    for (long chunk = Raw.get(pool + FIRST_CHUNK);
        chunk != current;
        chunk = Raw.get(chunk + Heap.CHAIN)) {
      bytes += Raw.get(chunk + Heap.END) - chunk;
    }
    return bytes;
  }
}
