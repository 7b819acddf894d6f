package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.geometry.MortonOrder.Span;
import dev.weft.math.Vec3;
import java.io.Serializable;

/**
 * A bounding volume hierarchy over any things that have boxes. It is built on their device.
 *
 * {@snippet :
 * Bvh bvh = Bvh.of(balls, b -> Aabb.around(balls.get(b).centre(), balls.get(b).radius()));
 * rays.forEach(r -> {
 *   Ray ray = rays.get(r);
 *   seen.set(r, bvh.cast(ray.origin(), ray.direction(), 100, b -> balls.get(b).meet(ray)).index());
 * });
 * }
 *
 * <p>A thing whose box is empty or not finite is never found.
 */
public final class Bvh implements AutoCloseable {
  /** Gives the box of the thing at an index. It runs in a kernel, at each build. */
  @FunctionalInterface
  public interface Boxer extends Serializable {
    Aabb boxOf(int index);
  }

  /** Gives the distance to the thing at an index: infinity or NaN to pass it over. */
  @FunctionalInterface
  public interface Distance extends Serializable {
    float to(int index);
  }

  /** What a search found. If nothing, the index means nothing and the distance is infinite. */
  public record Found(int index, float distance) {
    public boolean exists() {
      return distance < Float.POSITIVE_INFINITY;
    }
  }

  /** One query. Its things are known by their slots, which are their places among the leaves. */
  abstract static class Search {
    /** Boxes and things that are farther than this do not matter. A visit may lower it. */
    float limit;

    /** A limit is finite, so that infinity means a miss. One that is negative finds nothing. */
    Search(float limit) {
      this.limit = limit >= 0 ? Math.min(limit, Float.MAX_VALUE) : -1;
    }

    /** At most the distance to anything in a box. */
    abstract float distance(Aabb box);

    abstract void visit(int slot);
  }

  /** Gives at most the distance to anything in a box. */
  interface Bound {
    float of(Aabb box);
  }

  /** A node has the boxes of both children, so a walk can take the nearer first. */
  record Branch(Aabb left, Aabb right, Span span, int padding) {}

  /** A child with this many things or fewer is a leaf, and the nodes below it are not used. */
  static final int LEAF = 4;

  private final Device device;
  private final Domain things;
  private final Boxer boxer;
  private final Holdings holdings;
  private final Pyramid<Aabb> boxes;
  private Field<Integer> order;
  private Field<Branch> branches;
  private int count;

  private Bvh(Domain things, Boxer boxer, String owner) {
    device = things.device();
    this.things = things;
    this.boxer = boxer;
    holdings = new Holdings(device, owner);
    boxes = new Pyramid<>(holdings, Aabb.class, Aabb.EMPTY, Aabb::union);
    order = holdings.field(Integer.class, 0);
    branches = holdings.field(Branch.class, 0);
  }

  /** Builds a hierarchy over the active cells of a field, a node or a range of rank 1. */
  public static Bvh of(Domain things, Boxer boxer) {
    Bvh bvh = unbuilt(things, boxer, "Bvh");
    bvh.holdings.orClose(bvh::rebuild);
    return bvh;
  }

  /** One for a structure that keeps its own fields in the same {@link #holdings}. */
  static Bvh unbuilt(Domain things, Boxer boxer, String owner) {
    return new Bvh(things, boxer, owner);
  }

  Holdings holdings() {
    return holdings;
  }

  /** Reads the boxes again, and arranges them anew. Host only. */
  public void rebuild() {
    holdings.requireOpen();
    device.aside(
        () -> {
          int length = Things.count("things", things);
          order = holdings.fit(order, length);
          branches = holdings.fit(branches, length);
          count = length;

          try (var temporaries = new Holdings(device, "Bvh")) {
            var sorted =
                new MortonOrder(temporaries, boxes, n -> box(things.origin(0) + n), count, order);
            Field<Span> spans = branches.member(Branch::span);
            device.forEach(nodeCount(), node -> spans.set(node, sorted.span(node)));
          }
          refit();
        });
  }

  /**
   * Reads the boxes again, and keeps their arrangement. That is quicker than {@link #rebuild}, and
   * as right, but queries slow down as things leave their old neighbours. Host only.
   *
   * @throws IllegalStateException if the things are a list whose length has changed
   */
  public void refit() {
    holdings.requireOpen();
    int length = Things.count("things", things);
    if (length != count) {
      throw new IllegalStateException(
          "The length of %s has gone from %s to %s, so it needs a rebuild, not a refit"
              .formatted(things, count, length));
    }
    device.aside(
        () -> {
          boxes.build(count, slot -> box(indexAt(slot)));
          Field<Aabb> left = branches.member(Branch::left);
          Field<Aabb> right = branches.member(Branch::right);
          forEachNode(
              node -> {
                Span span = branches.get(node).span;
                left.set(node, boxes.range(span.first(), span.split()));
                right.set(node, boxes.range(span.split(), span.end()));
              });
        });
  }

