package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.J;
import static dev.weft.tests.layout.Caller.bothThrow;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.math.Index;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.tests.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

class TransferTest {
  enum Side {
    LEFT,
    RIGHT
  }

  record Sphere(Vec3 centre, float radius) {}

  record Mark(Side side, boolean seen) {}

  @OnEveryDevice
  void everyLayoutIsCopiedRowMajorWithComponentsInOrder(Device device) {
    Node root = device.root();
    float[] numbers = new float[6 * 4 * 2];
    for (int n = 0; n < numbers.length; n++) {
      numbers[n] = n;
    }
    for (Field<Vec2> x :
        List.of(
            device.field(Vec2.class, 6, 4),
            root.dense(J, 4).dense(I, 6).place(Vec2.class),
            root.pointer(IJ, 2).bitmasked(IJ, 3, 2).place(Vec2.class),
            root.hash(I, 6).dynamic(J, 4).place(Quant.half().each(Vec2.class)))) {
      x.copyFrom(numbers);
      assertThat(x.get(2, 1)).isEqualTo(new Vec2(18, 19));
      assertThat(x.toFloats()).isEqualTo(numbers);
      assertThat(x.toDoubles()).endsWith(46, 47);
      List<Object> list = new ArrayList<>(Collections.nCopies(24, null));
      x.copyTo(list);
      assertThat(list).isEqualTo(x.toList()).startsWith(new Vec2(0, 1), new Vec2(2, 3));
      MemorySegment segment = MemorySegment.ofArray(new float[48]);
      x.copyTo(segment);
      assertThat(segment.toArray(JAVA_FLOAT)).isEqualTo(numbers);
    }
  }

  @OnEveryDevice
  void zerosActivateNothingButOverwriteActiveCells(Device device) {
    Field<Float> x = device.root().bitmasked(I, 4).place(Float.class);
    x.set(0, 5f);
    x.copyFrom(new float[] {0, 0, -0f, 3});
    assertThat(x.activeValues()).containsExactly(0f, -0f, 3f);
    x.parent().deactivateAll();
    x.copyFrom(List.of(0f, 1f, 0f, 0f));
    assertThat(x.activeIndices()).containsExactly(Index.of(1));
    float[] dirty = {9, 9, 9, 9};
    x.copyTo(dirty);
    assertThat(dirty).containsExactly(0, 1, 0, 0);
  }

  @OnEveryDevice
  void wideningIsExact(Device device) {
    Field<Short> shorts = device.field(Short.class, 2);
    shorts.copyFrom(new byte[] {-128, 127});
    assertThat(shorts.toFloats()).containsExactly(-128, 127);
    Field<Double> doubles = device.field(Double.class, 1);
    doubles.copyFrom(new int[] {Integer.MAX_VALUE});
    assertThat(doubles.get(0)).isEqualTo(2147483647.0);
    Field<Integer> nibbles = device.root().dense(I, 2).place(Quant.unsigned(4));
    nibbles.set(1, 15);
    byte[] bytes = new byte[2];
    nibbles.copyTo(bytes);
    assertThat(bytes).containsExactly(0, 15);
  }

  @OnEveryDevice
  void aTypeThatCouldLoseBitsThrows(Device device) {
    Field<Integer> ints = device.field(Integer.class, 1).named("x");
    assertThatIllegalArgumentException()
        .isThrownBy(ints::toFloats)
        .withMessageStartingWith("Copying the int values of x to F32 numbers could lose bits");
    List<Runnable> lossy =
        List.of(
            () -> ints.copyFrom(new long[1]),
            () -> ints.copyFrom(new float[1]),
            () -> ints.copyTo(new short[1]),
            () -> device.field(Long.class).toDoubles(),
            () -> device.field(Double.class).toFloats(),
            () -> device.field(Float.class).toInts(),
            () -> device.field(Float.class).copyFrom(new int[1]));
    for (Runnable copy : lossy) {
      assertThatIllegalArgumentException().isThrownBy(copy::run).withMessageContaining("lose bits");
    }
  }

