package dev.weft.geometry;

import dev.weft.Field;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import org.jspecify.annotations.Nullable;

/**
 * Where points of type {@code V} live. The plane is treated as space at z = 0. A kernel is compiled
 * for the kind and for whether the period is null, so what does not apply costs nothing.
 *
 * @param period null if no axis repeats; otherwise 0 on each axis that does not
 * @param half half the period, or infinity on each axis that does not repeat
 */
record Space<V>(Kind kind, @Nullable Vec3 period, Vec3 half) {
  enum Kind {
    PLANE,
    VOLUME
  }

  static <V> Space<V> of(Field<V> points, @Nullable V period) {
    boolean isPlane = points.type().equals(Vec2.class);
    if (!isPlane && !points.type().equals(Vec3.class)) {
      throw new IllegalArgumentException(
          "Points must be Vec2 or Vec3, not " + points.type().getSimpleName());
    }
    Vec3 sides = period == null ? null : lift(period);
    if (sides != null && !(sides.isFinite() && sides.minComponent() >= 0)) {
      throw new IllegalArgumentException(
          "A period must be finite and positive, or 0 on an axis that does not repeat, not "
              + period);
    }
    Vec3 all = sides == null ? Vec3.ZERO : sides;
    Vec3 half = new Vec3(half(all.x()), half(all.y()), half(all.z()));
    return new Space<>(isPlane ? Kind.PLANE : Kind.VOLUME, sides, half);
  }

  private static float half(float side) {
    return side == 0 ? Float.POSITIVE_INFINITY : side / 2;
  }

  static Vec3 lift(Object point) {
    return point instanceof Vec2(float x, float y) ? new Vec3(x, y, 0) : (Vec3) point;
  }

  @SuppressWarnings("unchecked") // The kind was chosen by V's class.
  V lower(Vec3 point) {
    return (V) (kind == Kind.PLANE ? point.xy() : point);
  }

  float lengthSquared(Vec3 offset) {
    return kind == Kind.PLANE ? offset.xy().lengthSquared() : offset.lengthSquared();
  }

  /**
   * The image of a point that lies within half a period of 0. That image is always a float, whereas
   * the one from 0 to the period would round a small negative coordinate.
   */
  Vec3 home(V point) {
    Vec3 p = lift(point);
    if (period == null) {
      return p;
    }
    float z = kind == Kind.PLANE ? 0 : wrap(p.z(), period.z());
    return new Vec3(wrap(p.x(), period.x()), wrap(p.y(), period.y()), z);
  }

  private static float wrap(float x, float side) {
    if (side == 0 || Float.isInfinite(x)) {
      return x;
    }
    float rest = Math.abs(x) <= side ? x : x % side;
    return 2 * rest > side ? rest - side : 2 * rest < -side ? rest + side : rest;
  }

  /** The shortest offset between two points that are at {@link #home}. */
  Vec3 shortest(Vec3 from, Vec3 to) {
    if (period == null) {
      return to.sub(from);
    }
    Vec3 plain = to.sub(from);
    return across(
        from,
        to,
        new Vec3(
            halfShift(plain.x(), half.x()),
            halfShift(plain.y(), half.y()),
            halfShift(plain.z(), half.z())));
  }

  private static float halfShift(float offset, float half) {
    return offset > half ? -half : offset < -half ? half : 0;
  }

  /**
   * The offset to the image of a point that is twice {@code halfShift} away. Each end is measured
   * from its own edge of the period, which is exact within a quarter of a period. So only the
   * offset is rounded, and the offsets between two points are exact opposites.
   */
  static Vec3 across(Vec3 from, Vec3 to, Vec3 halfShift) {
    return to.add(halfShift).sub(from.sub(halfShift));
  }

  /** No more than the squared {@link #shortest} offset from a point to any in a box. */
  float distanceSquared(Aabb box, Vec3 point) {
    Vec3 gap = box.gap(point);
    if (period != null) {
      // The other way round, the farthest part of the box is the nearest.
      gap = gap.min(across(point, box.low(), half).min(across(box.high(), point, half)));
    }
    return lengthSquared(gap);
  }
}
