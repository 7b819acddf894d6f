package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.J;
import static dev.weft.Axes.K;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.tests.OnEveryDevice;
import java.util.stream.IntStream;

/** Loops whose axes a compiler may nest in another order. */
class LoopOrderTest {
  private static final int[] NUMBERS = IntStream.range(0, 37 * 5 * 70).toArray();

  @OnEveryDevice
  void aFieldInAnotherOrderHasEachCellVisitedOnce(Device device) {
    Field<Integer> x = device.root().dense(J, 5).dense(K, 70).dense(I, 37).place(Integer.class);
    x.forEach((i, j, k) -> x.add(i, j, k, (i * 5 + j) * 70 + k));
    assertThat(x.toInts()).isEqualTo(NUMBERS);
    assertThat(x.sum((i, j, k) -> x.get(i, j, k))).isEqualTo(IntStream.of(NUMBERS).sum());
  }

  @OnEveryDevice
  void aRangeInAnotherOrderActivatesEachCell(Device device) {
    Field<Integer> x = device.root().pointer(I, 37).pointer(J, 5).dense(K, 70).place(Integer.class);
    device.forEach(5, 70, 37, (j, k, i) -> x.add(i, j, k, (i * 5 + j) * 70 + k));
    assertThat(x.toInts()).isEqualTo(NUMBERS);
  }
}
