package dev.weft;

import dev.weft.Field.Blend;
import dev.weft.math.DVec2;
import dev.weft.math.DVec3;
import dev.weft.math.DVec4;
import dev.weft.math.Maths;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;

/** {@link Field#sample}, in Java that both the host and kernels run. */
final class Interpolation {
  /** The cells on either side of a coordinate, and how far it lies towards the second. */
  private record Between(int low, int high, float share) {
    static Between on(Domain domain, int axis, float coordinate) {
      int first = domain.origin(axis);
      int last = first + (domain.size(axis) - 1);
      float inside = Maths.clamp(coordinate, (float) first, (float) last);
      float floor = Maths.floor(inside);
      // Clamped again, for NaN and for ends that a float cannot hold.
      int low = Math.max(Math.min((int) floor, last), first);
      return new Between(low, low < last ? low + 1 : low, inside - floor);
    }
  }

  private Interpolation() {}

  static <T> T bilinear(Field<T> field, Vec2 place, Blend<T> blend) {
    Ranks.require(field, 2, "Sampling at a Vec2");
    Between x = Between.on(field, 0, place.x());
    Between y = Between.on(field, 1, place.y());
    return blend.mix(
        blend.mix(field.get(x.low, y.low), field.get(x.low, y.high), y.share),
        blend.mix(field.get(x.high, y.low), field.get(x.high, y.high), y.share),
        x.share);
  }

  static <T> T trilinear(Field<T> field, Vec3 place, Blend<T> blend) {
    Ranks.require(field, 3, "Sampling at a Vec3");
    Between x = Between.on(field, 0, place.x());
    Between y = Between.on(field, 1, place.y());
    Between z = Between.on(field, 2, place.z());
    return blend.mix(plane(field, x.low, y, z, blend), plane(field, x.high, y, z, blend), x.share);
  }

  private static <T> T plane(Field<T> field, int i, Between y, Between z, Blend<T> blend) {
    return blend.mix(
        blend.mix(field.get(i, y.low, z.low), field.get(i, y.low, z.high), z.share),
        blend.mix(field.get(i, y.high, z.low), field.get(i, y.high, z.high), z.share),
        y.share);
  }

  // Each case gives back the class that it was given. A kernel keeps only the one that applies.
  @SuppressWarnings("unchecked")
  static <T> T mix(T from, T to, float share) {
    Object mixed =
        switch (from) {
          case Float a -> Float.valueOf(Maths.mix(a, (Float) to, share));
          case Double a -> Double.valueOf(Maths.mix(a, (Double) to, (double) share));
          case Vec2 a -> a.mix((Vec2) to, share);
          case Vec3 a -> a.mix((Vec3) to, share);
          case Vec4 a -> a.mix((Vec4) to, share);
          case DVec2 a -> a.mix((DVec2) to, share);
          case DVec3 a -> a.mix((DVec3) to, share);
          case DVec4 a -> a.mix((DVec4) to, share);
          default ->
              throw new IllegalArgumentException(
                  "Only Float, Double and their vectors blend by themselves; give sample a Blend");
        };
    return (T) mixed;
  }
}
