package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.magnitude;
import static dev.weft.benchmarks.Data.noise;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/** Workloads whose time goes to arithmetic in long or divergent loops. */
final class Arithmetic {
  private Arithmetic() {}

  static Run julia(Device device, WorkloadSize size) {
    int n = size.side(64, 1024);
    Field<Integer> escape = device.field(Integer.class, n, n);
    Runnable step =
        () ->
            escape.forEach(
                (i, j) -> {
                  Vec2 z = vec2(i * (3f / n) - 1.5f, j * (2f / n) - 1f);
                  int count = 0;
                  while (count < 200 && z.dot(z) < 4) {
                    z = vec2(z.x() * z.x() - z.y() * z.y() - 0.75f, 2 * z.x() * z.y() + 0.05f);
                    count++;
                  }
                  escape.set(i, j, count);
                });
    return new Run(10, step, () -> magnitude(escape.toInts()));
  }

  static Run nbody(Device device, WorkloadSize size) {
    int n = size.count(50, 4096);
    Field<Vec3> x = device.field(Vec3.class, n), force = device.field(Vec3.class, n);
    x.copyFrom(noise(3 * n, 1));
    Runnable step =
        () ->
            x.forEach(
                i -> {
                  Vec3 p = x.get(i), f = Vec3.ZERO;
                  for (int j = 0; j < n; j++) {
                    Vec3 d = x.get(j).sub(p);
                    float r2 = d.dot(d) + 1e-3f;
                    f = f.add(d.mul(1 / (r2 * sqrt(r2))));
                  }
                  force.set(i, f);
                });
    return new Run(10, step, () -> magnitude(force.toFloats()));
  }

  private static float scene(Vec3 p) {
    float ball = p.length() - 1 + 0.05f * sin(8 * p.x()) * sin(8 * p.y()) * sin(8 * p.z());
    return Math.min(ball, p.y() + 1.2f);
  }

  static Run raymarch(Device device, WorkloadSize size) {
    int n = size.side(24, 512);
    Field<Float> depth = device.field(Float.class, n, n);
    Runnable step =
        () ->
            depth.forEach(
                (i, j) -> {
                  Vec3 ray = vec3((float) i / n - 0.5f, (float) j / n - 0.5f, 1).normalize();
                  float t = 0;
                  for (int hop = 0; hop < 64; hop++) {
                    float d = scene(vec3(0, 0, -3).add(ray.mul(t)));
                    if (d < 1e-3f || t > 10) break;
                    t += 0.8f * d;
                  }
                  depth.set(i, j, Math.min(t, 10));
                });
    return new Run(10, step, () -> magnitude(depth.toFloats()));
  }
}
