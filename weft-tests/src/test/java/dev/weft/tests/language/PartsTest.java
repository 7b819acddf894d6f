package dev.weft.tests.language;

import static dev.weft.Axes.*;
import static dev.weft.math.Maths.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Tape;
import dev.weft.math.IVec2;
import dev.weft.math.Index;
import dev.weft.math.Vec2;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Regions and slices. */
class PartsTest {
  private static Field<Integer> numbered(Device device, int... shape) {
    Field<Integer> field = device.field(Integer.class, shape);
    field.copyFrom(IntStream.range(0, (int) field.activeCount()).toArray());
    return field;
  }

  @OnEveryDevice
  void aRegionOfASparseFieldAgreesWithAMap(Device device) {
    var random = new Random(3);
    Node blocks = device.root().hash(IJ, 1 << 20);
    Field<Integer> field = blocks.bitmasked(IJ, 4).place(Integer.class).withOrigin(-7, -3);
    Map<Index, Integer> model = new TreeMap<>();
    for (int n = 0; n < 60; n++) {
      Index at = ivec2(random.nextInt(-7, 20), random.nextInt(-3, 20));
      model.put(at, n);
      field.set(at, n);
    }
    // The last box is too large to look through.
    for (int size : new int[] {0, 1, 9, 30, 1 << 20}) {
      IVec2 from = ivec2(random.nextInt(-7, 5), random.nextInt(-3, 5));
      Domain box = device.range(from, from.add(size));
      Field<Integer> part = field.region(from, from.add(size));
      List<Index> inside = model.keySet().stream().filter(box::contains).toList();
      part.forEach((i, j) -> part.add(i, j, 100));
      inside.forEach(at -> model.merge(at, 100, Integer::sum));
      assertThat(part.activeIndices()).isEqualTo(inside);
      assertThat(part.activeCount()).isEqualTo(inside.size());
      assertThat(part.reduceByIndex(0, at -> part.get(at), Integer::sum))
          .isEqualTo(inside.stream().mapToInt(model::get).sum());
      assertThat(field.activeValues()).containsExactlyElementsOf(model.values());
    }
  }

  @OnEveryDevice
  void aPartMayBeAsLargeAndAsFarOutAsItsField(Device device) {
    int most = Integer.MAX_VALUE;
    Field<Integer> field =
        device.root().hash(IJKL, most).place(Integer.class).withOrigin(0, 0, 0, 1);
    field.set(1, 2, 3, most, 5);
    Field<Integer> slice = field.slice(0, 1);
    assertThat(slice.activeIndices()).containsExactly(ivec3(2, 3, most));
    assertThat(slice.region(ivec3(1, 1, 1), ivec3(most, most, most)).activeCount()).isZero();
    assertThat(slice.sum((j, k, l) -> field.slice(1, j).get(1, k, l))).isEqualTo(5);
  }

  @OnEveryDevice
  void aLoopVisitsOnlyWhatWasActiveWhenItBegan(Device device) {
    Field<Integer> field = device.root().bitmasked(I, 100).place(Integer.class);
    field.set(10, 1);
    Field<Integer> part = field.region(Index.of(5), Index.of(50));
    part.forEach(i -> field.set(i + 1, 2));
    assertThat(field.activeValues()).containsExactly(1, 2);
  }

  @OnEveryDevice
  void viewsOfViewsReachTheSameCells(Device device) {
    Field<Integer> cube = numbered(device, 4, 5, 6);
    Field<Integer> row =
        cube.region(ivec3(1, 1, 1), ivec3(4, 4, 5)).slice(1, 2).withOrigin(-1, 10).slice(0, 0);
    assertThat(row.toInts()).containsExactly(73, 74, 75, 76);
    assertThat(row.sum(k -> row.getClamped(k + 1) + row.getOr(k - 1, 1000))).isEqualTo(301 + 1222);
    assertThat(row.slice(0, 13).get()).isEqualTo(76);
    row.fill(-1);
    row.close();
    assertThat(cube.min((i, j, k) -> cube.get(i, j, k))).isEqualTo(-1);
    assertThatThrownBy(() -> row.get(10)).hasMessageContaining("closed");
  }

