package dev.weft.examples;

import static dev.weft.math.Maths.cos;
import static dev.weft.math.Maths.max;
import static dev.weft.math.Maths.pow;
import static dev.weft.math.Maths.randomFloat;
import static dev.weft.math.Maths.randomGaussian;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.smoothstep;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static java.util.Comparator.comparingDouble;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Vec3;
import dev.weft.view.Camera;
import dev.weft.view.Viewer;
import java.util.ArrayList;
import java.util.List;

/**
 * A path tracer, whose picture clears for as long as the camera is still. Drag to move it.
 *
 * <p>Fields hold your own records and enums, and kernels call their methods at no cost. The host
 * builds a bounding volume hierarchy with streams and recursion, and a kernel walks it.
 */
final class PathTracer {
  private static final int PATHS_PER_FRAME = 2;
  private static final int MOST_BOUNCES = 8;
  private static final Vec3 SUN = vec3(-0.7f, 0.55f, 0.3f).normalize();

  enum Material {
    MATTE,
    METAL,
    GLASS
  }

  record Sphere(Vec3 centre, float radius, Material material, Vec3 colour) {
    /** How far a ray goes to meet this sphere; infinity if it misses. */
    float distance(Vec3 from, Vec3 direction) {
      float closest = centre.sub(from).dot(direction);
      float half = sqrt(radius * radius - from.add(direction.mul(closest)).distanceSquared(centre));
      float distance = closest - half > 1e-3f ? closest - half : closest + half;
      return distance > 1e-3f ? distance : Float.POSITIVE_INFINITY;
    }

    Vec3 bounce(Vec3 point, Vec3 direction) {
      Vec3 normal = point.sub(centre).normalize();
      Vec3 random = vec3(randomGaussian(), randomGaussian(), randomGaussian()).normalizeOr(normal);
      return switch (material) {
        case MATTE -> normal.add(random).normalizeOr(normal);
        case METAL -> direction.reflect(normal).add(random.mul(0.04f)).normalize();
        case GLASS -> {
          boolean entering = direction.dot(normal) < 0;
          Vec3 facing = entering ? normal : normal.neg();
          Vec3 bent = direction.refract(facing, entering ? 1 / 1.5f : 1.5f);
          float reflected = 0.04f + 0.96f * pow(max(1 + direction.dot(facing), 0), 5);
          boolean crosses = bent.lengthSquared() > 0 && randomFloat() > reflected;
          yield crosses ? bent : direction.reflect(facing);
        }
      };
    }
  }

  /**
   * A box of the hierarchy. The boxes inside it come straight after it, so a walk needs no stack.
   *
   * @param boxes how many it holds, itself included; the sphere counts only if this is 1
   */
  record Box(Vec3 low, Vec3 high, int boxes, Sphere sphere) {
    boolean isMet(Vec3 from, Vec3 inverseDirection, float within) {
      Vec3 a = low.sub(from).mul(inverseDirection);
      Vec3 b = high.sub(from).mul(inverseDirection);
      float enters = max(a.min(b).maxComponent(), 0);
      return enters <= a.max(b).minComponent() && enters < within;
    }
  }

  record Hit(float distance, int box) {}

  private final Field<Box> boxes;

  PathTracer(Device device, List<Sphere> spheres) {
    List<Box> hierarchy = hierarchy(spheres);
    boxes = device.field(Box.class, hierarchy.size());
    boxes.copyFrom(hierarchy);
  }

  static void run(Device device, Viewer ui) {
    var tracer = new PathTracer(device, spiral());
    Field<Vec3> light = device.field(Vec3.class, ui.height(), ui.width());
    Field<Vec3> image = device.field(Vec3.class, ui.height(), ui.width());
    Camera last = null;
    int paths = 0;
    while (ui.nextFrame()) {
      Camera camera = ui.orbit(vec3(0, 3.4f, 8), vec3(0, 0.3f, 0));
      if (!camera.equals(last)) {
        last = camera;
        paths = 0;
        light.fill(Vec3.ZERO);
      }
      paths += PATHS_PER_FRAME;
      for (int n = 0; n < PATHS_PER_FRAME; n++) {
        light.forEach2(
            pixel -> {
              Vec3 direction =
                  camera.direction(
                      pixel.toFloat().add(vec2(randomFloat(), randomFloat())).sub(0.5f));
              light.add(pixel, tracer.trace(camera.eye(), direction));
            });
      }
      float exposure = ui.slider("exposure", 0.2f, 3, 1) / paths;
      image.forEach2(pixel -> image.set(pixel, pow(light.get(pixel).mul(exposure), 1 / 2.2f)));
      ui.image(image);
      ui.text(paths + " paths a pixel");
    }
  }

