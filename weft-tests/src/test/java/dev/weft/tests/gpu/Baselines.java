package dev.weft.tests.gpu;

import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec3;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.internal.runtime.cuda.CudaGpu;
import dev.weft.internal.runtime.gpu.Gpu;
import dev.weft.internal.runtime.gpu.GpuDevice;
import dev.weft.math.IVec3;
import dev.weft.math.Mat3;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Times three kernels beside their twins in the folder {@code baselines}, after checking that both
 * give the same: {@code Baselines DEVICE}, for a CUDA device.
 */
public final class Baselines {
  private static final int THREADS = 256;
  private static final int PARTICLE_SCALARS = 16;

  /** The twins fuse multiply-adds, and add atomically in any order. */
  private static final double TOLERANCE = 1e-4;

  /** One kernel in Weft and in CUDA, with the fields and the buffer that they write. */
  record Twins(
      String name,
      Runnable weft,
      Supplier<float[]> weftsResult,
      Runnable cuda,
      Gpu.Buffer cudasResult) {}

  private final Device device;
  private final CudaGpu gpu;
  private final SplittableRandom random = new SplittableRandom(1);

  Baselines(Device device) {
    this.device = device;
    gpu = (CudaGpu) ((GpuDevice) device).gpu();
  }

  public static void main(String[] args) {
    List<Function<Baselines, Twins>> all =
        List.of(
            each -> each.saxpy(1 << 26),
            each -> each.jacobi(13),
            each -> each.scatter(1 << 21, 128));
    for (Function<Baselines, Twins> prepare : all) {
      try (Device device = Device.open(args[0])) {
        var baselines = new Baselines(device);
        Twins twins = prepare.apply(baselines);
        baselines.check(twins);
        baselines.time(twins);
      }
    }
  }

  /** Runs each side once, and throws unless their results agree. */
  void check(Twins twins) {
    twins.weft().run();
    float[] wefts = twins.weftsResult().get();
    twins.cuda().run();
    float[] cudas = new float[wefts.length];
    gpu.read(twins.cudasResult(), 0, MemorySegment.ofArray(cudas));
    double largest =
        IntStream.range(0, wefts.length).mapToDouble(i -> Math.abs(wefts[i])).max().orElse(0);
    for (int i = 0; i < wefts.length; i++) {
      if (!(Math.abs(wefts[i] - cudas[i]) < TOLERANCE * largest)) {
        throw new AssertionError(
            "%s, scalar %d: Weft has %s and CUDA %s"
                .formatted(twins.name(), i, wefts[i], cudas[i]));
      }
    }
  }

  private void time(Twins twins) {
    double weft = Bandwidth.seconds(device, twins.weft());
    double cuda =
        Bandwidth.seconds(
            twins.cuda(),
            () -> gpu.read(twins.cudasResult(), 0, MemorySegment.ofArray(new int[1])));
    System.out.printf(
        Locale.ROOT,
        "%s %.3f ms, in CUDA %.3f ms: %.2f times as fast%n",
        twins.name(),
        1e3 * weft,
        1e3 * cuda,
        cuda / weft);
  }

