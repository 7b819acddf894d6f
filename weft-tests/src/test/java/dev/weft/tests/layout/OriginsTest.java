package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.K;
import static dev.weft.tests.layout.Caller.bothThrow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.math.IVec3;
import dev.weft.math.IVec4;
import dev.weft.math.Index;
import dev.weft.tests.OnEveryDevice;
import java.util.List;
import java.util.stream.IntStream;

class OriginsTest {
  @OnEveryDevice
  void loopsAndExportsStartAtTheOrigin(Device device) {
    Field<Integer> plain = device.field(Integer.class, 2, 2);
    Field<Integer> x = plain.withOrigin(1, -1);
    x.forEach((i, j) -> x.set(i, j, 10 * i + j));
    assertThat(x.toInts()).containsExactly(9, 10, 19, 20);
    assertThat(plain.get(1, 0)).isEqualTo(19);
    assertThat(x.activeIndices()).startsWith(Index.of(1, -1), Index.of(1, 0));
    assertThat(List.of(x.sum((i, _) -> i), x.min((_, j) -> j), x.max((i, j) -> x.get(i, j))))
        .containsExactly(6.0, -1.0, 20.0);
  }

  @OnEveryDevice
  void everyAccessHonoursTheOrigin(Device device) {
    for (Caller caller : Caller.values()) {
      Field<Integer> x = device.field(Integer.class, 4).withOrigin(-2);
      caller.run(
          device,
          () -> {
            x.set(-2, 1);
            x.add(-1, 2);
            x.at(0).max(3);
            x.at(1).compareAndSet(0, 4);
          });
      assertThat(x.toInts()).containsExactly(1, 2, 3, 4);
      Kernel.Query<IVec4> edges =
          () -> new IVec4(x.getOr(-2, 9), x.getOr(2, 9), x.getClamped(-99), x.getClamped(2));
      assertThat(caller.get(device, edges)).isEqualTo(new IVec4(1, 9, 1, 4));
      Kernel.Query<IVec4> box =
          () -> new IVec4(x.origin(0), x.size(0), x.contains(-2) ? 1 : 0, x.contains(2) ? 1 : 0);
      assertThat(caller.get(device, box)).isEqualTo(new IVec4(-2, 4, 1, 0));
    }
  }

  @OnEveryDevice
  void anIndexOutsideNamesTheOrigin(Device device) {
    Field<Integer> x = device.field(Integer.class, 4, 3).withOrigin(-2, 5).named("x");
    bothThrow(
        device,
        IndexOutOfBoundsException.class,
        "Index (2, 5) is outside x of shape (4, 3) from origin (-2, 5)",
        () -> x.set(2, 5, 1));
  }

  @OnEveryDevice
  void aFieldsParentSharesItsOrigin(Device device) {
    for (Caller caller : Caller.values()) {
      Field<Integer> x = device.root().bitmasked(I, 8).place(Integer.class).withOrigin(-4);
      caller.run(
          device,
          () -> {
            x.set(1, 5);
            x.parent().activate(-3);
            x.parent().deactivate(1);
          });
      assertThat(x.activeIndices()).containsExactly(Index.of(-3));
    }
  }

  @OnEveryDevice
  void aNodesOriginIsScaledForItsParentAndChildren(Device device) {
    Node blocks = device.root().pointer(I, 4).withOrigin(-2);
    Field<Integer> x = blocks.dense(IJ, 8, 2).place(Integer.class);
    assertThat(List.of(x.origin(0), x.origin(1))).containsExactly(-16, 0);
    device.serial(() -> x.set(-1, 1, 7));
    assertThat(x.parent().parent().activeIndices()).containsExactly(Index.of(-1));
    assertThat(device.serial(() -> x.parent().parent().isActive(-1))).isTrue();
    assertThat(x.withOrigin(-3, 0).parent().parent().origin(0)).isEqualTo(-1);
    assertThat(blocks.parent()).isSameAs(device.root());
  }

  @OnEveryDevice
  void eachBlockSharesOneList(Device device) {
    Node block = device.root().pointer(IJ, 4);
    Field<Float> grid = block.dense(IJ, 8).place(Float.class).withOrigin(-16, -16);
    Field<Integer> ids = block.dynamic(K, 64).place(Integer.class).withOrigin(-2, -2, 0);
    device.forEach(32, p -> ids.append(grid.rescale(Index.of(p - 16, -1), ids), p));
    assertThat(List.of(ids.length(-2, -1), ids.length(1, -1), ids.length(0, 0)))
        .containsExactly(8, 8, 0);
  }

  @OnEveryDevice
  void aListsSlotsStartAtTheOriginButItsLengthDoesNot(Device device) {
    for (Caller caller : Caller.values()) {
      Field<Integer> list = device.root().dynamic(I, 5).place(Integer.class).withOrigin(10);
      assertThat(caller.get(device, () -> new IVec3(list.append(7), list.append(8), list.length())))
          .isEqualTo(new IVec3(10, 11, 2));
      assertThat(list.get(11)).isEqualTo(8);
    }
  }

  @OnEveryDevice
  void indicesReachBothEndsOfAnInt(Device device) {
    for (int origin : new int[] {Integer.MIN_VALUE, Integer.MAX_VALUE - 39}) {
      Field<Integer> x = device.field(Integer.class, 40).withOrigin(origin);
      x.forEach(i -> x.set(i, x.contains(i + 1) ? i - origin : -1));
      assertThat(x.toInts()).startsWith(0, 1).endsWith(38, -1);
      bothThrow(device, IndexOutOfBoundsException.class, "outside", () -> x.get(origin - 1));
      bothThrow(device, IndexOutOfBoundsException.class, "outside", () -> x.get(origin + 40));
    }
  }

  @OnEveryDevice
  void aViewCanBeMadeInAKernel(Device device) {
    Field<Integer> x = device.field(Integer.class, 20).named("x");
    device.forEach(20, i -> x.withOrigin(-i).set(0, i));
    assertThat(x.toInts()).isEqualTo(IntStream.range(0, 20).toArray());
    bothThrow(
        device,
        IllegalArgumentException.class,
        "overflow an int",
        () -> x.withOrigin(Integer.MAX_VALUE).get(Integer.MAX_VALUE));
  }

  @OnEveryDevice
  void aRangeRunsFromOneIndexToAnother(Device device) {
    Domain range = device.range(Index.of(-2, 3), Index.of(1, 5));
    assertThat(range.sum((i, j) -> 100 * i + j)).isEqualTo(-600 + 21);
    assertThat(range.activeIndices()).hasSize(6).endsWith(Index.of(0, 4));
    assertThat(device.range(Index.of(5), Index.of(2)).activeCount()).isZero();
    assertThat(device.range(100_000, 100_000).activeCount()).isEqualTo(10_000_000_000L);
  }
}