  private Aabb box(int index) {
    Aabb box = things.isActive(index) ? boxer.boxOf(index) : Aabb.EMPTY;
    return box.isProper() ? box : Aabb.EMPTY;
  }

  int count() {
    return count;
  }

  int nodeCount() {
    return Math.max(count - 1, 1);
  }

  /** Launches a kernel for each node that a walk can reach. */
  void forEachNode(Kernel.Body1 body) {
    device.forEach(
        nodeCount(),
        node -> {
          Span span = branches.get(node).span;
          if (node == 0 || span.end() - span.first() > LEAF) {
            body.run(node);
          }
        });
  }

  Branch branch(int node) {
    return branches.get(node);
  }

  int indexAt(int slot) {
    return things.origin(0) + order.get(slot);
  }

  Aabb boxAt(int slot) {
    return boxes.get(slot);
  }

  /** Calls {@code visitor} once with the index of each thing whose box overlaps this one. */
  public void overlapping(Aabb box, Kernel.Body1 visitor) {
    walk(
        new Search(0) {
          @Override
          float distance(Aabb other) {
            return other.overlaps(box) ? 0 : 1;
          }

          @Override
          void visit(int slot) {
            if (boxAt(slot).overlaps(box)) {
              visitor.run(indexAt(slot));
            }
          }
        });
  }

  /**
   * The first thing along a ray, from 0 to {@code limit} times its direction.
   *
   * @param distance how many times its direction the ray goes to meet a thing
   */
  public Found cast(Vec3 origin, Vec3 direction, float limit, Distance distance) {
    return indexed(castSlots(origin, direction, limit, true, slot -> distance.to(indexAt(slot))));
  }

  /**
   * The thing nearest to a place, if any is within {@code limit}.
   *
   * @param distance from the place to a thing: at least that to its box, and never negative
   */
  public Found nearest(Vec3 place, float limit, Distance distance) {
    float reach = place.isFinite() ? limit : -1;
    return indexed(
        least(reach, box -> box.gap(place).length(), true, slot -> distance.to(indexAt(slot))));
  }

  private Found indexed(Found slot) {
    return slot.exists() ? new Found(indexAt(slot.index), slot.distance) : slot;
  }

  /** As {@link #cast}, with slots for indices. */
  Found castSlots(Vec3 origin, Vec3 direction, float limit, boolean boxFirst, Distance distance) {
    Vec3 inverse = Vec3.ONE.div(direction);
    float reach = origin.isFinite() && direction.isFinite() ? limit : -1;
    return least(reach, box -> box.entry(origin, inverse), boxFirst, distance);
  }

  /**
   * The slot with the least distance from 0 to a limit.
   *
   * @param boxFirst whether to try each thing's own box before its distance
   */
  Found least(float reach, Bound bound, boolean boxFirst, Distance distance) {
    var search =
        new Search(reach) {
          int best = -1;

          @Override
          float distance(Aabb box) {
            return bound.of(box);
          }

          @Override
          void visit(int slot) {
            if (boxFirst && bound.of(boxAt(slot)) > limit) {
              return;
            }
            float found = distance.to(slot);
            if (found >= 0 && found <= limit) {
              limit = found;
              best = slot;
            }
          }
        };
    walk(search);
    return new Found(search.best, search.best < 0 ? Float.POSITIVE_INFINITY : search.limit);
  }

  /**
   * Visits the leaves that are within a search's limit, the nearer child first. The loop over a
   * leaf depends on the node alone, so lanes that walk together also read its things together.
   */
  void walk(Search search) {
    int[] stack = new int[MortonOrder.MOST_LEVELS + 1];
    int top = 1;
    while (top > 0) {
      Branch branch = branches.get(stack[--top]);
      Span span = branch.span;
      float left = search.distance(branch.left);
      float right = search.distance(branch.right);
      boolean leftIsLeaf = span.split() - span.first() <= LEAF;
      boolean rightIsLeaf = span.end() - span.split() <= LEAF;
      if (leftIsLeaf && left <= search.limit) {
        visit(search, span.first(), span.split());
      }
      if (rightIsLeaf && right <= search.limit) {
        visit(search, span.split(), span.end());
      }
      boolean goesLeft = !leftIsLeaf && left <= search.limit;
      boolean goesRight = !rightIsLeaf && right <= search.limit;
      boolean leftFirst = goesLeft && (!goesRight || left <= right);
      if (goesLeft && goesRight) {
        stack[top++] = leftFirst ? span.split() : span.split() - 1;
      }
      if (goesLeft || goesRight) {
        stack[top++] = leftFirst ? span.split() - 1 : span.split();
      }
    }
  }

  private static void visit(Search search, int first, int end) {
    for (int slot = first; slot < end; slot++) {
      search.visit(slot);
    }
  }

  /** Frees the hierarchy. The things stay open. Idempotent. */
  @Override
  public void close() {
    holdings.close();
  }
}
