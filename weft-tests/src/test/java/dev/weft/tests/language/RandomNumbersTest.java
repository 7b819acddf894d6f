package dev.weft.tests.language;

import static dev.weft.math.Maths.randomFloat;
import static dev.weft.math.Maths.randomGaussian;
import static dev.weft.math.Maths.randomInt;
import static dev.weft.math.Maths.randomLong;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.math.Maths;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.util.List;
import org.junit.jupiter.api.Test;

class RandomNumbersTest {
  private static long[] draw(Device device) {
    long[] drawn = new long[40 * 51];
    device.forEach(
        40,
        51,
        (i, j) -> {
          long mixed = randomLong();
          for (int n = randomInt(5); n > 0; n--) {
            mixed = mixed * 31 + (j % 2 == 0 ? randomInt() : Float.floatToIntBits(randomFloat()));
          }
          drawn[i * 51 + j] = mixed + Float.floatToIntBits(randomGaussian());
        });
    return drawn;
  }

  @OnCompiledDevices
  void theyDependOnNeitherDeviceNorThreads(DeviceName name) {
    try (Device oracle = Device.open("jvm");
        Device device = name.withThreads(5).open()) {
      for (int launch = 0; launch < 2; launch++) {
        assertThat(draw(device)).isEqualTo(draw(oracle));
        assertThat(device.serial(() -> randomLong())).isEqualTo(oracle.serial(() -> randomLong()));
        assertThat(device.serial(() -> device.range(9).sum(_ -> randomFloat())))
            .isEqualTo(oracle.serial(() -> oracle.range(9).sum(_ -> randomFloat())));
      }
    }
  }

  @OnEveryDevice
  void theyDependOnTheSeedAndOnTheUsersLaunchesSince(Device device) {
    device.seed(7);
    long[] first = draw(device);
    long[] second = draw(device);
    assertThat(first).doesNotHaveDuplicates().isNotEqualTo(second);
    device.seed(7);
    device.field(Float.class, 5000).fill(1f);
    assertThat(draw(device)).isEqualTo(first);
    device.seed(7);
    device.serial(() -> {});
    assertThat(draw(device)).isEqualTo(second);
    device.seed(8);
    assertThat(draw(device)).isNotEqualTo(first);
  }

  @OnEveryDevice
  void theyDependOnTheIndexAndNotOnTheLayout(Device device) {
    Field<Long> dense = device.field(Long.class, 8, 8).withOrigin(-4, 0);
    Field<Long> sparse =
        device.root().pointer(Axes.IJ, 8).dense(Axes.IJ, 2).place(Long.class).withOrigin(-8, -8);
    sparse.set(-1, 5, 0L);
    for (Field<Long> field : List.of(dense, sparse)) {
      device.seed(1);
      field.forEach((i, j) -> field.set(i, j, randomLong()));
    }
    assertThat(sparse.get(-1, 5)).isEqualTo(dense.get(-1, 5)).isNotZero();
  }

  /** Each bound is five standard errors. */
  @OnEveryDevice
  void theyHaveTheRightMoments(Device device) {
    int n = 250_000;
    Domain draws = device.range(n);
    assertThat(draws.sum(_ -> randomFloat()) / n).isBetween(0.497, 0.503);
    assertThat(draws.sum(_ -> randomFloat() * randomFloat()) / n).isBetween(0.2478, 0.2522);
    assertThat(draws.sum(_ -> Maths.pow(Math.abs(randomGaussian()), 2f)) / n)
        .isBetween(0.986, 1.014);
    assertThat(draws.sum(_ -> randomInt(6) == 5 ? 6 : 0) / n).isBetween(0.977, 1.023);
  }

  @Test
  void theyExistOnlyInKernels() {
    assertThatThrownBy(Maths::randomFloat)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("kernel");
  }
}
