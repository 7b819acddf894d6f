package dev.weft.io;

import dev.weft.math.DVec3;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntFunction;

/**
 * Gathers polygons and strips, a corner at a time, as triangles. A polygon is at first a fan,
 * because a file may give its faces before its vertices.
 */
final class PlyFaces {
  private static final int MAX_NUMBERS = Integer.MAX_VALUE - 8;

  /** The triangles that belong to the same fan as the one before. */
  private final BitSet continues = new BitSet();

  private int[] corners = new int[0];
  private int triangles;

  // The corners of the current face so far, and the two that the next one makes a triangle with.
  private long seen;
  private int first;
  private int second;

  void add(int corner, boolean isStrip) throws FileFormatException {
    if (seen >= 2 && !isStrip) {
      continues.set(triangles, seen > 2);
      addTriangle(first, second, corner);
    } else if (seen >= 2 && first != second && second != corner && corner != first) {
      // Every other triangle of a strip runs the other way round, and a repeated corner only turns.
      addTriangle(seen % 2 == 0 ? first : second, seen % 2 == 0 ? second : first, corner);
    }
    first = seen == 0 ? corner : isStrip ? second : first;
    second = corner;
    seen++;
  }

  /** Ends a face. One of fewer than three corners has made no triangle. */
  void end() {
    seen = 0;
  }

  private void addTriangle(int a, int b, int c) throws FileFormatException {
    int at = 3 * triangles;
    if (at > MAX_NUMBERS - 3) {
      throw new FileFormatException("there are too many triangles");
    }
    if (at + 3 > corners.length) {
      corners = Arrays.copyOf(corners, (int) Math.min(2L * at + 3, MAX_NUMBERS));
    }
    corners[at] = a;
    corners[at + 1] = b;
    corners[at + 2] = c;
    triangles++;
  }

  /** Cuts anew each polygon whose fan reaches outside it. */
  void triangulate(IntFunction<DVec3> places) {
    for (int next = continues.nextSetBit(0); next >= 0; next = continues.nextSetBit(next)) {
      int at = 3 * (next - 1);
      next = continues.nextClearBit(next);
      int[] ring = new int[next - at / 3 + 2];
      Arrays.setAll(ring, n -> corners[n < 2 ? at + n : at + 3 * (n - 2) + 2]);
      var polygon = new Polygon(Arrays.stream(ring).mapToObj(places).toArray(DVec3[]::new));
      if (!polygon.isFan()) {
        int[] cut = polygon.clipEars();
        for (int n = 0; n < cut.length; n++) {
          corners[at + n] = ring[cut[n]];
        }
      }
    }
  }

  int triangleCount() {
    return triangles;
  }

  /** Three ints for each triangle. */
  MemorySegment corners() {
    return MemorySegment.ofArray(corners).asSlice(0, 12L * triangles);
  }
}
