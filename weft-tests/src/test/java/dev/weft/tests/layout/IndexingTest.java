package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.J;
import static dev.weft.tests.layout.Caller.bothThrow;
import static dev.weft.tests.layout.Caller.visits;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec2;
import dev.weft.math.Index;
import dev.weft.tests.OnEveryDevice;
import java.util.List;
import java.util.stream.IntStream;

class IndexingTest {
  @OnEveryDevice
  void indicesAreConsecutiveAtEveryLevel(Device device) {
    Node block = device.root().pointer(I, 4);
    Field<Integer> x = block.dense(I, 4).place(Integer.class);
    Field<Integer> seen = device.field(Integer.class, 4);
    x.set(1, 1);
    x.set(9, 1);
    block.forEach(b -> seen.add(b, 1));
    assertThat(seen.toInts()).containsExactly(1, 0, 1, 0);
    device.serial(() -> block.deactivate(x.rescale(Index.of(9), block)));
    assertThat(visits(x)).isEqualTo(4);
  }

  @OnEveryDevice
  void siblingsKeepTheirOwnShapes(Device device) {
    Node block = device.root().pointer(I, 8);
    Field<Float> x = block.dense(I, 32).place(Float.class);
    Field<Float> z = block.dense(I, 16).place(Float.class);
    Field<Float> y = block.dense(J, 4).place(Float.class);
    assertThat(List.of(x.shape(), z.shape(), y.shape()))
        .containsExactly(new int[] {256}, new int[] {128}, new int[] {8, 4});
    x.set(255, 1f);
    assertThat(List.of(z.isActive(112), z.isActive(111))).containsExactly(true, false);
    assertThat(List.of(visits(z), visits(y))).containsExactly(16, 4);
  }

  @OnEveryDevice
  void anIndexFollowsAxisOrderAndSkipsUnusedAxes(Device device) {
    Field<Integer> x = device.root().dense(Axes.of(6, 3), 2, 3).dense(J, 4).place(Integer.class);
    assertThat(x.shape()).containsExactly(4, 3, 2);
    x.forEach((i, j, k) -> x.set(i, j, k, 6 * i + 2 * j + k));
    assertThat(x.toInts()).isEqualTo(IntStream.range(0, 24).toArray());
  }

  @OnEveryDevice
  void anIndexHasUpToEightAxes(Device device) {
    Field<Integer> x = device.field(Integer.class, 2, 2, 2, 2, 2, 2, 2, 2);
    x.forEachIndex(
        at -> {
          int number = 0;
          for (int axis = 0; axis < 8; axis++) {
            number = 2 * number + at.get(axis);
          }
          x.set(at, number);
        });
    assertThat(x.toInts()).isEqualTo(IntStream.range(0, 256).toArray());
  }

  @OnEveryDevice
  void sizesNeedNotBePowersOfTwo(Device device) {
    Field<Integer> x = device.root().pointer(I, 3).dense(J, 3).place(Integer.class);
    Field<Integer> y = device.root().bitmasked(IJ, 10).place(Integer.class);
    device.forEach(2, i -> x.set(i, 0, 1));
    device.forEach(10, 10, (i, j) -> y.set(i, j, 1));
    assertThat(List.of(visits(x), visits(y))).containsExactly(6, 100);
  }

  @OnEveryDevice
  void aFieldMayHaveOneCellOrNone(Device device) {
    Field<Integer> one = device.root().place(Integer.class);
    Field<Integer> none = device.field(Integer.class, 3, 0);
    one.forEachIndex(at -> one.add(at, 5));
    none.forEach((_, _) -> one.add(1));
    assertThat(one.toInts()).containsExactly(5);
    assertThat(none.toInts()).isEmpty();
    bothThrow(device, IndexOutOfBoundsException.class, "(3, 0)", () -> none.getClamped(0, 0));
  }

  @OnEveryDevice
  void rescaleConvertsEachSharedAxis(Device device) {
    Node blocks = device.root().pointer(IJ, 4, 3);
    Field<Float> fine = blocks.dense(IJ, 8, 5).place(Float.class).withOrigin(-16, 100);
    Domain moved = blocks.withOrigin(7, -1);
    Node column = device.root().dense(J, 30);
    Domain range = device.range(Index.of(10, 10), Index.of(74, 13));
    for (Caller caller : Caller.values()) {
      assertThat(caller.get(device, () -> (IVec2) fine.rescale(Index.of(-1, 114), moved)))
          .isEqualTo(new IVec2(8, 1));
      assertThat(caller.get(device, () -> (IVec2) moved.rescale(Index.of(8, 1), fine)))
          .isEqualTo(new IVec2(-8, 110));
      assertThat(caller.get(device, () -> fine.rescale(Index.of(0, 107), column).get(0)))
          .isEqualTo(14);
      assertThat(caller.get(device, () -> (IVec2) fine.rescale(Index.of(-15, 105), range)))
          .isEqualTo(new IVec2(12, 11));
    }
  }

  @OnEveryDevice
  void rescaleDoesNotOverflowOnLargeAxes(Device device) {
    Node blocks = device.root().hash(I, 2_000_000);
    Node cells = blocks.dense(I, 1000);
    for (Caller caller : Caller.values()) {
      assertThat(caller.get(device, () -> cells.rescale(Index.of(1_999_999_999), blocks).get(0)))
          .isEqualTo(1_999_999);
      assertThat(caller.get(device, () -> blocks.rescale(Index.of(1_999_999), cells).get(0)))
          .isEqualTo(1_999_999_000);
    }
  }

  @OnEveryDevice
  void rescaleNeedsOneSizeToDivideTheOther(Device device) {
    Domain six = device.range(6);
    Domain four = device.range(4);
    for (Caller caller : Caller.values()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> caller.get(device, () -> six.rescale(Index.of(1), four).get(0)))
          .withMessageContaining("one size to divide the other, but they are 6 and 4");
    }
  }

  @OnEveryDevice
  void hashKeysThatDifferOnlyInHighBitsAreDistinct(Device device) {
    Field<Integer> x = device.root().hash(Axes.first(8), Integer.MAX_VALUE).place(Integer.class);
    Index zero = Index.of(new int[8]);
    device.forEach(8, 31, (axis, bit) -> x.add(zero.with(axis, 1 << bit), 31 * axis + bit + 1));
    assertThat(x.activeValues())
        .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, 248).boxed().toList());
    assertThat(x.get(zero.with(7, 1 << 30))).isEqualTo(248);
    assertThat(x.isActive(zero)).isFalse();
    assertThatIllegalArgumentException().isThrownBy(x::toInts).withMessageContaining("overflows");
  }
}
