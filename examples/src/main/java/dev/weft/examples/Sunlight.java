package dev.weft.examples;

import static dev.weft.examples.Scenery.SUN;
import static dev.weft.math.Maths.abs;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec2;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/**
 * A map of the sunlight on the floor. Rays from the sun are followed through the water and counted
 * where they land, which gives both the shadow and the bright caustics within it.
 */
final class Sunlight {
  private static final float TEXEL = 1 / 80f;
  private static final Vec2 FROM = vec2(-1.2f, -0.3f);
  private static final Vec2 TO = vec2(3.2f, 2.5f);

  private final Field<Vec3> landed;
  private final Field<Vec3> map;

  Sunlight(Device device) {
    IVec2 shape = TO.sub(FROM).div(TEXEL).toInt();
    landed = device.field(Vec3.class, shape);
    map = device.field(Vec3.class, shape);
  }

  void shineThrough(WaterVolume water) {
    landed.fill(Vec3.ZERO);
    map.forEach((i, j) -> shoot(vec2(i, j).mul(TEXEL).add(FROM), water));
    map.forEach(this::blur);
  }

  /** The sunlight at an x and z, where 1 is the light in the open. */
  Vec3 at(Vec2 floor) {
    return map.sample(texel(floor));
  }

  private void shoot(Vec2 aim, WaterVolume water) {
    Ray ray = new Ray(vec3(aim.x(), 0, aim.y()).add(SUN.mul(3)), SUN.neg());
    LightPath path = LightPath.trace(ray, water);
    if (path.endsOnFloor()) {
      Bilinear.forEach(
          landed,
          texel(path.placeOnFloor()),
          (cell, weight) -> landed.add(cell, path.transmitted().mul(weight)));
    }
  }

  /** Softens shadows, and hides the single rays. */
  private void blur(int i, int j) {
    Vec3 sum = Vec3.ZERO;
    for (int di = -2; di <= 2; di++) {
      for (int dj = -2; dj <= 2; dj++) {
        float weight = (3 - abs(di)) * (3 - abs(dj)) / 81f;
        sum = sum.add(landed.getOr(i + di, j + dj, Vec3.ONE).mul(weight));
      }
    }
    map.set(i, j, sum);
  }

  private static Vec2 texel(Vec2 floor) {
    return floor.sub(FROM).div(TEXEL);
  }
}
