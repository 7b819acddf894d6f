package dev.weft.examples;

import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.max;
import static dev.weft.math.Maths.min;
import static dev.weft.math.Maths.randomGaussian;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.Isosurface;
import dev.weft.geometry.Neighbours;
import dev.weft.geometry.TriangleMesh;
import dev.weft.math.Quat;
import dev.weft.math.Vec3;
import dev.weft.view.ColourMap;
import dev.weft.view.Scene;
import dev.weft.view.Viewer;

/**
 * Rigid grains pour over a mesh. Drag to look around it.
 *
 * <p>A grain is four balls of unit mass at the corners of a tetrahedron. A ball is pushed by the
 * balls of other grains, and by the closest point of the mesh. Units are metres and seconds.
 */
final class Grains {
  static final float RADIUS = 0.016f;

  private static final int BALLS = 4;
  private static final float ARM = 0.6f * RADIUS;

  /** A tetrahedron's is the same about every axis. */
  private static final float INERTIA = BALLS * (2 * ARM * ARM + 0.4f * RADIUS * RADIUS);

  private static final float STEP = 1 / 2400f;
  private static final float STIFFNESS = 8e5f;
  private static final float DAMPING = 400;
  private static final float FRICTION = 0.45f;
  private static final Vec3 GRAVITY = vec3(0, -9.81f, 0);

  record Grain(Vec3 position, Quat orientation, Vec3 velocity, Vec3 spin) {}

  private record Ball(Vec3 position, Vec3 velocity) {}

  final Field<Grain> grains;
  final TriangleMesh ground;
  private final Isosurface surface;
  private final Field<Ball> balls;
  private final Field<Vec3> forces;
  private final Neighbours<Vec3> neighbours;

  Grains(Device device, int count) {
    // Any mesh would do, such as one from MeshFile.read.
    Field<Float> shape = device.field(Float.class, 85, 40, 85).withOrigin(-42, -4, -42);
    shape.forEach3(at -> shape.set(at, dish(at.toFloat().mul(0.02f))));
    surface = Isosurface.ofDistance(shape, 0, 0.02f);
    ground = TriangleMesh.of(surface.vertices(), surface.triangles());
    grains = device.field(Grain.class, count);
    balls = device.field(Ball.class, BALLS * count);
    forces = device.field(Vec3.class, BALLS * count);
    grains.forEach(
        g -> {
          Vec3 place =
              ivec3(g % 5 - 2, g / 25, g / 5 % 5 - 2)
                  .toFloat()
                  .mul(4.1f * RADIUS)
                  .add(vec3(0, 0.7f, 0));
          Vec3 turn = vec3(randomGaussian(), randomGaussian(), randomGaussian());
          store(g, new Grain(place, Quat.rotation(turn), Vec3.ZERO, turn));
        });
    neighbours = Neighbours.of(balls.member(Ball::position), 2 * RADIUS);
  }

  /** The signed distance to a dish with a rim, in which a ball lies on a ring. */
  private static float dish(Vec3 p) {
    float out = p.xz().length();
    float plate = vec2(max(out - 0.74f, 0), p.y() + 0.03f).length() - 0.03f;
    float rim = vec2(out - 0.74f, p.y() - 0.04f).length() - 0.07f;
    float ring = vec2(out - 0.2f, p.y() - 0.08f).length() - 0.09f;
    return min(min(plate, rim), min(ring, p.distance(vec3(0, 0.32f, 0)) - 0.2f));
  }

  static void run(Device device, Viewer ui) {
    var pour = new Grains(device, 1200);
    while (ui.nextFrame()) {
      for (int step = 0; step < 40; step++) {
        pour.step();
      }
      ui.clear(vec3(0.16f, 0.18f, 0.22f));
      Scene scene = ui.scene(ui.orbit(vec3(0, 1.2f, 2.05f), vec3(0, 0.1f, 0)));
      scene.mesh(pour.surface.vertices(), pour.surface.triangles(), vec3(0.8f, 0.82f, 0.86f));
      scene.particles(
          pour.balls.member(Ball::position),
          RADIUS,
          b -> ColourMap.INFERNO.at(0.45f + b / BALLS % 11 / 20f));
    }
  }

  private static Vec3 arm(Grain grain, int ball) {
    int x = ball % 2 * 2 - 1;
    int y = ball / 2 * 2 - 1;
    return grain.orientation.rotate(vec3(x, y, x * y).mul(ARM));
  }

  private void store(int g, Grain grain) {
    grains.set(g, grain);
    for (int b = 0; b < BALLS; b++) {
      Vec3 arm = arm(grain, b);
      balls.set(
          BALLS * g + b,
          new Ball(grain.position.add(arm), grain.velocity.add(grain.spin.cross(arm))));
    }
  }

  /** A spring, a damper and friction, from something at an offset that moves past at a velocity. */
  private static Vec3 contact(Vec3 offset, float reach, Vec3 velocity) {
    Vec3 away = offset.neg().normalizeOr(Vec3.UNIT_Y);
    float closing = velocity.dot(away);
    float push = max(STIFFNESS * (reach - offset.length()) + DAMPING * closing, 0);
    Vec3 slip = velocity.sub(away.mul(closing));
    float rub = min(FRICTION * push, DAMPING * slip.length());
    return away.mul(push).add(slip.normalizeOr(Vec3.ZERO).mul(rub));
  }

  void step() {
    neighbours.rebuild();
    neighbours.forEach(
        (b, around) -> {
          Vec3 own = balls.get(b).velocity;
          forces.set(
              b,
              around.fold(
                  GRAVITY,
                  (sum, other, offset) ->
                      other / BALLS == b / BALLS
                          ? sum
                          : sum.add(
                              contact(offset, 2 * RADIUS, balls.get(other).velocity.sub(own)))));
        });
    balls.forEach(
        b -> {
          Ball ball = balls.get(b);
          TriangleMesh.Hit hit = ground.closest(ball.position, RADIUS);
          if (hit.exists()) {
            forces.add(b, contact(hit.point().sub(ball.position), RADIUS, ball.velocity.neg()));
          }
        });
    grains.forEach(
        g -> {
          Grain grain = grains.get(g);
          // Air keeps the last grains from falling fast enough to pass through the mesh.
          Vec3 velocity = grain.velocity.mul(1 - 1.5f * STEP * grain.velocity.length());
          Vec3 spin = grain.spin;
          for (int b = 0; b < BALLS; b++) {
            Vec3 force = forces.get(BALLS * g + b);
            velocity = velocity.add(force.mul(STEP / BALLS));
            spin = spin.add(arm(grain, b).cross(force).mul(STEP / INERTIA));
          }
          Quat turned = Quat.rotation(spin.mul(STEP)).mul(grain.orientation).normalize();
          store(g, new Grain(grain.position.add(velocity.mul(STEP)), turned, velocity, spin));
        });
  }
}
