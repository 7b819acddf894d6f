package dev.weft;

import static dev.weft.TileScan.RUN;
import static dev.weft.TileScan.SIZE;
import static dev.weft.TileScan.THREADS;

/**
 * The kernels of a {@link RadixSort}'s pass, with a group for each block. A group sorts its block
 * by the digit first, so that neighbouring threads read neighbouring codes, and mostly write them
 * too.
 */
final class GroupSort {
  private static final int HALF_DIGIT = 4;
  private static final int DIGITS = 1 << (2 * HALF_DIGIT);

  /** An entry is a digit, above the position that its code has in the block. */
  private static final int POSITION_BITS = 16;

  private GroupSort() {}

  static void count(Device device, RadixSort.Pass pass, RadixSort.Run from, Field<Integer> counts) {
    int blocks = pass.blocks().count();
    device.forEachGroup(
        blocks,
        group -> {
          int block = group.index();
          int start = pass.blocks().start(block);
          int[] seen = new int[DIGITS];
          TileScan.across(
              group,
              pass.blocks().end(block) - start,
              at -> seen[pass.digit(from.code(start + at))]++);
          TileScan.across(
              group, pass.values(), digit -> counts.set(digit * blocks + block, seen[digit]));
        });
  }

  static void scatter(
      Device device,
      RadixSort.Pass pass,
      RadixSort.Run from,
      Field<Integer> starts,
      RadixSort.Run to) {
    int blocks = pass.blocks().count();
    device.forEachGroup(
        blocks,
        group -> {
          int block = group.index();
          int start = pass.blocks().start(block);
          int size = pass.blocks().end(block) - start;
          int[] entries = new int[SIZE];
          int[] halfway = new int[SIZE];
          // What pads the last block stays at its end.
          TileScan.across(
              group,
              SIZE,
              at ->
                  entries[at] =
                      at < size ? (pass.digit(from.code(start + at)) << POSITION_BITS) | at : -1);
          byHalfDigit(group, entries, POSITION_BITS, halfway);
          byHalfDigit(group, halfway, POSITION_BITS + HALF_DIGIT, entries);
          int[] shifts = new int[DIGITS];
          TileScan.across(
              group,
              size,
              at -> {
                int digit = entries[at] >> POSITION_BITS;
                if (at == 0 || (entries[at - 1] >> POSITION_BITS) != digit) {
                  shifts[digit] = starts.get(digit * blocks + block) - at;
                }
              });
          TileScan.across(
              group,
              size,
              at -> {
                int source = start + (entries[at] & ((1 << POSITION_BITS) - 1));
                RadixSort.move(from, source, to, shifts[entries[at] >> POSITION_BITS] + at);
              });
        });
  }

  /** A stable counting sort, in which each thread has a run of entries and counters of its own. */
  private static void byHalfDigit(Group group, int[] from, int shift, int[] to) {
    int[] next = new int[SIZE];
    group.forEach(
        THREADS,
        t -> {
          for (int k = 0; k < RUN; k++) {
            next[counter(from[t * RUN + k], shift, t)]++;
          }
        });
    TileScan.scan(group, new Numbers.Ints(), Numbers.Ints.tile(next), 0, false);
    group.forEach(
        THREADS,
        t -> {
          for (int k = 0; k < RUN; k++) {
            int entry = from[t * RUN + k];
            to[next[counter(entry, shift, t)]++] = entry;
          }
        });
  }

  private static int counter(int entry, int shift, int thread) {
    return ((entry >> shift) & ((1 << HALF_DIGIT) - 1)) * THREADS + thread;
  }
}
