package dev.weft.examples;

import static dev.weft.math.Maths.ivec2;

import dev.weft.Field;
import dev.weft.math.IVec2;
import dev.weft.math.Vec2;

/** Places between the cells of a 2D field, as shares of the four cells around them. */
final class Bilinear {
  interface Visitor {
    void visit(IVec2 cell, float weight);
  }

  private Bilinear() {}

  /** Visits those of the four cells that the field has. */
  static void forEach(Field<?> field, Vec2 place, Visitor visitor) {
    for (int n = 0; n < 4; n++) {
      IVec2 cell = corner(place, n);
      if (field.contains(cell)) {
        visitor.visit(cell, weight(place, cell));
      }
    }
  }

  private static IVec2 corner(Vec2 place, int n) {
    return place.floorToInt().add(ivec2(n >> 1, n & 1));
  }

  private static float weight(Vec2 place, IVec2 cell) {
    return Vec2.ONE.sub(cell.toFloat().sub(place).abs()).product();
  }
}
