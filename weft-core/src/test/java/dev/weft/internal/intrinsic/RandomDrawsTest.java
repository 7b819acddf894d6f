package dev.weft.internal.intrinsic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.weft.math.Maths;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class RandomDrawsTest {
  private static final int COUNT = 100_000;
  private static final long KEY = 7;

  @Test
  void uniformDrawsFillTheirRangeEvenly() {
    for (DoubleSupplier unit :
        List.<DoubleSupplier>of(
            Maths::randomFloat,
            Maths::randomDouble,
            () -> Maths.randomInt() * 0x1p-32 + 0.5,
            () -> (double) Maths.randomLong() * 0x1p-64 + 0.5,
            () -> (Maths.randomInt(10) + 0.5) / 10)) {
      int[] bins = new int[10];
      for (double x : draw(unit)) {
        bins[(int) Math.floor(10 * x)]++;
      }
      assertThat(Arrays.stream(bins)).allMatch(n -> Math.abs(n - COUNT / 10) < 400);
    }
  }

  @Test
  void gaussianHasTheNormalMoments() {
    double[] xs = draw(Maths::randomGaussian);
    assertThat(moment(xs, 1)).isCloseTo(0, within(0.015));
    assertThat(moment(xs, 2)).isCloseTo(1, within(0.02));
    assertThat(moment(xs, 4)).isCloseTo(3, within(0.15));
  }

  @Test
  void eachFunctionTakesOneDraw() {
    for (DoubleSupplier f :
        List.<DoubleSupplier>of(
            Maths::randomFloat,
            Maths::randomDouble,
            Maths::randomInt,
            () -> Maths.randomInt(3),
            Maths::randomGaussian)) {
      long next =
          inKernel()
              .call(
                  () -> {
                    assertThat(f.getAsDouble()).isFinite();
                    return Maths.randomLong();
                  });
      assertThat(next).isEqualTo(RandomStream.draw(KEY, 1));
    }
  }

  @Test
  void misuseThrows() {
    assertThatIllegalStateException().isThrownBy(Maths::randomFloat);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Maths.randomInt(0))
        .withMessage("A random bound must be positive, not 0");
  }

  private static ScopedValue.Carrier inKernel() {
    RandomStream stream = new RandomStream();
    stream.restart(KEY);
    return ScopedValue.where(RandomStream.CURRENT, stream);
  }

  private static double[] draw(DoubleSupplier f) {
    return inKernel().call(() -> DoubleStream.generate(f).limit(COUNT).toArray());
  }

  private static double moment(double[] xs, int order) {
    return Arrays.stream(xs).map(x -> Math.pow(x, order)).sum() / xs.length;
  }
}
