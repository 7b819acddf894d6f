package dev.weft.internal.storage.tree;

import dev.weft.internal.intrinsic.BinnedSums;

/**
 * Routines for a hash table from a scalar's address to the sum of what one thread has added to it.
 * A sum is a double, or the words of {@link BinnedSums}. The table is no tree's, and no ledger
 * counts it.
 */
public final class SumTables {
  /** The size of the words that a table is known by, which start as zeros. */
  public static final int HEADER_BYTES = 64;

  private static final int ENTRIES = 0;
  private static final int CAPACITY = 8;
  private static final int COUNT = 16;
  private static final int ENTRY_BYTES = 24;
  private static final long FIRST_CAPACITY = 8;
  static final long NEGATIVE_ZERO = Long.MIN_VALUE;

  private SumTables() {}

  /** Readies an empty table for one kind of sum. */
  public static void prepare(long table, boolean binned) {
    long bytes = 8L * (1 + (binned ? BinnedSums.WORDS : 1));
    if (Raw.get(table + ENTRY_BYTES) != bytes) {
      free(table);
      Raw.set(table + ENTRY_BYTES, bytes);
    }
  }

  /**
   * Adds a term, or says that memory is exhausted.
   *
   * @param key twice the scalar's address, plus one if it is a double
   */
  public static boolean add(long table, long key, long bits) {
    long sum = sum(table, key);
    if (sum != 0) {
      // The sign is flipped, so that a new sum is negative zero.
      double total =
          Double.longBitsToDouble(Raw.get(sum) ^ NEGATIVE_ZERO) + Double.longBitsToDouble(bits);
      Raw.set(sum, Double.doubleToRawLongBits(total) ^ NEGATIVE_ZERO);
    }
    return sum != 0;
  }

  /** The same for a binned sum. */
  public static boolean addBinned(
      long table, long key, long first, long second, long third, long fourth) {
    long sum = sum(table, key);
    if (sum != 0) {
      Raw.set(sum, BinnedSums.merge(Raw.get(sum), first));
      Raw.set(sum + 8, BinnedSums.merge(Raw.get(sum + 8), second));
      Raw.set(sum + 16, BinnedSums.merge(Raw.get(sum + 16), third));
      Raw.set(sum + 24, BinnedSums.merge(Raw.get(sum + 24), fourth));
    }
    return sum != 0;
  }

  /** The address of a key's sum, which is made if there is none; zero if memory is exhausted. */
  private static long sum(long table, long key) {
    if (2 * Raw.get(table + COUNT) >= Raw.get(table + CAPACITY) && !rehash(table)) {
      return 0;
    }
    long entry = entry(table, key);
    if (Raw.get(entry) == 0) {
      Raw.set(entry, key);
      Raw.set(table + COUNT, Raw.get(table + COUNT) + 1);
    }
    return entry + 8;
  }

  /** The entry at which the search for a key starts, which is worth a prefetch. */
  public static long home(long table, long key) {
    return numbered(table, hash(key));
  }

  /** The scalars of a record stay together. */
  private static long hash(long key) {
    return (((key >>> 5) * 0x9E3779B97F4A7C15L) >>> 28) + ((key >>> 3) & 3);
  }

  private static long numbered(long table, long number) {
    long mask = Raw.get(table + CAPACITY) - 1;
    return Raw.get(table + ENTRIES) + (number & mask) * Raw.get(table + ENTRY_BYTES);
  }

  /** The entry that has a key, or the empty one that would. */
  private static long entry(long table, long key) {
    for (long number = hash(key); ; number++) {
      long entry = numbered(table, number);
      long found = Raw.get(entry);
      if (found == key || found == 0) {
        return entry;
      }
    }
  }

  private static boolean rehash(long table) {
    long old = Raw.get(table + ENTRIES);
    long capacity = Raw.get(table + CAPACITY);
    long bytes = Raw.get(table + ENTRY_BYTES);
    long larger = Math.max(2 * capacity, FIRST_CAPACITY);
    long entries = Libc.calloc(larger, bytes);
    if (entries == 0) {
      return false;
    }
    Raw.set(table + ENTRIES, entries);
    Raw.set(table + CAPACITY, larger);
    for (long from = old; from < old + capacity * bytes; from += bytes) {
      if (Raw.get(from) != 0) {
        long to = entry(table, Raw.get(from));
        for (long at = 0; at < bytes; at += 8) {
          Raw.set(to + at, Raw.get(from + at));
        }
      }
    }
    Libc.free(old);
    return true;
  }

  public static long count(long table) {
    return Raw.get(table + COUNT);
  }

  /** The least memory that holds a table's sums. It does not depend on what it has held before. */
  public static long usedBytes(long table) {
    return 2 * count(table) * Raw.get(table + ENTRY_BYTES);
  }

  public static long capacity(long table) {
    return Raw.get(table + CAPACITY);
  }

  /**
   * Takes the sums out of a range of a table's entries. They go to another table, if that is not
   * zero and has room, and otherwise to their scalars. Different ranges may be drained at once.
   */
  public static long drain(long table, long from, long to, long other) {
    long bytes = Raw.get(table + ENTRY_BYTES);
    long end = Raw.get(table + ENTRIES) + to * bytes;
    for (long at = Raw.get(table + ENTRIES) + from * bytes; at < end; at += 64 * bytes) {
      // No branch asks whether an entry is used, so the processor can fetch many scalars at once.
      long used = 0;
      for (long e = 0; e < 64 && at + e * bytes < end; e++) {
        long key = Raw.get(at + e * bytes);
        used |= ((key | -key) >>> 63) << e;
      }
      for (; used != 0; used &= used - 1) {
        drainEntry(at + Long.numberOfTrailingZeros(used) * bytes, bytes, other);
      }
    }
    return 0;
  }

  private static void drainEntry(long at, long bytes, long other) {
    long key = emptied(at);
    long first = emptied(at + 8);
    if (bytes == 16) {
      if (other == 0 || !add(other, key, first ^ NEGATIVE_ZERO)) {
        deliver(key, Double.longBitsToDouble(first ^ NEGATIVE_ZERO));
      }
    } else {
      long second = emptied(at + 16);
      long third = emptied(at + 24);
      long fourth = emptied(at + 32);
      if (other == 0 || !addBinned(other, key, first, second, third, fourth)) {
        deliver(key, BinnedSums.value(first, second, third, fourth));
      }
    }
  }

  private static long emptied(long address) {
    long word = Raw.get(address);
    Raw.set(address, 0);
    return word;
  }

  /** Adds a sum to the scalar that has a key. */
  public static void deliver(long key, double sum) {
    long address = key >>> 1;
    if ((key & 1) != 0) {
      Raw.set(address, Double.doubleToRawLongBits(Double.longBitsToDouble(Raw.get(address)) + sum));
    } else {
      float total = (float) (Float.intBitsToFloat(Raw.getInt(address)) + sum);
      Raw.setInt(address, Float.floatToRawIntBits(total));
    }
  }

  /** Notes that all its parts are drained, and gives back its memory if little of that was used. */
  public static void drained(long table) {
    if (Raw.get(table + CAPACITY) > Math.max(16 * count(table), FIRST_CAPACITY)) {
      free(table);
    }
    Raw.set(table + COUNT, 0);
  }

  /** Frees its entries. It can be used again. */
  public static void free(long table) {
    Libc.free(Raw.get(table + ENTRIES));
    Raw.zero(table, ENTRY_BYTES);
  }
}
