package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Value;

/**
 * The 32-bit words that describe a pool, and the table of its hash node. Headers lie before the
 * tree's base, and only the host changes their sizes and links.
 *
 * <p>A pool is a chain of chunks, the newest first. A chunk is the number of its first block, a
 * link to the chunk before, and from {@link #CHUNK_BYTES} on, its blocks.
 */
public final class PoolHeader {
  public static final int CAPACITY = 0;
  public static final int NEWEST = 4;

  /** From one block to the next, in eights of bytes. */
  public static final int STRIDE = 8;

  public static final int TABLE = 12;

  /** One less than the entries in the table. */
  public static final int TABLE_MASK = 16;

  /** The last number that was given to a container of the hash node. */
  public static final int IDS = 20;

  /** Changes whenever a kernel drops a block. */
  public static final int DROPS = 24;

  /** Which of {@link #NO_BLOCK} and {@link #NO_KEY} kernels have run into. */
  public static final int SHORT = 28;

  /** A {@link Sketch} of the cells that they could not activate. */
  public static final int SKETCH = 32;

  public static final int BYTES = SKETCH + 4 * Sketch.REGISTERS;

  public static final int NO_BLOCK = 1;
  public static final int NO_KEY = 2;

  public static final int CHUNK_FIRST = 0;
  public static final int CHUNK_BEFORE = 4;
  public static final int CHUNK_BYTES = 64;

  /** Before each block: a link to the link that leads to it, or zero if it is free. */
  public static final int OWNER = -8;

  /** Before each block: not zero if it has been dropped since the last sweep. */
  public static final int DROPPED = -4;

  /** How many places are tried for a block or a key before its pool or table counts as full. */
  public static final int TRIES = 64;

  /** The size past which a link cannot reach. */
  public static final long REACH = 8L << 32;

  private PoolHeader() {}

  /** The position of a pool's header. */
  public static long of(int pool) {
    return -BYTES * (pool + 1L);
  }

  static Value of(Builder b, Value pool) {
    return b.mul(b.index(b.add(pool, 1)), -BYTES);
  }
}
