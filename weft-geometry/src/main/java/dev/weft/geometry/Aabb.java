package dev.weft.geometry;

import dev.weft.math.Vec3;

/** A box whose sides follow the axes. It includes its faces. */
public record Aabb(Vec3 low, Vec3 high) {
  /** The box that holds nothing, and leaves any other as it is in a {@link #union}. */
  public static final Aabb EMPTY =
      new Aabb(Vec3.ONE.mul(Float.POSITIVE_INFINITY), Vec3.ONE.mul(Float.NEGATIVE_INFINITY));

  /** The box that just holds a ball. */
  public static Aabb around(Vec3 centre, float radius) {
    return new Aabb(centre.sub(radius), centre.add(radius));
  }

  /** The least box that holds both. */
  public Aabb union(Aabb other) {
    return new Aabb(low.min(other.low), high.max(other.high));
  }

  /** Whether the two have a point in common. */
  public boolean overlaps(Aabb other) {
    return low.max(other.low).sub(high.min(other.high)).maxComponent() <= 0;
  }

  /** Whether it is finite and not empty. */
  boolean isProper() {
    return low.isFinite() && high.isFinite() && high.sub(low).minComponent() >= 0;
  }

  Vec3 centre() {
    return low.mul(0.5f).add(high.mul(0.5f));
  }

  /** How far a point is outside on each axis; infinity from {@link #EMPTY}. */
  Vec3 gap(Vec3 point) {
    Vec3 below = low.sub(point);
    Vec3 above = point.sub(high);
    return new Vec3(
        larger(larger(below.x(), above.x()), 0),
        larger(larger(below.y(), above.y()), 0),
        larger(larger(below.z(), above.z()), 0));
  }

  /**
   * Where a ray enters, or a little before; 0 if it starts inside, and infinity if it misses.
   *
   * @param inverse one over each component of its direction
   */
  float entry(Vec3 origin, Vec3 inverse) {
    float enters = 0;
    float leaves = Float.POSITIVE_INFINITY;
    for (int axis = 0; axis < 3; axis++) {
      float toLow = (low.get(axis) - origin.get(axis)) * inverse.get(axis);
      float toHigh = (high.get(axis) - origin.get(axis)) * inverse.get(axis);
      boolean back = inverse.get(axis) < 0;
      // A ray in the plane of a face gives NaN, which these comparisons pass over.
      enters = larger(back ? toHigh : toLow, enters);
      float far = back ? toLow : toHigh;
      leaves = far < leaves ? far : leaves;
    }
    // Without this slack, rounding would let a ray slip between two boxes that touch.
    enters *= 1 - 0x1p-19f;
    return enters <= leaves ? enters : Float.POSITIVE_INFINITY;
  }

  /** One instruction, unlike {@link Math#max}. It gives {@code b} if either is NaN. */
  private static float larger(float a, float b) {
    return a > b ? a : b;
  }
}
