package dev.weft.examples;

import static dev.weft.Axes.IJ;
import static dev.weft.math.Maths.TAU;
import static dev.weft.math.Maths.clamp;
import static dev.weft.math.Maths.cos;
import static dev.weft.math.Maths.exp;
import static dev.weft.math.Maths.ivec2;
import static dev.weft.math.Maths.min;
import static dev.weft.math.Maths.randomFloat;
import static dev.weft.math.Maths.sin;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec2;
import dev.weft.math.Mat2;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.view.Viewer;

/**
 * Two snowballs collide, by the material point method with the snow of Stomakhin and others (2013).
 *
 * <p>Matrices and their decompositions work in kernels. The singular values of a flake's
 * deformation say how far it is squeezed or stretched; snow springs back from only a little, and
 * the rest is for good. Units are metres and seconds, and the density is 1.
 */
final class Snow {
  static final Vec2 ROOM = vec2(1.6f, 1);
  static final float MOST_SQUEEZE = 0.025f;

  private static final float DX = 1 / 100f;
  private static final float DT = 8e-5f;
  private static final float SHEAR_MODULUS = 420;
  private static final float LAME_LAMBDA = 280;
  private static final int BLOCK = 4;

  /**
   * A small piece of snow.
   *
   * @param gradient how the velocity varies around it
   * @param elastic the part of its deformation that would spring back
   * @param packing the area that it has for good, as a share of what it had at first
   */
  record Flake(Vec2 position, Vec2 velocity, Mat2 gradient, Mat2 elastic, float packing) {}

  private record Point(Vec2 momentum, float mass) {}

  final Field<Flake> flakes;
  private final Node blocks;
  private final Field<Point> grid;

  Snow(Device device, int count) {
    flakes = device.field(Flake.class, count);
    blocks = device.root().pointer(IJ, 42, 27).withOrigin(-1, -1);
    grid = blocks.dense(IJ, BLOCK).place(Point.class);
    flakes.forEach(this::launch);
  }

  static void run(Device device, Viewer ui) {
    var snow = new Snow(device, 15000);
    Field<Vec2> positions = snow.flakes.member(Flake::position);
    while (ui.nextFrame()) {
      if (ui.button("restart")) {
        snow.flakes.forEach(snow::launch);
      }
      snow.advance(50, ui.slider("most stretch", 0.001f, 0.03f, 0.0075f));
      if (ui.toggle("blocks", true)) {
        ui.canvas().blocks(snow.blocks, vec2(BLOCK * DX), vec3(0.14f, 0.19f, 0.27f));
      }
      ui.canvas().circles(positions, 0.003f, p -> colour(snow.flakes.get(p)));
    }
  }

  private void launch(int p) {
    boolean left = p % 5 < 3;
    float angle = TAU * randomFloat();
    float radius = sqrt(randomFloat() * (left ? 3 : 2)) * 0.1f;
    Vec2 centre = left ? vec2(0.35f, 0.52f) : vec2(1.3f, 0.66f);
    Vec2 position = centre.add(vec2(cos(angle), sin(angle)).mul(radius));
    Vec2 velocity = left ? vec2(3, 0.9f) : vec2(-4.5f, 0.7f);
    flakes.set(p, new Flake(position, velocity, Mat2.ZERO, Mat2.IDENTITY, 1));
  }

  void advance(int steps, float mostStretch) {
    for (int step = 0; step < steps; step++) {
      blocks.deactivateAll();
      flakes.forEach(this::scatter);
      flakes.forEach(p -> gather(p, mostStretch));
    }
  }

  /** Spreads a flake's momentum and its push over the grid. Adding activates blocks. */
  private void scatter(int p) {
    Flake flake = flakes.get(p);
    Mat2 f = flake.elastic();
    float area = f.determinant();
    // Packed snow is harder. The limit keeps the step stable.
    float hardness = min(exp(10 * (1 - flake.packing())), 4);
    Mat2 shear = f.sub(f.polar().rotation()).mul(f.transpose()).mul(2 * SHEAR_MODULUS);
    Mat2 stress = shear.add(Mat2.IDENTITY.mul(LAME_LAMBDA * (area - 1) * area)).mul(hardness);
    Mat2 affine = flake.gradient().sub(stress.mul(4 * DT / (DX * DX)));
    for (int n = 0; n < 9; n++) {
      IVec2 at = near(flake.position(), n);
      Vec2 offset = at.toFloat().mul(DX).sub(flake.position());
      float weight = weight(offset);
      grid.add(at, new Point(flake.velocity().add(affine.mul(offset)).mul(weight), weight));
    }
  }

  /** Takes a flake's new motion from the grid, and lets it yield. */
  private void gather(int p, float mostStretch) {
    Flake flake = flakes.get(p);
    Vec2 velocity = Vec2.ZERO;
    Mat2 gradient = Mat2.ZERO;
    for (int n = 0; n < 9; n++) {
      IVec2 at = near(flake.position(), n);
      Vec2 offset = at.toFloat().mul(DX).sub(flake.position());
      Vec2 share = velocityAt(at).mul(weight(offset));
      velocity = velocity.add(share);
      gradient = gradient.add(share.outer(offset).mul(4 / (DX * DX)));
    }
    Mat2.Svd svd = Mat2.IDENTITY.add(gradient.mul(DT)).mul(flake.elastic()).svd();
    Vec2 kept = svd.sigma().clamp(1 - MOST_SQUEEZE, 1 + mostStretch);
    Mat2 elastic = svd.u().mul(Mat2.diagonal(kept)).mul(svd.v().transpose());
    float packing = clamp(flake.packing() * svd.sigma().product() / kept.product(), 0.5f, 10);
    Vec2 position = flake.position().add(velocity.mul(DT)).clamp(Vec2.ZERO, ROOM);
    flakes.set(p, new Flake(position, velocity, gradient, elastic, packing));
  }

  /** With gravity, and with walls that snow sticks to. */
  private Vec2 velocityAt(IVec2 at) {
    Point point = grid.get(at);
    Vec2 place = at.toFloat().mul(DX);
    boolean free = point.mass() > 0 && place.min(ROOM.sub(place)).minComponent() > DX / 2;
    return free ? point.momentum().div(point.mass()).sub(vec2(0, 9.81f * DT)) : Vec2.ZERO;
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

  /** White where it is whole, and blue where it has been torn. */
  private static Vec3 colour(Flake flake) {
    return vec3(0.97f).mix(vec3(0.4f, 0.62f, 0.95f), clamp(flake.packing() - 1, 0, 1));
  }
}
