package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.IJK;
import static dev.weft.Axes.J;
import static dev.weft.Axes.K;
import static dev.weft.Axes.L;
import static dev.weft.tests.layout.Caller.bothThrow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Index;
import dev.weft.math.Vec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.util.function.Consumer;

class BadInputTest {
  record Named(String name) {}

  record Chain(int value, Chain next) {}

  private static void assertRefused(String words, Runnable declaration) {
    assertThatIllegalArgumentException().isThrownBy(declaration::run).withMessageContaining(words);
  }

  @OnEveryDevice
  void sizesThatOverflowAreNamed(Device device) {
    Node root = device.root();
    assertRefused(
        "The size on axis 0 overflows: 4294967296", () -> root.hash(I, 65_536).dense(I, 65_536));
    assertRefused("one pointer node can have 2147483647 cells", () -> root.pointer(IJ, 50_000));
    assertRefused("overflows", () -> device.field(Byte.class, 1 << 30, 1 << 30, 1 << 30));
    assertRefused(
        "bytes overflows a long",
        () ->
            root.dense(I, 1 << 30)
                .dense(J, 1 << 30)
                .dense(K, 1 << 30)
                .place(Long.class)
                .get(0, 0, 0));
    assertRefused("overflows a long", () -> device.range(1 << 30, 1 << 30, 1 << 30));
    assertRefused(
        "overflows an int", () -> device.range(Index.of(-2), Index.of(Integer.MAX_VALUE)));
  }

  @OnEveryDevice
  void sizesMustBePositiveAndMatchTheAxes(Device device) {
    Node root = device.root();
    assertRefused("must be positive, but is 0", () -> root.pointer(I, 0));
    assertRefused("must be positive, but is -1", () -> device.field(Float.class, 3, -1));
    assertRefused("cannot be negative, but is -1", () -> device.range(-1));
    assertRefused("needs one size or 3, but got [2, 2]", () -> root.dense(IJK, 2, 2));
    assertRefused("Axis 8 is not between 0 and 7", () -> Axes.of(8));
    assertRefused("Axis 1 is named twice", () -> Axes.of(1, 1));
    assertRefused("Rank 9", () -> device.field(Float.class, 1, 1, 1, 1, 1, 1, 1, 1, 1));
  }

  @OnEveryDevice
  void aListIsALeafOnOneNewLastAxis(Device device) {
    Node rows = device.root().dense(J, 4);
    assertRefused("needs a new, last axis", () -> rows.dynamic(I, 4));
    assertRefused("needs a new, last axis", () -> rows.dynamic(J, 4));
    assertRefused("has one axis, not 2", () -> rows.dynamic(Axes.of(2, 3), 4));
    Node list = rows.dynamic(K, 4);
    assertRefused("is a leaf", () -> list.dense(L, 4));
    assertThat(device.describe(rows)).as("what was refused is not in the tree").hasLineCount(2);
  }

  @OnEveryDevice
  void unsupportedElementTypesAreNamed(Device device) {
    assertRefused("cannot hold java.lang.String", () -> device.field(String.class, 1));
    assertRefused("cannot hold java.lang.String", () -> device.root().place(Named.class));
    assertRefused("cannot hold float[]", () -> device.field(float[].class, 1));
    assertRefused("contains itself", () -> device.field(Chain.class, 1));
  }

  @OnEveryDevice
  void aWrongRankIsNamed(Device device) {
    Field<Integer> x = device.field(Integer.class, 2, 2).named("x");
    String words = "An index of rank 1 was used on x, which needs rank 2";
    bothThrow(device, IllegalArgumentException.class, words, () -> x.get(0));
    bothThrow(device, IllegalArgumentException.class, words, () -> x.forEach(_ -> {}));
    bothThrow(device, IllegalArgumentException.class, words, () -> x.withOrigin(1));
    bothThrow(device, IndexOutOfBoundsException.class, "no axis 2 in x", () -> x.size(2));
  }

  @OnEveryDevice
  void anIndexOutsideTheShapeTouchesNothing(Device device) {
    Field<Integer> x =
        device.root().pointer(IJ, 2).bitmasked(IJ, 3).place(Integer.class).named("x");
    String words = "Index (0, 6) is outside x of shape (6, 6)";
    bothThrow(device, IndexOutOfBoundsException.class, words, () -> x.set(0, 6, 1));
    bothThrow(device, IndexOutOfBoundsException.class, words, () -> x.isActive(0, 6));
    bothThrow(device, IndexOutOfBoundsException.class, "(-1, 0)", () -> x.parent().activate(-1, 0));
    bothThrow(device, IndexOutOfBoundsException.class, "(6, 0)", () -> x.parent().deactivate(6, 0));
    assertThat(x.parent().parent().activeCount()).isZero();
  }

  @OnEveryDevice
  void aFieldOfAnotherDeviceIsNamed(Device device, Device other) {
    Field<Integer> own = device.field(Integer.class, 4);
    Field<Integer> foreign = other.field(Integer.class, 4).named("x");
    Consumer<Field<Integer>> copy = source -> own.forEach(i -> own.set(i, source.get(i)));
    copy.accept(device.field(Integer.class, 4));
    assertRefused(
        "x belongs to another device",
        () -> {
          copy.accept(foreign);
          device.sync();
        });
    assertRefused("belongs to another device", () -> device.describe(foreign.parent()));
  }

  @OnEveryDevice
  void operationsThatATypeOrNodeLacksAreNamed(Device device) {
    Field<Boolean> flags = device.field(Boolean.class, 4);
    Field<Vec2> pairs = device.field(Vec2.class, 4);
    bothThrow(
        device,
        IllegalArgumentException.class,
        "the dense node cannot be deactivated",
        () -> flags.parent().deactivate(0));
    for (Caller caller : Caller.values()) {
      assertRefused("no arithmetic on Boolean", () -> caller.run(device, () -> flags.add(0, true)));
      assertRefused(
          "compareAndSet needs a scalar",
          () -> caller.run(device, () -> pairs.at(0).compareAndSet(Vec2.ZERO, Vec2.ZERO)));
    }
    bothThrow(device, NullPointerException.class, "null", () -> pairs.set(0, null));
  }

  @OnEveryDevice
  void badDeviceNamesAndOptionsAreNamed(DeviceName name) {
    assertRefused("There is no device \"tpu\"", () -> Device.open("tpu"));
    assertRefused("no option \"colour\"", () -> name.with("colour=red").open());
    assertRefused("such as 512m or 8g", () -> name.with("memory=lots").open());
  }
}
