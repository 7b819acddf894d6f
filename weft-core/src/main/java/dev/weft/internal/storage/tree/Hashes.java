package dev.weft.internal.storage.tree;

/**
 * Routines for hash nodes: open addressing with linear probing, at most half full.
 *
 * <p>A table is its index mask, its count of used entries, and the entries. An entry is a link and
 * a key of one to four words. Lookups take no lock. Changes take the lock of the node's pool, and a
 * table that is outgrown stays readable until the launch ends. The block of zeros reads as an empty
 * table.
 */
public final class Hashes {
  private static final int MASK = 0;
  private static final int USED = 8;
  private static final int ENTRIES = 16;

  /** In place of a link: the key was active once. Real links are multiples of eight. */
  private static final long VACATED = 1;

  private Hashes() {}

  /** The link for a key in the container at {@code offset}, or zero. */
  public static long find(long base, long offset, int words, long a, long b, long c, long d) {
    long entry = probe(base + Raw.acquire(base + offset), words, a, b, c, d);
    return entry < 0 ? 0 : link(entry);
  }

  /** As {@link #find}, but gives the key a block first; zero if memory is exhausted. */
  public static long activate(
      long base, long poolOffset, long offset, int words, long a, long b, long c, long d) {
    long pool = base + poolOffset;
    Pools.enterIfLarge(base, pool);
    long link = find(base, offset, words, a, b, c, d);
    link = link != 0 ? link : install(base, pool, offset, words, a, b, c, d);
    Pools.leaveIfLarge(base, pool);
    return link;
  }

  private static long install(
      long base, long pool, long offset, int words, long a, long b, long c, long d) {
    long block = Pools.take(base, pool);
    if (block == 0) {
      return 0;
    }
    Header.lock(pool + Pools.LOCK);
    long table = withRoom(base, offset, words);
    long link = table == 0 ? 0 : insert(table, words, a, b, c, d, block);
    if (link != block) {
      Pools.recycle(base, pool, block);
    }
    Header.unlock(pool + Pools.LOCK);
    return link;
  }

  /** Deactivates a key, as {@link Pools#drop} does a link. */
  public static boolean drop(
      long base, int poolNumber, long offset, int words, long a, long b, long c, long d) {
    long lock = base + Header.pool(poolNumber) + Pools.LOCK;
    Header.lock(lock);
    long entry = probe(base + Raw.acquire(base + offset), words, a, b, c, d);
    long link = entry < 0 ? 0 : link(entry);
    boolean done = link == 0 || Pools.lockLog(base);
    if (link != 0 && done) {
      Raw.release(entry, VACATED);
      Pools.appendAndUnlock(base, link, poolNumber);
    }
    Header.unlock(lock);
    return done;
  }

  /** Deactivates a key that is active, and leaves its block to the caller. Host only. */
  static void vacate(long base, long offset, int words, long a, long b, long c, long d) {
    Raw.set(probe(base + Raw.get(base + offset), words, a, b, c, d), VACATED);
  }

  /** How many entries the table at this address has room for. */
  public static long capacity(long table) {
    return Raw.get(table + MASK) + 1;
  }

  /** The address of an entry. */
  public static long entry(long table, int words, long number) {
    return table + ENTRIES + number * 8 * (words + 1);
  }

  /** An entry's link; zero unless it is active. */
  public static long link(long entry) {
    return Raw.acquire(entry) & ~VACATED;
  }

  /** One coordinate of an entry's key. Each word holds two, the first in its low half. */
  public static int coordinate(long entry, int axis) {
    return (int) (Raw.get(entry + 8 + 8L * (axis / 2)) >>> (axis % 2 * 32));
  }

  static long bytes(long table, int words) {
    return entry(0, words, capacity(table));
  }

  /** The address of the key's entry, or else the complement of that of the first unused one. */
  private static long probe(long table, int words, long a, long b, long c, long d) {
    long hash = a * 0x9E3779B97F4A7C15L + b * 0xC2B2AE3D27D4EB4FL;
    hash += c * 0x165667B19E3779F9L + d * 0xD6E8FEB86659FD93L;
    hash = (hash ^ hash >>> 32) * 0xBF58476D1CE4E5B9L;
    long mask = Raw.get(table + MASK);
    for (long number = hash >>> 24; ; number++) {
      long entry = entry(table, words, number & mask);
      if (Raw.acquire(entry) == 0) {
        return ~entry;
      }
      if (word(entry, words, 0) == a
          && word(entry, words, 1) == b
          && word(entry, words, 2) == c
          && word(entry, words, 3) == d) {
        return entry;
      }
    }
  }

  private static long word(long entry, int words, int number) {
    return number < words ? Raw.get(entry + 8 + 8L * number) : 0;
  }

  /** Gives the key this link unless it has one, and returns the link that it then has. */
  private static long insert(long table, int words, long a, long b, long c, long d, long link) {
    long entry = probe(table, words, a, b, c, d);
    if (entry < 0) {
      entry = ~entry;
      for (int w = 0; w < words; w++) {
        Raw.set(entry + 8 + 8L * w, w == 0 ? a : w == 1 ? b : w == 2 ? c : d);
      }
      Raw.set(table + USED, Raw.get(table + USED) + 1);
    } else if (link(entry) != 0) {
      return link(entry);
    }
    Raw.release(entry, link);
    return link;
  }

  /** The address of the container's table once it has room for one more key, or zero. */
  private static long withRoom(long base, long offset, int words) {
    while (true) {
      long link = Raw.acquire(base + offset);
      long old = base + link;
      if (2 * (Raw.get(old + USED) + 1) <= capacity(old)) {
        return old;
      }
      long table = rebuild(base, old, words);
      if (table == 0) {
        return 0;
      }
      // This fails if a racing deactivation dropped the whole table, and with it these keys.
      boolean installed = Raw.compareAndSet(base + offset, link, table - base);
      if (!installed || link != 0) {
        Heap.freeLater(base, installed ? old : table);
      }
    }
  }

  /** A copy of a table without its vacated keys, at most three eighths full. */
  private static long rebuild(long base, long old, int words) {
    long active = 0;
    for (long number = 0; number < capacity(old); number++) {
      active += link(entry(old, words, number)) == 0 ? 0 : 1;
    }
    long capacity = 8;
    while (3 * capacity < 8 * (active + 1)) {
      capacity *= 2;
    }
    long table = Heap.allocate(base, entry(0, words, capacity));
    if (table == 0) {
      return 0;
    }
    Raw.set(table + MASK, capacity - 1);
    for (long number = 0; number < capacity(old); number++) {
      long e = entry(old, words, number);
      if (link(e) != 0) {
        long a = word(e, words, 0);
        insert(table, words, a, word(e, words, 1), word(e, words, 2), word(e, words, 3), link(e));
      }
    }
    return table;
  }
}
