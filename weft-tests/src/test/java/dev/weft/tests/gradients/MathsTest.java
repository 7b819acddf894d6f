package dev.weft.tests.gradients;

import static dev.weft.tests.gradients.Differences.INPUT;
import static dev.weft.tests.gradients.Differences.assertClose;
import static dev.weft.tests.gradients.Differences.both;
import static dev.weft.tests.gradients.Differences.estimate;
import static dev.weft.tests.gradients.Differences.gradient;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.DMat2;
import dev.weft.math.DMat3;
import dev.weft.math.DVec2;
import dev.weft.math.DVec3;
import dev.weft.math.Mat2;
import dev.weft.math.Maths;
import dev.weft.math.Vec2;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.SlowInSoftware;
import dev.weft.tests.gradients.Differences.Program;
import java.util.stream.IntStream;

/** The rules of the functions that work on bits. Each function has inputs of its own. */
class MathsTest {
  private static final int SHARED = 16;
  private static final int DOUBLES = 28;

  private static double ofDoubles(int function, double a, double b) {
    return switch (function) {
      case 0 -> Math.sin(a) * Math.cos(b);
      case 1 -> Math.tan(a);
      case 2 -> Math.asin(a) * Math.acos(b);
      case 3 -> Math.atan(a);
      case 4 -> Math.atan2(a, -b);
      case 5 -> Math.sinh(a) * Math.cosh(b);
      case 6 -> Math.tanh(a);
      case 7 -> Maths.asinh(a);
      case 8 -> Maths.acosh(1 + a) * Maths.atanh(b);
      case 9 -> Math.exp(a) * Maths.exp2(b);
      case 10 -> Math.log(a) * Maths.log2(b);
      case 11 -> Math.pow(a, b);
      case 12 -> (7 * a) % b;
      case 13 -> Math.copySign(a, -b) * Math.signum(b);
      case 14 -> Math.abs(a - 1) * Math.min(a, b) + Math.max(a, b);
      case 15 -> Math.fma(a, b, Math.sqrt(a)) + Math.floor(3 * a) * b;
      case 16 -> Math.expm1(a) * Math.log1p(b);
      case 17 -> Math.log10(a) * Math.cbrt(-b);
      case 18 -> Math.hypot(a, b);
      case 19 -> Math.IEEEremainder(7 * a, b);
      case 20 -> Math.pow(-a, 2) + Math.pow(b, 0);
      case 21 -> (double) Math.round(5 * a) * b + Math.getExponent(a) * a;
      case 22 -> Math.scalb(a, 3) * Math.nextUp(b) + Math.ulp(a);
      case 23 -> Math.clamp(a, 0.1, b) + Double.compare(a, b) * b;
      case 24 -> Maths.smoothstep(0, 1, a) * Maths.mix(a, 2, b);
      case 25 -> Maths.fract(3 * a) * Maths.round(3 * b);
      case 26 -> Math.copySign(-a, b) + Math.toRadians(b);
      default -> Maths.inverseSqrt(a) + Math.nextAfter(a, b);
    };
  }

  private static float ofFloats(int function, float a, float b) {
    return switch (function) {
      case 0 -> Maths.sin(a) * Maths.cos(b);
      case 1 -> Maths.tan(a);
      case 2 -> Maths.asin(a) * Maths.acos(b);
      case 3 -> Maths.atan(a);
      case 4 -> Maths.atan2(a, -b);
      case 5 -> Maths.sinh(a) * Maths.cosh(b);
      case 6 -> Maths.tanh(a);
      case 7 -> Maths.asinh(a);
      case 8 -> Maths.acosh(1 + a) * Maths.atanh(b);
      case 9 -> Maths.exp(a) * Maths.exp2(b);
      case 10 -> Maths.log(a) * Maths.log2(b);
      case 11 -> Maths.pow(a, b);
      case 12 -> (7 * a) % b;
      case 13 -> Math.copySign(a, -b) * Math.signum(b);
      case 14 -> Math.abs(a - 1) * Math.min(a, b) + Math.max(a, b);
      default -> Math.fma(a, b, Maths.sqrt(a)) + Maths.floor(3 * a) * b;
    };
  }

