package dev.weft.examples;

import static dev.weft.math.Maths.TAU;
import static dev.weft.math.Maths.cos;
import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.log;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Tape;
import dev.weft.math.IVec2;
import dev.weft.math.Mat2;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.view.Canvas;
import dev.weft.view.Viewer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Learns to throw a rubber ball so that it bounces onto a target. Each frame is one throw, and one
 * step of gradient descent on its velocity.
 *
 * <p>The simulation is an ordinary material point method that overwrites its fields. Nothing in it
 * knows of gradients: the tape finds them. Units are metres and seconds, and the density is 1.
 */
final class Throw {
  private static final int STEPS = 800;

  private static final Vec2 ROOM = vec2(1.6f, 1);
  private static final Vec2 START = vec2(0.2f, 0.45f);
  private static final Vec2 TARGET = vec2(1.3f, 0.36f);
  private static final float RADIUS = 0.07f;
  private static final float FLOOR = 0.05f;
  private static final float DX = 1 / 50f;
  private static final float DT = 1e-3f;
  private static final float MODULUS = 15;
  private static final float RATE = 0.9f;
  private static final int SPECKS = 256;

  /** The steps between two of the ball's pictures. */
  private static final int STROBE = 50;

  /**
   * A small piece of rubber.
   *
   * @param gradient how the velocity varies around it
   */
  private record Speck(Vec2 position, Vec2 velocity, Mat2 gradient, Mat2 deformation) {}

  private record Point(Vec2 momentum, float mass) {}

  private final Device device;
  private final Field<Vec2> launch;
  private final Field<Speck> specks;
  private final Field<Point> grid;
  private final Field<Vec2> centre;
  private final Field<Float> loss;
  private final Field<Vec2> trail;

  Throw(Device device) {
    this.device = device;
    launch = device.field(Vec2.class);
    specks = device.field(Speck.class, SPECKS);
    grid = device.field(Point.class, 84, 54).withOrigin(-2, -2);
    centre = device.field(Vec2.class);
    loss = device.field(Float.class);
    trail = device.field(Vec2.class, (STEPS / STROBE + 1) * SPECKS);
    launch.set(vec2(0.2f, 0.5f));
  }

  static void run(Device device, Viewer ui) {
    var ball = new Throw(device);
    List<Float> losses = new ArrayList<>();
    while (ui.nextFrame()) {
      losses.add(ball.learn());
      Canvas canvas = ui.canvas();
      canvas.line(vec2(0, FLOOR), vec2(ROOM.x(), FLOOR), 2, vec3(0.5f));
      canvas.circle(TARGET, 1.3f * RADIUS, vec3(0.15f, 0.4f, 0.25f));
      canvas.circles(ball.trail, 0.004f, Throw::colour);
      plot(canvas, losses);
      ui.text(String.format(Locale.ROOT, "loss %.3g", losses.getLast()));
    }
  }

  /** Throws once, improves the throw, and returns the square of how far it missed by. */
  float learn() {
    try (Tape tape = device.tape().watch(launch)) {
      specks.forEach(this::place);
      tape.steps(
          STEPS,
          step -> {
            if (step % STROBE == 0) {
              tape.constant(() -> photograph(step));
            }
            grid.fill(new Point(Vec2.ZERO, 0));
            specks.forEach(this::scatter);
            specks.forEach(this::gather);
          });
      centre.set(Vec2.ZERO);
      specks.forEach(p -> centre.add(specks.get(p).position().div(SPECKS)));
      device.serial(() -> loss.set(centre.get().sub(TARGET).lengthSquared()));
      tape.backward(loss);
      try (Field<Vec2> slope = tape.gradient(launch)) {
        launch.add(slope.get().mul(-RATE));
      }
    }
    photograph(STEPS);
    return loss.get();
  }

  /** A sunflower's spiral fills the disc evenly. */
  private void place(int p) {
    float angle = 0.381966f * TAU * p;
    Vec2 offset = vec2(cos(angle), sin(angle)).mul(RADIUS * sqrt((p + 0.5f) / SPECKS));
    specks.set(p, new Speck(START.add(offset), launch.get(), Mat2.ZERO, Mat2.IDENTITY));
  }

