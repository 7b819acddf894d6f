package dev.weft.examples;

import static dev.weft.examples.Fluid.TANK;
import static dev.weft.math.Maths.abs;
import static dev.weft.math.Maths.max;
import static dev.weft.math.Maths.min;
import static dev.weft.math.Maths.mix;
import static dev.weft.math.Maths.round;
import static dev.weft.math.Maths.smoothstep;
import static dev.weft.math.Maths.step;
import static dev.weft.math.Maths.vec2;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.examples.Fluid.Particle;
import dev.weft.math.IVec3;
import dev.weft.math.Index;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;

/** The particles as a smooth body that rays can meet: a blurred density, cut at one level. */
final class WaterVolume {
  private static final float VOXEL = 1 / 60f;
  private static final IVec3 SHAPE = round(TANK.div(VOXEL)).toInt();

  /** Under a half, which would be true to the volume, so that thin sheets stay visible. */
  private static final float SURFACE = 0.36f;

  private final Field<Particle> particles;

  /** How white each particle is, from 0 to 1. */
  private final Field<Float> froth;

  /** The density of water in x, and of froth in y. */
  private final Field<Vec2> voxels;

  private final Field<Vec2> scratch;

  WaterVolume(Device device, Field<Particle> particles) {
    this.particles = particles;
    froth = device.field(Float.class, particles.shape());
    voxels = device.field(Vec2.class, SHAPE);
    scratch = device.field(Vec2.class, SHAPE);
  }

  /**
   * Catches up with the particles. Call it once a frame, since that is the pace at which froth
   * clears.
   */
  void update() {
    // Water turns white where it is fast and thin, and takes a while to clear.
    particles.forEach(
        p -> {
          Particle particle = particles.get(p);
          float fast = smoothstep(0.8f, 3, particle.velocity().length());
          float thin = 1 - smoothstep(0.35f, 0.75f, particle.density());
          froth.set(p, max(0.93f * froth.get(p), fast * thin));
        });
    splat();
    for (int axis = 0; axis < 3; axis++) {
      IVec3 step = IVec3.ZERO.with(axis, 1);
      blur(voxels, scratch, step);
      blur(scratch, voxels, step);
    }
  }

  float froth(int particle) {
    return froth.get(particle);
  }

  float densityAt(Vec3 point) {
    return sample(point).x();
  }

  float frothAt(Vec3 point) {
    return sample(point).y();
  }

  /** How far a ray goes until it enters the water, or leaves it; infinity if it never enters. */
  float nextSurface(Ray ray, boolean inside) {
    Ray.Span span = ray.within(TANK);
    float side = inside ? -1 : 1;
    float t = span.from();
    float lastT = t;
    float lastGap = 0;
    while (lastT < span.to()) {
      float gap = side * (SURFACE - roughDensityAt(ray.at(t)));
      if (gap < 0 && t > 0) {
        return mix(lastT, t, lastGap / (lastGap - gap));
      }
      lastT = t;
      lastGap = max(gap, 0);
      t = min(t + VOXEL * (0.7f + 5 * lastGap), span.to());
    }
    return inside ? span.to() : Float.POSITIVE_INFINITY;
  }

  /** The direction out of the water at a point on its surface, which is flat against the glass. */
  Vec3 normalAt(Vec3 point) {
    Vec3 glass = step(-1e-4f, point.sub(TANK)).sub(step(-1e-4f, point.neg()));
    if (glass.lengthSquared() > 0) {
      return glass.normalize();
    }
    Vec3 slope = Vec3.ZERO;
    for (int axis = 0; axis < 3; axis++) {
      Vec3 h = Vec3.ZERO.with(axis, VOXEL);
      slope = slope.with(axis, densityAt(point.sub(h)) - densityAt(point.add(h)));
    }
    return slope.normalizeOr(Vec3.UNIT_Y);
  }

  private void splat() {
    float share = Fluid.COLUMN.div(VOXEL).product() / particles.size(0);
    IVec3 last = SHAPE.sub(1);
    voxels.fill(Vec2.ZERO);
    particles.forEach(
        p -> {
          Stencil stencil = Stencil.around(particles.get(p).position().sub(VOXEL / 2), VOXEL);
          Vec2 amount = vec2(1, froth.get(p)).mul(share);
          stencil.forEach(
              (voxel, _, weight) -> voxels.add(voxel.clamp(IVec3.ZERO, last), amount.mul(weight)));
        });
  }

  private static void blur(Field<Vec2> from, Field<Vec2> to, Index step) {
    to.forEachIndex(
        at -> {
          Vec2 around = from.getClamped(at.sub(step)).add(from.getClamped(at.add(step)));
          to.set(at, from.get(at).add(around).div(3));
        });
  }

  /** Away from the surface, one voxel says enough, and is cheaper to read than eight. */
  private float roughDensityAt(Vec3 point) {
    float nearest = voxels.getClamped(point.mul(1 / VOXEL).toInt()).x();
    return abs(nearest - SURFACE) > 0.32f ? nearest : densityAt(point);
  }

  private Vec2 sample(Vec3 point) {
    return voxels.sample(point.mul(1 / VOXEL).sub(0.5f));
  }
}
