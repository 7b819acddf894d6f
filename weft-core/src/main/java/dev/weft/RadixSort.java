package dev.weft;

import dev.weft.math.Index;
import org.jspecify.annotations.Nullable;

/**
 * A stable sort, a byte at a time from the lowest. It sorts positions and moves the elements once,
 * so the passes are the same kernels for every type of key and value.
 */
final class RadixSort {
  private static final int DIGIT_BITS = 8;
  private static final int DIGITS = 1 << DIGIT_BITS;

  /** An element's place in the order of its type, and where it lies before the sort. */
  private record Entry(long order, int position) {
    int digit(long least, int shift) {
      return (int) ((order - least) >>> shift) & (DIGITS - 1);
    }
  }

  private RadixSort() {}

  /** Sorts the first {@code length} cells, from index zero. */
  static <K, V> void sort(Field<K> keys, @Nullable Field<V> values, int length) {
    Device device = keys.device();
    try (Field<Integer> positions = device.field(Integer.class, length);
        Field<K> sortedKeys = device.field(keys.type(), length)) {
      sortPositions(keys, positions);
      // Both are read before either is written, because the keys may be part of the values.
      gather(keys, positions, sortedKeys);
      if (values != null) {
        try (Field<V> sortedValues = device.field(values.type(), length)) {
          gather(values, positions, sortedValues);
          copy(sortedValues, values);
        }
      }
      copy(sortedKeys, keys);
    }
  }

  static <T> void gather(Field<T> from, Field<Integer> positions, Field<T> to) {
    to.forEach(i -> to.copyCell(Index.of(i), from, Index.of(positions.get(i))));
  }

  static <T> void copy(Field<T> from, Field<T> to) {
    from.forEachIndex(at -> to.copyCell(at, from, at));
  }

  /** Finds, for each place in the sorted order, the position of its key. */
  private static <K> void sortPositions(Field<K> keys, Field<Integer> positions) {
    int length = positions.size(0);
    Numbers<K> numbers = Numbers.of(keys);
    Device device = keys.device();
    Blocks blocks = new Blocks(length);
    try (Field<Entry> first = device.field(Entry.class, length);
        Field<Entry> second = device.field(Entry.class, length);
        Field<Integer> starts = device.field(Integer.class, DIGITS * blocks.count());
        Field<Long> bounds = device.field(Long.class, 2)) {
      bounds.copyFrom(new long[] {Long.MAX_VALUE, Long.MIN_VALUE});
      device.forEach(
          blocks.count(),
          block -> {
            long least = Long.MAX_VALUE;
            long most = Long.MIN_VALUE;
            for (int i = blocks.start(block), end = blocks.end(block); i < end; i++) {
              long order = numbers.order(keys.get(i));
              first.set(i, new Entry(order, i));
              least = Math.min(least, order);
              most = Math.max(most, order);
            }
            bounds.at(0).min(least);
            bounds.at(1).max(most);
          });
      // Keys are counted from the least, so a narrow range takes few passes wherever it lies.
      long least = bounds.get(0);
      int bits = Long.SIZE - Long.numberOfLeadingZeros(bounds.get(1) - least);
      int passes = Math.ceilDiv(bits, DIGIT_BITS);
      for (int pass = 0; pass < passes; pass++) {
        Field<Entry> from = pass % 2 == 0 ? first : second;
        countDigits(from, starts, least, pass * DIGIT_BITS);
        var _ = PrefixSum.of(starts, starts, starts.size(0), false);
        scatter(from, starts, least, pass * DIGIT_BITS, pass % 2 == 0 ? second : first);
      }
      Field<Entry> sorted = passes % 2 == 0 ? first : second;
      positions.forEach(i -> positions.set(i, sorted.get(i).position()));
    }
  }

  /** The counts go by digit and then by block, which is the order that their entries must take. */
  private static void countDigits(
      Field<Entry> entries, Field<Integer> counts, long least, int shift) {
    Blocks blocks = new Blocks(entries.size(0));
    int count = blocks.count();
    entries
        .device()
        .forEach(
            count,
            block -> {
              int[] seen = new int[DIGITS];
              for (int i = blocks.start(block), end = blocks.end(block); i < end; i++) {
                seen[entries.get(i).digit(least, shift)]++;
              }
              for (int digit = 0; digit < DIGITS; digit++) {
                counts.set(digit * count + block, seen[digit]);
              }
            });
  }

  private static void scatter(
      Field<Entry> from, Field<Integer> starts, long least, int shift, Field<Entry> to) {
    Blocks blocks = new Blocks(from.size(0));
    int count = blocks.count();
    from.device()
        .forEach(
            count,
            block -> {
              int[] next = new int[DIGITS];
              for (int digit = 0; digit < DIGITS; digit++) {
                next[digit] = starts.get(digit * count + block);
              }
              for (int i = blocks.start(block), end = blocks.end(block); i < end; i++) {
                Entry entry = from.get(i);
                to.set(next[entry.digit(least, shift)]++, entry);
              }
            });
  }
}
