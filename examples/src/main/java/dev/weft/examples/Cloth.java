package dev.weft.examples;

import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec2;
import dev.weft.math.Vec3;
import dev.weft.view.Scene;
import dev.weft.view.Viewer;

/**
 * A flag of masses and springs in the wind. Drag to look around it.
 *
 * <p>Each mass gathers the pull of its neighbours and writes only to itself, so no two iterations
 * race. The viewer draws the field of positions as it is. Units are metres and seconds.
 */
final class Cloth {
  static final IVec2 SIZE = ivec2(61, 41);
  static final float SPACING = 0.025f;
  static final float STEP = 1 / 3000f;

  /** The acceleration for each metre of stretch. Much more would need shorter steps. */
  static final float STIFFEST = 2e6f;

  private static final float DAMPING = 60;
  private static final Vec3 GRAVITY = vec3(0, -9.81f, 0);

  final Field<Vec3> position;
  private final Field<Vec3> velocity;
  private final Field<Vec3> acceleration;

  Cloth(Device device) {
    position = device.field(Vec3.class, SIZE);
    velocity = device.field(Vec3.class, SIZE);
    acceleration = device.field(Vec3.class, SIZE);
    position.forEach((i, j) -> position.set(i, j, vec3(i, j, sin(i * 0.2f)).mul(SPACING)));
  }

  static void run(Device device, Viewer ui) {
    var flag = new Cloth(device);
    while (ui.nextFrame()) {
      float stiffness = STIFFEST * ui.slider("stiffness", 0.1f, 1, 0.6f);
      float gust = sin(ui.frame() / 13f) + sin(ui.frame() / 5.3f) / 2;
      Vec3 wind = vec3(1, 0.08f, 0.2f * gust).mul(ui.slider("wind", 0, 12, 7));
      // In a batch, threads need not wait for each other after each of these short launches.
      device.batch(
          () -> {
            for (int step = 0; step < 50; step++) {
              flag.step(stiffness, wind);
            }
          });
      ui.clear(vec3(0.62f, 0.76f, 0.9f));
      Scene scene = ui.scene(ui.orbit(vec3(1.7f, 0.2f, 2.2f), vec3(0.65f, 0.4f, 0)));
      scene.surface(flag.position, Cloth::pattern);
      scene.line(vec3(0, -2, 0), vec3(0, 1.04f, 0), 7, vec3(0.3f, 0.27f, 0.25f));
      scene.sphere(vec3(0, 1.05f, 0), 0.03f, vec3(1, 0.85f, 0.4f));
    }
  }

  void step(float stiffness, Vec3 wind) {
    position.forEach2(
        at -> acceleration.set(at, GRAVITY.add(springs(at, stiffness)).add(drag(at, wind))));
    position.forEach2(
        at -> {
          // The first column is tied to the pole.
          if (at.x() > 0) {
            velocity.add(at, acceleration.get(at).mul(STEP));
            position.add(at, velocity.get(at).mul(STEP));
          }
        });
  }

  private Vec3 springs(IVec2 at, float stiffness) {
    Vec3 pull = Vec3.ZERO;
    for (int di = -1; di <= 1; di++) {
      for (int dj = -1; dj <= 1; dj++) {
        IVec2 offset = ivec2(di, dj);
        // Woven cloth shears more easily than it stretches.
        float share = di != 0 && dj != 0 ? 0.1f : 1;
        if (di != 0 || dj != 0) {
          pull = pull.add(spring(at, offset, stiffness * share));
          // Weak springs that skip a mass keep it from folding sharply.
          pull = pull.add(spring(at, offset.mul(2), stiffness * 0.02f));
        }
      }
    }
    return pull;
  }

  private Vec3 spring(IVec2 at, IVec2 offset, float stiffness) {
    IVec2 other = at.add(offset);
    if (!position.contains(other)) {
      return Vec3.ZERO;
    }
    Vec3 apart = position.get(other).sub(position.get(at));
    Vec3 along = apart.normalizeOr(Vec3.ZERO);
    float stretch = apart.length() - SPACING * offset.length();
    float parting = velocity.get(other).sub(velocity.get(at)).dot(along);
    return along.mul(stiffness * stretch + DAMPING * parting);
  }

  /** Air presses hard on the face of the cloth, and rubs lightly along it. */
  private Vec3 drag(IVec2 at, Vec3 wind) {
    Vec3 normal = tangent(at, 0).cross(tangent(at, 1)).normalizeOr(Vec3.ZERO);
    Vec3 air = wind.sub(velocity.get(at));
    return normal.mul(3 * air.dot(normal)).add(air.mul(0.35f)).mul(air.length());
  }

  private Vec3 tangent(IVec2 at, int axis) {
    return position.getClamped(at.shift(axis, 1)).sub(position.getClamped(at.shift(axis, -1)));
  }

  private static Vec3 pattern(int i, int j) {
    // The threads of a gingham: red where two stripes cross, and pink where there is one.
    int stripes = (i + 1) / 7 % 2 + j / 6 % 2;
    return vec3(1, 0.97f, 0.9f).mix(vec3(0.9f, 0.2f, 0.18f), stripes / 2f);
  }
}
