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
 */
record Space<V>(Kind kind, @Nullable Vec3 period) {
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
    return new Space<>(isPlane ? Kind.PLANE : Kind.VOLUME, sides);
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

  /** The image of a point that lies from 0 to the period, both included. */
  Vec3 home(V point) {
    Vec3 p = lift(point);
    if (period == null) {
      return p;
    }
    float z = kind == Kind.PLANE ? 0 : wrap(p.z(), period.z());
    return new Vec3(wrap(p.x(), period.x()), wrap(p.y(), period.y()), z);
  }

  private static float wrap(float x, float side) {
    if (side == 0 || (x >= 0 && x <= side) || Float.isInfinite(x)) {
      return x;
    }
    float rest = x % side;
    return rest < 0 ? rest + side : rest;
  }

  /** The shortest image of the offset between two points that are at {@link #home}. */
  Vec3 shortest(Vec3 offset) {
    return period == null
        ? offset
        : new Vec3(
            shortest(offset.x(), period.x()),
            shortest(offset.y(), period.y()),
            shortest(offset.z(), period.z()));
  }

  private static float shortest(float offset, float side) {
    return 2 * offset > side ? offset - side : 2 * offset < -side ? offset + side : offset;
  }

  /** No more than the squared {@link #shortest} offset from a point to any in a box. */
  float distanceSquared(Aabb box, Vec3 point) {
    Vec3 gap = box.gap(point);
    if (period != null) {
      // The other way round, the farthest part of the box is the nearest.
      Vec3 around = period.sub(box.high().sub(point).max(point.sub(box.low()))).abs();
      gap = gap.min(around);
    }
    return lengthSquared(gap);
  }
}
