package dev.weft.benchmarks;

import static dev.weft.Axes.IJK;
import static dev.weft.Axes.L;
import static dev.weft.benchmarks.Data.noise;
import static dev.weft.benchmarks.Data.weighted;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec3;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;

/**
 * A block of water in a tank, by weakly compressible smoothed particle hydrodynamics. The smoothing
 * radius, the side of a cell and the rest density are all 1.
 */
final class ParticleFluid {
  private static final float DT = 0.01f;
  private static final float MASS = 0.125f;
  private static final float STIFFNESS = 15;
  private static final float VISCOSITY = 0.05f;
  private static final float WALL_STIFFNESS = 500;
  private static final float POLY6 = (float) (315 / (64 * Math.PI));
  private static final float SPIKY = (float) (45 / Math.PI);
  private static final Vec3 GRAVITY = vec3(0, -1, 0);

  private final Device device;
  private final int cells;
  private final Field<Vec3> position;
  private final Field<Vec3> velocity;
  private final Field<Vec3> acceleration;
  private final Field<Float> density;
  private final Field<Float> pressure;
  private final Field<Integer> members;

  private ParticleFluid(Device device, int side) {
    int count = side * side * side;
    this.device = device;
    cells = side / 2 + 4;
    position = device.field(Vec3.class, count);
    velocity = device.field(Vec3.class, count);
    acceleration = device.field(Vec3.class, count);
    density = device.field(Float.class, count);
    pressure = device.field(Float.class, count);
    members = device.root().dense(IJK, cells).dynamic(L, 128).place(Integer.class);
  }

  private void start(int side) {
    position.copyFrom(noise(3 * position.size(0), 1, 0.125f, 0));
    velocity.copyFrom(noise(3 * position.size(0), 2, 1, -0.5f));
    position.forEach(
        p -> {
          int i = p / (side * side), j = p / side % side, k = p % side;
          position.set(p, position.get(p).add(vec3(i, j, k).mul(0.5f).add(0.875f)));
        });
  }

  /** The outermost cells stay empty, so that every particle has 27 cells around it. */
  private IVec3 cellOf(Vec3 place) {
    return place.floorToInt().clamp(1, cells - 2);
  }

  private void bin() {
    device.forEach(cells, cells, cells, (i, j, k) -> members.clearList(i, j, k));
    position.forEach(p -> members.append(cellOf(position.get(p)), p));
  }

  private void findDensities() {
    position.forEach(
        p -> {
          Vec3 here = position.get(p);
          IVec3 cell = cellOf(here);
          float sum = 0;
          for (int i = cell.x() - 1; i <= cell.x() + 1; i++)
            for (int j = cell.y() - 1; j <= cell.y() + 1; j++)
              for (int k = cell.z() - 1; k <= cell.z() + 1; k++)
                for (int slot = 0; slot < members.length(i, j, k); slot++) {
                  float gap = 1 - here.distanceSquared(position.get(members.get(i, j, k, slot)));
                  if (gap > 0) sum += gap * gap * gap;
                }
          float rho = MASS * POLY6 * sum, cube = rho * rho * rho;
          density.set(p, rho);
          pressure.set(p, STIFFNESS * Math.max(cube * cube * rho - 1, 0));
        });
  }

  /** The acceleration that {@code q} gives to {@code p}, which is {@code offset} from it. */
  private Vec3 push(int p, int q, Vec3 offset) {
    float r = sqrt(offset.lengthSquared()), rhoP = density.get(p), rhoQ = density.get(q);
    float squeeze = pressure.get(p) / (rhoP * rhoP) + pressure.get(q) / (rhoQ * rhoQ);
    Vec3 drag = velocity.get(q).sub(velocity.get(p)).mul(VISCOSITY / rhoQ);
    return offset.mul(squeeze * (1 - r) / r).add(drag).mul(MASS * SPIKY * (1 - r));
  }

  private void findForces() {
    position.forEach(
        p -> {
          Vec3 here = position.get(p), sum = GRAVITY;
          IVec3 cell = cellOf(here);
          for (int i = cell.x() - 1; i <= cell.x() + 1; i++)
            for (int j = cell.y() - 1; j <= cell.y() + 1; j++)
              for (int k = cell.z() - 1; k <= cell.z() + 1; k++)
                for (int slot = 0; slot < members.length(i, j, k); slot++) {
                  int q = members.get(i, j, k, slot);
                  Vec3 offset = here.sub(position.get(q));
                  float square = offset.lengthSquared();
                  if (square > 0 && square < 1) sum = sum.add(push(p, q, offset));
                }
          acceleration.set(p, sum);
        });
  }

  private void integrate() {
    position.forEach(
        p -> {
          Vec3 here = position.get(p);
          Vec3 wall = here.clamp(1, cells - 1).sub(here).mul(WALL_STIFFNESS);
          Vec3 v = velocity.get(p).add(acceleration.get(p).add(wall).mul(DT));
          velocity.set(p, v);
          position.set(p, here.add(v.mul(DT)));
        });
  }

  private void step() {
    bin();
    findDensities();
    findForces();
    integrate();
  }

  static Run sph(Device device, WorkloadSize size) {
    int side = size.side(6, 26, 3, 1);
    var fluid = new ParticleFluid(device, side);
    fluid.start(side);
    return new Run(size.pick(3, 10), fluid::step, () -> weighted(fluid.velocity.toDoubles()));
  }
}
