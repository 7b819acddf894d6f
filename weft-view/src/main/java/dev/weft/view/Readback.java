package dev.weft.view;

import static dev.weft.math.Maths.ivec4;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static dev.weft.math.Maths.vec4;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.math.IVec2;
import dev.weft.math.IVec3;
import dev.weft.math.IVec4;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Brings what is to be drawn from a device to the host, with one kernel and one bulk copy. The
 * kernel deals with the layout, so a grid of any size costs only as much as the pixels that show
 * it. A result is valid until the next call of its kind.
 */
final class Readback implements AutoCloseable {
  private static final int MOST_POINTS = 1 << 26;

  /** Along each edge of a pixel, when a grid has more cells than the picture has pixels. */
  private static final int MOST_SAMPLES = 4;

  private static final Vec4 ABSENT = new Vec4(Float.NaN, Float.NaN, Float.NaN, 0);

  private interface Place extends Serializable {
    Vec3 at(int i);
  }

  private record Shape(Device device, Class<?> type, int rows, int columns) {}

  private final Map<Shape, Field<?>> staging = new HashMap<>();
  private final Set<Shape> used = new HashSet<>();
  private float[] floats = new float[0];
  private int[] ints = new int[0];

  /**
   * A grid scaled to so many pixels, in rows from the top. Each is 0xAARRGGBB, where AA is the
   * share of the pixel that active cells cover.
   *
   * @param yUp whether the grid's axes are right and up, rather than down and right
   */
  int[] pixels(Domain grid, GridPaint paint, boolean yUp, int width, int height) {
    Field<Integer> out = staging(grid.device(), Integer.class, height, width);
    var first = new IVec2(grid.origin(0), grid.origin(1));
    var last = new IVec2(grid.size(0) - 1, grid.size(1) - 1);
    Vec2 cellsPerPixel =
        vec2(grid.size(0), grid.size(1)).div(yUp ? vec2(width, height) : vec2(height, width));
    int samples = Math.clamp((int) Math.ceil(cellsPerPixel.maxComponent()), 1, MOST_SAMPLES);
    aside(
        out,
        () ->
            out.forEach(
                (row, column) -> {
                  Vec2 corner = yUp ? vec2(column, height - 1 - row) : vec2(row, column);
                  Vec3 sum = Vec3.ZERO;
                  int active = 0;
                  for (int a = 0; a < samples; a++) {
                    for (int b = 0; b < samples; b++) {
                      Vec2 place = corner.add(vec2(a, b).add(0.5f).div(samples));
                      IVec2 cell = place.mul(cellsPerPixel).toInt().min(last).add(first);
                      if (grid.isActive(cell)) {
                        sum = sum.add(Colours.visible(paint.at(cell.x(), cell.y())));
                        active++;
                      }
                    }
                  }
                  int cover = (int) (255f * active / (samples * samples) + 0.5f);
                  out.set(row, column, cover << 24 | Colours.pack(sum.div(Math.max(active, 1))));
                }));
    return copyInts(out, width * height);
  }

  Points flatPoints(Field<Vec2> places, Paint paint, String method) {
    return points(places, i -> vec3(places.get(i), 0), paint, method);
  }

  Points points(Field<Vec3> places, Paint paint, String method) {
    return points(places, i -> places.get(i), paint, method);
  }

  private Points points(Field<?> field, Place place, Paint paint, String method) {
    int count = length(field, method);
    int first = field.origin(0);
    Field<Vec4> out = staging(field.device(), Vec4.class, 1, capacity(count));
    aside(
        out,
        () ->
            field
                .device()
                .forEach(
                    count,
                    n -> {
                      int i = first + n;
                      out.set(
                          0,
                          n,
                          field.isActive(i)
                              ? vec4(place.at(i), Colours.pack(paint.at(i)))
                              : ABSENT);
                    }));
    return new Points(copyFloats(out), count);
  }

  /** The points of a field of rank 2, row-major. */
  Points gridPoints(Field<Vec3> places, GridPaint paint, String method) {
    Checks.rank(places, 2, method);
    int count = requireFew((long) places.size(0) * places.size(1), places, method);
    var first = new IVec2(places.origin(0), places.origin(1));
    Field<Vec4> out = staging(places.device(), Vec4.class, places.size(0), places.size(1));
    aside(
        out,
        () ->
            out.forEach2(
                at -> {
                  IVec2 cell = at.add(first);
                  out.set(
                      at,
                      places.isActive(cell)
                          ? vec4(places.get(cell), Colours.pack(paint.at(cell.x(), cell.y())))
                          : ABSENT);
                }));
    return new Points(copyFloats(out), count);
  }

