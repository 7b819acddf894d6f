package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;

/**
 * The surface where a field of rank 3 has some level, found by marching cubes.
 *
 * {@snippet :
 * try (Isosurface water = Isosurface.ofDensity(density, 0.5f, dx)) {
 *   scene.mesh(water.vertices(), water.triangles(), blue);
 * }
 * }
 *
 * <p>A cell lies at its index times the spacing. Triangles share their vertices, and their corners
 * run anticlockwise from outside. The surface has no holes, except that a cube is left out if one
 * of its eight cells is unknown, as a NaN is. The two fields are new, dense and of just the size
 * needed, and are the same for any layout of the same active cells.
 */
public record Isosurface(Field<Vec3> vertices, Field<IVec3> triangles) implements AutoCloseable {
  /**
   * The surface of a signed distance, or of anything else that is below the level inside. Cells
   * that are inactive or beyond the shape are unknown, so a narrow band gives only the surface in
   * it.
   */
  public static Isosurface ofDistance(Field<Float> grid, float level, float spacing) {
    if (!Float.isFinite(level)) {
      throw new IllegalArgumentException("The level must be finite, not " + level);
    }
    return march(new LevelGrid(grid, level, LevelGrid.Kind.DISTANCE), spacing);
  }

  /**
   * The surface of a density, which is above a positive level inside. Cells that are inactive or
   * beyond the shape count as zero, so the surface is closed there too. If there is a background,
   * inactive cells have that, and it may not be above the level.
   */
  public static Isosurface ofDensity(Field<Float> grid, float level, float spacing) {
    float positive = Things.positive("level of a density", level);
    if (grid.background().orElse(0f) > level
        && grid.activeCount() < grid.device().range(grid.shape()).activeCount()) {
      throw new IllegalArgumentException(
          "The background of %s is above the level %s, so its inactive cells would be inside: activate them, or use ofDistance"
              .formatted(grid, level));
    }
    return march(new LevelGrid(grid, positive, LevelGrid.Kind.DENSITY), spacing);
  }

  private static Isosurface march(LevelGrid grid, float spacing) {
    Things.requireGrid(grid.values());
    float side = Things.positive("spacing", spacing);
    Device device = grid.values().device();
    Isosurface[] made = new Isosurface[1];
    device.aside(
        () -> {
          try (var temporaries = new Holdings(device, "Isosurface")) {
            var march = new CubeMarch(grid, temporaries);
            Field<Vec3> vertices = device.field(Vec3.class, march.vertexCount());
            Field<IVec3> triangles = device.field(IVec3.class, march.triangleCount());
            march.writeVertices(vertices, side);
            march.writeTriangles(triangles);
            made[0] = new Isosurface(vertices, triangles);
          }
        });
    return made[0];
  }

  /** Closes both fields. Idempotent. */
  @Override
  public void close() {
    try (vertices) {
      triangles.close();
    }
  }
}
