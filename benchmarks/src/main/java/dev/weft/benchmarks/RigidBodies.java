package dev.weft.benchmarks;

import static dev.weft.benchmarks.Data.noise;
import static dev.weft.benchmarks.Data.weighted;
import static dev.weft.math.Maths.clamp;
import static dev.weft.math.Maths.sqrt;
import static dev.weft.math.Maths.vec3;
import static dev.weft.math.Maths.vec4;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.benchmarks.SphereCloud.Box;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Bricks of unit mass that fall on rough ground. Each sample point of a brick is pushed away from
 * the closest point of the ground's mesh, which a bounding volume hierarchy finds.
 */
final class RigidBodies {
  private static final float DT = 0.01f;
  private static final float REACH = 0.4f;
  private static final float STIFFNESS = 100;
  private static final float DAMPING = 5;
  private static final int LEAF_SIZE = 4;
  private static final Vec3 GRAVITY = vec3(0, -9.8f, 0);
  private static final Vec3 HALF_SIDES = vec3(0.5f, 0.3f, 0.2f);
  private static final Vec3 INERTIA = vec3(0.13f / 3, 0.29f / 3, 0.34f / 3);

  /** The orientation is a unit quaternion whose real part is last. The spin is in world axes. */
  private record Brick(Vec3 position, Vec4 orientation, Vec3 velocity, Vec3 spin) {}

  private record GroundTriangle(Vec3 a, Vec3 b, Vec3 c) {
    Vec3 closestTo(Vec3 p) {
      Vec3 normal = b.sub(a).cross(c.sub(a));
      if (leftOf(a, b, p, normal) && leftOf(b, c, p, normal) && leftOf(c, a, p, normal))
        return p.sub(normal.mul(p.sub(a).dot(normal) / normal.lengthSquared()));
      return nearer(p, nearer(p, onSegment(a, b, p), onSegment(b, c, p)), onSegment(c, a, p));
    }
  }

  private final Device device;
  private final Field<GroundTriangle> triangles;
  private final Field<Box> boxes;
  private final Field<Vec3> samples;
  private final Field<Brick> bricks;
  private final Field<Vec3> force;
  private final Field<Vec3> torque;

  private RigidBodies(Device device, int count, int side) {
    List<GroundTriangle> mesh = ground(side);
    List<Box> tree = sortIntoTree(mesh);
    List<Vec3> points = samplePoints();
    this.device = device;
    triangles = device.field(GroundTriangle.class, mesh.size());
    boxes = device.field(Box.class, tree.size());
    samples = device.field(Vec3.class, points.size());
    bricks = device.field(Brick.class, count);
    force = device.field(Vec3.class, count);
    torque = device.field(Vec3.class, count);
    triangles.copyFrom(mesh);
    boxes.copyFrom(tree);
    samples.copyFrom(points);
    bricks.copyFrom(scatter(count, side));
  }

  private static List<GroundTriangle> ground(int side) {
    int row = side + 1;
    float[] height = noise(row * row, 1, 0.5f, 0);
    List<GroundTriangle> mesh = new ArrayList<>();
    for (int i = 0; i < side; i++)
      for (int j = 0; j < side; j++) {
        int at = i * row + j;
        Vec3 a = vec3(i, height[at], j), c = vec3(i + 1, height[at + row + 1], j + 1);
        mesh.add(new GroundTriangle(a, vec3(i, height[at + 1], j + 1), c));
        mesh.add(new GroundTriangle(a, c, vec3(i + 1, height[at + row], j)));
      }
    return mesh;
  }

  private static Box bound(List<GroundTriangle> mesh, int first, int count) {
    Vec3 low = mesh.get(first).a, high = low;
    for (GroundTriangle t : mesh.subList(first, first + count)) {
      low = low.min(t.a).min(t.b).min(t.c);
      high = high.max(t.a).max(t.b).max(t.c);
    }
    return new Box(low, high, first, count);
  }

  /** Halves boxes across their longest sides, and puts the mesh in the order of the leaves. */
  private static List<Box> sortIntoTree(List<GroundTriangle> mesh) {
    List<Box> tree = new ArrayList<>(List.of(bound(mesh, 0, mesh.size())));
    for (int b = 0; b < tree.size(); b++) {
      Box box = tree.get(b);
      if (box.count() <= LEAF_SIZE) continue;
      Vec3 sides = box.high().sub(box.low());
      int axis = sides.x() == sides.maxComponent() ? 0 : sides.y() == sides.maxComponent() ? 1 : 2;
      mesh.subList(box.first(), box.first() + box.count())
          .sort(Comparator.comparingDouble(t -> t.a.add(t.b).add(t.c).get(axis)));
      int half = box.count() / 2;
      tree.set(b, new Box(box.low(), box.high(), tree.size(), 0));
      tree.add(bound(mesh, box.first(), half));
      tree.add(bound(mesh, box.first() + half, box.count() - half));
    }
    return tree;
  }

