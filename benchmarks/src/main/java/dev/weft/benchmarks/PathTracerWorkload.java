package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.weighted;
import static dev.weft.math.Maths.cos;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.benchmarks.SphereCloud.Box;
import dev.weft.benchmarks.SphereCloud.Material;
import dev.weft.benchmarks.SphereCloud.Sphere;
import dev.weft.math.Vec3;

/** A path tracer, which adds one sample to each pixel in a step. */
final class PathTracerWorkload {
  private static final int BOUNCES = 5;
  private static final float NEAR = 1e-2f;
  private static final float FAR = 1e9f;

  private final Field<Sphere> spheres;
  private final Field<Box> boxes;
  private final Field<Vec3> image;
  private int frame;

  private PathTracerWorkload(Device device, SphereCloud scene, int n) {
    spheres = device.field(Sphere.class, scene.spheres().size());
    boxes = device.field(Box.class, scene.boxes().size());
    image = device.field(Vec3.class, n, n);
    spheres.copyFrom(scene.spheres());
    boxes.copyFrom(scene.boxes());
  }

  /** A generator of its own, so that every peer can trace the same paths. */
  private static final class Dice {
    private int state;

    Dice(int seed) {
      state = Data.scramble(seed);
    }

    float next() {
      return (Data.scramble(state++) >>> 8) / 16777216f;
    }

    Vec3 direction() {
      float z = 2 * next() - 1, angle = (float) Math.TAU * next(), r = sqrt(1 - z * z);
      return vec3(r * cos(angle), r * sin(angle), z);
    }
  }

  /** The sphere is -1 for a miss. */
  private record Hit(int sphere, float distance) {}

  private static float distanceTo(Sphere sphere, Vec3 origin, Vec3 ray) {
    Vec3 offset = sphere.centre().sub(origin);
    float middle = offset.dot(ray);
    float square = sphere.radius() * sphere.radius() - offset.sub(ray.mul(middle)).lengthSquared();
    if (square < 0) return FAR;
    float half = sqrt(square), t = middle - half > NEAR ? middle - half : middle + half;
    return t > NEAR ? t : FAR;
  }

  private Hit nearest(Vec3 origin, Vec3 ray) {
    Vec3 inverse = Vec3.ONE.div(ray);
    Hit best = new Hit(-1, FAR);
    int[] stack = new int[16];
    int top = 0;
    stack[top++] = 0;
    while (top > 0) {
      Box box = boxes.get(stack[--top]);
      Vec3 a = box.low().sub(origin).mul(inverse), b = box.high().sub(origin).mul(inverse);
      float enter = Math.max(a.min(b).maxComponent(), 0);
      if (enter > Math.min(a.max(b).minComponent(), best.distance)) continue;
      if (box.count() == 0) {
        stack[top++] = box.first() + 1;
        stack[top++] = box.first();
      }
      for (int s = box.first(); s < box.first() + box.count(); s++) {
        float t = distanceTo(spheres.get(s), origin, ray);
        if (t < best.distance) best = new Hit(s, t);
      }
    }
    return best;
  }

  private static Vec3 throughGlass(Vec3 ray, Vec3 normal) {
    boolean entering = ray.dot(normal) < 0;
    Vec3 bent = entering ? ray.refract(normal, 1 / 1.5f) : ray.refract(normal.neg(), 1.5f);
    return bent.lengthSquared() > 0 ? bent : ray.reflect(normal);
  }

  private Vec3 radiance(Vec3 origin, Vec3 ray, Dice dice) {
    Vec3 filter = Vec3.ONE;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
      Hit hit = nearest(origin, ray);
      if (hit.sphere < 0) return filter.mul(0.6f + 0.4f * ray.y());
      Sphere sphere = spheres.get(hit.sphere);
      filter = filter.mul(sphere.colour());
      if (sphere.material() == Material.LAMP) return filter.mul(2);
      origin = origin.add(ray.mul(hit.distance));
      Vec3 normal = origin.sub(sphere.centre()).normalize();
      Vec3 onward =
          switch (sphere.material()) {
            case MATTE -> normal.add(dice.direction().mul(0.999f));
            case METAL -> ray.reflect(normal).add(dice.direction().mul(0.1f));
            default -> throughGlass(ray, normal);
          };
      ray = onward.normalize();
    }
    return Vec3.ZERO;
  }

  private void render() {
    int n = image.size(0);
    image.forEach(
        (i, j) -> {
          Dice dice = new Dice((frame * n + i) * n + j);
          Vec3 ray = vec3((i + dice.next()) / n - 0.5f, (j + dice.next()) / n - 0.5f, 1);
          image.add(i, j, radiance(vec3(0, 0, -10), ray.normalize(), dice));
        });
    frame++;
  }

  static Run pathtrace(Device device, WorkloadSize size) {
    SphereCloud scene = SphereCloud.random(size.pick(60, 1000), 1f / size.pick(2, 5));
    var tracer = new PathTracerWorkload(device, scene, size.side(40, 256));
    return new Run(size.pick(3, 10), tracer::render, () -> weighted(tracer.image.toDoubles()));
  }
}