  /** Three numbers for each active triangle, which count the vertices from zero. */
  int[] corners(Field<IVec3> triangles, Field<Vec3> vertices, int vertexCount) {
    int count = length(triangles, "mesh");
    int first = triangles.origin(0);
    Field<IVec4> out = staging(triangles.device(), IVec4.class, 1, capacity(count));
    aside(
        out,
        () ->
            triangles
                .device()
                .forEach(
                    count,
                    n ->
                        out.set(
                            0,
                            n,
                            ivec4(
                                triangles.get(first + n), triangles.isActive(first + n) ? 1 : 0))));
    int[] found = copyInts(out, 4 * out.size(1));
    int[] corners = new int[3 * count];
    int next = 0;
    int firstVertex = vertices.origin(0);
    for (int n = 0; n < count; n++) {
      for (int corner = 0; corner < 3 && found[4 * n + 3] != 0; corner++) {
        int vertex = found[4 * n + corner];
        if (vertex < firstVertex || (long) vertex - firstVertex >= vertexCount) {
          throw new IndexOutOfBoundsException(
              "Triangle %s has the vertex %s, but there are %s vertices, from %s"
                  .formatted(first + n, vertex, vertexCount, firstVertex));
        }
        corners[next++] = vertex - firstVertex;
      }
    }
    return next == corners.length ? corners : Arrays.copyOf(corners, next);
  }

  /** The least and the greatest finite value; the first is the larger if there is none. */
  static Vec2 range(Field<? extends Number> values) {
    float[] ends = new float[2];
    aside(
        values,
        () -> {
          ends[0] = (float) values.min((i, j) -> finiteOr(values.get(i, j), Float.MAX_VALUE));
          ends[1] = (float) values.max((i, j) -> finiteOr(values.get(i, j), -Float.MAX_VALUE));
        });
    return vec2(ends[0], ends[1]);
  }

  private static float finiteOr(Number number, float fallback) {
    return Float.isFinite(number.floatValue()) ? number.floatValue() : fallback;
  }

  /** Every kernel of the viewer runs through this, so that drawing moves no random numbers. */
  private static void aside(Domain on, Runnable launch) {
    on.device().aside(launch::run);
  }

  /** Frees the device memory that the last frame did not need. */
  void dropUnused() {
    staging.forEach(
        (shape, field) -> {
          if (!used.contains(shape)) {
            field.close();
          }
        });
    staging.keySet().retainAll(used);
    used.clear();
  }

  @Override
  public void close() {
    used.clear();
    dropUnused();
  }

  @SuppressWarnings("unchecked") // The type is part of the key.
  private <T> Field<T> staging(Device device, Class<T> type, int rows, int columns) {
    var shape = new Shape(device, type, rows, columns);
    used.add(shape);
    return (Field<T>) staging.computeIfAbsent(shape, _ -> device.field(type, rows, columns));
  }

  private float[] copyFloats(Field<Vec4> field) {
    int length = 4 * field.size(0) * field.size(1);
    floats = floats.length == length ? floats : new float[length];
    field.copyTo(floats);
    return floats;
  }

  private int[] copyInts(Field<?> field, int length) {
    ints = ints.length == length ? ints : new int[length];
    field.copyTo(ints);
    return ints;
  }

  private static int length(Field<?> field, String method) {
    Checks.rank(field, 1, method);
    return requireFew(field.isList() ? field.length() : field.size(0), field, method);
  }

  private static int requireFew(long count, Field<?> field, String method) {
    if (count > MOST_POINTS) {
      throw new IllegalArgumentException(
          "%s draws at most %s elements, but %s has %s"
              .formatted(method, MOST_POINTS, field, count));
    }
    return (int) count;
  }

  /** Up to an eighth more than is needed, so that a growing list seldom needs a new field. */
  private static int capacity(int count) {
    int step = Math.max(Integer.highestOneBit(count) / 8, 64);
    return Math.max(Math.ceilDiv(count, step), 1) * step;
  }
}