  private static double[] pairs(int count) {
    return IntStream.range(0, 2 * count).mapToDouble(i -> 0.15 + INPUT[i % 19] / 2).toArray();
  }

  /** A kernel for every few functions, since a driver's time to compile grows faster than size. */
  private static Program sumOf(int width) {
    return (run, x, loss) -> {
      Device device = run.device();
      for (int from = 0; from < x.size(0) / 2; from += 2) {
        int first = from;
        device.serial(
            () -> {
              for (int n = 0; n < 2; n++) {
                int f = device.constant(first) + n;
                double a = x.get(2 * f), b = x.get(2 * f + 1);
                loss.add(
                    device.constant(width) == 32
                        ? ofFloats(f, (float) a, (float) b)
                        : ofDoubles(f, a, b));
              }
            });
      }
    };
  }

  @OnCompiledDevices
  @SlowInSoftware
  void functionsOfDoubles(Device device) {
    double[] input = pairs(DOUBLES);
    assertClose(gradient(device, sumOf(64), input, 1e-12), estimate(sumOf(64), input, 1e-6), 1e-8);
  }

  @OnCompiledDevices
  void functionsOfFloatsHaveTheSlopesOfTheirTwins(Device device) {
    double[] input = pairs(SHARED);
    both(device, sumOf(32), input, estimate(sumOf(64), input, 1e-6), 1e-5);
  }

  /** A general matrix, a reflection, a rotation, and a matrix with two equal singular values. */
  private static final double[] MATRICES_3 = {
    1.2, 0.3, -0.4, 0.1, 0.9, 0.5, -0.2, 0.6, 1.5, 0.2, 1.3, 0.1, 0.8, -0.1, 0.3, 0.2, 0.1, 0.4,
    0.6, -0.8, 0, 0.8, 0.6, 0, 0, 0, 1, 2, 0, 0, 0, 0.5, 0, 0, 0, 0.5
  };

  private static final double[] MATRICES_2 = {
    1.2, 0.3, -0.4, 0.7, 0.2, 1.3, 0.8, -0.1, 0.6, -0.8, 0.8, 0.6, 1, 0, 0, 1
  };

  private static final DMat3 WEIGHTS_3 = new DMat3(1, -2, 0.5, 3, 0.7, -1, 0.2, 1.5, -0.6);
  private static final DMat2 WEIGHTS_2 = new DMat2(1, -2, 0.5, 3);

  private static DMat3 matrix3(Field<Double> x, int n) {
    DVec3[] rows = new DVec3[3];
    for (int r = 0; r < 3; r++) {
      int at = 9 * n + 3 * r;
      rows[r] = new DVec3(x.get(at), x.get(at + 1), x.get(at + 2));
    }
    return DMat3.ofRows(rows[0], rows[1], rows[2]);
  }

  private static DMat2 matrix2(Field<Double> x, int n) {
    return new DMat2(x.get(4 * n), x.get(4 * n + 1), x.get(4 * n + 2), x.get(4 * n + 3));
  }

  /** A function of a matrix that is smooth even where the factors are not. */
  private static double cubed(DMat3 u, DVec3 values, DMat3 v) {
    DMat3 middle = DMat3.diagonal(values.mul(values).mul(values).add(1));
    return u.mul(middle).mul(v.transpose()).mul(WEIGHTS_3).trace();
  }

  private static double cubed(DMat2 u, DVec2 values, DMat2 v) {
    DMat2 middle = DMat2.diagonal(values.mul(values).mul(values).add(1));
    return u.mul(middle).mul(v.transpose()).mul(WEIGHTS_2).trace();
  }

