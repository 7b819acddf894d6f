package dev.weft.math;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IndexTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8})
  void arithmeticIsComponentWise(int rank) {
    Index a = index(rank, i -> 5 * i - 7);
    Index b = index(rank, i -> i + 2);
    assertThat(a.rank()).isEqualTo(rank);
    assertThat(a.toArray()).isEqualTo(IntStream.range(0, rank).map(i -> 5 * i - 7).toArray());
    assertThat(a.add(b)).isEqualTo(index(rank, i -> a.get(i) + b.get(i)));
    assertThat(a.sub(b)).isEqualTo(index(rank, i -> a.get(i) - b.get(i)));
    assertThat(a.mul(b)).isEqualTo(index(rank, i -> a.get(i) * b.get(i)));
    assertThat(a.floorDiv(b)).isEqualTo(index(rank, i -> Math.floorDiv(a.get(i), b.get(i))));
    assertThat(a.add(3).mul(5).sub(1).floorDiv(4))
        .isEqualTo(index(rank, i -> ((a.get(i) + 3) * 5 - 1) >> 2));
    for (int axis : IntStream.range(0, rank).toArray()) {
      assertThat(a.with(axis, 99)).isEqualTo(index(rank, i -> i == axis ? 99 : a.get(i)));
      assertThat(a.shift(axis, -2)).isEqualTo(a.with(axis, a.get(axis) - 2));
    }
    assertThat(a).hasToString(Arrays.toString(a.toArray()).replace('[', '(').replace(']', ')'));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8})
  void refusesBadAxesAndRanks(int rank) {
    Index a = index(rank, i -> 1);
    for (int axis : new int[] {-1, rank}) {
      String message = "An index of rank " + rank + " has no axis " + axis;
      assertThatIndexOutOfBoundsException().isThrownBy(() -> a.get(axis)).withMessage(message);
      assertThatIndexOutOfBoundsException().isThrownBy(() -> a.with(axis, 0)).withMessage(message);
      assertThatIndexOutOfBoundsException().isThrownBy(() -> a.shift(axis, 0)).withMessage(message);
    }
    Index other = index((rank + 1) % 9, i -> 1);
    for (Runnable bad :
        List.<Runnable>of(
            () -> a.add(other), () -> a.sub(other), () -> a.mul(other), () -> a.floorDiv(other))) {
      assertThatIllegalArgumentException()
          .isThrownBy(bad::run)
          .withMessage("Expected an index of rank " + rank + ", not " + other.rank());
    }
  }

  @Test
  void theRankDecidesTheClass() {
    assertThat(List.of(Index.of(1, 2), Index.of(1, 2, 3), Index.of(1, 2, 3, 4)))
        .containsExactly(new IVec2(1, 2), new IVec3(1, 2, 3), new IVec4(1, 2, 3, 4));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Index.of(new int[9]))
        .withMessage("An index has at most 8 axes, not 9");
  }

  @Test
  void sortsInRowMajorOrder() {
    List<Index> sorted =
        List.of(
            Index.of(9),
            Index.of(Integer.MIN_VALUE, 5),
            Index.of(0, -1),
            Index.of(0, 7),
            Index.of(1, 0));
    assertThat(sorted.reversed().stream().sorted()).containsExactlyElementsOf(sorted);
    assertThat(Index.of(1, 2).compareTo(new IVec2(1, 2))).isZero();
  }

  private static Index index(int rank, IntUnaryOperator coordinate) {
    return Index.of(IntStream.range(0, rank).map(coordinate).toArray());
  }
}
