package dev.weft.tests.language;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Preconditions;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.tests.ExactFloats;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.io.Serializable;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.imglib2.img.array.ArrayImgs;
import net.imglib2.view.Views;
import org.apache.commons.math3.complex.Complex;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.geometry.euclidean.threed.Vector3D;
import org.apache.commons.math3.primes.Primes;
import org.apache.commons.math3.special.Erf;
import org.apache.commons.math3.special.Gamma;
import org.apache.commons.math3.util.ArithmeticUtils;
import org.apache.commons.math3.util.CombinatoricsUtils;
import org.apache.commons.math3.util.FastMath;
import org.apache.commons.math3.util.MathArrays;
import org.apache.commons.math3.util.MathUtils;
import org.apache.commons.math3.util.Precision;
import org.joml.Intersectiond;
import org.joml.Matrix3d;
import org.joml.Matrix4d;
import org.joml.Matrix4f;
import org.joml.Quaterniond;
import org.joml.Quaternionf;
import org.joml.SimplexNoise;
import org.joml.Vector2i;
import org.joml.Vector3d;
import org.joml.Vector3f;
import org.junit.jupiter.api.Test;

/**
 * Bytecode that was written with no thought of Weft: Commons Math, JOML, Guava and ImgLib2. Each
 * call gives the bits that plain Java does, or is refused with its line.
 */
class ThirdPartyTest {
  private static final double[] EDGES = {
    Double.NaN, 0, -0.0, 1, -1, 0.5, 710, -1e22, 1e300, 1e-30, 1 / 0.0, -1 / 0.0
  };
  private static final int VALUES = 37;

  private interface Call extends Serializable {
    double at(double x, double y);
  }

  private static double value(int n) {
    return n < EDGES.length ? EDGES[n] : (n - 24) * 1.37;
  }

  /** Makes every call with every pair of values. */
  private static void assertSameAsJava(Device device, Call... calls) {
    Field<Double> out = device.field(Double.class, VALUES, VALUES);
    for (int c = 0; c < calls.length; c++) {
      Call call = calls[c];
      out.forEach((i, j) -> out.set(i, j, call.at(value(i), value(j))));
      List<Double> expected =
          IntStream.range(0, VALUES * VALUES)
              .mapToObj(n -> call.at(value(n / VALUES), value(n % VALUES)))
              .toList();
      assertThat(out.toList()).as("call %d, from 0", c).isEqualTo(expected);
    }
  }

  private static void assertRefused(Device device, String method, String words, Call call) {
    Field<Double> out = device.field(Double.class, 4);
    assertThat(Kernels.refused(device, words, i -> out.set(i, call.at(i, out.get(i)))))
        .containsPattern("^ThirdPartyTest.java:\\d+: " + method + " cannot be compiled: ");
  }

  /** These look in static arrays of arrays, and reduce large angles in local arrays of longs. */
  @OnEveryDevice
  void elementaryFunctionsOfFastMath(Device device) {
    ExactFloats.assumeOn(device);
    assertSameAsJava(
        device,
        (x, _) -> FastMath.log(x),
        (x, _) -> FastMath.log1p(x),
        (x, _) -> FastMath.log10(x),
        (x, y) -> FastMath.pow(x, (int) y % 50),
        (x, _) -> FastMath.sin(x),
        (x, _) -> FastMath.tan(x),
        FastMath::atan2,
        (x, _) -> FastMath.acos(x / 20),
        (x, _) -> FastMath.asinh(x),
        (x, _) -> FastMath.cbrt(x),
        FastMath::hypot);
  }

  @OnEveryDevice
  void bitsAndPrecision(Device device) {
    assertSameAsJava(
        device,
        (x, y) -> FastMath.scalb(x, 40 * (int) y),
        FastMath::nextAfter,
        (x, y) -> FastMath.rint(x) + FastMath.ceil(y) + (double) FastMath.round(x),
        (x, y) -> Precision.compareTo(x, y, 3) + 4 * Precision.compareTo(x, y, 0.5),
        (x, _) -> Precision.round((float) x, 1),
        MathUtils::normalizeAngle,
        (x, y) -> MathArrays.linearCombination(new double[] {x, y, 1}, new double[] {y, 3, x}),
        (x, y) -> MathArrays.safeNorm(new double[] {x, y, 1e-30}),
        (x, y) -> (double) ArithmeticUtils.gcd((long) x % 999, (long) y % 999),
        (x, _) -> (double) CombinatoricsUtils.factorial((int) x & 15));
  }

  @OnEveryDevice
  void specialFunctionsAndValueClasses(Device device) {
    assertSameAsJava(
        device,
        (x, _) -> Gamma.logGamma(Math.abs(x % 30)),
        (x, _) -> Gamma.lanczos(x),
        (x, _) -> Erf.erfInv(x / 20),
        (x, y) -> new Complex(x, y).multiply(new Complex(y, 2)).divide(new Complex(1, x)).getReal(),
        (x, y) -> new Complex(x, y).sqrt().getImaginary(),
        (x, y) -> new Vector3D(x, y, 1).crossProduct(new Vector3D(2, x, y)).getNorm());
  }

