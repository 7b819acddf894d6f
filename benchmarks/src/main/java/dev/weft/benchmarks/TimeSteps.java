package dev.weft.benchmarks;

import static dev.weft.Axes.IJ;
import static dev.weft.benchmarks.Data.magnitude;
import static dev.weft.benchmarks.Data.noise;
import static dev.weft.math.Maths.*;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Node;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Simulations whose step is many launches over the same grids. */
final class TimeSteps {
  private TimeSteps() {}

  static Field<Float> filled(Device device, int stream, float scale, int... shape) {
    Field<Float> field = device.field(Float.class, shape);
    field.copyFrom(noise(Arrays.stream(shape).reduce(1, (a, b) -> a * b), stream, scale, 0));
    return field;
  }

  private static Run run(int repeats, Runnable pair, Field<Float> result) {
    return new Run(
        12,
        () -> IntStream.range(0, repeats).forEach(_ -> pair.run()),
        () -> magnitude(result.toFloats()));
  }

  private static void diffuse(Field<Float> from, Field<Float> to) {
    int n = from.size(0);
    from.device()
        .range(ivec2(1, 1), ivec2(n - 1, n - 1))
        .forEach(
            (i, j) -> {
              float around =
                  from.get(i - 1, j) + from.get(i + 1, j) + from.get(i, j - 1) + from.get(i, j + 1);
              to.set(i, j, 0.2f * (from.get(i, j) + around));
            });
  }

  /** 32 steps of heat in a plane, with fixed edges. */
  static Run diffuse(Device device, WorkloadSize size) {
    int n = size.side(40, 4096);
    Field<Float> a = filled(device, 1, 1, n, n), b = filled(device, 1, 1, n, n);
    return run(
        16,
        () -> {
          diffuse(a, b);
          diffuse(b, a);
        },
        a);
  }

  /** Replaces the pressure of the step before with that of the next. */
  private static void sound(Field<Float> now, Field<Float> other, Field<Float> speed) {
    int n = now.size(0);
    now.device()
        .range(ivec3(2, 2, 2), ivec3(n - 2, n - 2, n - 2))
        .forEach(
            (i, j, k) -> {
              float curve =
                  -7.5f * now.get(i, j, k)
                      + 4f / 3 * ring(now, i, j, k, 1)
                      - 1f / 12 * ring(now, i, j, k, 2);
              other.set(
                  i, j, k, 2 * now.get(i, j, k) - other.get(i, j, k) + speed.get(i, j, k) * curve);
            });
  }

  private static float ring(Field<Float> u, int i, int j, int k, int d) {
    return u.get(i - d, j, k)
        + u.get(i + d, j, k)
        + u.get(i, j - d, k)
        + u.get(i, j + d, k)
        + u.get(i, j, k - d)
        + u.get(i, j, k + d);
  }

  /** 16 steps of sound in a cube of varying speed, to the fourth order in space. */
  static Run acoustic(Device device, WorkloadSize size) {
    int n = size.side(20, 320, 3, 1);
    Field<Float> a = filled(device, 1, 1, n, n, n),
        b = filled(device, 1, 1, n, n, n),
        speed = filled(device, 2, 0.1f, n, n, n);
    return run(
        8,
        () -> {
          sound(a, b, speed);
          sound(b, a, speed);
        },
        a);
  }

  /** Staggered fields of three shapes, and a source that the host adds at each step. */
  static Run maxwell(Device device, WorkloadSize size) {
    int n = size.side(30, 3000);
    Field<Float> e = filled(device, 1, 1, n, n),
        hx = device.field(Float.class, n, n - 1),
        hy = device.field(Float.class, n - 1, n);
    Domain inside = device.range(ivec2(1, 1), ivec2(n - 1, n - 1));
    return run(
        12,
        () -> {
          hx.forEach((i, j) -> hx.add(i, j, 0.5f * (e.get(i, j) - e.get(i, j + 1))));
          hy.forEach((i, j) -> hy.add(i, j, 0.5f * (e.get(i + 1, j) - e.get(i, j))));
          inside.forEach(
              (i, j) ->
                  e.add(
                      i,
                      j,
                      0.5f * (hy.get(i, j) - hy.get(i - 1, j) - hx.get(i, j) + hx.get(i, j - 1))));
          e.add(n / 2, n / 3, 1f);
        },
        e);
  }

  /** A conservation law on a torus, by way of a field of fluxes. */
  static Run torus(Device device, WorkloadSize size) {
    int n = size.side(30, 3500);
    Field<Float> u = filled(device, 1, 1, n, n), flux = device.field(Float.class, n, n);
    return run(
        12,
        () -> {
          flux.forEach((i, j) -> flux.set(i, j, 0.5f * u.get(i, j) * u.get(i, j)));
          u.forEach(
              (i, j) ->
                  u.add(
                      i,
                      j,
                      0.2f
                          * (flux.get(Math.floorMod(i - 1, n), j)
                              + flux.get(i, Math.floorMod(j - 1, n))
                              - 2 * flux.get(i, j))));
        },
        u);
  }

  private static float around(Field<Float> x, int i, int j) {
    return x.getOr(i - 1, j, 0f)
        + x.getOr(i + 1, j, 0f)
        + x.getOr(i, j - 1, 0f)
        + x.getOr(i, j + 1, 0f);
  }

  /** Conjugate gradients, whose two sums in each iteration the host has to wait for. */
  static Run conjugate(Device device, WorkloadSize size) {
    int n = size.side(30, 3000);
    Field<Float> r = filled(device, 1, 1, n, n), p = filled(device, 1, 1, n, n);
    Field<Float> x = device.field(Float.class, n, n), q = device.field(Float.class, n, n);
    double[] residual = {r.sum((i, j) -> r.get(i, j) * r.get(i, j))};
    return run(
        size.pick(1, 4),
        () -> {
          q.forEach((i, j) -> q.set(i, j, 4.001f * p.get(i, j) - around(p, i, j)));
          float along = (float) (residual[0] / p.sum((i, j) -> p.get(i, j) * q.get(i, j)));
          x.forEach((i, j) -> x.add(i, j, along * p.get(i, j)));
          r.forEach((i, j) -> r.add(i, j, -along * q.get(i, j)));
          double next = r.sum((i, j) -> r.get(i, j) * r.get(i, j));
          float kept = (float) (next / residual[0]);
          residual[0] = next;
          p.forEach((i, j) -> p.set(i, j, r.get(i, j) + kept * p.get(i, j)));
        },
        x);
  }

  private static void relax(Field<Float> from, Field<Float> to) {
    to.forEach((i, j) -> to.set(i, j, 0.25f * around(from, i, j)));
  }

  /** Relaxation in a disc of sparse blocks. */
  static Run disc(Device device, WorkloadSize size) {
    int n = size.side(64, 5120, 2, 16);
    Node cells = device.root().pointer(IJ, n / 16).dense(IJ, 16);
    Field<Float> a = cells.place(Float.class), b = cells.place(Float.class);
    device.forEach(
        n,
        n,
        (i, j) -> {
          if (vec2(i - n / 2, j - n / 2).length() < 0.45f * n) {
            a.set(i, j, (float) ((i ^ j) & 7));
          }
        });
    return run(
        6,
        () -> {
          relax(a, b);
          relax(b, a);
        },
        a);
  }
}
