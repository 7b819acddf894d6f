package dev.weft.io;

import dev.weft.math.DVec3;
import java.util.Arrays;

/** A polygon in space, as seen along its mean normal. Corners are numbered in their order. */
final class Polygon {
  private final DVec3[] points;
  private final DVec3 normal;

  Polygon(DVec3[] points) {
    this.points = points;
    DVec3 sum = DVec3.ZERO;
    for (int n = 2; n < points.length; n++) {
      sum = sum.add(cross(0, n - 1, n));
    }
    normal = sum;
  }

  private DVec3 cross(int a, int b, int c) {
    return points[b].sub(points[a]).cross(points[c].sub(points[a]));
  }

  /** Positive if a triangle runs the same way round as the polygon. */
  private double turn(int a, int b, int c) {
    return cross(a, b, c).dot(normal);
  }

  /** Whether the triangles from the first corner cover just the polygon. */
  boolean isFan() {
    for (int n = 2; n < points.length; n++) {
      if (turn(0, n - 1, n) < 0) {
        return false;
      }
    }
    return true;
  }

  /** Triangulates by ear clipping, and gives three corners for each triangle. */
  int[] clipEars() {
    int count = points.length;
    int[] next = new int[count];
    Arrays.setAll(next, n -> (n + 1) % count);
    int[] triangles = new int[3 * (count - 2)];
    int a = 0;
    // A polygon that crosses itself may have no ear, and then any corner will do from there on.
    boolean crossed = false;
    for (int left = count; left >= 3; left--) {
      for (int tries = 1; !crossed && !isEar(a, next); tries++) {
        a = next[a];
        crossed = tries == left;
      }
      int at = 3 * (count - left);
      triangles[at] = a;
      triangles[at + 1] = next[a];
      triangles[at + 2] = next[next[a]];
      next[a] = next[next[a]];
      a = next[a];
    }
    return triangles;
  }

  /** Whether the corner after {@code a} can be cut off with no other corner in its triangle. */
  private boolean isEar(int a, int[] next) {
    int b = next[a];
    int c = next[b];
    double area = turn(a, b, c);
    for (int p = next[c]; p != a && area > 0; p = next[p]) {
      // A polygon with a hole visits the ends of the bridge to it twice.
      boolean twice =
          points[p].equals(points[a]) || points[p].equals(points[b]) || points[p].equals(points[c]);
      if (!twice && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0) {
        return false;
      }
    }
    return area >= 0;
  }
}
