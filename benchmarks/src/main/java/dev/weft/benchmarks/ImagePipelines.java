package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.magnitude;
import static dev.weft.benchmarks.TimeSteps.filled;
import static dev.weft.math.Maths.*;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Vec3;

/** Pictures that go through stages, whose fields end with the step. */
final class ImagePipelines {
  private static final float[] GAUSSIAN = {0.036f, 0.111f, 0.217f, 0.272f, 0.217f, 0.111f, 0.036f};

  private ImagePipelines() {}

  /** Harris's measure of corners, from Sobel's slopes. */
  static Run harris(Device device, WorkloadSize size) {
    int n = size.side(40, 4096);
    Field<Float> in = filled(device, 1, 1, n + 4, n + 4), out = device.field(Float.class, n, n);
    Runnable step =
        () -> {
          try (Field<Float> dx = device.field(Float.class, n + 2, n + 2);
              Field<Float> dy = device.field(Float.class, n + 2, n + 2)) {
            dx.forEach(
                (i, j) -> {
                  dx.set(
                      i,
                      j,
                      (in.get(i, j + 2)
                              - in.get(i, j)
                              + 2 * (in.get(i + 1, j + 2) - in.get(i + 1, j))
                              + in.get(i + 2, j + 2)
                              - in.get(i + 2, j))
                          * 0.125f);
                  dy.set(
                      i,
                      j,
                      (in.get(i + 2, j)
                              - in.get(i, j)
                              + 2 * (in.get(i + 2, j + 1) - in.get(i, j + 1))
                              + in.get(i + 2, j + 2)
                              - in.get(i, j + 2))
                          * 0.125f);
                });
            out.forEach(
                (i, j) -> {
                  Vec3 sums =
                      products(dx, dy, i, j)
                          .add(products(dx, dy, i + 1, j))
                          .add(products(dx, dy, i + 2, j));
                  float trace = sums.x() + sums.y();
                  out.set(i, j, sums.x() * sums.y() - sums.z() * sums.z() - 0.04f * trace * trace);
                });
          }
        };
    return new Run(60, step, () -> magnitude(out.toFloats()));
  }

  /** The slopes' squares and product, summed over three cells of a row. */
  private static Vec3 products(Field<Float> dx, Field<Float> dy, int i, int j) {
    Vec3 x = vec3(dx.get(i, j), dx.get(i, j + 1), dx.get(i, j + 2));
    Vec3 y = vec3(dy.get(i, j), dy.get(i, j + 1), dy.get(i, j + 2));
    return vec3(x.dot(x), y.dot(y), x.dot(y));
  }

  /** Sharpening by the difference from a Gaussian blur, which takes two passes. */
  static Run unsharp(Device device, WorkloadSize size) {
    int n = size.side(40, 4096);
    Field<Float> in = filled(device, 1, 1, n + 6, n + 6), out = device.field(Float.class, n, n);
    Runnable step =
        () -> {
          try (Field<Float> down = device.field(Float.class, n, n + 6);
              Field<Float> blurred = device.field(Float.class, n, n)) {
            down.forEach((i, j) -> down.set(i, j, blur(in, i, j, 1, 0)));
            blurred.forEach((i, j) -> blurred.set(i, j, blur(down, i, j, 0, 1)));
            out.forEach((i, j) -> out.set(i, j, 2 * in.get(i + 3, j + 3) - blurred.get(i, j)));
          }
        };
    return new Run(60, step, () -> magnitude(out.toFloats()));
  }

  private static float blur(Field<Float> x, int i, int j, int di, int dj) {
    float sum = 0;
    for (int k = 0; k < 7; k++) {
      sum += GAUSSIAN[k] * x.get(i + k * di, j + k * dj);
    }
    return sum;
  }

  /** The detail that a picture loses at half its size: one level of a Laplacian pyramid. */
  static Run pyramid(Device device, WorkloadSize size) {
    int n = size.side(40, 4096, 2, 2);
    Field<Float> in = filled(device, 1, 1, n, n), out = device.field(Float.class, n, n);
    Runnable step =
        () -> {
          try (Field<Float> half = device.field(Float.class, n / 2, n / 2)) {
            half.forEach(
                (i, j) ->
                    half.set(
                        i,
                        j,
                        0.25f
                            * (in.get(2 * i, 2 * j)
                                + in.get(2 * i, 2 * j + 1)
                                + in.get(2 * i + 1, 2 * j)
                                + in.get(2 * i + 1, 2 * j + 1))));
            out.forEach(
                (i, j) ->
                    out.set(
                        i,
                        j,
                        in.get(i, j)
                            - 0.5f
                                * (half.get(i / 2, j / 2) + half.getClamped((i + 1) / 2, j / 2))));
          }
        };
    return new Run(60, step, () -> magnitude(out.toFloats()));
  }
}
