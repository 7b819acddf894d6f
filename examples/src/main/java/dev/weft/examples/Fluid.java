package dev.weft.examples;

import static dev.weft.Axes.IJK;
import static dev.weft.math.Maths.max;
import static dev.weft.math.Maths.min;
import static dev.weft.math.Maths.mix;
import static dev.weft.math.Maths.randomFloat;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.IVec3;
import dev.weft.math.Mat3;
import dev.weft.math.Vec3;

/**
 * Slightly compressible water, by the moving least squares material point method (MLS-MPM).
 *
 * <p>Particles carry the water. In each step they hand their mass and momentum to a grid, which
 * adds gravity and walls, and then take their new velocities from it. The grid is sparse: it has
 * blocks only where there are particles. Units are metres and seconds, y is up, and water at rest
 * has density 1.
 */
public final class Fluid {
  /** The tank reaches from the origin to this corner. */
  public static final Vec3 TANK = vec3(2.5f, 1.5f, 1.1f);

  /** The size of the water at the start, when it stands in a corner of the tank. */
  public static final Vec3 COLUMN = vec3(0.9f, 1, 0.8f);

  private static final float GRAVITY = 9.81f;

  /** Far below real water's, to allow long steps. The column's foot is squeezed by 6%. */
  private static final float SOUND_SPEED = 13;

  /**
   * The part of a cell that sound crosses in a step. The pressure of a particle that is nearly
   * alone feeds back on its own density, and overshoots more with each step once {@code 12 *
   * COURANT^2 * density} passes 4.
   */
  private static final float COURANT = 0.5f;

  /** Keeps that product below 4 in the jets that impacts make. */
  private static final float MOST_DENSITY = 1.3f;

  /** Along one edge of a cell, so a cell starts with the cube of this. */
  private static final float PARTICLES_PER_EDGE = 1.66f;

  private static final int BLOCK = 4;

  /**
   * A small piece of water.
   *
   * @param gradient how the velocity varies around the particle
   */
  public record Particle(Vec3 position, Vec3 velocity, Mat3 gradient, float density) {}

  /**
   * A point of the grid.
   *
   * @param motion momentum while particles add to it, and velocity once it is accelerated
   * @param mass 1 for a cell full of water at rest
   */
  private record Point(Vec3 motion, float mass) {}

  private final float dx;
  private final float dt;
  private final IVec3 lattice;
  private final float particleMass;
  private final Field<Particle> particles;
  private final Node blocks;
  private final Field<Point> grid;

  /** The work grows with the fourth power of the resolution; 40 gives 206,382 particles. */
  public Fluid(Device device, int cellsPerMetre) {
    dx = 1f / cellsPerMetre;
    dt = COURANT * dx / SOUND_SPEED;
    lattice = COLUMN.mul(cellsPerMetre * PARTICLES_PER_EDGE).toInt();
    particleMass = COLUMN.div(dx).product() / lattice.product();
    particles = device.field(Particle.class, lattice.product());

    // Particles reach grid points beyond the walls, so the grid starts before the tank does.
    IVec3 size = TANK.div(dx).div(BLOCK).ceil().toInt().add(2);
    blocks = device.root().pointer(IJK, size).withOrigin(-1, -1, -1);
    grid = blocks.dense(IJK, BLOCK).place(Point.class);
    restart();
  }

  public Field<Particle> particles() {
    return particles;
  }

  public Domain grid() {
    return grid;
  }

  public Domain blocks() {
    return blocks;
  }

  /** The length of a block's edge. */
  public float blockSize() {
    return BLOCK * dx;
  }

  /** Moves the water on by the whole number of steps that is nearest to this time. */
  public void advance(float seconds) {
    for (int step = Math.round(seconds / dt); step > 0; step--) {
      blocks.deactivateAll();
      particles.forEach(this::scatter);
      grid.forEach(this::accelerate);
      particles.forEach(this::gather);
    }
  }

  /** Stands the water in its corner. */
  public void restart() {
    Vec3 corner = vec3(0, 0, TANK.z() - COLUMN.z());
    Vec3 spacing = COLUMN.div(lattice.toFloat());
    Domain sites = particles.device().range(lattice);
    sites.forEach(
        (i, j, k) -> {
          Vec3 jitter = vec3(randomFloat(), randomFloat(), randomFloat()).mul(0.8f).add(0.1f);
          Vec3 position = corner.add(vec3(i, j, k).add(jitter).mul(spacing));
          int p = (i * lattice.y() + j) * lattice.z() + k;
          particles.set(p, new Particle(position, Vec3.ZERO, Mat3.ZERO, 1));
        });
  }

  /** Spreads a particle's mass, momentum and push over the grid. Adding activates blocks. */
  private void scatter(int p) {
    Particle particle = particles.get(p);
    // Water pushes but does not pull: where it is stretched, it comes apart.
    float pressure = SOUND_SPEED * SOUND_SPEED * max(particle.density() - 1, 0);
    Mat3 affine = particle.gradient().add(Mat3.IDENTITY.mul(pressure * dt * 4 / (dx * dx)));
    Stencil stencil = Stencil.around(particle.position(), dx);
    stencil.forEach(
        (point, offset, weight) -> {
          float mass = particleMass * weight;
          Vec3 velocity = particle.velocity().add(affine.mul(offset));
          grid.add(point, new Point(velocity.mul(mass), mass));
        });
  }

  /** Applies gravity and the walls to a grid point. */
  private void accelerate(int i, int j, int k) {
    Point point = grid.get(i, j, k);
    if (point.mass() > 0) {
      Vec3 position = vec3(i, j, k).mul(dx);
      Vec3 velocity = point.motion().div(point.mass()).sub(vec3(0, GRAVITY * dt, 0));
      // Water slides along walls and may leave them, but no step takes it into one.
      velocity = velocity.clamp(position.max(0).div(-dt), TANK.sub(position).max(0).div(dt));
      // Walls count as water, or what is beside them would seem thin and be packed tighter.
      Vec3 open = position.min(TANK.sub(position)).div(dx).add(1).div(2).clamp(0, 1);
      grid.set(i, j, k, new Point(velocity, point.mass() + 1 - open.product()));
    }
  }

  /** Takes a particle's new motion from the grid, and moves it. */
  private void gather(int p) {
    Particle particle = particles.get(p);
    Stencil stencil = Stencil.around(particle.position(), dx);
    var sum =
        new Object() {
          Vec3 velocity = Vec3.ZERO;
          Mat3 moment = Mat3.ZERO;
          float mass;
        };
    stencil.forEach(
        (at, offset, weight) -> {
          Point point = grid.get(at);
          Vec3 share = point.motion().mul(weight);
          sum.velocity = sum.velocity.add(share);
          sum.moment = sum.moment.add(share.outer(offset));
          sum.mass += point.mass() * weight;
        });
    Vec3 velocity = sum.velocity;
    Mat3 gradient = sum.moment.mul(4 / (dx * dx));
    // The density that the flow implies is smooth but drifts; the grid's is noisy but does not.
    float density = mix(particle.density() * (1 - dt * gradient.trace()), sum.mass, 0.02f);
    Vec3 position = particle.position().add(velocity.mul(dt)).clamp(Vec3.ZERO, TANK);
    particles.set(p, new Particle(position, velocity, gradient, min(density, MOST_DENSITY)));
  }
}
