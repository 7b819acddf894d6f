package dev.weft.benchmarks;

import static dev.weft.Axes.IJK;
import static dev.weft.math.Maths.abs;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import java.util.Arrays;

/** Marching cubes on a narrow band round a torus. Each step extracts another level. */
final class MarchingCubes {
  private static final float BAND = 3;

  /** Room for the edges of five triangles, and for the -1 that ends them. */
  private static final int ROW = 16;

  /** The weight is zero outside the band, where the distance is unknown. */
  private record BandSample(float distance, float weight) {}

  private record Facet(Vec3 a, Vec3 b, Vec3 c) {
    float area() {
      return b.sub(a).cross(c.sub(a)).length() / 2;
    }
  }

  private final Device device;
  private final Field<BandSample> band;
  private final Field<Integer> cases;
  private final Field<Facet> facets;
  private final Field<Integer> count;
  private int frame;

  private MarchingCubes(Device device, int n) {
    this.device = device;
    band = device.root().pointer(IJK, n / 8).dense(IJK, 8).place(BandSample.class);
    cases = device.field(Integer.class, 256, ROW);
    facets = device.field(Facet.class, 6 * n * n);
    count = device.field(Integer.class);
    cases.copyFrom(caseTable());
  }

  private static IVec3 corner(int number) {
    return ivec3(number & 1, (number >> 1) & 1, number >> 2);
  }

  private static int edge(int corner, int other) {
    return 8 * Math.min(corner, other) + Math.max(corner, other);
  }

  private static boolean has(int corners, int corner) {
    return ((corners >> corner) & 1) == 1;
  }

  /**
   * Gives each edge that the surface crosses the next one on its outline, and other edges -1. A
   * walk round a face joins the edge where it goes inside to the edge where it comes out.
   */
  private static int[] outlines(int inside) {
    int[] next = new int[64];
    Arrays.fill(next, -1);
    for (int axis = 0; axis < 3; axis++) {
      int w = 1 << axis, u = 1 << ((axis + 1) % 3), v = 1 << ((axis + 2) % 3);
      // Both faces turn the same way when seen from outside the cube.
      for (int[] face : new int[][] {{0, v, u + v, u}, {w, w + u, w + u + v, w + v}}) {
        for (int from = 0; from < 4; from++) {
          if (has(inside, face[from]) || !has(inside, face[(from + 1) % 4])) continue;
          int to = from + 1;
          while (has(inside, face[(to + 1) % 4])) to++;
          next[edge(face[from], face[(from + 1) % 4])] = edge(face[to % 4], face[(to + 1) % 4]);
        }
      }
    }
    return next;
  }

  /** A row for each set of inside corners, which cuts each outline into a fan of triangles. */
  private static int[] caseTable() {
    int[] table = new int[256 * ROW];
    Arrays.fill(table, -1);
    for (int inside = 0; inside < 256; inside++) {
      int[] next = outlines(inside);
      boolean[] used = new boolean[next.length];
      int at = inside * ROW;
      for (int first = 0; first < next.length; first++) {
        if (next[first] < 0 || used[first]) continue;
        for (int e = next[first]; next[e] != first; e = next[e]) {
          table[at++] = first;
          table[at++] = e;
          table[at++] = next[e];
          used[e] = true;
          used[next[e]] = true;
        }
      }
    }
    return table;
  }

  private void start(int n) {
    device.forEach(
        n,
        n,
        n,
        (i, j, k) -> {
          Vec3 p = vec3(i, j, k).sub(0.5f * n - 0.3f);
          float distance = vec2(p.xy().length() - 0.28f * n, p.z()).length() - 0.11f * n;
          if (abs(distance) < BAND) band.set(i, j, k, new BandSample(distance, 1));
        });
  }

  private static Vec3 crossing(IVec3 cell, float[] values, int edge) {
    int a = edge >> 3, b = edge & 7;
    float share = values[a] / (values[a] - values[b]);
    return cell.toFloat().add(corner(a).toFloat().mix(corner(b).toFloat(), share));
  }

  private void extract() {
    float level = 0.1f * frame++ - 0.5f;
    count.set(0);
    band.forEach3(
        cell -> {
          float[] values = new float[8];
          int inside = 0;
          for (int c = 0; c < 8; c++) {
            BandSample sample = band.get(cell.add(corner(c)));
            if (sample.weight() == 0) return;
            values[c] = sample.distance() - level;
            if (values[c] < 0) inside |= 1 << c;
          }
          for (int e = 0; cases.get(inside, e) >= 0; e += 3) {
            Vec3 a = crossing(cell, values, cases.get(inside, e));
            Vec3 b = crossing(cell, values, cases.get(inside, e + 1));
            Vec3 c = crossing(cell, values, cases.get(inside, e + 2));
            facets.set(count.at().getAndAdd(1), new Facet(a, b, c));
          }
        });
  }

  private double area() {
    return device.range(count.get()).sum(t -> facets.get(t).area());
  }

  static Run cubes(Device device, WorkloadSize size) {
    int n = size.side(48, 320, 2, 8);
    var mesher = new MarchingCubes(device, n);
    mesher.start(n);
    return new Run(size.pick(3, 10), mesher::extract, mesher::area);
  }
}