  private void photograph(int step) {
    specks.forEach(p -> trail.set(step / STROBE * SPECKS + p, specks.get(p).position()));
  }

  /** Spreads a speck's momentum and its push over the grid. */
  private void scatter(int p) {
    Speck speck = specks.get(p);
    Mat2 f = speck.deformation();
    float area = f.determinant();
    Mat2 shear = f.sub(f.polar().rotation()).mul(f.transpose()).mul(2);
    Mat2 stress = shear.add(Mat2.IDENTITY.mul((area - 1) * area)).mul(MODULUS);
    Mat2 affine = speck.gradient().sub(stress.mul(4 * DT / (DX * DX)));
    for (int n = 0; n < 9; n++) {
      IVec2 at = near(speck.position(), n);
      Vec2 offset = at.toFloat().mul(DX).sub(speck.position());
      float weight = weight(offset);
      grid.add(at, new Point(speck.velocity().add(affine.mul(offset)).mul(weight), weight));
    }
  }

  /** Takes a speck's new motion from the grid. */
  private void gather(int p) {
    Speck speck = specks.get(p);
    Vec2 velocity = Vec2.ZERO;
    Mat2 gradient = Mat2.ZERO;
    for (int n = 0; n < 9; n++) {
      IVec2 at = near(speck.position(), n);
      Vec2 offset = at.toFloat().mul(DX).sub(speck.position());
      Vec2 share = velocityAt(at).mul(weight(offset));
      velocity = velocity.add(share);
      gradient = gradient.add(share.outer(offset).mul(4 / (DX * DX)));
    }
    Vec2 position = speck.position().add(velocity.mul(DT)).clamp(Vec2.ZERO, ROOM);
    Mat2 deformation = Mat2.IDENTITY.add(gradient.mul(DT)).mul(speck.deformation());
    specks.set(p, new Speck(position, velocity, gradient, deformation));
  }

  /** With gravity, and a slippery floor. */
  private Vec2 velocityAt(IVec2 at) {
    Point point = grid.get(at);
    Vec2 free = point.momentum().div(point.mass() + 1e-10f).sub(vec2(0, 9.81f * DT));
    return at.y() * DX < FLOOR && free.y() < 0 ? free.withY(0) : free;
  }

  /** One of the 3 by 3 grid points nearest to a position. */
  private static IVec2 near(Vec2 position, int n) {
    return position.div(DX).sub(0.5f).floorToInt().add(ivec2(n / 3, n % 3));
  }

  /** A quadratic B-spline, whose nine weights sum to 1. */
  private static float weight(Vec2 offset) {
    Vec2 cells = offset.abs().mul(1 / DX);
    Vec2 outer = vec2(1.5f).sub(cells).max(0);
    Vec2 inner = vec2(0.5f).sub(cells).max(0);
    return outer.mul(outer).sub(inner.mul(inner).mul(3)).mul(0.5f).product();
  }

  /** Each picture of the ball is brighter than the last. */
  private static Vec3 colour(int point) {
    float time = (float) (point / SPECKS * STROBE) / STEPS;
    return vec3(0.3f, 0.2f, 0.3f).mix(vec3(1, 0.6f, 0.25f), time * time);
  }

  /** Draws the losses from 1 down to a millionth, with a line at each factor of ten. */
  private static void plot(Canvas canvas, List<Float> losses) {
    Vec2 corner = vec2(1.05f, 0.96f);
    Vec2 unit = vec2(0.5f / Math.max(losses.size() - 1, 20), 0.05f);
    for (int decade = 0; decade <= 6; decade++) {
      Vec2 left = corner.sub(vec2(0, decade * unit.y()));
      canvas.line(left, left.add(vec2(0.5f, 0)), 1, vec3(0.22f));
    }
    Vec2 last = Vec2.ZERO;
    for (int n = 0; n < losses.size(); n++) {
      Vec2 next = corner.add(vec2(n, Math.max(log(losses.get(n)) / log(10f), -6)).mul(unit));
      canvas.line(n == 0 ? next : last, next, 2, vec3(0.4f, 0.75f, 1));
      last = next;
    }
  }
}
