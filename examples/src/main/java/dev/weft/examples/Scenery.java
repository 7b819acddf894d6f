package dev.weft.examples;

import static dev.weft.math.Maths.PI;
import static dev.weft.math.Maths.abs;
import static dev.weft.math.Maths.clamp;
import static dev.weft.math.Maths.exp;
import static dev.weft.math.Maths.max;
import static dev.weft.math.Maths.round;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.smoothstep;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec3;

import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/** What surrounds the water: a sky with a sun, and a tiled floor. Colours are linear. */
final class Scenery {
  /** The direction to the sun, which is behind the tank so that waves glint. */
  static final Vec3 SUN = vec3(0.42f, 0.78f, -0.5f).normalize();

  private static final Vec3 SUNLIGHT = vec3(0.95f, 0.86f, 0.72f);
  private static final Vec3 SKYLIGHT = vec3(0.36f, 0.43f, 0.54f);
  private static final Vec3 HAZE = vec3(0.7f, 1, 1.35f);
  private static final Vec3 DISTANCE = vec3(0.02f, 0.035f, 0.065f);
  private static final float TILE = 0.2f;

  private Scenery() {}

  static Vec3 sky(Vec3 direction) {
    Vec3 blue = HAZE.mix(vec3(0.2f, 0.55f, 1.3f), sqrt(max(direction.y(), 0)));
    // Clouds give the waves something to reflect.
    Vec2 overhead = direction.xz().div(abs(direction.y()) + 0.3f);
    float billow =
        sin(3 * overhead.x() + 1.5f * sin(2.3f * overhead.y())) * sin(2.6f * overhead.y());
    float cloud = smoothstep(0.1f, 0.8f, billow) * smoothstep(0, 0.3f, direction.y());
    float offSun = direction.dot(SUN) - 1;
    float glare = 120 * exp(500 * offSun) + 3 * exp(14 * offSun);
    return blue.mix(vec3(2.6f, 3, 3.3f), cloud).add(SUNLIGHT.mul(glare));
  }

  /** The floor as seen from a distance, given how much of the sun reaches it. */
  static Vec3 floor(Vec2 place, Vec3 sun, float distance) {
    Vec2 tiles = place.div(TILE);
    float blur = 0.015f + 0.0012f * distance * distance;
    Vec2 toEdge = tiles.sub(round(tiles)).abs();
    float joint = 1 - smoothstep(0.02f - blur, 0.02f + blur, toEdge.minComponent());
    float checker = clamp(sin(PI * tiles.x()) * sin(PI * tiles.y()) / (3 * blur), -1, 1);
    float detail = exp(-4 * blur);
    Vec3 paint = vec3(0.27f, 0.26f, 0.25f).mul(1 + detail * (0.25f * checker - 0.6f * joint));
    return paint.mul(SKYLIGHT.add(SUNLIGHT.mul(sun))).mix(DISTANCE, smoothstep(4, 10, distance));
  }
}
