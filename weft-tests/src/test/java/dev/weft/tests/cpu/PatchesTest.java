package dev.weft.tests.cpu;

import static dev.weft.math.Maths.randomInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Profile;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Vectors that cover square patches of a launch. */
class PatchesTest {
  private static int escape(float x, float y) {
    int count = 0;
    for (float u = 0, v = 0; count < 40 && u * u + v * v < 4; count++) {
      float next = u * u - v * v + x;
      v = 2 * u * v + y;
      u = next;
    }
    return count;
  }

  private static int[] draw(String name, int layers, int rows, int columns) {
    try (Device device = Device.open(name)) {
      Field<Integer> stack =
          device.field(Integer.class, layers, rows, columns).withOrigin(0, -3, 2);
      for (int frame = 0; frame < 3; frame++) {
        stack.forEach(
            (l, i, j) ->
                stack.add(l, i, j, 100 * escape(i * 0.03f - 1, j * 0.01f - l) + randomInt(99)));
      }
      return stack.toInts();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "threads=1, 1, 64, 128",
    "threads=2, 3, 37, 101",
    "threads=3;lanes=4, 2, 50, 67",
    "threads=2;lanes=8, 9, 3, 200",
    "threads=2;variants=all, 2, 41, 70",
    "threads=5;variants=patches, 2, 7, 9",
    "threads=2;variants=refilled, 2, 41, 70"
  })
  void eachCellIsVisitedOnceWhateverTheShape(String options, int layers, int rows, int columns) {
    assertThat(draw("cpu:" + options.replace(';', ','), layers, rows, columns))
        .isEqualTo(draw("jvm", layers, rows, columns));
  }

  /** A store by the loop's own index is a gather exactly if vectors are patches. */
  private static int gathers(Consumer<Field<Integer>> launch) {
    try (Device device = Device.open("cpu")) {
      launch.accept(device.field(Integer.class, 64, 128));
      Profile.Entry only = device.profile().kernels().getFirst();
      return only.gathers();
    }
  }

  @Test
  void onlyAPictureWithALoopThatLanesLeaveApartStartsInPatches() {
    assertThat(gathers(x -> x.forEach((i, j) -> x.set(i, j, escape(i * 0.03f, j * 0.01f)))))
        .isEqualTo(1);
    assertThat(gathers(x -> x.forEach((i, j) -> x.set(i, j, escape(x.get(i, j), 0.5f))))).isZero();
    assertThat(gathers(x -> x.forEach((i, j) -> x.set(i, j, (int) (i * 0.3f + j * 0.1f)))))
        .isZero();
  }

  @Test
  void aFaultInAPatchNamesItsOwnCell() {
    try (Device device = Device.open("cpu")) {
      Field<Integer> x = device.field(Integer.class, 64, 128);
      assertThatThrownBy(
              () ->
                  x.forEach(
                      (i, j) ->
                          x.set(i == 22 && j == 77 ? -i : i, j, escape(i * 0.03f, j * 0.01f))))
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("(-22, 77)");
    }
  }
}