  private static final Program DECOMPOSE_3 =
      (run, x, loss) ->
          run.device()
              .forEach(
                  4,
                  n -> {
                    DMat3 m = matrix3(x, n);
                    DMat3.Svd svd = m.svd();
                    DMat3.Polar polar = m.polar();
                    DMat3.Eigen eigen = m.symmetricEigen();
                    loss.add(cubed(svd.u(), svd.sigma(), svd.v()));
                    loss.add(polar.rotation().add(polar.stretch().mul(2)).mul(WEIGHTS_3).trace());
                    loss.add(cubed(eigen.vectors(), eigen.values(), eigen.vectors()));
                  });

  private static final Program DECOMPOSE_2 =
      (run, x, loss) ->
          run.device()
              .forEach(
                  4,
                  n -> {
                    DMat2 m = matrix2(x, n);
                    DMat2.Svd svd = m.svd();
                    DMat2.Polar polar = m.polar();
                    DMat2.Eigen eigen = m.symmetricEigen();
                    loss.add(cubed(svd.u(), svd.sigma(), svd.v()));
                    loss.add(polar.rotation().add(polar.stretch().mul(2)).mul(WEIGHTS_2).trace());
                    loss.add(cubed(eigen.vectors(), eigen.values(), eigen.vectors()));
                  });

  @OnCompiledDevices
  void decompositionsAreRightEvenAtRepeatedValues(Device device) {
    both(device, DECOMPOSE_2, MATRICES_2, estimate(DECOMPOSE_2, MATRICES_2, 1e-5), 1e-6);
    assertClose(
        gradient(device, DECOMPOSE_3, MATRICES_3, 1e-12),
        estimate(DECOMPOSE_3, MATRICES_3, 1e-5),
        1e-6);
  }

  @OnCompiledDevices
  void decompositionsOfFloatsAreRightToTheRootOfTheirPrecision(Device device) {
    Program inFloats =
        (run, x, loss) ->
            run.device()
                .forEach(
                    4,
                    n -> {
                      Mat2 m = matrix2(x, n).toFloat();
                      Mat2.Svd svd = m.svd();
                      DMat2 rotation = m.polar().rotation().toDouble();
                      DMat2 stretch = m.polar().stretch().toDouble();
                      DMat2 q = m.symmetricEigen().vectors().toDouble();
                      loss.add(
                          cubed(svd.u().toDouble(), svd.sigma().toDouble(), svd.v().toDouble()));
                      loss.add(rotation.add(stretch.mul(2)).mul(WEIGHTS_2).trace());
                      loss.add(cubed(q, m.symmetricEigen().values().toDouble(), q));
                    });
    assertClose(
        gradient(device, inFloats, MATRICES_2, 1e-5),
        estimate(DECOMPOSE_2, MATRICES_2, 1e-5),
        2e-3);
  }

  @OnCompiledDevices
  @SlowInSoftware
  void powersOfZeroHaveFiniteSlopes(Device device) {
    Program program =
        (_, x, loss) ->
            x.forEach(
                i -> loss.add(Math.pow(x.get(i), x.get(2)) + Math.pow(x.get(0), i) + x.get(i)));
    assertThat(gradient(device, program, new double[] {0, 1, 3}, 1e-12))
        .containsExactly(new double[] {2, 4, 28 + 27 * Math.log(3)}, within(1e-12));
  }

  @OnCompiledDevices
  void stepsAreLevelAtZeroToo(Device device) {
    Program program =
        (_, x, loss) ->
            x.forEach(
                i -> {
                  double v = x.get(i);
                  loss.add(v + Maths.sign(v) + Maths.sign(new Vec2((float) v, 1)).x());
                  loss.add(Math.signum(v) + StrictMath.signum(v) + Maths.trunc(v) + Maths.round(v));
                });
    both(device, program, new double[] {0, 0.3}, new double[] {1, 1}, 1e-12);
  }
}
