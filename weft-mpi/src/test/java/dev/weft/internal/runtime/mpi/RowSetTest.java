package dev.weft.internal.runtime.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RowSetTest {
  private static final int ROWS = 24;

  private static RowSet of(BitSet rows) {
    return rows.stream().mapToObj(row -> RowSet.of(row, row + 1)).reduce(RowSet.NONE, RowSet::plus);
  }

  private static BitSet bits(RowSet rows) {
    var bits = new BitSet();
    rows.forEach(bits::set);
    return bits;
  }

  @Test
  void setsBehaveAsBits() {
    var random = new Random(1);
    for (int trial = 0; trial < 300; trial++) {
      long a = random.nextLong(1 << ROWS);
      long b = random.nextLong(1 << ROWS) & random.nextLong();
      RowSet one = of(BitSet.valueOf(new long[] {a}));
      RowSet other = of(BitSet.valueOf(new long[] {b}));
      assertThat(List.of(bits(one.plus(other)), bits(one.minus(other)), bits(one.within(other))))
          .isEqualTo(
              LongStream.of(a | b, a & ~b, a & b)
                  .mapToObj(word -> BitSet.valueOf(new long[] {word}))
                  .toList());
      assertThat(one.size()).isEqualTo(Long.bitCount(a));
      for (int row = 0; row < ROWS; row++) {
        assertThat(other.contains(row)).isEqualTo(((b >> row) & 1) != 0);
        assertThat(other.roundedOut(3).contains(row)).isEqualTo(((b >> (row / 3 * 3)) & 7) != 0);
      }
    }
  }
}
