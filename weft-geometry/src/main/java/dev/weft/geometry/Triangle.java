package dev.weft.geometry;

import dev.weft.math.Maths;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/** Three corners, which may lie on a line or at one point. One that is not finite meets nothing. */
record Triangle(Vec3 a, Vec3 b, Vec3 c) {
  /**
   * A ray's own axes. Each corner is projected by itself, so triangles that share it agree on where
   * it lies, and no ray passes between them: see Woop, Benthin and Wald, "Watertight Ray/Triangle
   * Intersection" (2013).
   *
   * @param along gives how many times the direction a point is ahead
   */
  record Sight(Vec3 origin, Vec3 across, Vec3 up, Vec3 along) {
    static Sight of(Vec3 origin, Vec3 direction) {
      float scale = direction.abs().maxComponent();
      Vec3 d = direction.div(scale);
      Vec3 across =
          Math.abs(d.x()) > Math.abs(d.z())
              ? new Vec3(-d.y(), d.x(), 0)
              : new Vec3(0, -d.z(), d.y());
      return new Sight(origin, across, d.cross(across), d.div(d.lengthSquared() * scale));
    }

    Vec2 project(Vec3 point) {
      Vec3 offset = point.sub(origin);
      return new Vec2(offset.dot(across), offset.dot(up));
    }

    /** The weights of the corners where the ray's line meets a triangle's plane, times a factor. */
    Vec3 weights(Triangle t) {
      Vec2 a = project(t.a);
      Vec2 b = project(t.b);
      Vec2 c = project(t.c);
      return new Vec3(b.cross(c), c.cross(a), a.cross(b));
    }

    /** How many times the direction it is to a triangle; infinity or NaN if the line misses. */
    float distance(Triangle t) {
      Vec3 w = weights(t);
      boolean negative = w.x() < 0 || w.y() < 0 || w.z() < 0;
      boolean positive = w.x() > 0 || w.y() > 0 || w.z() > 0;
      if (negative == positive || !surrounds(t)) {
        return Float.POSITIVE_INFINITY;
      }
      Vec3 depths = new Vec3(depth(t.a), depth(t.b), depth(t.c));
      return w.div(w.sum()).dot(depths);
    }

    private float depth(Vec3 point) {
      return point.sub(origin).dot(along);
    }

    /** A triangle seen edge on has weights that round to zero all along the line that it is on. */
    private boolean surrounds(Triangle t) {
      Vec2 low = project(t.a).min(project(t.b)).min(project(t.c));
      Vec2 high = project(t.a).max(project(t.b)).max(project(t.c));
      return low.maxComponent() <= 0 && high.minComponent() >= 0;
    }
  }

  Aabb box() {
    return new Aabb(a.min(b).min(c), a.max(b).max(c));
  }

  /** The largest magnitude on each axis. */
  Vec3 farthest() {
    return a.abs().max(b.abs()).max(c.abs());
  }

  boolean isFinite() {
    return a.isFinite() && b.isFinite() && c.isFinite();
  }

  /** Twice the area, towards the side from which the corners run anticlockwise. */
  Vec3 areaVector() {
    return b.sub(a).cross(c.sub(a));
  }

  /** Of length 1, or zero if there is no area. */
  Vec3 normal() {
    Vec3 area = areaVector();
    float scale = area.abs().maxComponent();
    return scale > 0 ? area.div(scale).normalize() : Vec3.ZERO;
  }

  Vec3 at(Vec3 weights) {
    return a.add(fromA(weights));
  }

  private Vec3 fromA(Vec3 weights) {
    return b.sub(a).mul(weights.y()).add(c.sub(a).mul(weights.z()));
  }

  /** From a place to the point with these weights, as exact far from the origin as near it. */
  Vec3 offset(Vec3 place, Vec3 weights) {
    return a.sub(place).add(fromA(weights));
  }

  /**
   * The weights of the corners at the point closest to a place. Every candidate lies on the
   * triangle, and the best is kept, so rounding in a sliver cannot give a point that is off it.
   */
  Vec3 closest(Vec3 place) {
    float onAb = share(a, b, place);
    float onBc = share(b, c, place);
    float onCa = share(c, a, place);
    Vec3 best = nearer(place, new Vec3(1 - onAb, onAb, 0), new Vec3(0, 1 - onBc, onBc));
    best = nearer(place, best, new Vec3(onCa, 0, 1 - onCa));
    // Scaled, because the square of a small triangle's area is below the range of floats.
    Vec3 area = areaVector();
    float scale = area.abs().maxComponent();
    if (scale >= Float.MIN_NORMAL) {
      Vec3 normal = area.mul(1 / scale);
      Vec3 side = normal.cross(place.sub(a));
      float whole = normal.dot(area);
      float v = -side.dot(c.sub(a)) / whole;
      float w = side.dot(b.sub(a)) / whole;
      if (v <= 0 && w <= 0 && v + w >= -1) {
        return nearer(place, new Vec3(1 + v + w, -v, -w), best);
      }
    }
    return best;
  }

  private Vec3 nearer(Vec3 place, Vec3 one, Vec3 other) {
    return offset(place, other).lengthSquared() < offset(place, one).lengthSquared() ? other : one;
  }

  /** How far along a segment the point closest to a place lies. */
  private static float share(Vec3 from, Vec3 to, Vec3 place) {
    Vec3 edge = to.sub(from);
    float ahead = place.sub(from).dot(edge);
    float whole = edge.lengthSquared();
    return ahead <= 0 ? 0 : ahead >= whole ? 1 : ahead / whole;
  }

  /** The solid angle seen from a place, positive from behind, by Van Oosterom and Strackee. */
  float solidAngle(Vec3 place) {
    // With one side of length 1, no product has three lengths, which would soon overflow.
    Vec3 toA = a.sub(place);
    float length = toA.length();
    Vec3 p = toA.mul(1 / length);
    Vec3 q = b.sub(place);
    Vec3 r = c.sub(place);
    float lq = q.length();
    float lr = r.length();
    float cosine = lq * lr + p.dot(q) * lr + q.dot(r) + r.dot(p) * lq;
    return length == 0 ? 0 : 2 * Maths.atan2(p.dot(areaVector()), cosine);
  }
}
