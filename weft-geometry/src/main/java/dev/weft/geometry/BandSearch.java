package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;

/**
 * Finds the cells of a grid that are near a mesh. It cuts the grid into 4 x 4 x 4 cubes, then those
 * of them that are near enough in the same way, and so on down to single cells.
 */
record BandSearch(TriangleMesh mesh, Field<Float> grid, float spacing, float width) {
  private static final int PARTS = 4;

  void activate() {
    Device device = grid.device();
    IVec3 size = new IVec3(grid.size(0), grid.size(1), grid.size(2));
    if (grid.activeCount() >= size.toDouble().product()) {
      return;
    }
    IVec3 origin = new IVec3(grid.origin(0), grid.origin(1), grid.origin(2));
    Node cells = grid.parent();
    try (var lists = new Holdings(device, "narrowBand")) {
      // Cubes are numbered from the origin, in units of their own side.
      Field<IVec3> cubes = lists.list(IVec3.class);
      cubes.append(IVec3.ZERO);
      int first = 1;
      while (first <= (size.maxComponent() - 1) / PARTS) {
        first *= PARTS;
      }
      for (int each = first; each >= 1; each /= PARTS) {
        int side = each;
        IVec3 last = size.sub(1).div(side);
        Field<IVec3> whole = cubes;
        Field<IVec3> kept = lists.list(IVec3.class);
        device.forEach(
            whole.length(),
            PARTS * PARTS * PARTS,
            (c, n) -> {
              IVec3 within = new IVec3(n / (PARTS * PARTS), n / PARTS % PARTS, n % PARTS);
              IVec3 part = whole.get(c).mul(PARTS).add(within);
              IVec3 corner = origin.add(part.mul(side));
              if (last.sub(part).minComponent() < 0 || !isNear(corner, side)) {
                return;
              }
              if (side == 1) {
                cells.activate(corner);
              } else {
                kept.append(part);
              }
            });
        cubes = kept;
      }
    }
  }

  /** Exact for one cell. For a larger cube it errs, by more than rounding can, towards yes. */
  private boolean isNear(IVec3 corner, int side) {
    Vec3 centre = corner.toFloat().add(0.5f * (side - 1)).mul(spacing);
    float slack = side == 1 ? 0 : 0.87f * side * spacing + 1e-6f * centre.abs().maxComponent();
    return mesh.closest(centre, width + slack).exists();
  }
}
