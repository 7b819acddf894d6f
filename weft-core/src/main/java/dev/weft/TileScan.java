package dev.weft;

import java.util.function.IntFunction;

/**
 * The prefix sum of a tile that a group shares. Each thread of a GPU sums a run of it, and rows of
 * runs are summed on the way, so that no thread adds more than a few dozen numbers.
 */
final class TileScan {
  static final int THREADS = 128;

  /** It is odd, so that threads that walk neighbouring runs use different banks of memory. */
  static final int RUN = 17;

  static final int SIZE = THREADS * RUN;

  private static final int ROW = 16;

  private TileScan() {}

  /**
   * Whether algorithms should work in groups. A processor, under a software driver too, is quicker
   * with long blocks that it walks once, and derivatives would have one thread run each group.
   */
  static boolean suits(Device device) {
    return device.name().equals("cuda") && !device.isDifferentiating();
  }

  /** Replaces each element by an offset plus the sum of those before it, or up to it. */
  static <T> void scan(
      Group group, Numbers.Whole<T> numbers, Numbers.Tile<T> tile, T offset, boolean inclusive) {
    Numbers.Tile<T> runs = numbers.tile(THREADS);
    group.forEach(THREADS, t -> runs.set(t, sum(numbers, tile, t * RUN, RUN)));
    Numbers.Tile<T> rows = rows(group, numbers, runs);
    group.forEach(
        THREADS,
        t -> {
          T sum = numbers.add(offset, sum(numbers, rows, 0, t / ROW));
          sum = numbers.add(sum, sum(numbers, runs, t - t % ROW, t % ROW));
          for (int k = 0; k < RUN; k++) {
            T next = numbers.add(sum, tile.get(t * RUN + k));
            tile.set(t * RUN + k, inclusive ? next : sum);
            sum = next;
          }
        });
  }

  /** The sum of a number from each thread. */
  static <T> T total(Group group, Numbers.Whole<T> numbers, IntFunction<T> term) {
    Numbers.Tile<T> runs = numbers.tile(THREADS);
    group.forEach(THREADS, t -> runs.set(t, term.apply(t)));
    return sum(numbers, rows(group, numbers, runs), 0, THREADS / ROW);
  }

  /** A phase over the first elements of a tile, in which neighbouring threads take neighbours. */
  static void across(Group group, int count, Kernel.Body1 body) {
    group.forEach(
        THREADS,
        t -> {
          for (int at = t; at < count; at += THREADS) {
            body.run(at);
          }
        });
  }

  private static <T> Numbers.Tile<T> rows(
      Group group, Numbers.Whole<T> numbers, Numbers.Tile<T> runs) {
    Numbers.Tile<T> rows = numbers.tile(THREADS / ROW);
    group.forEach(THREADS / ROW, row -> rows.set(row, sum(numbers, runs, row * ROW, ROW)));
    return rows;
  }

  private static <T> T sum(Numbers<T> numbers, Numbers.Tile<T> tile, int from, int count) {
    T sum = numbers.zero();
    for (int k = 0; k < count; k++) {
      sum = numbers.add(sum, tile.get(from + k));
    }
    return sum;
  }
}
