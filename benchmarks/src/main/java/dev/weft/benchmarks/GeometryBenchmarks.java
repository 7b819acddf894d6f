package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.magnitude;
import static dev.weft.benchmarks.Data.noise;
import static dev.weft.math.Maths.cos;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.Isosurface;
import dev.weft.geometry.NearestPoints;
import dev.weft.geometry.Neighbours;
import dev.weft.geometry.TriangleMesh;
import dev.weft.math.IVec3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;

/**
 * Times {@code dev.weft.geometry}: {@code GeometryBenchmarks [--list] [--small] NAME...}. Every
 * step builds its structure anew. It prints what {@link Benchmarks} does, for {@code compare.py}.
 */
public final class GeometryBenchmarks {
  private static final Map<String, BiFunction<Device, WorkloadSize, Run>> ALL =
      new TreeMap<>(
          Map.of(
              "bins", GeometryBenchmarks::bins,
              "radius", GeometryBenchmarks::radius,
              "nearest", GeometryBenchmarks::nearest,
              "camera", (device, size) -> rays(device, size, false),
              "scatter", (device, size) -> rays(device, size, true),
              "gyroid", GeometryBenchmarks::gyroid));

  private GeometryBenchmarks() {}

  public static void main(String[] args) {
    List<String> names = new ArrayList<>(List.of(args));
    var size = new WorkloadSize(names.remove("--small"), 1);
    if (names.isEmpty() || !ALL.keySet().containsAll(names)) {
      IO.println("workloads: " + String.join(" ", ALL.keySet()));
      return;
    }
    for (String name : names) {
      try (Device device = Device.open()) {
        Run run = ALL.getOrDefault(name, GeometryBenchmarks::bins).apply(device, size);
        List<Double> seconds = new ArrayList<>();
        while (seconds.size() < run.steps()) {
          long before = System.nanoTime();
          run.step().run();
          device.sync();
          seconds.add((System.nanoTime() - before) * 1e-9);
        }
        double first = seconds.removeFirst();
        double median = seconds.stream().sorted().toList().get(seconds.size() / 2);
        double checksum = run.checksum().getAsDouble();
        System.out.printf(Locale.ROOT, "%s %.9f %.3f %.6e%n", name, median, first, checksum);
      }
    }
  }

  private static <V> Run counting(Field<V> x, float radius, int steps) {
    Field<Integer> counts = x.device().field(Integer.class, x.size(0));
    Neighbours<V> near = Neighbours.of(x, radius);
    Runnable step =
        () -> {
          near.rebuild();
          near.forEach((p, around) -> counts.set(p, around.count()));
        };
    return new Run(steps, step, () -> magnitude(counts.toInts()));
  }

  /** The points and the radius of the workload {@code bins}. */
  private static Run bins(Device device, WorkloadSize size) {
    Field<Vec2> x = device.field(Vec2.class, size.pick(300, 1 << 18));
    x.copyFrom(noise(2 * x.size(0), 1));
    return counting(x, 1f / size.pick(8, 256), size.pick(2, 400));
  }

  private static Field<Vec3> cloud(Device device, int count, int stream) {
    Field<Vec3> x = device.field(Vec3.class, count);
    x.copyFrom(noise(3 * count, stream));
    return x;
  }

  /** Each point has about 33 neighbours, as in a particle fluid. */
  private static Run radius(Device device, WorkloadSize size) {
    return counting(
        cloud(device, size.pick(1000, 1_000_000), 1), 1f / size.pick(5, 50), size.pick(2, 20));
  }

  private static Run nearest(Device device, WorkloadSize size) {
    Field<Vec3> x = cloud(device, size.pick(1000, 1_000_000), 1);
    Field<Float> gaps = device.field(Float.class, x.size(0), 8);
    NearestPoints<Vec3> tree = NearestPoints.of(x);
    Runnable step =
        () -> {
          tree.rebuild();
          tree.forEach(
              p -> tree.nearest(x.get(p), 8, (rank, _, way) -> gaps.set(p, rank, way.length())));
        };
    return new Run(size.pick(2, 10), step, () -> magnitude(gaps.toFloats()));
  }

  /** A million rays at a knobbly ring, from one eye or else from anywhere in any direction. */
  private static Run rays(Device device, WorkloadSize size, boolean scattered) {
    int n = size.pick(16, 256), side = size.pick(32, 1024);
    Field<Vec3> vertices = device.field(Vec3.class, n * n);
    Field<IVec3> triangles = device.field(IVec3.class, 2 * n * n);
    vertices.forEach(
        v -> {
          int i = v / n, j = v % n, ahead = (i + 1) % n * n, up = (j + 1) % n;
          float a = (float) Math.TAU * i / n, b = (float) Math.TAU * j / n;
          float tube = 0.12f + 0.02f * sin(9 * a) * sin(5 * b), out = 0.33f + tube * cos(b);
          vertices.set(v, vec3(out * cos(a), out * sin(a), tube * sin(b)).add(0.5f));
          triangles.set(2 * v, ivec3(v, ahead + j, ahead + up));
          triangles.set(2 * v + 1, ivec3(v, ahead + up, i * n + up));
        });
    Field<Vec3> origins = cloud(device, side * side, 1), ways = cloud(device, side * side, 2);
    ways.forEach(
        r -> {
          Vec3 pixel = ivec3(r / side, r % side, 0).toFloat().add(0.5f).div(side).withZ(0.5f),
              eye = vec3(0.5f, -0.3f, 1.5f);
          origins.set(r, scattered ? origins.get(r) : eye);
          ways.set(r, scattered ? ways.get(r).sub(0.5f) : pixel.sub(eye));
        });
    Field<Float> depths = device.field(Float.class, side * side);
    TriangleMesh mesh = TriangleMesh.of(vertices, triangles);
    Runnable step =
        () -> {
          mesh.rebuild();
          depths.forEach(
              r -> {
                TriangleMesh.Hit hit = mesh.cast(origins.get(r), ways.get(r), 100);
                depths.set(r, hit.exists() ? hit.distance() : 0);
              });
        };
    return new Run(size.pick(2, 30), step, () -> magnitude(depths.toFloats()));
  }

  private static Run gyroid(Device device, WorkloadSize size) {
    int n = size.pick(24, 256);
    Field<Float> grid = device.field(Float.class, n, n, n);
    grid.forEach3(
        cell -> {
          Vec3 p = cell.toFloat().mul(20f / n);
          grid.set(cell, sin(p).dot(cos(p.yzx())));
        });
    Runnable step = () -> Isosurface.ofDistance(grid, 0.1f, 1).close();
    return new Run(
        size.pick(2, 20),
        step,
        () -> magnitude(Isosurface.ofDistance(grid, 0.1f, 1).vertices().toFloats()));
  }
}
