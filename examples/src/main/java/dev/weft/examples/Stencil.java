package dev.weft.examples;

import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec3;

import dev.weft.math.IVec3;
import dev.weft.math.Vec3;

/**
 * The 3 by 3 by 3 grid points nearest to a position, with quadratic B-spline weights that sum to 1.
 *
 * @param centre the nearest point
 * @param shift the position relative to the centre, in cells
 * @param dx the distance between points
 */
record Stencil(IVec3 centre, Vec3 shift, float dx) {
  interface Visitor {
    /** The offset is from the position to the point. */
    void visit(IVec3 point, Vec3 offset, float weight);
  }

  static Stencil around(Vec3 position, float dx) {
    Vec3 cells = position.mul(1 / dx);
    IVec3 centre = cells.add(0.5f).floorToInt();
    return new Stencil(centre, cells.sub(centre.toFloat()), dx);
  }

  void forEach(Visitor visitor) {
    for (int i = -1; i <= 1; i++) {
      for (int j = -1; j <= 1; j++) {
        for (int k = -1; k <= 1; k++) {
          float weight = spline(i, shift.x()) * spline(j, shift.y()) * spline(k, shift.z());
          visitor.visit(centre.add(ivec3(i, j, k)), vec3(i, j, k).sub(shift).mul(dx), weight);
        }
      }
    }
  }

  private static float spline(int step, float shift) {
    float t = 0.5f + step * shift;
    return step == 0 ? 0.75f - shift * shift : 0.5f * t * t;
  }
}
