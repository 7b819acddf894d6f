package dev.weft.view;

import dev.weft.math.Vec3;

/** Coloured places on the host. One that is not finite stands for a point that is not there. */
final class Points {
  /** Four for each point: x, y, z and 0xRRGGBB, which a float holds exactly. */
  private final float[] floats;

  private final int count;

  Points(float[] floats, int count) {
    this.floats = floats;
    this.count = count;
  }

  static Points of(Vec3 colour, Vec3... places) {
    var points = new Points(new float[4 * places.length], places.length);
    int rgb = Colours.pack(colour);
    for (int n = 0; n < places.length; n++) {
      points.set(n, places[n], rgb);
    }
    return points;
  }

  int count() {
    return count;
  }

  Vec3 place(int n) {
    return new Vec3(floats[4 * n], floats[4 * n + 1], floats[4 * n + 2]);
  }

  int colour(int n) {
    return (int) floats[4 * n + 3];
  }

  void set(int n, Vec3 place, int colour) {
    floats[4 * n] = place.x();
    floats[4 * n + 1] = place.y();
    floats[4 * n + 2] = place.z();
    floats[4 * n + 3] = colour;
  }
}
