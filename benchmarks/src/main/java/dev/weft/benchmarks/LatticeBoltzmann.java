package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.weighted;
import static dev.weft.math.Maths.vec2;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Vec2;

/** Flow past a cylinder by the lattice Boltzmann method: D2Q9, with one relaxation time. */
final class LatticeBoltzmann {
  private static final int Q = 9;
  private static final int[] DX = {0, 1, 0, -1, 0, 1, -1, -1, 1};
  private static final int[] DY = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  private static final int[] OPPOSITE = {0, 3, 4, 1, 2, 7, 8, 5, 6};
  private static final float[] WEIGHT = {
    4f / 9, 1f / 9, 1f / 9, 1f / 9, 1f / 9, 1f / 36, 1f / 36, 1f / 36, 1f / 36
  };
  private static final float RELAXATION = 1.7f;
  private static final Vec2 INFLOW = vec2(0.1f, 0.02f);

  private final int width;
  private final int height;
  private final Field<Boolean> solid;
  private final Field<Vec2> velocity;
  private final Field<Float> even;
  private final Field<Float> odd;

  private LatticeBoltzmann(Device device, int n) {
    width = 2 * n;
    height = n;
    solid = device.field(Boolean.class, width, height);
    velocity = device.field(Vec2.class, width, height);
    even = device.field(Float.class, width, height, Q);
    odd = device.field(Float.class, width, height, Q);
  }

  private static float equilibrium(int q, float density, Vec2 u) {
    float along = DX[q] * u.x() + DY[q] * u.y();
    return WEIGHT[q] * density * (1 + 3 * along + 4.5f * along * along - 1.5f * u.dot(u));
  }

  private void start() {
    int middle = height / 2, radius = height / 6;
    solid.forEach(
        (i, j) -> {
          int x = i - middle, y = j - middle;
          solid.set(i, j, x * x + y * y < radius * radius);
          for (int q = 0; q < Q; q++) {
            even.set(i, j, q, equilibrium(q, 1, INFLOW));
            odd.set(i, j, q, equilibrium(q, 1, INFLOW));
          }
        });
  }

  /** The first and last columns stay at the inflow, and the top joins the bottom. */
  private void streamAndCollide(Field<Float> from, Field<Float> to) {
    solid.forEach(
        (i, j) -> {
          if (i == 0 || i == width - 1 || solid.get(i, j)) return;
          float[] f = new float[Q];
          float density = 0;
          Vec2 momentum = Vec2.ZERO;
          for (int q = 0; q < Q; q++) {
            int x = i - DX[q], y = Math.floorMod(j - DY[q], height);
            f[q] = solid.get(x, y) ? from.get(i, j, OPPOSITE[q]) : from.get(x, y, q);
            density += f[q];
            momentum = momentum.add(vec2(DX[q], DY[q]).mul(f[q]));
          }
          Vec2 u = momentum.div(density);
          velocity.set(i, j, u);
          for (int q = 0; q < Q; q++)
            to.set(i, j, q, f[q] + RELAXATION * (equilibrium(q, density, u) - f[q]));
        });
  }

  private void step() {
    streamAndCollide(even, odd);
    streamAndCollide(odd, even);
  }

  static Run lbm(Device device, WorkloadSize size) {
    var flow = new LatticeBoltzmann(device, size.side(18, 512));
    flow.start();
    return new Run(size.pick(3, 10), flow::step, () -> weighted(flow.velocity.toDoubles()));
  }
}
