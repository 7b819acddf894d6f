package dev.weft;

/** Sums each block, sums the blocks' totals in order, and then adds those to each block's sums. */
final class PrefixSum {
  private PrefixSum() {}

  /** Writes the sums of the first {@code length} cells, from index zero, and returns the total. */
  static <T> T of(Field<T> source, Field<T> target, int length, boolean inclusive) {
    Numbers<T> numbers = Numbers.of(source);
    Device device = source.device();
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
}