  /** Splits the spheres in half along their longest extent, again and again. */
  private static List<Box> hierarchy(List<Sphere> spheres) {
    Vec3 low = spheres.stream().map(s -> s.centre.sub(s.radius)).reduce(Vec3::min).orElseThrow();
    Vec3 high = spheres.stream().map(s -> s.centre.add(s.radius)).reduce(Vec3::max).orElseThrow();
    int count = spheres.size();
    List<Box> boxes = new ArrayList<>();
    boxes.add(new Box(low, high, 2 * count - 1, spheres.getFirst()));
    if (count > 1) {
      Vec3 size = high.sub(low);
      int axis = size.x() == size.maxComponent() ? 0 : size.y() > size.z() ? 1 : 2;
      List<Sphere> sorted =
          spheres.stream().sorted(comparingDouble(s -> s.centre.get(axis))).toList();
      boxes.addAll(hierarchy(sorted.subList(0, count / 2)));
      boxes.addAll(hierarchy(sorted.subList(count / 2, count)));
    }
    return boxes;
  }

  Hit nearest(Vec3 from, Vec3 direction) {
    Vec3 inverse = Vec3.ONE.div(direction);
    var nearest = new Hit(Float.POSITIVE_INFINITY, -1);
    for (int n = 0; n < boxes.size(0); ) {
      Box box = boxes.get(n);
      boolean met = box.isMet(from, inverse, nearest.distance);
      if (met && box.boxes == 1) {
        float distance = box.sphere.distance(from, direction);
        nearest = distance < nearest.distance ? new Hit(distance, n) : nearest;
      }
      n += met ? 1 : box.boxes;
    }
    return nearest;
  }

  /** The light that comes back along one random path. */
  private Vec3 trace(Vec3 from, Vec3 direction) {
    Vec3 tint = Vec3.ONE;
    for (int bounce = 0; bounce < MOST_BOUNCES; bounce++) {
      Hit hit = nearest(from, direction);
      if (hit.box < 0) {
        Vec3 sky = vec3(0.6f, 0.62f, 0.66f).mix(vec3(0.16f, 0.28f, 0.55f), max(direction.y(), 0));
        return tint.mul(
            sky.add(vec3(6, 5, 3.6f).mul(smoothstep(0.86f, 0.96f, direction.dot(SUN)))));
      }
      Sphere sphere = boxes.get(hit.box).sphere;
      from = from.add(direction.mul(hit.distance));
      direction = sphere.bounce(from, direction);
      tint = tint.mul(sphere.colour);
    }
    return Vec3.ZERO;
  }

  /** Beads in the pattern of a sunflower's seeds round a mirror, on top of a large globe. */
  static List<Sphere> spiral() {
    var globe = new Sphere(vec3(0, -60, 0), 60, Material.MATTE, vec3(0.55f));
    List<Sphere> spheres = new ArrayList<>(List.of(globe));
    spheres.add(new Sphere(Vec3.UNIT_Y, 1, Material.METAL, vec3(0.9f)));
    for (int n = 8; n < 160; n++) {
      Vec3 spot = vec3(cos(2.39996f * n), 0, sin(2.39996f * n)).mul(0.38f * sqrt((float) n));
      float radius = 0.29f - 0.001f * n;
      Vec3 centre = globe.centre.add(spot.sub(globe.centre).normalize().mul(60 + radius));
      Material material =
          n % 5 == 0 ? Material.GLASS : n % 5 == 3 ? Material.METAL : Material.MATTE;
      Vec3 hue = cos(vec3(0, 2.1f, 4.2f).add(0.035f * n)).mul(0.42f).add(0.46f);
      spheres.add(
          new Sphere(centre, radius, material, material == Material.GLASS ? Vec3.ONE : hue));
    }
    return spheres;
  }
}
