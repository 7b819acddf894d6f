package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.noise;
import static dev.weft.benchmarks.Data.weighted;
import static dev.weft.math.Maths.vec2;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec2;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/** Semi-Lagrangian advection: each cell takes what was one step upstream of it. */
final class Advection {
  private Advection() {}

  /** The velocity is in cells a step. */
  private record Fluid(Field<Vec2> velocity, Field<Vec3> dye) {
    Fluid(Device device, int n) {
      this(device.field(Vec2.class, n, n), device.field(Vec3.class, n, n));
    }
  }

  private interface Blend<T> {
    T mix(T from, T to, float share);
  }

  private static <T> T sample(Field<T> field, Vec2 at, Blend<T> blend) {
    IVec2 cell = at.floorToInt();
    Vec2 f = at.sub(cell.toFloat());
    int i = cell.x(), j = cell.y();
    T low = blend.mix(field.getClamped(i, j), field.getClamped(i, j + 1), f.y());
    T high = blend.mix(field.getClamped(i + 1, j), field.getClamped(i + 1, j + 1), f.y());
    return blend.mix(low, high, f.x());
  }

  private static void carry(Fluid now, Fluid next) {
    now.velocity.forEach(
        (i, j) -> {
          Vec2 upstream = vec2(i, j).sub(now.velocity.get(i, j));
          next.velocity.set(i, j, sample(now.velocity, upstream, Vec2::mix));
          next.dye.set(i, j, sample(now.dye, upstream, Vec3::mix));
        });
  }

  static Run advect(Device device, WorkloadSize size) {
    int n = size.side(30, 1024);
    Fluid a = new Fluid(device, n), b = new Fluid(device, n);
    a.velocity.copyFrom(noise(2 * n * n, 1, 1, -0.5f));
    a.velocity.forEach((i, j) -> a.velocity.add(i, j, vec2(n / 2 - j, i - n / 2).mul(8f / n)));
    a.dye.copyFrom(noise(3 * n * n, 2, 1, -0.5f));
    Runnable step =
        () -> {
          carry(a, b);
          carry(b, a);
        };
    return new Run(size.pick(3, 10), step, () -> weighted(a.dye.toDoubles()));
  }
}
