package dev.weft.examples;

import static dev.weft.Axes.IJK;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.max;
import static dev.weft.math.Maths.randomFloat;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.geometry.Isosurface;
import dev.weft.geometry.Neighbours;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import dev.weft.view.Scene;
import dev.weft.view.Viewer;

/**
 * Water by smoothed particle hydrodynamics, with a surface by marching cubes. Drag to look around.
 *
 * <p>Each particle is pushed by the pressure of its neighbours, which are found anew at each step.
 * Units are metres and seconds.
 */
final class Sph {
  static final Vec3 TANK = vec3(1.5f, 1, 0.8f);
  static final IVec3 COLUMN = ivec3(20, 30, 20);
  static final float SPACING = 0.025f;

  private static final float RADIUS = 2 * SPACING;
  private static final float STEP = 1 / 1200f;
  private static final float SOUND = 20;
  private static final float VISCOSITY = 12;
  private static final float CELL = 0.7f * SPACING;
  private static final Vec3 GRAVITY = vec3(0, -9.81f, 0);

  /** The sum of the weights round a particle that has its share of room. */
  private static final float REST = 2.08f;

  final Field<Vec3> position;
  private final Field<Vec3> velocity;
  private final Field<Vec3> acceleration;
  private final Field<Float> pressure;
  private final Neighbours<Vec3> neighbours;
  private final Node blocks;
  private final Field<Float> density;

  Sph(Device device) {
    position = device.field(Vec3.class, COLUMN.product());
    velocity = device.field(Vec3.class, COLUMN.product());
    acceleration = device.field(Vec3.class, COLUMN.product());
    pressure = device.field(Float.class, COLUMN.product());
    blocks = device.root().pointer(IJK, 32);
    density = blocks.dense(IJK, 8).place(Float.class).withOrigin(-32, -32, -32);
    device
        .range(COLUMN)
        .forEach3(
            at -> {
              Vec3 jitter = vec3(randomFloat(), randomFloat(), randomFloat()).mul(0.1f);
              int p = (at.x() * COLUMN.y() + at.y()) * COLUMN.z() + at.z();
              position.set(p, at.toFloat().add(jitter).mul(SPACING));
            });
    neighbours = Neighbours.of(position, RADIUS);
  }

  static void run(Device device, Viewer ui) {
    var water = new Sph(device);
    while (ui.nextFrame()) {
      for (int step = 0; step < 20; step++) {
        water.step();
      }
      ui.clear(vec3(0.93f, 0.92f, 0.88f));
      Scene scene = ui.scene(ui.orbit(vec3(1.7f, 1.2f, 2.65f), vec3(0.78f, 0.36f, 0.4f)));
      try (Isosurface surface = water.surface()) {
        scene.mesh(surface.vertices(), surface.triangles(), vec3(0.25f, 0.6f, 0.95f));
      }
      scene.box(vec3(-SPACING), TANK.add(SPACING), 2, vec3(0.45f));
    }
  }

  /** It falls from 1 to 0 at the radius. */
  private static float nearness(Vec3 offset) {
    return max(1 - offset.length() / RADIUS, 0);
  }

  private static float weight(Vec3 offset) {
    return nearness(offset) * nearness(offset) * nearness(offset) / REST;
  }

  void step() {
    neighbours.rebuild();
    neighbours.forEach(
        (p, around) -> {
          float crowding = around.fold(0f, (sum, _, offset) -> sum + weight(offset));
          pressure.set(p, SOUND * SOUND * max(crowding - 1, 0));
        });
    neighbours.forEach(
        (p, around) -> {
          float own = pressure.get(p);
          Vec3 speed = velocity.get(p);
          acceleration.set(
              p,
              around.fold(
                  GRAVITY,
                  (sum, q, offset) -> {
                    float near = nearness(offset);
                    float push = (own + pressure.get(q)) * 3 * near * near / (RADIUS * REST);
                    Vec3 drag = velocity.get(q).sub(speed).mul(VISCOSITY * near);
                    return sum.add(drag).sub(offset.normalizeOr(Vec3.ZERO).mul(push));
                  }));
        });
    position.forEach(
        p -> {
          Vec3 walls = position.get(p).clamp(Vec3.ZERO, TANK).sub(position.get(p)).mul(1e5f);
          velocity.add(p, acceleration.get(p).add(walls).mul(STEP));
          position.add(p, velocity.get(p).mul(STEP));
        });
  }

  /** Each particle adds a soft ball to a sparse grid, and the water is where they are dense. */
  Isosurface surface() {
    blocks.deactivateAll();
    position.forEach(
        p -> {
          Vec3 centre = position.get(p).div(CELL);
          for (int n = 0; n < 6 * 6 * 6; n++) {
            IVec3 cell = centre.floorToInt().add(ivec3(n / 36, n / 6 % 6, n % 6)).sub(2);
            float share = 1 - cell.toFloat().distanceSquared(centre) / 9;
            if (share > 0 && density.contains(cell)) {
              density.add(cell, share * share);
            }
          }
        });
    return Isosurface.ofDensity(density, 2.5f, CELL);
  }
}
