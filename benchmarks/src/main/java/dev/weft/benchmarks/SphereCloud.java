package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.noise;
import static dev.weft.math.Maths.vec3;

import dev.weft.math.Vec3;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A cloud of spheres and their bounding volume hierarchy, whose root is the first box. */
record SphereCloud(List<Sphere> spheres, List<Box> boxes) {
  enum Material {
    MATTE,
    METAL,
    GLASS,
    LAMP
  }

  record Sphere(Vec3 centre, float radius, Vec3 colour, Material material) {}

  /** Holds {@code count} spheres from {@code first} on or, if none, two boxes from there on. */
  record Box(Vec3 low, Vec3 high, int first, int count) {}

  static SphereCloud random(int count, float radius) {
    float[] at = noise(3 * count, 1, 8, -4), tint = noise(3 * count, 2, 0.5f, 0.5f);
    float[] radii = noise(count, 3, radius, radius / 2);
    var scene = new SphereCloud(new ArrayList<>(), new ArrayList<>());
    for (int s = 0; s < count; s++) {
      Vec3 centre = vec3(at[3 * s], at[3 * s + 1], at[3 * s + 2]);
      Vec3 colour = vec3(tint[3 * s], tint[3 * s + 1], tint[3 * s + 2]);
      scene.spheres.add(new Sphere(centre, radii[s], colour, Material.values()[s % 7 % 4]));
    }
    scene.boxes.add(scene.bound(0, count));
    for (int b = 0; b < scene.boxes.size(); b++) scene.split(b);
    return scene;
  }

  private Box bound(int first, int count) {
    Vec3 low = spheres.get(first).centre, high = low;
    for (Sphere sphere : spheres.subList(first, first + count)) {
      low = low.min(sphere.centre.sub(sphere.radius));
      high = high.max(sphere.centre.add(sphere.radius));
    }
    return new Box(low, high, first, count);
  }

  /** Halves a box of more than two spheres across its longest side. */
  private void split(int b) {
    Box box = boxes.get(b);
    if (box.count <= 2) return;
    Vec3 sides = box.high.sub(box.low);
    int axis = sides.x() == sides.maxComponent() ? 0 : sides.y() == sides.maxComponent() ? 1 : 2;
    spheres
        .subList(box.first, box.first + box.count)
        .sort(Comparator.comparingDouble(sphere -> sphere.centre.get(axis)));
    int half = box.count / 2;
    boxes.set(b, new Box(box.low, box.high, boxes.size(), 0));
    boxes.add(bound(box.first, half));
    boxes.add(bound(box.first + half, box.count - half));
  }
}
