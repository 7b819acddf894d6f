package dev.weft.view;

import dev.weft.math.Vec3;
import dev.weft.view.DepthBuffer.Corner;
import java.util.Arrays;

/** Triangles as a camera sees them, lit at their vertices on both sides. */
final class Mesh {
  private final Camera camera;
  private final int[] corners;
  private final Corner[] fronts;
  private final Corner[] backs;

  /** Each three of {@code corners} are the numbers of a triangle's vertices. */
  Mesh(Camera camera, Points vertices, int[] corners) {
    this.camera = camera;
    this.corners = corners;
    var places = new Vec3[vertices.count()];
    Arrays.setAll(places, n -> camera.relative(vertices.place(n)));
    var normals = new Vec3[places.length];
    Arrays.fill(normals, Vec3.ZERO);
    for (int n = 0; n < corners.length; n += 3) {
      Vec3 normal = normal(places[corners[n]], places[corners[n + 1]], places[corners[n + 2]]);
      for (int corner = n; corner < n + 3 && normal.isFinite(); corner++) {
        normals[corners[corner]] = normals[corners[corner]].add(normal);
      }
    }
    fronts = new Corner[places.length];
    backs = new Corner[places.length];
    for (int n = 0; n < places.length; n++) {
      Vec3 normal = normals[n].normalizeOr(Vec3.ZERO);
      fronts[n] = lit(places[n], normal, vertices.colour(n));
      backs[n] = lit(places[n], normal.neg(), vertices.colour(n));
    }
  }

  /** The corners of two triangles for each square of a row-major grid of vertices. */
  static int[] sheet(int rows, int columns) {
    int[] corners = new int[6 * Math.max(rows - 1, 0) * Math.max(columns - 1, 0)];
    int[] square = {0, 1, columns, columns, 1, columns + 1};
    int next = 0;
    for (int row = 0; row < rows - 1; row++) {
      for (int column = 0; column < columns - 1; column++) {
        for (int offset : square) {
          corners[next++] = row * columns + column + offset;
        }
      }
    }
    return corners;
  }

  void draw(DepthBuffer solids) {
    solids.inBands(
        corners.length,
        band -> {
          for (int n = 0; n < corners.length; n += 3) {
            int a = corners[n];
            int b = corners[n + 1];
            int c = corners[n + 2];
            Vec3 place = fronts[a].place();
            float facing = normal(place, fronts[b].place(), fronts[c].place()).dot(place);
            if (Float.isFinite(facing)) {
              Corner[] side = facing < 0 ? fronts : backs;
              solids.triangle(band, camera, side[a], side[b], side[c]);
            }
          }
        });
  }

  /** Its length follows the area, so that large triangles count for more at a vertex. */
  private static Vec3 normal(Vec3 a, Vec3 b, Vec3 c) {
    return b.sub(a).cross(c.sub(a));
  }

  private static Corner lit(Vec3 place, Vec3 normal, int colour) {
    return new Corner(place, Colours.dim(colour, Math.min(DepthBuffer.brightness(normal), 1)));
  }
}