  @OnEveryDevice
  void aBadCopyChangesNothing(Device device) {
    Field<Mark> x = device.field(Mark.class, 2).named("x");
    x.copyFrom(new int[] {1, 0, 0, 1});
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.copyFrom(new int[3]))
        .withMessageStartingWith("x of shape (2) takes 4 numbers, not 3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.copyFrom(MemorySegment.ofArray(new int[5])))
        .withMessageStartingWith("x of shape (2) takes 16 bytes, not 20");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.copyFrom(new int[] {0, 0, 2, 0}))
        .withMessage("2 does not stand for any Side");
    assertThatNullPointerException()
        .isThrownBy(() -> x.copyFrom(List.of(new Mark(Side.LEFT, true), new Mark(null, true))))
        .withMessageContaining("cannot hold a null Side");
    assertThat(x.toList()).containsExactly(new Mark(Side.RIGHT, false), new Mark(Side.LEFT, true));
  }

  @OnEveryDevice
  void aShapeTooLargeForAnArrayIsReadThroughItsActiveCells(Device device) {
    Field<Integer> x = device.root().hash(IJ, 100_000).place(Integer.class);
    x.set(99_999, 0, 1);
    x.set(5, 99_999, 2);
    assertThatIllegalArgumentException()
        .isThrownBy(x::toInts)
        .withMessageContaining("10,000,000,000 elements");
    assertThat(x.activeValues()).containsExactly(2, 1);
  }

  @OnEveryDevice
  void aMemberIsAFieldOfOneComponent(Device device) {
    for (Field<Sphere> spheres :
        List.of(device.field(Sphere.class, 3), device.root().pointer(I, 3).place(Sphere.class))) {
      Field<Sphere> moved = spheres.named("spheres").withOrigin(-1);
      Field<Float> radii = moved.member(Sphere::radius);
      Field<Float> heights = moved.member(Sphere::centre).member(Vec3::y);
      radii.copyFrom(new float[] {1, 2, 3});
      radii.forEach(i -> heights.set(i, moved.get(i).radius() * 10));
      moved.member(sphere -> sphere.centre().z()).fill(7f);
      assertThat(spheres.get(2)).isEqualTo(new Sphere(new Vec3(0, 30, 7), 3));
      assertThat(heights.toFloats()).containsExactly(10, 20, 30);
      bothThrow(device, IndexOutOfBoundsException.class, "spheres.centre.y", () -> heights.get(2));
    }
  }

  @OnEveryDevice
  void aMemberMustBeAComponent(Device device) {
    Field<Vec3> x = device.field(Vec3.class, 3);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.member(Vec3::length))
        .withMessage("length is not a record component of Vec3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.member(v -> v.x() + 1))
        .withMessageContaining("such as Sphere::radius");
  }

  @OnEveryDevice
  void fillSetsActiveCellsOnlyAndIsNoUserLaunch(Device device) {
    Field<Side> x = device.root().pointer(I, 3).dense(I, 2).place(Side.class);
    x.parent().activate(2);
    x.fill(Side.RIGHT);
    assertThat(x.toInts()).containsExactly(0, 0, 1, 1, 0, 0);
    assertThat(List.of(device.stats().launches(), device.stats().compilations())).containsOnly(0L);
  }

  @OnEveryDevice
  void copyFromCoversTheActiveCellsOfBothFields(Device device, Device other) {
    for (Device home : List.of(device, other)) {
      Field<Integer> sparse = home.root().hash(I, 4).place(Integer.class).withOrigin(7);
      Field<Integer> dense = home.field(Integer.class, 4);
      Field<Integer> x = device.root().bitmasked(I, 4).place(Integer.class).withOrigin(-2);
      Field<Integer> y = device.field(Integer.class, 4).withOrigin(1);
      sparse.set(8, 5);
      sparse.set(9, 0);
      x.set(1, 9);
      y.set(1, 9);
      x.copyFrom(sparse);
      y.copyFrom(sparse);
      assertThat(x.activeValues()).containsExactly(5, 0, 0);
      assertThat(y.toInts()).containsExactly(0, 5, 0, 0);
      dense.set(3, 4);
      x.copyFrom(dense);
      y.copyFrom(dense);
      assertThat(x.activeValues()).containsExactly(0, 0, 0, 4);
      assertThat(y.toInts()).containsExactly(0, 0, 0, 4);
    }
  }

  @OnEveryDevice
  void copyFromNeedsTheSameShape(Device device) {
    Field<Integer> x = device.field(Integer.class, 2, 3).named("x");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.copyFrom(device.field(Integer.class, 3, 2).named("y")))
        .withMessageStartingWith(
            "Cannot copy y of shape (3, 2) to x of shape (2, 3): their shapes differ");
  }
}