  /** The corners of a brick, and the middles of its edges and faces. */
  private static List<Vec3> samplePoints() {
    List<Vec3> points = new ArrayList<>();
    for (int i = -1; i <= 1; i++)
      for (int j = -1; j <= 1; j++)
        for (int k = -1; k <= 1; k++)
          if (i != 0 || j != 0 || k != 0) points.add(vec3(i, j, k).mul(HALF_SIDES));
    return points;
  }

  private static List<Brick> scatter(int count, int side) {
    float[] at = noise(2 * count, 2, side - 2, 1), turn = noise(4 * count, 3, 1, -0.5f);
    List<Brick> bricks = new ArrayList<>();
    for (int b = 0; b < count; b++) {
      Vec4 q = vec4(turn[4 * b], turn[4 * b + 1], turn[4 * b + 2], turn[4 * b + 3]).normalize();
      bricks.add(new Brick(vec3(at[2 * b], 1.1f, at[2 * b + 1]), q, vec3(0.5f, -2, 0), Vec3.ZERO));
    }
    return bricks;
  }

  private static boolean leftOf(Vec3 from, Vec3 to, Vec3 p, Vec3 normal) {
    return to.sub(from).cross(p.sub(from)).dot(normal) >= 0;
  }

  private static Vec3 onSegment(Vec3 from, Vec3 to, Vec3 p) {
    Vec3 along = to.sub(from);
    return from.add(along.mul(clamp(p.sub(from).dot(along) / along.lengthSquared(), 0, 1)));
  }

  private static Vec3 nearer(Vec3 p, Vec3 a, Vec3 b) {
    return p.distanceSquared(a) <= p.distanceSquared(b) ? a : b;
  }

  private static Vec3 rotate(Vec4 q, Vec3 v) {
    Vec3 twice = q.xyz().cross(v).mul(2);
    return v.add(twice.mul(q.w())).add(q.xyz().cross(twice));
  }

  /** The way from the closest point of the ground to {@code p}, or zero if it is out of reach. */
  private Vec3 offsetFromGround(Vec3 p) {
    Vec3 offset = Vec3.ZERO;
    float best = REACH * REACH;
    int[] stack = new int[32];
    int top = 0;
    stack[top++] = 0;
    while (top > 0) {
      Box box = boxes.get(stack[--top]);
      if (p.distanceSquared(p.clamp(box.low(), box.high())) >= best) continue;
      if (box.count() == 0) {
        stack[top++] = box.first() + 1;
        stack[top++] = box.first();
      }
      for (int t = box.first(); t < box.first() + box.count(); t++) {
        Vec3 candidate = p.sub(triangles.get(t).closestTo(p));
        if (candidate.lengthSquared() < best) {
          best = candidate.lengthSquared();
          offset = candidate;
        }
      }
    }
    return offset;
  }

  private void collide() {
    device.forEach(
        bricks.size(0),
        samples.size(0),
        (b, s) -> {
          Brick brick = bricks.get(b);
          Vec3 arm = rotate(brick.orientation, samples.get(s));
          Vec3 offset = offsetFromGround(brick.position.add(arm));
          float distance = sqrt(offset.lengthSquared());
          if (distance == 0) return;
          Vec3 motion = brick.velocity.add(brick.spin.cross(arm));
          Vec3 f = offset.mul(STIFFNESS / distance).sub(motion.mul(DAMPING)).mul(REACH - distance);
          force.add(b, f);
          torque.add(b, arm.cross(f));
        });
  }

  private void integrate() {
    bricks.forEach(
        b -> {
          Brick brick = bricks.get(b);
          Vec4 q = brick.orientation, back = vec4(-q.x(), -q.y(), -q.z(), q.w());
          Vec3 velocity = brick.velocity.add(force.get(b).add(GRAVITY).mul(DT));
          // Euler's equations hold in the brick's own axes.
          Vec3 own = rotate(back, brick.spin);
          Vec3 moment = rotate(back, torque.get(b)).sub(own.cross(own.mul(INERTIA)));
          Vec3 spin = rotate(q, own.add(moment.div(INERTIA).mul(DT)));
          Vec3 rate = spin.mul(q.w()).add(spin.cross(q.xyz()));
          q = q.add(vec4(rate.x(), rate.y(), rate.z(), -spin.dot(q.xyz())).mul(DT / 2)).normalize();
          bricks.set(b, new Brick(brick.position.add(velocity.mul(DT)), q, velocity, spin));
          force.set(b, Vec3.ZERO);
          torque.set(b, Vec3.ZERO);
        });
  }

  private void step() {
    collide();
    integrate();
  }

  private double checksum() {
    return weighted(bricks.member(Brick::velocity).toDoubles())
        + weighted(bricks.member(Brick::spin).toDoubles());
  }

  static Run rigid(Device device, WorkloadSize size) {
    var world = new RigidBodies(device, size.count(40, 4096), size.side(8, 128));
    return new Run(size.pick(3, 10), world::step, world::checksum);
  }
}
