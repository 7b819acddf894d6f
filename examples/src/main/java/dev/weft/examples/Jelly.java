package dev.weft.examples;

import static dev.weft.math.Maths.cos;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Tangents;
import dev.weft.Tape;
import dev.weft.math.Vec2;
import dev.weft.solve.Solver;
import dev.weft.view.Viewer;

/**
 * A block of jelly that falls on a floor, by implicit finite elements with one step a frame.
 *
 * <p>A step goes to the positions of least energy, by Newton's method. Only that energy is written
 * here: a tape gives the forces, and tangents round it give the Hessian's products for conjugate
 * gradients. Units are metres and seconds, and energies are for a unit of mass.
 */
final class Jelly {
  static final float FLOOR = 0.05f;

  private static final int COLUMNS = 21;
  private static final int ROWS = 11;
  private static final float SIDE = 0.025f;
  private static final float DT = 1 / 120f;
  private static final float SHEAR = 14;
  private static final float BULK = 40;
  private static final float FLOOR_STIFFNESS = 2e5f;

  final Field<Vec2> position;

  private final Device device;
  private final Field<Vec2> velocity;

  /** Where each node would go with no forces but gravity. */
  private final Field<Vec2> coasting;

  private final Field<Vec2> slope;
  private final Field<Vec2> change;
  private final Field<Float> energy;

  Jelly(Device device) {
    this.device = device;
    position = device.field(Vec2.class, COLUMNS, ROWS);
    velocity = device.field(Vec2.class, COLUMNS, ROWS);
    coasting = device.field(Vec2.class, COLUMNS, ROWS);
    slope = device.field(Vec2.class, COLUMNS, ROWS);
    change = device.field(Vec2.class, COLUMNS, ROWS);
    energy = device.field(Float.class);
    Vec2 along = vec2(cos(0.5f), sin(0.5f)).mul(SIDE);
    Vec2 up = vec2(-along.y(), along.x());
    position.forEach(
        (i, j) -> position.set(i, j, vec2(0.5f, 0.25f).add(along.mul(i)).add(up.mul(j))));
    velocity.fill(vec2(0.15f, 0));
  }

  static void run(Device device, Viewer ui) {
    var jelly = new Jelly(device);
    Field<Vec2> edges = device.field(Vec2.class, 4 * COLUMNS * ROWS);
    Field<Vec2> x = jelly.position;
    while (ui.nextFrame()) {
      jelly.step();
      x.forEach(
          (i, j) -> {
            int first = 4 * (i * ROWS + j);
            edges.set(first, x.get(i, j));
            edges.set(first + 1, x.get(Math.min(i + 1, COLUMNS - 1), j));
            edges.set(first + 2, x.get(i, j));
            edges.set(first + 3, x.get(i, Math.min(j + 1, ROWS - 1)));
          });
      ui.canvas().line(vec2(0, FLOOR), vec2(1.6f, FLOOR), 2, vec3(0.5f));
      ui.canvas().lines(edges, 2, vec3(1, 0.35f, 0.45f));
    }
  }

  void step() {
    position.forEach(
        (i, j) -> {
          coasting.set(
              i, j, position.get(i, j).add(velocity.get(i, j).add(vec2(0, -9.81f * DT)).mul(DT)));
          velocity.set(i, j, position.get(i, j));
          position.set(i, j, coasting.get(i, j));
        });
    for (int iteration = 0; iteration < 2; iteration++) {
      findSlope(slope);
      change.fill(Vec2.ZERO);
      var _ = Solver.<Vec2>conjugateGradients(this::hessianTimes).steps(16).solve(slope, change);
      position.forEach((i, j) -> position.set(i, j, position.get(i, j).sub(change.get(i, j))));
    }
    position.forEach(
        (i, j) -> velocity.set(i, j, position.get(i, j).sub(velocity.get(i, j)).div(DT)));
  }

  private void findSlope(Field<Vec2> into) {
    try (Tape tape = device.tape().watch(position)) {
      energy.fill(0f);
      position.forEach((i, j) -> energy.add(energyAt(i, j)));
      tape.backward(energy);
      tape.gradient(position, into);
    }
  }

  private void hessianTimes(Field<Vec2> direction, Field<Vec2> product) {
    try (Tangents tangents = device.tangents().watch(position, direction)) {
      findSlope(product);
      try (Field<Vec2> tangent = tangents.tangent(product)) {
        product.copyFrom(tangent);
      }
    }
  }

  /**
   * A node's inertia and contact, and the strain in the two triangles above it and to its right.
   */
  private float energyAt(int i, int j) {
    Vec2 x = position.get(i, j);
    float depth = Math.max(FLOOR - x.y(), 0);
    float sum =
        x.distanceSquared(coasting.get(i, j)) / (2 * DT * DT) + FLOOR_STIFFNESS / 2 * depth * depth;
    if (i + 1 < COLUMNS && j + 1 < ROWS) {
      Vec2 right = position.get(i + 1, j);
      Vec2 above = position.get(i, j + 1);
      Vec2 far = position.get(i + 1, j + 1);
      sum += (strain(right.sub(x), above.sub(x)) + strain(far.sub(above), far.sub(right))) / 2;
    }
    return sum;
  }

  /** A neo-Hookean energy that stays finite in an inverted triangle, from two of its sides. */
  private static float strain(Vec2 first, Vec2 second) {
    Vec2 u = first.div(SIDE);
    Vec2 v = second.div(SIDE);
    float swelling = u.x() * v.y() - u.y() * v.x() - 1;
    return SHEAR * ((u.lengthSquared() + v.lengthSquared()) / 2 - 1 - swelling)
        + BULK / 2 * swelling * swelling;
  }
}
