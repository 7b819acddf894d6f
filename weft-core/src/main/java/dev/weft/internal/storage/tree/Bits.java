package dev.weft.internal.storage.tree;

/**
 * Routines for packed values, which lie {@code bit} bits after an aligned {@code address}. Updates
 * compare and swap whole words, so they never disturb a neighbour. A value that lies in two words
 * is updated under a lock.
 */
public final class Bits {
  /** For {@link #update}: store the operand. */
  public static final int SET = 0;

  /** For {@link #update}: add the operand, wrapping. */
  public static final int ADD = 1;

  /** For {@link #update}: store the operand if the value is the expected one. */
  public static final int SWAP = 2;

  /** For {@link #update}: change nothing. */
  public static final int GET = 3;

  private Bits() {}

  /** A value's bits, zero-extended. */
  private static long read(long address, long bit, int width) {
    long word = address + (bit >>> 6) * 8;
    int shift = (int) bit & 63;
    long bits = Raw.get(word) >>> shift;
    if (shift + width > 64) {
      bits |= Raw.get(word + 8) << -shift;
    }
    return bits & (-1L >>> -width);
  }

  /** Changes a value of the tree at {@code base} atomically, and returns its old bits. */
  public static long update(long base, long bit, int width, int how, long operand, long expected) {
    long address = base + (bit >> 6) * 8;
    int shift = (int) bit & 63;
    long mask = -1L >>> -width;
    if (shift + width > 64) {
      Header.lock(base + Header.STRADDLE_LOCK);
      long old = read(address, shift, width);
      long flipped = (old ^ result(old, how, operand, expected)) & mask;
      flip(address, flipped << shift);
      flip(address + 8, flipped >>> -shift);
      Header.unlock(base + Header.STRADDLE_LOCK);
      return old;
    }
    while (true) {
      long word = Raw.acquire(address);
      long old = (word >>> shift) & mask;
      long flipped = (old ^ result(old, how, operand, expected)) & mask;
      if (flipped == 0 || Raw.compareAndSet(address, word, word ^ (flipped << shift))) {
        return old;
      }
    }
  }

  /** Replaces those of 64 bits that are in a mask. It touches no word that the mask leaves out. */
  public static void replace(long base, long bit, long bits, long mask) {
    long address = base + (bit >> 6) * 8;
    int shift = (int) bit & 63;
    replaceInWord(address, bits << shift, mask << shift);
    replaceInWord(address + 8, bits >>> 1 >>> ~shift, mask >>> 1 >>> ~shift);
  }

  private static void replaceInWord(long address, long bits, long mask) {
    while (mask != 0) {
      long word = Raw.acquire(address);
      if ((word & mask) == bits || Raw.compareAndSet(address, word, (word & ~mask) | bits)) {
        return;
      }
    }
  }

  private static long result(long old, int how, long operand, long expected) {
    if (how == ADD) {
      return old + operand;
    }
    return how == SET || (how == SWAP && old == expected) ? operand : old;
  }

  private static void flip(long address, long bits) {
    long word = Raw.acquire(address);
    while (!Raw.compareAndSet(address, word, word ^ bits)) {
      word = Raw.acquire(address);
    }
  }
}
