package dev.weft.internal.storage.tree;

/**
 * Routines for a list of the terms that one thread has added, each with its {@link SumTables key}.
 * A term costs a few times less here than in a table, but a log grows with every one. So a full log
 * spills into the table whose header it starts with.
 */
public final class TermLogs {
  /** Where a log's terms start. Each is a key and the bits of a double. */
  public static final int TERMS = 128;

  public static final int TERM_BYTES = 16;
  public static final int CAPACITY = 1 << 18;

  /** The size of a log, which starts as zeros. */
  public static final int BYTES = TERMS + CAPACITY * TERM_BYTES;

  /** A sum is a key, a double, and the 32 bits of its scalar that its number has replaced. */
  private static final int SUM_BYTES = 24;

  /** The size of the memory that {@link #deliver} works in. */
  public static final int SCRATCH_BYTES = CAPACITY * SUM_BYTES;

  private static final int COUNT = SumTables.HEADER_BYTES;
  private static final int EXHAUSTED = COUNT + 8;

  /** Keys that differ only in so many low bits are in one page, and are delivered together. */
  private static final int PAGE_BITS = 13;

  private static final int BATCH_BYTES = Long.SIZE * TERM_BYTES;

  private TermLogs() {}

  /**
   * The first of the places for up to 64 more terms; negative if memory is exhausted. It then stays
   * so, since the lanes of a vector all store their terms or all fail.
   */
  public static int reserve(long log, int terms) {
    if (count(log) > CAPACITY - Long.SIZE && !spill(log)) {
      return -1;
    }
    long first = count(log);
    Raw.set(log + COUNT, first + terms);
    return (int) first;
  }

  private static boolean spill(long log) {
    long end = log + TERMS + count(log) * TERM_BYTES;
    for (long at = log + TERMS; at < end; at += TERM_BYTES) {
      if (Raw.get(log + EXHAUSTED) != 0 || !SumTables.add(log, Raw.get(at), Raw.get(at + 8))) {
        Raw.set(log + EXHAUSTED, 1);
        return false;
      }
      Raw.set(at + 8, SumTables.NEGATIVE_ZERO);
    }
    Raw.set(log + COUNT, 0);
    return true;
  }

  public static long count(long log) {
    return Raw.get(log + COUNT);
  }

  public static void clear(long log) {
    Raw.set(log + COUNT, 0);
    Raw.set(log + EXHAUSTED, 0);
  }

  /**
   * Sums the terms of some logs in order, and adds the sums to their scalars. It takes only those
   * of one of some parts, which may be delivered at once.
   *
   * <p>No table finds a scalar's sum. The scalar holds the sum's number for the time being, and
   * whatever it holds is taken for one if that sum has its key.
   *
   * @param logs where their addresses are
   */
  public static long deliver(long logs, long count, long part, long parts, long scratch) {
    long sums = 0;
    for (long number = 0; number < count; number++) {
      long log = Raw.get(logs + 8 * number);
      long end = log + TERMS + count(log) * TERM_BYTES;
      long next = owned(log + TERMS, end, part, parts);
      for (long at = log + TERMS; at < end; at += BATCH_BYTES) {
        if (sums > CAPACITY - Long.SIZE) {
          finish(scratch, sums);
          sums = 0;
        }
        long own = next;
        next = owned(at + BATCH_BYTES, end, part, parts);
        for (; own != 0; own &= own - 1) {
          sums = take(lowest(at, own), scratch, sums);
        }
      }
    }
    finish(scratch, sums);
    return 0;
  }

  /** A bit for each term of a batch that is a part's. Their scalars are prefetched. */
  private static long owned(long batch, long end, long part, long parts) {
    long terms = Math.min((end - batch) / TERM_BYTES, Long.SIZE);
    long own = 0;
    for (long t = 0; t < terms; t++) {
      // A branch on this would be mispredicted.
      int hash = (int) (Raw.get(batch + t * TERM_BYTES) >>> PAGE_BITS) * 0x9E3779B9;
      own |= (((hash >>> 16) * (int) parts) >>> 16 == (int) part ? 1L : 0L) << t;
    }
    for (long left = own; left != 0; left &= left - 1) {
      Raw.prefetch(Raw.get(lowest(batch, left)) >>> 1);
    }
    return own;
  }

  private static long lowest(long batch, long bits) {
    return batch + (long) Long.numberOfTrailingZeros(bits) * TERM_BYTES;
  }

  /** Adds a term to its sum, and gives how many sums there then are. */
  private static long take(long term, long scratch, long sums) {
    long key = Raw.get(term);
    int held = Raw.getInt(key >>> 1);
    long fresh = scratch + sums * SUM_BYTES;
    Raw.set(fresh, 0);
    long sum = scratch + Math.min(held & 0xFFFF_FFFFL, sums) * SUM_BYTES;
    if (Raw.get(sum) == key) {
      double total = Double.longBitsToDouble(Raw.get(sum + 8));
      Raw.set(
          sum + 8, Double.doubleToRawLongBits(total + Double.longBitsToDouble(Raw.get(term + 8))));
      return sums;
    }
    Raw.set(fresh, key);
    Raw.set(fresh + 8, Raw.get(term + 8));
    Raw.setInt(fresh + 16, held);
    Raw.setInt(key >>> 1, (int) sums);
    return sums + 1;
  }

  private static void finish(long scratch, long sums) {
    for (long sum = scratch; sum < scratch + sums * SUM_BYTES; sum += SUM_BYTES) {
      long key = Raw.get(sum);
      Raw.setInt(key >>> 1, Raw.getInt(sum + 16));
      SumTables.deliver(key, Double.longBitsToDouble(Raw.get(sum + 8)));
    }
  }
}
