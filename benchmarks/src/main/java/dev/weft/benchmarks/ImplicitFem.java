package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.noise;
import static dev.weft.benchmarks.Data.weighted;
import static dev.weft.math.Maths.ivec4;
import static dev.weft.math.Maths.log;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec4;
import dev.weft.math.Mat3;
import dev.weft.math.Vec3;
import java.util.ArrayList;
import java.util.List;

/**
 * A neo-Hookean block of tetrahedra that is fixed to a wall, with a unit mass at each vertex. A
 * step is one of linearised backward Euler: it solves (1 + dt² K) v' = v + dt f by conjugate
 * gradients, without forming the stiffness matrix K.
 */
final class ImplicitFem {
  private static final int ITERATIONS = 10;
  private static final float DT = 0.05f;
  private static final float MU = 400;
  private static final float LAMBDA = 600;
  private static final Vec3 GRAVITY = vec3(0, -2, 0);

  private record RestShape(Mat3 inverse, float volume) {}

  /** The inverse transpose of a deformation gradient, and the logarithm of its determinant. */
  private record Strain(Mat3 inverseTranspose, float logVolume) {}

  /** The vertices before this one are on the wall. */
  private final int firstFree;

  private final Field<IVec4> tetrahedra;
  private final Field<RestShape> rest;
  private final Field<Strain> strain;
  private final Field<Vec3> position;
  private final Field<Vec3> velocity;
  private final Field<Vec3> residual;
  private final Field<Vec3> direction;
  private final Field<Vec3> product;

  private ImplicitFem(Device device, int n) {
    List<IVec4> mesh = mesh(n);
    firstFree = (n + 1) * (n + 1);
    int vertices = firstFree * (n + 1);
    tetrahedra = device.field(IVec4.class, mesh.size());
    rest = device.field(RestShape.class, mesh.size());
    strain = device.field(Strain.class, mesh.size());
    position = device.field(Vec3.class, vertices);
    velocity = device.field(Vec3.class, vertices);
    residual = device.field(Vec3.class, vertices);
    direction = device.field(Vec3.class, vertices);
    product = device.field(Vec3.class, vertices);
    tetrahedra.copyFrom(mesh);
  }

  /** Cuts each cube into six: one for each path along three edges between two opposite corners. */
  private static List<IVec4> mesh(int n) {
    int x = (n + 1) * (n + 1), y = n + 1, z = 1;
    int[][] paths = {{x, y}, {x, z}, {y, x}, {y, z}, {z, x}, {z, y}};
    List<IVec4> mesh = new ArrayList<>();
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          for (int[] path : paths) {
            int v = i * x + j * y + k;
            mesh.add(ivec4(v, v + path[0], v + path[0] + path[1], v + x + y + z));
          }
    return mesh;
  }

  private void start(int n) {
    position.copyFrom(noise(3 * position.size(0), 1, 0.25f, 0));
    velocity.copyFrom(noise(3 * position.size(0), 2, 4, -2));
    position.forEach(
        v -> {
          int i = v / firstFree, j = v / (n + 1) % (n + 1), k = v % (n + 1);
          position.set(v, position.get(v).add(vec3(i, j, k)));
        });
    rest.forEach(
        t -> {
          Mat3 edges = edges(position, t);
          rest.set(t, new RestShape(edges.inverse(), Math.abs(edges.determinant()) / 6));
        });
  }

  private Mat3 edges(Field<Vec3> values, int t) {
    IVec4 v = tetrahedra.get(t);
    Vec3 last = values.get(v.w());
    return Mat3.ofColumns(
        values.get(v.x()).sub(last), values.get(v.y()).sub(last), values.get(v.z()).sub(last));
  }

  /** Adds to each vertex a multiple of the energy's gradient under the given stress. */
  private void scatter(Field<Vec3> target, int t, Mat3 stress, float scale) {
    IVec4 v = tetrahedra.get(t);
    Mat3 h = stress.mul(rest.get(t).inverse.transpose()).mul(scale * rest.get(t).volume);
    target.add(v.x(), h.column(0));
    target.add(v.y(), h.column(1));
    target.add(v.z(), h.column(2));
    target.add(v.w(), h.column(0).add(h.column(1)).add(h.column(2)).neg());
  }

  private void findRightHandSide() {
    residual.forEach(v -> residual.set(v, velocity.get(v).add(GRAVITY.mul(DT))));
    tetrahedra.forEach(
        t -> {
          Mat3 f = edges(position, t).mul(rest.get(t).inverse), g = f.inverse().transpose();
          float logVolume = log(f.determinant());
          strain.set(t, new Strain(g, logVolume));
          scatter(residual, t, f.sub(g).mul(MU).add(g.mul(LAMBDA * logVolume)), -DT);
        });
  }

  private void multiply() {
    product.forEach(v -> product.set(v, direction.get(v)));
    tetrahedra.forEach(
        t -> {
          Mat3 df = edges(direction, t).mul(rest.get(t).inverse);
          Mat3 g = strain.get(t).inverseTranspose;
          Mat3 turning = g.mul(df.transpose()).mul(g).mul(MU - LAMBDA * strain.get(t).logVolume);
          scatter(product, t, df.mul(MU).add(turning).add(g.mul(LAMBDA * g.dot(df))), DT * DT);
        });
  }

  private static double dot(Field<Vec3> a, Field<Vec3> b) {
    return a.sum(v -> a.get(v).dot(b.get(v)));
  }

  private void step() {
    findRightHandSide();
    residual.forEach(
        v -> {
          if (v < firstFree) residual.set(v, Vec3.ZERO);
          direction.set(v, residual.get(v));
          velocity.set(v, Vec3.ZERO);
        });
    double error = dot(residual, residual);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
      multiply();
      float alpha = (float) (error / dot(direction, product));
      velocity.forEach(
          v -> {
            if (v < firstFree) return;
            velocity.set(v, velocity.get(v).add(direction.get(v).mul(alpha)));
            residual.set(v, residual.get(v).sub(product.get(v).mul(alpha)));
          });
      double next = dot(residual, residual);
      float beta = (float) (next / error);
      direction.forEach(v -> direction.set(v, residual.get(v).add(direction.get(v).mul(beta))));
      error = next;
    }
    position.forEach(v -> position.set(v, position.get(v).add(velocity.get(v).mul(DT))));
  }

  static Run fem(Device device, WorkloadSize size) {
    int n = size.side(4, 16, 3, 1);
    var block = new ImplicitFem(device, n);
    block.start(n);
    return new Run(size.pick(3, 10), block::step, () -> weighted(block.velocity.toDoubles()));
  }
}
