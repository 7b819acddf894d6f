package dev.weft.geometry;

import dev.weft.Field;
import dev.weft.geometry.WideTree.Fork;
import dev.weft.math.Vec3;

/**
 * How many times a mesh winds round a place: the solid angle of its triangles, as a share of the
 * sphere. Triangles that are far away count together as one dipole, after Barill and others, "Fast
 * Winding Numbers for Soups and Clouds" (2018). It needs no knowledge of which triangles touch, and
 * a hole spoils it only nearby.
 */
final class Winding {
  /** The sums, over some triangles, of their area vectors, areas, and centres times areas. */
  private record Patch(Vec3 vector, float area, Vec3 moment) {
    static final Patch NONE = new Patch(Vec3.ZERO, 0, Vec3.ZERO);

    static Patch of(Triangle t) {
      Vec3 vector = t.areaVector().mul(0.5f);
      float area = vector.dot(t.normal());
      return t.isFinite() ? new Patch(vector, area, t.at(Vec3.ONE.div(3)).mul(area)) : NONE;
    }

    Patch plus(Patch other) {
      return new Patch(vector.add(other.vector), area + other.area, moment.add(other.moment));
    }
  }

  /** Stands for a node's triangles beyond the distance whose square is {@code reach}. */
  private record Dipole(Vec3 vector, Vec3 centre, float reach) {}

  /** How many of its radii away a node must be to count as a dipole. */
  private static final float FAR = 2;

  private final Bvh bvh;
  private final TreeSums<Patch> patches;
  private Field<Dipole> dipoles;

  Winding(Bvh bvh) {
    this.bvh = bvh;
    patches = new TreeSums<>(bvh.holdings(), bvh.tree(), Patch.class, Patch.NONE, Patch::plus);
    dipoles = bvh.holdings().field(Dipole.class, 0);
  }

  /** The triangles are in the order of the slots. */
  void refit(Field<Triangle> triangles) {
    dipoles = bvh.holdings().fit(dipoles, bvh.tree().nodeCount());
    patches.build(slot -> Patch.of(triangles.get(slot)));
    triangles
        .device()
        .forEach(
            bvh.tree().nodeCount(),
            node -> {
              Aabb box = bvh.boxOfNode(node);
              Patch patch = patches.ofNode(node);
              if (patch.area > 0) {
                Vec3 centre = patch.moment.div(patch.area);
                float radiusSquared =
                    box.high().sub(centre).max(centre.sub(box.low())).lengthSquared();
                dipoles.set(node, new Dipole(patch.vector, centre, FAR * FAR * radiusSquared));
              } else {
                dipoles.set(node, new Dipole(Vec3.ZERO, Vec3.ZERO, 0));
              }
            });
  }

  /** The place must be finite. */
  float at(Vec3 place, Field<Triangle> triangles) {
    float angle = 0;
    int[] stack = new int[(WideTree.FAN - 1) * WideTree.MOST_LEVELS + 1];
    int top = 1;
    while (top > 0) {
      int node = stack[--top];
      Dipole dipole = dipoles.get(node);
      Vec3 offset = dipole.centre.sub(place);
      float square = offset.lengthSquared();
      if (square > dipole.reach) {
        angle += offset.normalize().dot(dipole.vector) / square;
        continue;
      }
      Fork fork = bvh.tree().fork(node);
      int end = fork.firstChild() + fork.children();
      if (fork.isLeaf()) {
        for (int slot = fork.firstChild(); slot < end; slot++) {
          Triangle triangle = triangles.get(slot);
          angle += triangle.isFinite() ? triangle.solidAngle(place) : 0;
        }
      } else {
        for (int child = fork.firstChild(); child < end; child++) {
          stack[top++] = child;
        }
      }
    }
    return angle / (float) (4 * Math.PI);
  }
}
