package dev.weft.internal.storage.tree;

import java.util.Arrays;

/** Collects the keys of a hash table, and gives them back in row-major order, by a radix sort. */
final class SortedKeys implements Storage.KeyVisitor {
  /** A digit has no more bits than this, or than suit the number of keys. */
  private static final int WIDEST_DIGIT = 11;

  private final int rank;

  /** For each key, its coordinates and then the two halves of its link. */
  private final int width;

  private int[] records;
  private int length;

  SortedKeys(int rank) {
    this.rank = rank;
    width = rank + 2;
    records = new int[8 * width];
  }

  @Override
  public void visit(int[] key, long link) {
    if (length == records.length) {
      records = Arrays.copyOf(records, Math.multiplyExact(length, 2));
    }
    System.arraycopy(key, 0, records, length, rank);
    records[length + rank] = (int) link;
    records[length + rank + 1] = (int) (link >> 32);
    length += width;
  }

  /** The array that it passes is reused. */
  void forEach(Storage.KeyVisitor visitor) {
    sort();
    int[] key = new int[rank];
    for (int at = 0; at < length; at += width) {
      System.arraycopy(records, at, key, 0, rank);
      visitor.visit(
          key, Integer.toUnsignedLong(records[at + rank]) | (long) records[at + rank + 1] << 32);
    }
  }

  private void sort() {
    int bits =
        Math.clamp(Integer.SIZE - Integer.numberOfLeadingZeros(length / width), 1, WIDEST_DIGIT);
    int[] other = new int[length];
    for (int axis = rank - 1; axis >= 0; axis--) {
      int differing = 0;
      for (int at = axis; at < length; at += width) {
        differing |= records[at] ^ records[axis];
      }
      for (int shift = 0;
          shift < Integer.SIZE - Integer.numberOfLeadingZeros(differing);
          shift += bits) {
        sortByDigit(axis, shift, (1 << bits) - 1, other);
        int[] sorted = other;
        other = records;
        records = sorted;
      }
    }
  }

  private void sortByDigit(int axis, int shift, int mask, int[] into) {
    int[] starts = new int[mask + 2];
    for (int at = axis; at < length; at += width) {
      starts[(records[at] >>> shift & mask) + 1] += width;
    }
    for (int digit = 0; digit < mask; digit++) {
      starts[digit + 1] += starts[digit];
    }
    for (int at = 0; at < length; at += width) {
      int digit = records[at + axis] >>> shift & mask;
      for (int word = 0; word < width; word++) {
        into[starts[digit]++] = records[at + word];
      }
    }
  }
}
