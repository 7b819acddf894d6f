package dev.weft.examples;

import dev.weft.math.Vec3;

/** A half line, whose direction has length 1. */
record Ray(Vec3 origin, Vec3 direction) {
  /** Distances along a ray. There are none if {@code from} is beyond {@code to}. */
  record Span(float from, float to) {}

  Vec3 at(float distance) {
    return origin.add(direction.mul(distance));
  }

  /** The part of this ray in the box from zero to {@code corner}. */
  Span within(Vec3 corner) {
    Vec3 a = origin.neg().div(direction);
    Vec3 b = corner.sub(origin).div(direction);
    return new Span(Math.max(a.min(b).maxComponent(), 0), a.max(b).minComponent());
  }
}
