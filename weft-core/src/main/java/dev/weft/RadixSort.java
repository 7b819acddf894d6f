package dev.weft;

import dev.weft.math.Index;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A stable sort, a digit at a time from the lowest. Its passes move the keys, and their first
 * positions if there are values, which then move once. Nothing of the caller's is written before
 * the end.
 */
final class RadixSort<K> {
  /** Up to this length, comparing all pairs in one launch is quicker than several passes. */
  private static final int MOST_RANKED = 256;

  /** From this length, a processor's few threads do best with long blocks and wide digits. */
  private static final int LONG_INPUT = 1 << 17;

  private static final int LONG_BLOCKS = 64;
  private static final int TOGETHER = 8;
  private static final int NARROW_DIGIT = 8;
  private static final int WIDE_DIGIT = 11;

  /** Keys in some order, and where each was at first; null if that is not needed. */
  private record Run<K>(Field<K> keys, @Nullable Field<Integer> positions) {}

  /** Some bits of how far a key is above the least. */
  private record Digit<K>(Numbers<K> numbers, long least, int shift, int values) {
    int of(K key) {
      return (int) ((numbers.order(key) - least) >>> shift) & (values - 1);
    }
  }

  private final Device device;
  private final Temporaries temporaries;
  private final Field<K> keys;
  private final Numbers<K> numbers;
  private final int length;
  private final boolean tracksPositions;

  private RadixSort(Field<K> keys, int length, boolean tracksPositions, Temporaries temporaries) {
    device = keys.device();
    numbers = Numbers.of(keys);
    this.keys = keys;
    this.length = length;
    this.tracksPositions = tracksPositions;
    this.temporaries = temporaries;
  }

  /** Sorts the first {@code length} cells, from index zero. */
  static <K, V> void sort(Field<K> keys, @Nullable Field<V> values, int length) {
    try (var temporaries = new Temporaries(keys.device())) {
      var sort = new RadixSort<>(keys, length, values != null, temporaries);
      Run<K> sorted = length <= MOST_RANKED ? sort.byRanks() : sort.byDigits();
      if (values != null) {
        Field<V> sortedValues = temporaries.field(values.type(), length);
        gather(values, Objects.requireNonNull(sorted.positions()), sortedValues);
        copy(sortedValues, values);
      }
      copy(sorted.keys(), keys);
    }
  }

  static <T> void gather(Field<T> from, Field<Integer> positions, Field<T> to) {
    to.forEach(i -> to.copyCell(Index.of(i), from, Index.of(positions.get(i))));
  }

  static <T> void copy(Field<T> from, Field<T> to) {
    from.forEachIndex(at -> to.copyCell(at, from, at));
  }

  private Run<K> newRun() {
    return new Run<>(
        temporaries.field(keys.type(), length),
        tracksPositions ? temporaries.field(Integer.class, length) : null);
  }

  private static <K> void move(Run<K> from, int position, K key, Run<K> to, int place) {
    to.keys().set(place, key);
    if (to.positions() != null) {
      to.positions()
          .set(place, from.positions() == null ? position : from.positions().get(position));
    }
  }

  private Run<K> byRanks() {
    Run<K> from = new Run<>(keys, null);
    Run<K> to = newRun();
    device.forEach(
        length,
        i -> {
          long own = numbers.order(keys.get(i));
          int before = 0;
          for (int j = 0; j < length; j++) {
            long other = numbers.order(keys.get(j));
            before += other < own || (other == own && j < i) ? 1 : 0;
          }
          move(from, i, keys.get(i), to, before);
        });
    return to;
  }

  private Run<K> byDigits() {
    Field<Long> bounds = temporaries.field(Long.class, 2);
    bounds.copyFrom(new long[] {Long.MAX_VALUE, Long.MIN_VALUE});
    device.forEach(
        length,
        i -> {
          bounds.at(0).min(numbers.order(keys.get(i)));
          bounds.at(1).max(numbers.order(keys.get(i)));
        });
    // Keys are counted from the least, so a narrow range takes few passes wherever it lies.
    long least = bounds.get(0);
    int bits = Long.SIZE - Long.numberOfLeadingZeros((bounds.get(1) - least) | 1);
    boolean isLong = length >= LONG_INPUT && device.name().equals("cpu");
    int widest = isLong ? WIDE_DIGIT : NARROW_DIGIT;
    int passes = Math.ceilDiv(bits, widest);
    int width = Math.ceilDiv(bits, passes);
    int count = Math.max(LONG_BLOCKS, 4 * Runtime.getRuntime().availableProcessors());
    Blocks blocks =
        isLong
            ? new Blocks(length, Math.max(Math.ceilDiv(length, count), 8 << widest))
            : new Blocks(length);
    Field<Integer> starts = temporaries.field(Integer.class, blocks.count() << width);
    List<Run<K>> runs = passes > 1 ? List.of(newRun(), newRun()) : List.of(newRun());
    Run<K> from = new Run<>(keys, null);
    for (int pass = 0; pass < passes; pass++) {
      var digit = new Digit<>(numbers, least, pass * width, 1 << width);
      count(from.keys(), digit, blocks, 1 << widest, starts);
      var _ = PrefixSum.of(starts, starts, starts.size(0), false);
      scatter(from, digit, blocks, 1 << widest, starts, runs.get(pass % 2));
      from = runs.get(pass % 2);
    }
    return from;
  }

  /** The counts go by digit and then by block, which is the order that their keys must take. */
  private void count(
      Field<K> from, Digit<K> digit, Blocks blocks, int room, Field<Integer> counts) {
    int count = blocks.count();
    device.forEach(
        count,
        block -> {
          int[] seen = new int[device.constant(room)];
          place(from, digit, blocks, block, seen, (_, _) -> {});
          for (int value = 0; value < digit.values(); value++) {
            counts.set(value * count + block, seen[value]);
          }
        });
  }

  private void scatter(
      Run<K> from, Digit<K> digit, Blocks blocks, int room, Field<Integer> starts, Run<K> to) {
    int count = blocks.count();
    device.forEach(
        count,
        block -> {
          int[] next = new int[device.constant(room)];
          for (int value = 0; value < digit.values(); value++) {
            next[value] = starts.get(value * count + block);
          }
          place(
              from.keys(),
              digit,
              blocks,
              block,
              next,
              (i, place) -> move(from, i, from.keys().get(i), to, place));
        });
  }

  /** Takes a key's position, and the next place for its digit. */
  private interface Placed {
    void accept(int position, int place);
  }

  /**
   * Gives each key of a block the next place for its digit. It takes several keys through each step
   * before the next, so that no load has to wait to learn where an earlier store goes.
   */
  private static <K> void place(
      Field<K> keys, Digit<K> digit, Blocks blocks, int block, int[] next, Placed placed) {
    int i = blocks.start(block);
    int end = blocks.end(block);
    for (; i < end - (TOGETHER - 1); i += TOGETHER) {
      int[] places = new int[TOGETHER];
      for (int k = 0; k < TOGETHER; k++) {
        places[k] = digit.of(keys.get(i + k));
      }
      for (int k = 0; k < TOGETHER; k++) {
        places[k] = next[places[k]]++;
      }
      for (int k = 0; k < TOGETHER; k++) {
        placed.accept(i + k, places[k]);
      }
    }
    for (; i < end; i++) {
      placed.accept(i, next[digit.of(keys.get(i))]++);
    }
  }
}
