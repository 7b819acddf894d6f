package dev.weft;

import java.util.function.IntFunction;

/** Sums each block, sums the blocks' totals in order, and then adds those to each block's sums. */
final class PrefixSum {
  private PrefixSum() {}

  /** Writes the sums of the first {@code length} cells, from index zero, and returns the total. */
  static <T> T of(Field<T> source, Field<T> target, int length, boolean inclusive) {
    Numbers<T> numbers = Numbers.of(source);
    Device device = source.device();
    if (numbers instanceof Numbers.Whole<T> whole && length > 0 && TileScan.suits(device)) {
      return inGroups(whole, source, target, length, inclusive);
    }
    Blocks blocks = new Blocks(length);
    int count = blocks.count();
    try (Field<T> before = device.field(source.type(), count)) {
      device.forEach(
          count,
          block -> {
            T sum = numbers.zero();
            for (int i = blocks.start(block), end = blocks.end(block); i < end; i++) {
              sum = numbers.add(sum, source.get(i));
            }
            before.set(block, sum);
          });
      T total =
          device.serial(
              () -> {
                T sum = numbers.zero();
                for (int block = 0; block < count; block++) {
                  T own = before.get(block);
                  before.set(block, sum);
                  sum = numbers.add(sum, own);
                }
                return sum;
              });
      device.forEach(
          count,
          block -> {
            // Summing as the first pass did makes a block's last float the next one's offset.
            T offset = before.get(block);
            T sum = numbers.zero();
            for (int i = blocks.start(block), end = blocks.end(block); i < end; i++) {
              T next = numbers.add(sum, source.get(i));
              target.set(i, numbers.add(offset, inclusive ? next : sum));
              sum = next;
            }
          });
      return total;
    }
  }

  /** The same with a group for each block, whose totals are summed in this way in turn. */
  private static <T> T inGroups(
      Numbers.Whole<T> numbers, Field<T> source, Field<T> target, int length, boolean inclusive) {
    Device device = source.device();
    var blocks = new Blocks(length, TileScan.SIZE);
    int count = blocks.count();
    try (Field<T> before = device.field(source.type(), count)) {
      device.forEachGroup(
          count,
          group -> {
            int start = blocks.start(group.index());
            int size = blocks.end(group.index()) - start;
            IntFunction<T> column =
                t -> {
                  T sum = numbers.zero();
                  for (int at = t; at < size; at += TileScan.THREADS) {
                    sum = numbers.add(sum, source.get(start + at));
                  }
                  return sum;
                };
            before.set(group.index(), TileScan.total(group, numbers, column));
          });
      T total = count == 1 ? before.get(0) : inGroups(numbers, before, before, count, false);
      device.forEachGroup(
          count,
          group -> {
            int start = blocks.start(group.index());
            int size = blocks.end(group.index()) - start;
            Numbers.Tile<T> tile = numbers.tile(TileScan.SIZE);
            T offset = group.index() == 0 ? numbers.zero() : before.get(group.index());
            TileScan.across(group, size, at -> tile.set(at, source.get(start + at)));
            TileScan.scan(group, numbers, tile, offset, inclusive);
            TileScan.across(group, size, at -> target.set(start + at, tile.get(at)));
          });
      return total;
    }
  }
}