  /** JOML's objects are mutable, and its matrices pick their code by flags that they carry. */
  @OnEveryDevice
  void vectorsMatricesAndNoiseOfJoml(Device device) {
    Matrix4d lens = new Matrix4d().frustum(-1, 1, -1, 1, 1, 9);
    assertSameAsJava(
        device,
        (x, y) -> new Vector3f((float) x, (float) y, 1).cross(2, 1, 3).normalize().dot(1, 2, 3),
        (x, y) -> (double) new Vector2i((int) x, (int) y).mul(3).gridDistance(1, 2),
        (x, y) -> new Matrix3d(x, 1, 2, 3, y, 5, 6, 7, 9).invert().transform(new Vector3d(2)).y,
        (x, y) ->
            new Matrix4f()
                .translate((float) x, 1, 2)
                .scale((float) y)
                .invert()
                .transformPosition(new Vector3f(1, 2, 3))
                .x,
        (x, y) -> new Matrix4d().lookAt(x, y, 3, 0, 0, 0, 0, 1, 0).mul(lens).determinant(),
        (x, y) -> new Quaterniond(x, y, 1, 2).normalize().transform(new Vector3d(1, 2, 3)).z,
        (x, y) -> new Quaternionf().rotationTo(1, 0, 0, (float) x, (float) y, 1).w,
        (x, y) ->
            Intersectiond.intersectRayTriangle(
                x / 9, y / 9, -3, 0, 0, 1, -2, -2, 0, 2, -2, 1, 0, 2, 0, 1e-9),
        (x, y) -> SimplexNoise.noise((float) x, (float) y, 0.3f),
        (x, _) -> new org.joml.Random((long) x).nextFloat());
  }

  @OnCompiledDevices
  void theRecursiveExponentialOfFastMath(Device device) {
    assertSameAsJava(device, (x, y) -> FastMath.exp(x - 20 * y));
  }

  /**
   * These recurse in pairs, and loop until they converge. Software GPU drivers are slow to compile
   * them.
   */
  @Test
  void errorFunctionAndNormalDistribution() {
    var normal = new NormalDistribution(1, 2);
    try (Device device = Device.open("cpu")) {
      assertSameAsJava(
          device,
          FastMath::pow,
          (x, _) -> Erf.erf(x / 5),
          (x, y) -> normal.cumulativeProbability(x) + normal.density(y));
    }
  }

  @OnCompiledDevices
  void preconditionsOfGuava(Device device) {
    int[] out = new int[8];
    int[] banned = {8};
    Kernel.Body1 checked =
        i -> {
          Preconditions.checkArgument(i != banned[0], "%s is one of %s", i, "eight");
          out[Preconditions.checkElementIndex(i, 8)] =
              i * Preconditions.checkNotNull(banned, "banned").length;
        };
    device.forEach(8, checked);
    assertThat(out).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
    banned[0] = 5;
    assertThat(Kernels.faults(device, IllegalArgumentException.class, checked))
        .hasMessage("5 is one of eight");
    assertThat(
            Kernels.faults(
                device,
                IndexOutOfBoundsException.class,
                i -> Preconditions.checkElementIndex(i, 7)))
        .hasMessage("index (7) must be less than size (7)");
  }

  @OnCompiledDevices
  void accessorsOfImgLib2(Device device) {
    byte[] pixels = new byte[VALUES * VALUES];
    new Random(1).nextBytes(pixels);
    var image = ArrayImgs.unsignedBytes(pixels, VALUES, VALUES);
    var mirrored = Views.extendMirrorSingle(image);
    var sums = ArrayImgs.floats(VALUES, VALUES);
    Kernel.Body2 blur =
        (x, y) -> {
          var at = image.randomAccess();
          at.setPosition(new int[] {x, y});
          sums.getAt(x, y).set(at.get().getRealFloat() + mirrored.getAt(x - 2, y + 3).get());
        };
    device.range(VALUES, VALUES).forEach(blur);
    float[] compiled = sums.update(null).getCurrentStorageArray().clone();
    IntStream.range(0, pixels.length).forEach(n -> blur.run(n % VALUES, n / VALUES));
    assertThat(compiled).isEqualTo(sums.update(null).getCurrentStorageArray());
  }

  @OnCompiledDevices
  void aRefusalNamesTheUsersLineAndTheMethodThatItCalls(Device device) {
    assertRefused(device, "FastMath.random", "Math.random", (_, _) -> FastMath.random());
    assertRefused(
        device, "Primes.isPrime", "BigInteger", (x, _) -> Primes.isPrime((int) x) ? 1 : 0);
    assertRefused(
        device,
        "CombinatoricsUtils.stirlingS2",
        "threads, locks or their atomics",
        (x, _) -> (double) CombinatoricsUtils.stirlingS2(9, (int) x));
  }
}
