package dev.weft.examples;

import static dev.weft.examples.Fluid.TANK;
import static dev.weft.math.Maths.clamp;
import static dev.weft.math.Maths.exp;
import static dev.weft.math.Maths.fract;
import static dev.weft.math.Maths.isInf;
import static dev.weft.math.Maths.max;
import static dev.weft.math.Maths.min;
import static dev.weft.math.Maths.pow;
import static dev.weft.math.Maths.smoothstep;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.examples.Fluid.Particle;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.view.Camera;

/** Draws a fluid as water in a glass tank: its body by ray tracing, and its spray drop by drop. */
final class WaterRenderer {
  private static final int RAYS = 3;

  /** The seconds of motion that a drop is smeared over. */
  private static final float SHUTTER = 0.008f;

  private static final Vec3 STEEL = vec3(0.8f, 0.9f, 0.95f);

  /** What a ray sees, and how far away the nearest water is. */
  private record Sample(Vec3 colour, float depth) {}

  private final Field<Particle> particles;
  private final WaterVolume water;
  private final Sunlight sunlight;
  private final Field<Sample> samples;
  private final Field<Float> spray;
  private final Field<Vec3> image;

  WaterRenderer(Device device, Fluid fluid, int width, int height) {
    particles = fluid.particles();
    water = new WaterVolume(device, particles);
    sunlight = new Sunlight(device);
    samples = device.field(Sample.class, height, width);
    spray = device.field(Float.class, height, width);
    image = device.field(Vec3.class, height, width);
  }

  Field<Vec3> draw(Camera camera) {
    water.update();
    sunlight.shineThrough(water);
    samples.forEach((row, column) -> samples.set(row, column, average(camera, vec2(row, column))));
    spray.fill(0f);
    particles.forEach(p -> drawDrop(camera, p));
    image.forEach((row, column) -> compose(camera, row, column));
    return image;
  }

  /** Water has sharp edges and glints, so a pixel that shows some takes more than one ray. */
  private Sample average(Camera camera, Vec2 pixel) {
    Vec3 sum = Vec3.ZERO;
    float depth = Float.POSITIVE_INFINITY;
    int rays = 0;
    do {
      Sample sample = look(camera, pixel.add(vec2(rays - 1, (rays + 1) % RAYS - 1).div(RAYS)));
      // Uncapped, one ray that finds the sun would outweigh the others.
      sum = sum.add(sample.colour().min(2.5f));
      depth = min(depth, sample.depth());
      rays++;
    } while (rays < RAYS && !isInf(depth));
    return new Sample(sum.div(rays), depth);
  }

  private Sample look(Camera camera, Vec2 pixel) {
    LightPath path = LightPath.trace(new Ray(camera.eye(), camera.direction(pixel)), water);
    Vec3 beyond;
    if (path.endsOnFloor()) {
      Vec2 place = path.placeOnFloor();
      beyond = Scenery.floor(place, sunlight.at(place), place.distance(camera.eye().xz()));
    } else {
      beyond = Scenery.sky(path.exit().direction());
    }
    return new Sample(path.glow().add(path.transmitted().mul(beyond)), path.depth());
  }

  /** Draws a particle that is frothy, or too alone to be part of the surface, as a short streak. */
  private void drawDrop(Camera camera, int p) {
    Particle drop = particles.get(p);
    float alone = 1 - smoothstep(0.1f, 0.4f, water.densityAt(drop.position()));
    // Equal drops would look like snow, so a few are large and most are mist.
    float size = 0.15f + pow(fract(p * 0.618034f), 6);
    float white = size * max(0.18f * alone, 0.45f * water.froth(p));
    if (white < 0.004f) {
      return;
    }
    for (int moment = 0; moment < 6; moment++) {
      Vec3 position = drop.position().sub(drop.velocity().mul(moment * SHUTTER / 6));
      Bilinear.forEach(
          spray,
          camera.project(position),
          (pixel, weight) -> {
            float submerged = max(position.distance(camera.eye()) - samples.get(pixel).depth(), 0);
            spray.add(pixel, white * weight * exp(-6 * submerged));
          });
    }
  }

  private void compose(Camera camera, int row, int column) {
    Sample sample = samples.get(row, column);
    Vec3 colour = LightPath.FOAM.mix(sample.colour(), exp(-spray.get(row, column)));
    colour = colour.mix(STEEL, 0.4f * edgeCover(camera, vec2(row, column), sample.depth()));
    image.set(row, column, develop(colour));
  }

  /** How much of a pixel the tank's twelve edges cover, leaving out those behind the water. */
  private static float edgeCover(Camera camera, Vec2 pixel, float depth) {
    Ray ray = new Ray(camera.eye(), camera.direction(pixel));
    float cover = 0;
    for (int edge = 0; edge < 12; edge++) {
      int axis = edge / 4;
      Vec3 along = Vec3.ZERO.with(axis, 1);
      Vec3 start = along.zxy().mul(edge & 1).add(along.yzx().mul(edge >> 1 & 1)).mul(TANK);
      // The point of the edge that is nearest to the ray.
      Vec3 across = along.sub(ray.direction().mul(ray.direction().dot(along)));
      float s = ray.origin().sub(start).dot(across) / across.dot(along);
      Vec3 nearest = start.add(along.mul(clamp(s, 0, TANK.get(axis)))).sub(ray.origin());
      float distance = nearest.length();
      float pixels = nearest.cross(ray.direction()).length() / distance * camera.focalLength();
      if (distance < depth + 0.03f) {
        cover = max(cover, 1 - smoothstep(0.2f, 1.4f, pixels));
      }
    }
    return cover;
  }

  /** From light to a screen colour, with a shoulder so that highlights fade to white. */
  private static Vec3 develop(Vec3 light) {
    return pow(light.div(sqrt(light.mul(light).add(0.45f))), 1 / 2f);
  }
}
