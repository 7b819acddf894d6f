package dev.weft.examples;

import static dev.weft.math.Maths.abs;
import static dev.weft.math.Maths.exp;
import static dev.weft.math.Maths.isInf;
import static dev.weft.math.Maths.mix;
import static dev.weft.math.Maths.smoothstep;
import static dev.weft.math.Maths.vec3;

import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/**
 * A ray's way through the water, which serves both for sunlight and for the camera's sight.
 *
 * @param exit the last stretch, which ends on the floor or in the sky
 * @param transmitted how much of each colour gets from one end to the other
 * @param glow the light that joins on the way: reflections, foam and the water's own colour
 * @param depth the distance to the first water
 */
record LightPath(Ray exit, Vec3 transmitted, Vec3 glow, float depth) {
  static final Vec3 FOAM = vec3(1.5f, 1.6f, 1.65f);

  private static final float REFRACTIVE_INDEX = 1.33f;
  private static final Vec3 ABSORPTION = vec3(3, 0.85f, 0.35f);
  private static final Vec3 DEEP_WATER = vec3(0.004f, 0.11f, 0.26f);
  private static final int MOST_SURFACES = 5;

  static LightPath trace(Ray ray, WaterVolume water) {
    Vec3 transmitted = Vec3.ONE;
    Vec3 glow = Vec3.ZERO;
    float depth = Float.POSITIVE_INFINITY;
    boolean inside = false;
    for (int surface = 0; surface < MOST_SURFACES; surface++) {
      float distance = water.nextSurface(ray, inside);
      if (isInf(distance)) {
        break;
      }
      depth = surface == 0 ? distance : depth;
      if (inside) {
        // The extra length tints thin sheets, which would otherwise be hard to see.
        Vec3 kept = exp(ABSORPTION.mul(-distance - 0.12f));
        glow = glow.add(transmitted.mul(Vec3.ONE.sub(kept)).mul(DEEP_WATER));
        transmitted = transmitted.mul(kept);
      }
      Vec3 point = ray.at(distance);
      if (point.y() < 1e-4f) {
        break;
      }

      Vec3 normal = water.normalAt(point).mul(inside ? -1 : 1);
      Vec3 mirrored = ray.direction().reflect(normal);
      Vec3 bent = ray.direction().refract(normal, inside ? REFRACTIVE_INDEX : 1 / REFRACTIVE_INDEX);
      if (!inside) {
        float foam = 0.35f * smoothstep(0.03f, 0.5f, water.frothAt(point));
        float reflected = fresnel(abs(normal.dot(mirrored)));
        glow = glow.add(transmitted.mul(Scenery.sky(mirrored).mul(reflected).mix(FOAM, foam)));
        transmitted = transmitted.mul((1 - reflected) * (1 - foam));
      }
      // At a shallow angle, light cannot leave the water.
      boolean crosses = bent.lengthSquared() > 0;
      inside ^= crosses;
      ray = new Ray(point.add(normal.mul(crosses ? -1e-3f : 1e-3f)), crosses ? bent : mirrored);
    }
    return new LightPath(ray, transmitted, glow, depth);
  }

  boolean endsOnFloor() {
    return exit.direction().y() < -1e-3f;
  }

  float distanceToFloor() {
    return -exit.origin().y() / exit.direction().y();
  }

  /** The x and z of the end. */
  Vec2 placeOnFloor() {
    return exit.at(distanceToFloor()).xz();
  }

  /** Schlick's approximation. Head on, it reflects 3% for water's 2%, to show the waves. */
  private static float fresnel(float cosine) {
    float c = 1 - cosine;
    return mix(0.03f, 1, c * c * c * c * c);
  }
}
