package dev.weft.tests.solve;

import static dev.weft.Axes.IJ;
import static dev.weft.tests.solve.Systems.noise;
import static org.assertj.core.api.Assertions.*;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Complex;
import dev.weft.math.DComplex;
import dev.weft.math.Index;
import dev.weft.solve.Fft;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Against the sum that defines the transform. */
class FftTest {
  /** Real and imaginary parts alternate. */
  private static double[] bySum(double[] signal, int... shape) {
    double[] x = signal;
    for (int axis = shape.length - 1, inner = 1; axis >= 0; inner *= shape[axis--]) {
      double[] y = new double[x.length];
      for (int cell = 0; cell < x.length / 2; cell++) {
        int k = cell / inner % shape[axis];
        for (int j = 0; j < shape[axis]; j++) {
          double angle = -2 * Math.PI * (j * k % shape[axis]) / shape[axis];
          int from = 2 * (cell + (j - k) * inner);
          y[2 * cell] += x[from] * Math.cos(angle) - x[from + 1] * Math.sin(angle);
          y[2 * cell + 1] += x[from] * Math.sin(angle) + x[from + 1] * Math.cos(angle);
        }
      }
      x = y;
    }
    return x;
  }

  private static void check(Device device, int... shape) {
    int cells = Arrays.stream(shape).reduce(1, (a, b) -> a * b);
    int row = shape[shape.length - 1];
    try (Fft fft = Fft.of(device, shape)) {
      double[] signal = noise(2 * cells, 1);
      Field<DComplex> z = device.field(DComplex.class, shape);
      z.copyFrom(signal);
      fft.forward(z, z);
      assertThat(z.toDoubles())
          .as(Arrays.toString(shape))
          .containsExactly(bySum(signal, shape), within(1e-11));
      fft.inverse(z, z);
      assertThat(z.toDoubles()).containsExactly(signal, within(1e-13));

      double[] real = noise(cells, 2);
      double[] whole =
          bySum(
              IntStream.range(0, 2 * cells)
                  .mapToDouble(k -> k % 2 == 0 ? real[k / 2] : 0)
                  .toArray(),
              shape);
      Field<Double> x = device.field(Double.class, shape);
      Field<DComplex> half = device.field(DComplex.class, fft.halfShape());
      x.copyFrom(real);
      fft.forwardReal(x, half);
      assertThat(half.toDoubles())
          .containsExactly(
              IntStream.range(0, 2 * cells)
                  .filter(k -> k / 2 % row <= row / 2)
                  .mapToDouble(k -> whole[k])
                  .toArray(),
              within(1e-11));
      x.fill(0.0);
      half.add(Index.of(new int[shape.length]), DComplex.I);
      fft.inverseReal(half, x);
      assertThat(x.toDoubles()).containsExactly(real, within(1e-13));
    }
  }

  @Test
  void everyLengthAndRankHasTheRightSpectrum() {
    try (Device jvm = Device.open("jvm")) {
      IntStream.concat(IntStream.rangeClosed(1, 70), IntStream.of(143, 162, 257, 1024))
          .forEach(length -> check(jvm, length));
      check(jvm, 34, 1);
      check(jvm, 5, 17, 6);
    }
  }

  @OnCompiledDevices
  void compiledPassesDoToo(Device device) {
    check(device, 12, 40);
  }

  @Test
  void primeLengthsCompile() {
    try (Device device = Device.open("cpu")) {
      check(device, 2, 17, 3);
    }
  }

  @OnEveryDevice
  void floatsInAnyLayoutAreTransformedAndTheRestRefused(Device device) {
    Field<Complex> z =
        device.root().pointer(IJ, 2).dense(IJ, 2).place(Complex.class).withOrigin(5, -5);
    z.set(5, -4, Complex.ONE);
    Fft fft = Fft.of(device, 4, 4);
    fft.forward(z, z);
    assertThat(z.get(8, -4)).isEqualTo(new Complex(0, -1));
    assertThatThrownBy(() -> fft.forward(z, device.field(Complex.class, 4, 5)))
        .hasMessageContaining("must have the shape [4, 4]");
    Field<Float> x = device.field(Float.class, 4, 4);
    assertThatThrownBy(() -> fft.forward(x, x))
        .hasMessageContaining("must hold Complex or DComplex");
    assertThatThrownBy(() -> Fft.of(device, 0)).hasMessageContaining("not [0]");
    fft.close();
    assertThatThrownBy(() -> fft.forward(z, z)).hasMessageContaining("closed");
  }
}
