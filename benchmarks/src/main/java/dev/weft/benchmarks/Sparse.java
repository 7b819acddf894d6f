package dev.weft.benchmarks;

import static dev.weft.Axes.IJ;
import static dev.weft.Axes.IJK;
import static dev.weft.Axes.K;
import static dev.weft.benchmarks.Data.magnitude;
import static dev.weft.benchmarks.Data.noise;
import static dev.weft.math.Maths.ivec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec2;
import dev.weft.math.IVec3;
import dev.weft.math.Vec2;

/** Workloads whose time goes to finding, activating and listing sparse cells. */
final class Sparse {
  private Sparse() {}

  private static void diffuse(Field<Float> src, Field<Float> dst) {
    src.forEach(
        (i, j, k) -> {
          float around =
              src.get(i - 1, j, k)
                  + src.get(i + 1, j, k)
                  + src.get(i, j - 1, k)
                  + src.get(i, j + 1, k)
                  + src.get(i, j, k - 1)
                  + src.get(i, j, k + 1);
          dst.set(i, j, k, 0.4f * src.get(i, j, k) + 0.1f * around);
        });
  }

  static Run shell(Device device, WorkloadSize size) {
    int n = size.side(64, 512, 2, 32), radius = size.side(9, 200);
    Node block = device.root().pointer(IJK, n / 32).pointer(IJK, 4);
    Field<Float> a = block.dense(IJK, 8).place(Float.class),
        b = block.dense(IJK, 8).place(Float.class);
    Field<Double> total = device.field(Double.class);
    device.forEach(
        n,
        n,
        n,
        (i, j, k) -> {
          IVec3 d = ivec3(i, j, k).sub(n / 2);
          if (d.dot(d) > (radius - 2) * (radius - 2) && d.dot(d) < (radius + 2) * (radius + 2))
            a.set(i, j, k, 1f);
        });
    return new Run(
        size.pick(3, 10),
        () -> {
          diffuse(a, b);
          diffuse(b, a);
        },
        () -> {
          a.forEach((i, j, k) -> total.add((double) (a.get(i, j, k) * a.get(i, j, k))));
          return total.get();
        });
  }

  static Run splat(Device device, WorkloadSize size) {
    int count = size.count(500, 1 << 20), n = size.side(64, 1024, 2, 32);
    Field<Vec2> x = device.field(Vec2.class, count);
    Node top = device.root().pointer(IJK, n / 32);
    Field<Integer> hits = top.pointer(IJK, 4).bitmasked(IJK, 8).place(Integer.class);
    Field<Long> occupied = device.field(Long.class);
    x.copyFrom(noise(2 * count, 1));
    Runnable step =
        () -> {
          top.deactivateAll();
          x.forEach(
              p -> {
                IVec2 c = x.get(p).mul(n).toInt();
                hits.add(c.x(), c.y(), c.x() * c.y() / n, 1);
              });
          hits.forEach((i, j, k) -> occupied.add(1L));
        };
    return new Run(size.pick(3, 10), step, () -> occupied.get().doubleValue());
  }

  static Run bins(Device device, WorkloadSize size) {
    int count = size.count(300, 1 << 18), n = size.side(8, 256);
    Field<Vec2> x = device.field(Vec2.class, count);
    Field<Integer> near = device.field(Integer.class, count);
    Field<Integer> members = device.root().dense(IJ, n).dynamic(K, 1024).place(Integer.class);
    x.copyFrom(noise(2 * count, 1));
    Runnable step =
        () -> {
          device.forEach(n, n, (i, j) -> members.clearList(i, j));
          x.forEach(p -> members.append(x.get(p).mul(n).toInt(), p));
          x.forEach(
              p -> {
                Vec2 here = x.get(p);
                IVec2 c = here.mul(n).toInt();
                int found = 0;
                for (int i = Math.max(c.x() - 1, 0); i < Math.min(c.x() + 2, n); i++)
                  for (int j = Math.max(c.y() - 1, 0); j < Math.min(c.y() + 2, n); j++)
                    for (int slot = 0; slot < members.length(i, j); slot++) {
                      Vec2 d = x.get(members.get(i, j, slot)).sub(here).mul(n);
                      if (d.dot(d) < 1) found++;
                    }
                near.set(p, found);
              });
        };
    return new Run(size.pick(2, 10), step, () -> magnitude(near.toInts()));
  }
}
