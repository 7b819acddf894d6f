package dev.weft.benchmarks;

import static dev.weft.Axes.IJ;
import static dev.weft.Axes.IJK;
import static dev.weft.benchmarks.Data.magnitude;
import static dev.weft.benchmarks.Data.noise;
import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec2;
import dev.weft.math.IVec3;
import dev.weft.math.Mat2;
import dev.weft.math.Mat3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/** A weakly compressible fluid by the moving-least-squares material point method. */
final class Mpm {
  private static final float DT = 1e-5f;
  private static final float STIFFNESS = 400;

  private Mpm() {}

  /** Quadratic B-spline weight of node 0, 1 or 2 for a particle at {@code f} cells from node 0. */
  private static float spline(int node, float f) {
    return switch (node) {
      case 0 -> 0.5f * (1.5f - f) * (1.5f - f);
      case 1 -> 0.75f - (f - 1) * (f - 1);
      default -> 0.5f * (f - 0.5f) * (f - 0.5f);
    };
  }

  /** The particles of the plane's fluid, and what moves them on by one step. */
  record Plane(
      Field<Vec2> x, Field<Vec2> v, Field<Mat2> affine, Field<Float> volume, Runnable step) {}

  static Run mpm2d(Device device, WorkloadSize size) {
    Plane fluid = plane(device, size);
    return new Run(size.pick(3, 20), fluid.step(), () -> magnitude(fluid.v().toFloats()));
  }

  static Plane plane(Device device, WorkloadSize size) {
    int count = size.count(300, 1 << 16), n = size.side(32, 256);
    Field<Vec2> x = device.field(Vec2.class, count), v = device.field(Vec2.class, count);
    Field<Mat2> affine = device.field(Mat2.class, count);
    Field<Float> volume = device.field(Float.class, count);
    Node grid = device.root().dense(IJ, n);
    Field<Vec2> momentum = grid.place(Vec2.class);
    Field<Float> mass = grid.place(Float.class);
    x.copyFrom(noise(2 * count, 1, 0.4f, 0.3f));
    v.copyFrom(noise(2 * count, 2, 1, -0.5f));
    volume.fill(1f);
    Runnable step =
        () -> {
          grid.forEach(
              (i, j) -> {
                momentum.set(i, j, Vec2.ZERO);
                mass.set(i, j, 0f);
              });
          x.forEach(
              p -> {
                IVec2 base = x.get(p).mul(n).sub(0.5f).toInt();
                Vec2 f = x.get(p).mul(n).sub(base.toFloat()), vp = v.get(p);
                float stress = -DT * 4 * STIFFNESS * n * n * (volume.get(p) - 1);
                Mat2 q = affine.get(p).add(Mat2.IDENTITY.mul(stress));
                for (int i = 0; i < 3; i++)
                  for (int j = 0; j < 3; j++) {
                    float weight = spline(i, f.x()) * spline(j, f.y());
                    IVec2 cell = base.add(ivec2(i, j));
                    momentum.add(cell, vp.add(q.mul(vec2(i, j).sub(f).mul(1f / n))).mul(weight));
                    mass.add(cell, weight);
                  }
              });
          grid.forEach(
              (i, j) -> {
                if (mass.get(i, j) > 0) {
                  Vec2 u = momentum.get(i, j).div(mass.get(i, j)).sub(vec2(0, DT * 9.8f));
                  momentum.set(i, j, j < 3 && u.y() < 0 ? u.withY(0) : u);
                }
              });
          x.forEach(
              p -> {
                IVec2 base = x.get(p).mul(n).sub(0.5f).toInt();
                Vec2 f = x.get(p).mul(n).sub(base.toFloat()), u = Vec2.ZERO;
                Mat2 c = Mat2.ZERO;
                for (int i = 0; i < 3; i++)
                  for (int j = 0; j < 3; j++) {
                    Vec2 g =
                        momentum
                            .get(base.add(ivec2(i, j)))
                            .mul(spline(i, f.x()) * spline(j, f.y()));
                    u = u.add(g);
                    c = c.add(g.outer(vec2(i, j).sub(f)));
                  }
                c = c.mul(4f * n);
                v.set(p, u);
                affine.set(p, c);
                x.set(p, x.get(p).add(u.mul(DT)));
                volume.set(p, volume.get(p) * (1 + DT * c.trace()));
              });
        };
    return new Plane(x, v, affine, volume, step);
  }

  static Run mpm3d(Device device, WorkloadSize size) {
    int count = size.count(200, 1 << 18), n = size.side(32, 256, 3, 8);
    Field<Vec3> x = device.field(Vec3.class, count), v = device.field(Vec3.class, count);
    Field<Mat3> affine = device.field(Mat3.class, count);
    Field<Float> volume = device.field(Float.class, count);
    Node blocks = device.root().pointer(IJK, n / 8), grid = blocks.dense(IJK, 8);
    Field<Vec3> momentum = grid.place(Vec3.class);
    Field<Float> mass = grid.place(Float.class);
    x.copyFrom(noise(3 * count, 1, 0.125f, 0.3f));
    v.copyFrom(noise(3 * count, 2, 1, -0.5f));
    volume.fill(1f);
    Runnable step =
        () -> {
          blocks.deactivateAll();
          x.forEach(
              p -> {
                IVec3 base = x.get(p).mul(n).sub(0.5f).toInt();
                Vec3 f = x.get(p).mul(n).sub(base.toFloat()), vp = v.get(p);
                float stress = -DT * 4 * STIFFNESS * n * n * (volume.get(p) - 1);
                Mat3 q = affine.get(p).add(Mat3.IDENTITY.mul(stress));
                for (int i = 0; i < 3; i++)
                  for (int j = 0; j < 3; j++)
                    for (int k = 0; k < 3; k++) {
                      float weight = spline(i, f.x()) * spline(j, f.y()) * spline(k, f.z());
                      IVec3 cell = base.add(ivec3(i, j, k));
                      momentum.add(
                          cell, vp.add(q.mul(vec3(i, j, k).sub(f).mul(1f / n))).mul(weight));
                      mass.add(cell, weight);
                    }
              });
          grid.forEach(
              (i, j, k) -> {
                if (mass.get(i, j, k) > 0) {
                  Vec3 u = momentum.get(i, j, k).div(mass.get(i, j, k)).sub(vec3(0, DT * 9.8f, 0));
                  momentum.set(i, j, k, j < 3 && u.y() < 0 ? u.withY(0) : u);
                }
              });
          x.forEach(
              p -> {
                IVec3 base = x.get(p).mul(n).sub(0.5f).toInt();
                Vec3 f = x.get(p).mul(n).sub(base.toFloat()), u = Vec3.ZERO;
                Mat3 c = Mat3.ZERO;
                for (int i = 0; i < 3; i++)
                  for (int j = 0; j < 3; j++)
                    for (int k = 0; k < 3; k++) {
                      float weight = spline(i, f.x()) * spline(j, f.y()) * spline(k, f.z());
                      Vec3 g = momentum.get(base.add(ivec3(i, j, k))).mul(weight);
                      u = u.add(g);
                      c = c.add(g.outer(vec3(i, j, k).sub(f)));
                    }
                c = c.mul(4f * n);
                v.set(p, u);
                affine.set(p, c);
                x.set(p, x.get(p).add(u.mul(DT)));
                volume.set(p, volume.get(p) * (1 + DT * c.trace()));
              });
        };
    return new Run(size.pick(3, 20), step, () -> magnitude(v.toFloats()));
  }
}