  @OnEveryDevice
  void aKernelMakesItsOwn(Device device) {
    Field<Integer> grid = numbered(device, 6, 7);
    Field<Integer> sums = device.field(Integer.class, 4);
    sums.forEach(
        i -> {
          Field<Integer> near = grid.region(ivec2(i, 0), ivec2(i + 3, 2));
          Field<Integer> row = grid.slice(0, i);
          sums.set(
              i,
              near.reduce(0, (a, b) -> near.get(a, b), Integer::sum)
                  + (int) row.max(k -> row.get(k)));
        });
    assertThat(sums.toInts()).containsExactly(51, 100, 149, 198);
  }

  @OnEveryDevice
  void overlappingCopiesReadFirst(Device device) {
    Field<Integer> x = numbered(device, 100);
    x.region(Index.of(1), Index.of(100)).copyFrom(x.region(Index.of(0), Index.of(99)));
    assertThat(x.sum(i -> Math.abs(x.get(i) - Math.max(i - 1, 0)))).isZero();
    try (Device other = Device.open("jvm")) {
      Field<Integer> there = other.field(Integer.class, 2);
      there.copyFrom(x.region(Index.of(5), Index.of(7)));
      assertThat(there.toInts()).containsExactly(4, 5);
    }
    Field<Integer> sparse = device.root().bitmasked(I, 8).place(Integer.class);
    sparse.set(4, 1);
    sparse.region(Index.of(0), Index.of(0)).copyFrom(sparse.region(Index.of(4), Index.of(4)));
    assertThat(sparse.activeCount()).isEqualTo(1);
  }

  @OnEveryDevice
  void zerosCopiedIntoASparseSliceActivateNothing(Device device) {
    Field<Vec2> field = device.root().bitmasked(IJ, 3).place(Vec2.class);
    field.set(2, 1, vec2(5, 6));
    field.slice(1, 1).member(Vec2::x).copyFrom(new float[] {0, 7, 0});
    assertThat(field.activeValues()).containsExactly(vec2(7, 0), vec2(0, 6));
  }

  @OnEveryDevice
  void aSliceOfListsIsAList(Device device) {
    Field<Integer> lists = device.root().dense(I, 3).dynamic(J, 9).place(Integer.class);
    Field<Integer> one = lists.slice(0, 1);
    device.forEach(4, k -> one.append(9 - k));
    Algorithms.sort(one);
    assertThat(lists.activeValues()).containsExactly(6, 7, 8, 9);
    assertThatThrownBy(() -> Algorithms.sort(one.region(Index.of(1), Index.of(7))))
        .hasMessageContaining("must be a whole list");
    assertThatThrownBy(() -> lists.slice(1, 0).length()).hasMessageContaining("whole lists");
  }

  @OnEveryDevice
  void whatLiesOutsideIsRefused(Device device) {
    Field<Integer> x = numbered(device, 4, 4).named("x");
    Field<Integer> part = x.region(ivec2(1, 1), ivec2(3, 3));
    assertThatThrownBy(() -> x.region(ivec2(1, 1), ivec2(3, 5)))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContaining("axis 1");
    assertThatThrownBy(() -> x.slice(0, 4)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> x.slice(2, 0)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> part.forEach(i -> {})).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> part.sum((i, j) -> part.get(i - 1, j)))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContaining("a part of x");
  }

  @OnCompiledDevices
  void gradientsFlowThroughThem(Device device) {
    Field<Float> x = device.root().pointer(I, 4).dense(I, 2).place(Float.class);
    x.copyFrom(new float[] {1, 2, 0, 0, 3, 4, 5, 6});
    Field<Float> loss = device.field(Float.class);
    Field<Float> part = x.region(Index.of(1), Index.of(6));
    try (Tape tape = device.tape()) {
      tape.watch(x);
      part.forEach(i -> loss.add(part.get(i) * part.get(i)));
      tape.backward(loss);
      assertThat(tape.gradient(x).toFloats()).containsExactly(0, 4, 0, 0, 6, 8, 0, 0);
    }
  }

  @OnEveryDevice
  void algorithmsTakeRegionsThatOverlap(Device device) {
    Field<Integer> x = device.field(Integer.class, 9001);
    Field<Integer> early = x.region(Index.of(0), Index.of(9000));
    Field<Integer> late = x.region(Index.of(1), Index.of(9001));
    x.fill(1);
    assertThat(Algorithms.inclusivePrefixSum(early, late)).isEqualTo(9000);
    assertThat(late.sum(i -> Math.abs(x.get(i) - i))).isZero();
    assertThat(Algorithms.compact(early, _ -> true, late)).isEqualTo(9000);
    assertThat(late.sum(i -> Math.abs(x.get(i) - Math.max(i - 1, 1)))).isZero();
  }
}
