package dev.weft.tests.fuzz;

import static dev.weft.math.Maths.*;

import dev.weft.Field;
import dev.weft.math.Mat4;
import dev.weft.math.Vec3;

/**
 * The launches that {@link LaunchSequences} draws from. What they capture varies, so few are
 * compiled.
 */
final class SequenceKernels {
  static final int EDGES = 7;

  private SequenceKernels() {}

  /** Reads two neighbours, with one of the ways of treating edges. */
  static void stencil(int edge, Field<Float> from, Field<Float> to, int di, int dj) {
    int n = from.size(0);
    int m = from.size(1);
    switch (edge) {
      case 0 ->
          to.forEach(
              (i, j) ->
                  to.set(
                      i,
                      j,
                      0.5f * from.getClamped(i + di, j + dj) + 0.4f * from.getClamped(i - 1, j)));
      case 1 ->
          to.forEach(
              (i, j) ->
                  to.set(i, j, from.getOr(i + di, j + dj, 1f) - 0.5f * from.getOr(i, j - 1, 2f)));
      case 2 ->
          to.forEach(
              (i, j) ->
                  to.set(i, j, from.get(Math.floorMod(i + di, n), Math.floorMod(j + dj, m)) + 1));
      case 3 ->
          to.forEach(
              (i, j) -> {
                if (i + di >= 0 && i + di < n && j > 0 && j < m) {
                  to.add(i, j, 0.25f * from.get(i + di, j - 1));
                }
              });
      case 4 ->
          to.forEach(
              (i, j) -> {
                float sum = 0;
                for (int k = -1; k <= Math.abs(di); k++) {
                  sum += from.get((i + k + n) % n, Math.min(j, m - 1));
                }
                to.set(i, j, sum * 0.2f);
              });
      case 5 ->
          to.forEach(
              (i, j) ->
                  to.set(
                      i,
                      j,
                      from.getClamped(i / 2 + di, j / 2)
                          + from.getClamped(2 * i, 2 * j + dj) * 0.5f));
      default ->
          to.forEach(
              (i, j) ->
                  to.set(i, j, di > 0 ? from.getClamped(j, i) : from.getClamped(n - 1 - i, j)));
    }
  }

  static void interior(Field<Float> from, Field<Float> to, int border) {
    int n = Math.max(Math.min(from.size(0), to.size(0)) - border, border);
    int m = Math.max(Math.min(from.size(1), to.size(1)) - border, border);
    to.device()
        .range(ivec2(border, border), ivec2(n, m))
        .forEach(
            (i, j) ->
                to.set(
                    i,
                    j,
                    0.3f
                        * (from.get(i - border, j)
                            + from.get(i + border, j)
                            + from.get(i, j + border))));
  }

  static void redBlack(Field<Float> x, int step) {
    x.forEach(
        (i, j) -> {
          if ((i + j + step) % 2 == 0) {
            x.set(i, j, 0.5f * (x.getOr(i - 1, j, 0f) + x.getOr(i + 1, j, 1f)));
          }
        });
  }

  /** It faults unless {@code from} is as large as {@code to}. */
  static void pointwise(int kind, Field<Float> from, Field<Float> to, float by) {
    switch (kind) {
      case 0 -> to.forEach((i, j) -> to.add(i, j, by * from.get(i, j)));
      case 1 -> to.forEach((i, j) -> to.set(i, j, by + from.get(i, j) * randomFloat()));
      default ->
          to.forEach(
              (i, j) -> {
                if (from.get(i, j) > by) {
                  to.set(i, j, by);
                }
              });
    }
  }

  static void walls(Field<Float> x, boolean sides) {
    int n = x.size(0);
    int m = x.size(1);
    if (sides) {
      x.device().forEach(n, i -> x.set(i, 0, x.get(i, m - 1)));
    } else {
      x.device().forEach(m, j -> x.set(n - 1, j, x.get(0, j) * 0.5f));
    }
  }

  static void weighted(Field<Float> from, Field<Float> to, float[] weights) {
    to.forEach(
        (i, j) ->
            to.set(
                i,
                j,
                weights[0] * from.getClamped(i, j)
                    + weights[(i & 1) + 1] * from.getClamped(i + 1, j)));
  }

  /** Data say where it reads, so it may fault for all that can be told, but does not. */
  static void gather(Field<Float> from, Field<Float> to, boolean clamped) {
    if (clamped) {
      to.forEach((i, j) -> to.set(i, j, from.getClamped((int) (to.get(i, j) * 40), j)));
    } else {
      to.forEach((i, j) -> to.set(i, j, from.get(from.getClamped(i, j) > 1e30f ? -1 : 0, 0)));
    }
  }

  /** It faults before any iteration has changed anything. */
  static void fault(Field<Float> x) {
    int n = x.size(0);
    x.forEach((i, j) -> x.set(i + n, j, 1f));
  }

  /** Goes through a field of short vectors, of which the last rows may stay zero. */
  static void throughVectors(Field<Float> from, Field<Float> to, int unwritten) {
    try (Field<Vec3> own = to.device().field(Vec3.class, to.shape())) {
      to.device()
          .forEach(
              to.size(0) - unwritten,
              to.size(1),
              (i, j) ->
                  own.set(i, j, vec3(from.getClamped(i + 1, j), from.getClamped(i, j + 1), 2)));
      to.forEach(
          (i, j) ->
              to.set(
                  i, j, own.getClamped(i - 1, j).x() * 0.5f + own.getClamped(i + 2, j).y() * 0.1f));
    }
  }

  /** The same through one that lies in planes. */
  static void throughMatrices(Field<Float> from, Field<Float> to) {
    try (Field<Mat4> own = to.device().field(Mat4.class, to.shape())) {
      own.forEach((i, j) -> own.set(i, j, Mat4.IDENTITY.mul(from.getClamped(i - 1, j))));
      to.forEach((i, j) -> to.set(i, j, own.getClamped(i + 1, j).trace() * 0.2f));
    }
  }

  /** A group for each row, which mirrors it in an array. */
  static void mirrored(Field<Float> from, Field<Float> to, int di) {
    int m = Math.min(to.size(1), 200);
    to.device()
        .forEachGroup(
            to.size(0),
            group -> {
              float[] row = new float[200];
              group.forEach(m, j -> row[j] = from.getClamped(group.index() + di, j));
              group.forEach(m, j -> to.set(group.index(), j, 0.9f * row[m - 1 - j]));
            });
  }

  static void line(Field<Float> from, Field<Float> to, int by) {
    int n = from.size(0);
    to.forEach(
        i -> to.set(i, 0.5f * (from.get(Math.floorMod(i + by, n)) + from.getClamped(i - 1))));
  }

  static void cube(Field<Float> from, Field<Float> to, int by) {
    int n = from.size(1);
    to.forEach(
        (i, j, k) ->
            to.set(
                i, j, k, 0.5f * (from.getClamped(i + by, j, k - 1) + from.get(i, (j + 1) % n, k))));
  }
}