  private float[] noise(int count, float from, float to) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = random.nextFloat(from, to);
    }
    return values;
  }

  private Gpu.Buffer buffer(float[] values) {
    Gpu.Buffer buffer =
        Objects.requireNonNull(gpu.allocate(4L * values.length), "Out of device memory");
    gpu.write(buffer, 0, MemorySegment.ofArray(values));
    return buffer;
  }

  /** What launches a kernel of the baselines on so many threads. */
  private Runnable kernel(String name, int threads, long... arguments) {
    try (InputStream ptx = Baselines.class.getResourceAsStream("baselines/" + name + ".ptx")) {
      Gpu.Code code = gpu.load(ptx.readAllBytes(), name, THREADS);
      return () ->
          code.dispatch(arguments, List.of(), new Gpu.Direct(Math.ceilDiv(threads, THREADS)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Takes a multiple of four. */
  Twins saxpy(int n) {
    Field<Float> x = device.field(Float.class, n);
    Field<Float> y = device.field(Float.class, n);
    x.copyFrom(noise(n, 0, 1));
    y.copyFrom(noise(n, 0, 1));
    Gpu.Buffer out = buffer(y.toFloats());
    return new Twins(
        "saxpy",
        () -> x.forEach(i -> y.set(i, 0.5f * x.get(i) + y.get(i))),
        y::toFloats,
        kernel("saxpy", n / 4, buffer(x.toFloats()).address(), out.address(), n / 4),
        out);
  }

  Twins jacobi(int sideBits) {
    int n = 1 << sideBits;
    Field<Float> from = device.field(Float.class, n, n);
    Field<Float> to = device.field(Float.class, n, n);
    from.copyFrom(noise(n * n, 0, 1));
    to.copyFrom(noise(n * n, 0, 1));
    Gpu.Buffer out = buffer(to.toFloats());
    return new Twins(
        "jacobi",
        () -> Bandwidth.relax(from, to),
        to::toFloats,
        kernel("jacobi", n * n / 4, buffer(from.toFloats()).address(), out.address(), sideBits),
        out);
  }

  /** The particles fill the middle eighth of a grid, in no order. */
  Twins scatter(int count, int n) {
    Field<Vec3> x = device.field(Vec3.class, count);
    Field<Vec3> v = device.field(Vec3.class, count);
    Field<Mat3> affine = device.field(Mat3.class, count);
    Field<Float> volume = device.field(Float.class, count);
    Field<Vec4> grid = device.root().dense(Axes.IJK, n).place(Vec4.class);
    x.copyFrom(noise(3 * count, 0.25f, 0.75f));
    v.copyFrom(noise(3 * count, -0.5f, 0.5f));
    affine.copyFrom(noise(9 * count, -1, 1));
    volume.copyFrom(noise(count, 0.99f, 1.01f));
    Gpu.Buffer particles =
        buffer(
            byScalar(
                count, List.of(x.toFloats(), v.toFloats(), affine.toFloats(), volume.toFloats())));
    Gpu.Buffer out = buffer(grid.toFloats());
    Runnable weft =
        () ->
            x.forEach(
                p -> {
                  IVec3 base = x.get(p).mul(n).sub(0.5f).toInt();
                  Vec3 f = x.get(p).mul(n).sub(base.toFloat());
                  Mat3 q =
                      affine
                          .get(p)
                          .add(Mat3.IDENTITY.mul(-1e-5f * 4 * 400 * n * n * (volume.get(p) - 1)));
                  for (int i = 0; i < 3; i++) {
                    for (int j = 0; j < 3; j++) {
                      for (int k = 0; k < 3; k++) {
                        float weight = spline(i, f.x()) * spline(j, f.y()) * spline(k, f.z());
                        Vec3 u = v.get(p).add(q.mul(vec3(i, j, k).sub(f).mul(1f / n))).mul(weight);
                        grid.add(base.add(ivec3(i, j, k)), new Vec4(u.x(), u.y(), u.z(), weight));
                      }
                    }
                  }
                });
    return new Twins(
        "scatter",
        weft,
        grid::toFloats,
        kernel("scatter", count, particles.address(), out.address(), count, n),
        out);
  }

  private static float spline(int node, float f) {
    float d = f - node;
    return node == 1 ? 0.75f - d * d : 0.5f * (1.5f - Math.abs(d)) * (1.5f - Math.abs(d));
  }

  /** The elements of some fields, as an array for each of their scalars in turn. */
  private static float[] byScalar(int count, List<float[]> fields) {
    float[] all = new float[PARTICLE_SCALARS * count];
    int next = 0;
    for (float[] field : fields) {
      int width = field.length / count;
      for (int scalar = 0; scalar < width; scalar++) {
        for (int element = 0; element < count; element++) {
          all[next++] = field[element * width + scalar];
        }
      }
    }
    return all;
  }
}
