package dev.weft.tests.language;

import static dev.weft.tests.language.Kernels.sameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.tests.OnEveryDevice;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** References that vary at run time: null, enum constants, sealed types and fields. */
@SuppressWarnings({"CompareToZero", "EnumOrdinal", "IntLongMath"})
class ChoicesTest {
  sealed interface Shape {}

  record Disc(int radius) implements Shape {}

  record Box(int width, int height) implements Shape {}

  record Framed(Box frame, Metal metal) implements Shape {}

  enum Nothing implements Shape {
    POINT,
    VOID
  }

  enum Metal {
    TIN(7.3f),
    IRON(7.9f),
    GOLD(19.3f);

    final float density;

    Metal(float density) {
      this.density = density;
    }
  }

  enum Operator implements IntBinaryOperator {
    PLUS {
      @Override
      public int applyAsInt(int a, int b) {
        return a + b;
      }

      @Override
      public String toString() {
        return super.toString().length() > 1 ? "+" : "?";
      }
    },
    TIMES {
      @Override
      public int applyAsInt(int a, int b) {
        return a * b;
      }

      @Override
      int unit() {
        return 1;
      }
    };

    int unit() {
      return 0;
    }
  }

  static Shape shape(int i) {
    return switch (i % 6) {
      case 0 -> new Disc(i);
      case 1 -> new Box(i % 5, 3);
      case 2 -> new Framed(new Box(i, 2), Metal.values()[i / 6 % 3]);
      case 3 -> Nothing.POINT;
      case 4 -> Nothing.VOID;
      default -> null;
    };
  }

  static int area(Shape shape) {
    return switch (shape) {
      case null -> -1;
      case Disc(int r) -> 3 * r * r;
      case Box(int w, int h) when w == h -> -w;
      case Box(int w, int h) -> w * h;
      case Framed(Box(int w, _), var metal) when metal == Metal.GOLD -> 100 * w;
      case Framed _ -> 5;
      case Nothing.POINT -> 0;
      case Nothing.VOID -> -2;
    };
  }

  @OnEveryDevice
  void patternsWithGuardsOverASealedType(Device device) {
    sameAsJava(device, i -> area(shape(i)) + (shape(i + 1) instanceof Box(int w, _) ? w : 0));
  }

  @OnEveryDevice
  void patternsOverBoxes(Device device) {
    sameAsJava(
        device,
        i ->
            switch (Integer.valueOf(i % 9)) {
              case 1, 2 -> -1;
              case Integer n when n > 6 -> n;
              case Integer _ -> 0;
            });
  }

  @OnEveryDevice
  void enumsWithFieldsAndBodies(Device device) {
    sameAsJava(
        device,
        i -> {
          Metal metal = Metal.values()[i % 3];
          Operator operator = Operator.values()[i % 2];
          return operator.applyAsInt((int) (metal.density * 10), i)
              + operator.unit()
              + metal.name().length() * 1000
              + operator.toString().length() * 10_000
              + metal.compareTo(Metal.IRON)
              + (operator.getDeclaringClass() == Operator.class ? 5 : 0);
        });
  }

  @OnEveryDevice
  void switchesOnEnumsOfOtherClasses(Device device) {
    sameAsJava(
        device,
        i ->
            switch (Thread.State.values()[i % 6]) {
              case NEW, TERMINATED -> 1;
              case BLOCKED -> 2;
              default ->
                  switch (Metal.values()[i / 6 % 3]) {
                    case TIN -> 10;
                    case Metal m when m.density > 10 -> 20;
                    case Metal _ -> 30;
                  };
            });
  }

  @OnEveryDevice
  void capturedArraysOfSealedTypesEnumsAndNulls(Device device) {
    Shape[] shapes = IntStream.range(0, 3000).mapToObj(ChoicesTest::shape).toArray(Shape[]::new);
    Metal[] metals = {Metal.GOLD, null, Metal.TIN};
    sameAsJava(
        device,
        i ->
            area(shapes[2 * i + i % 2])
                + (metals[i % 3] == null ? 0 : (long) metals[i % 3].density));
    Shape[] written = new Shape[3000];
    device.forEach(written.length, i -> written[i] = shape(i));
    assertThat(written).isEqualTo(shapes);
  }

  @OnEveryDevice
  void capturedObjectsChosenByIndex(Device device) {
    IntSupplier[] suppliers = new IntSupplier[40];
    Arrays.setAll(
        suppliers,
        s ->
            s % 3 == 0
                ? (IntSupplier & Serializable) () -> s
                : new IntSupplier() {
                  @Override
                  public int getAsInt() {
                    return -s;
                  }
                });
    sameAsJava(device, i -> suppliers[i % 40].getAsInt());
  }

  @OnEveryDevice
  void fieldsChosenAtRunTime(Device device) {
    List<Field<Integer>> levels = new ArrayList<>();
    for (int level = 0; level < 12; level++) {
      levels.add(device.field(Integer.class, 1 + level));
      levels.getLast().fill(level * level);
    }
    sameAsJava(device, i -> levels.get(i % 12).get(i % 12) + levels.get(i % 5).size(0));
    Field<Integer> even = device.field(Integer.class, 10);
    Field<Integer> odd = device.field(Integer.class, 10);
    device.forEach(
        10,
        i -> {
          Field<Integer> from = even;
          Field<Integer> to = odd;
          for (int n = 0; n < i; n++) {
            to.set(i, from.get(i) + 1);
            Field<Integer> swapped = from;
            from = to;
            to = swapped;
          }
        });
    assertThat(even.toInts()).containsExactly(0, 0, 2, 2, 4, 4, 6, 6, 8, 8);
    assertThat(odd.toInts()).containsExactly(0, 1, 1, 3, 3, 5, 5, 7, 7, 9);
  }

  @OnEveryDevice
  void viewsMadeInAKernel(Device device) {
    Field<Framed> framed = device.field(Framed.class, 4, 4);
    framed.forEach((i, j) -> framed.member(Framed::frame).member(Box::width).set(i, j, 10 * i + j));
    sameAsJava(
        device,
        i -> {
          Field<Integer> moved = framed.member(f -> f.frame().width()).withOrigin(i, -2);
          return moved.get(i + i % 4, 1)
              + moved.origin(0)
              + moved.parent().size(1)
              + (moved.isList() ? 1 : 0)
              + (device.range(i % 7, 3).contains(4, 2) ? 1000 : 0);
        });
  }
}
