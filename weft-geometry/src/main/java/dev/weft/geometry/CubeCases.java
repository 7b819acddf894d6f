package dev.weft.geometry;

import dev.weft.math.IVec3;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The triangles of marching cubes, for each set of corners that are inside.
 *
 * <p>Bits 2, 1 and 0 of a corner's number are its x, y and z. An edge's number is four times its
 * axis, plus a number for its lower corner.
 *
 * <p>Where the surface meets a face depends on that face's corners alone, so neighbouring cubes
 * agree and there are no holes. No other side of a triangle lies in a face, where the next cube
 * might put one too, so each side belongs to exactly two triangles.
 */
final class CubeCases {
  static final int EDGES = 12;

  /** Four bits for the number of triangles, then four for the edge of each corner of each. */
  private static final long[] CASES =
      IntStream.range(0, 256).mapToLong(CubeCases::encode).toArray();

  private CubeCases() {}

  static long of(int inside) {
    return CASES[inside];
  }

  static int triangleCount(long found) {
    return (int) found & 15;
  }

  static int edge(long found, int triangle, int corner) {
    return (int) (found >>> (4 + 12 * triangle + 4 * corner)) & 15;
  }

  static IVec3 offset(int corner) {
    return new IVec3(corner >> 2, (corner >> 1) & 1, corner & 1);
  }

  /** The corner that is one step from corner 0 along an axis. */
  static int step(int axis) {
    return 4 >> (axis % 3);
  }

  static int axisOf(int edge) {
    return edge / 4;
  }

  static int lowerCorner(int edge) {
    return (edge & 1) * step(axisOf(edge) + 1) + ((edge >> 1) & 1) * step(axisOf(edge) + 2);
  }

  private static int edgeBetween(int corner, int other) {
    return IntStream.range(0, EDGES)
        .filter(e -> lowerCorner(e) == (corner & other) && step(axisOf(e)) == (corner ^ other))
        .findAny()
        .orElseThrow();
  }

  private static long encode(int inside) {
    Map<Integer, Integer> next = segments(inside);
    List<Integer> corners = new ArrayList<>();
    for (int start = 0; start < EDGES; start++) {
      List<Integer> outline = new ArrayList<>();
      for (Integer edge = next.remove(start); edge != null; edge = next.remove(edge)) {
        outline.add(edge);
      }
      corners.addAll(Objects.requireNonNull(triangulate(outline)));
    }
    long bits = 0;
    for (int edge : corners.reversed()) {
      bits = (bits | edge) << 4;
    }
    return bits | (corners.size() / 3);
  }

  /**
   * On each face, a segment cuts off each run of inside corners. This maps its start to its end.
   */
  private static Map<Integer, Integer> segments(int inside) {
    Map<Integer, Integer> next = new HashMap<>();
    for (int face = 0; face < 6; face++) {
      int base = face < 3 ? 0 : step(face);
      int first = step(face + (face < 3 ? 2 : 1));
      int second = step(face + (face < 3 ? 1 : 2));
      // Anticlockwise from outside. The second time round ends a run that the first left open.
      int[] ring = {base, base + first, base + first + second, base + second};
      int start = -1;
      for (int n = 0; n < 8; n++) {
        int from = ring[n % 4];
        int to = ring[(n + 1) % 4];
        int change = ((inside >> to) & 1) - ((inside >> from) & 1);
        if (change > 0) {
          start = edgeBetween(from, to);
        } else if (change < 0 && start >= 0) {
          next.put(start, edgeBetween(from, to));
        }
      }
    }
    return next;
  }

  /** Three edges for each triangle of a polygon, or null if a diagonal would lie in a face. */
  private static @Nullable List<Integer> triangulate(List<Integer> polygon) {
    int last = polygon.size() - 1;
    if (last < 2) {
      return List.of();
    }
    for (int apex = 1; apex < last; apex++) {
      if ((apex > 1 && shareAFace(polygon.getFirst(), polygon.get(apex)))
          || (apex < last - 1 && shareAFace(polygon.get(apex), polygon.getLast()))) {
        continue;
      }
      List<Integer> before = triangulate(polygon.subList(0, apex + 1));
      List<Integer> after = triangulate(polygon.subList(apex, last + 1));
      if (before != null && after != null) {
        List<Integer> all = new ArrayList<>(before);
        all.addAll(List.of(polygon.getFirst(), polygon.get(apex), polygon.getLast()));
        all.addAll(after);
        return all;
      }
    }
    return null;
  }

  /** Whether all four ends of two edges have some coordinate in common. */
  private static boolean shareAFace(int edge, int other) {
    return (step(axisOf(edge)) | step(axisOf(other)) | (lowerCorner(edge) ^ lowerCorner(other)))
        != 7;
  }
}
