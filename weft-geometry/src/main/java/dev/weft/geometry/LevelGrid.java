package dev.weft.geometry;

import dev.weft.Field;
import dev.weft.math.IVec3;
import dev.weft.math.Maths;

/**
 * A grid as marching cubes sees it: each cell is inside a surface, outside it, or unknown. A cube
 * is named by its lowest corner, and sets of its corners are bits, as in {@link CubeCases}.
 */
record LevelGrid(Field<Float> values, float level, Kind kind) {
  enum Kind {
    /** Inside is below the level. Cells that are inactive or beyond the shape are unknown. */
    DISTANCE,
    /** Inside is above the level. Cells that are inactive or beyond the shape are zero. */
    DENSITY
  }

  /** The corners of a cube that are known to be inside, and those known to be outside. */
  record Corners(int inside, int outside) {
    boolean isMixed() {
      return inside != 0 && outside != 0;
    }

    boolean isKnown() {
      return (inside | outside) == 255;
    }

    /** Whether the surface crosses the edge from corner 0 along an axis. */
    boolean crosses(int axis) {
      int ends = 1 | (1 << CubeCases.step(axis));
      return (inside & ends) != 0 && (outside & ends) != 0;
    }
  }

  private float value(IVec3 cell) {
    return values.getOr(cell, kind == Kind.DENSITY ? 0 : Float.NaN);
  }

  boolean isStored(IVec3 cell) {
    return values.contains(cell) && values.isActive(cell);
  }

  boolean isInside(IVec3 cell) {
    return kind == Kind.DENSITY ? value(cell) > level : value(cell) < level;
  }

  private boolean isOutside(IVec3 cell) {
    return kind == Kind.DENSITY ? value(cell) <= level : value(cell) >= level;
  }

  /** As {@link #corners}, but quicker, since it takes inactive cells for zeros. */
  Corners cornersByValue(IVec3 cube) {
    int inside = 0;
    int outside = 0;
    for (int corner = 0; corner < 8; corner++) {
      IVec3 cell = cube.add(CubeCases.offset(corner));
      inside |= isInside(cell) ? 1 << corner : 0;
      outside |= isOutside(cell) ? 1 << corner : 0;
    }
    return new Corners(inside, outside);
  }

  Corners corners(IVec3 cube) {
    int known = 255;
    for (int corner = 0; corner < 8 && kind == Kind.DISTANCE; corner++) {
      known &= isStored(cube.add(CubeCases.offset(corner))) ? 255 : ~(1 << corner);
    }
    Corners all = cornersByValue(cube);
    return new Corners(all.inside & known, all.outside & known);
  }

  /** How far along an edge that it crosses the surface lies. */
  float crossing(IVec3 from, IVec3 to) {
    // Infinities are cut to where their difference is still finite.
    float a = Maths.clamp(value(from) - level, -1e37f, 1e37f);
    float b = Maths.clamp(value(to) - level, -1e37f, 1e37f);
    // A GPU may flush both differences to zero.
    return a == b ? 0.5f : a / (a - b);
  }
}
