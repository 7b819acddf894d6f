package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.geometry.WideTree.Fork;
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

  private final Device device;
  private final Domain things;
  private final Boxer boxer;
  private final Holdings holdings;
  private final TreeSums<Aabb> boxes;
  private Field<Integer> order;
  private final WideTree tree;
  private ChildBoxes children;
  private int count;

  private Bvh(Domain things, Boxer boxer, String owner) {
    device = things.device();
    this.things = things;
    this.boxer = boxer;
    holdings = new Holdings(device, owner);
    order = holdings.field(Integer.class, 0);
    tree = new WideTree(holdings);
    boxes = new TreeSums<>(holdings, tree, Aabb.class, Aabb.EMPTY, Aabb::union);
    children = new ChildBoxes(holdings, 0);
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
          count = length;

          try (var temporaries = new Holdings(device, "Bvh")) {
            var sorted = new MortonOrder(temporaries, n -> box(things.origin(0) + n), count, order);
            tree.build(sorted, count);
          }
          children = children.fit(tree.nodeCount());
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
          boxes.build(slot -> box(indexAt(slot)));
          device.forEach(
              tree.nodeCount(),
              WideTree.FAN,
              (node, c) -> {
                Fork fork = tree.fork(node);
                if (c == 0) {
                  children.setFork(node, fork);
                }
                children.set(node, c, c < fork.children() ? boxes.ofChild(fork, c) : Aabb.EMPTY);
              });
        });
  }

  Aabb boxOfNode(int node) {
    return boxes.ofNode(node);
  }

  private Aabb box(int index) {
    Aabb box = things.isActive(index) ? boxer.boxOf(index) : Aabb.EMPTY;
    return box.isProper() ? box : Aabb.EMPTY;
  }

  int count() {
    return count;
  }

  WideTree tree() {
    return tree;
  }

  int indexAt(int slot) {
    return things.origin(0) + order.get(slot);
  }

  Aabb boxAt(int slot) {
    return boxes.ofThing(slot);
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
            visitor.run(indexAt(slot));
          }
        });
  }

  /**
   * The first thing along a ray, from 0 to {@code limit} times its direction.
   *
   * @param distance how many times its direction the ray goes to meet a thing
   */
  public Found cast(Vec3 origin, Vec3 direction, float limit, Distance distance) {
    return indexed(castSlots(origin, direction, limit, slot -> distance.to(indexAt(slot))));
  }

  /**
   * The thing nearest to a place, if any is within {@code limit}.
   *
   * @param distance from the place to a thing: at least that to its box, and never negative
   */
  public Found nearest(Vec3 place, float limit, Distance distance) {
    float reach = place.isFinite() ? limit : -1;
    return indexed(
        least(reach, box -> atMostLength(box.gap(place)), slot -> distance.to(indexAt(slot))));
  }

  /** The length of a gap, or its longest side where the square overflows. */
  private static float atMostLength(Vec3 gap) {
    float length = gap.length();
    return length <= Float.MAX_VALUE ? length : gap.maxComponent();
  }

  private Found indexed(Found slot) {
    return slot.exists() ? new Found(indexAt(slot.index), slot.distance) : slot;
  }

  /** As {@link #cast}, with slots for indices. */
  Found castSlots(Vec3 origin, Vec3 direction, float limit, Distance distance) {
    Vec3 inverse = Vec3.ONE.div(direction);
    float reach = origin.isFinite() && direction.isFinite() ? limit : -1;
    return least(reach, box -> box.entry(origin, inverse), distance);
  }

  /** The slot with the least distance from 0 to a limit. */
  Found least(float reach, Bound bound, Distance distance) {
    var search =
        new Search(reach) {
          int best = -1;

          @Override
          float distance(Aabb box) {
            return bound.of(box);
          }

          @Override
          void visit(int slot) {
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
   * Visits the things whose boxes are within a search's limit, the nearest child first. Each round
   * tries all of one node's pending children at once. It does so again on coming back to the node,
   * since the limit may have fallen; so nothing is sorted, and the stack has one entry a level.
   */
  void walk(Search search) {
    int[] ancestors = new int[WideTree.MOST_LEVELS];
    int[] waiting = new int[WideTree.MOST_LEVELS];
    int top = 0;
    int node = 0;
    int pending = -1;
    while (true) {
      Fork fork = children.fork(node);
      int within = 0;
      int nearest = Integer.MAX_VALUE;
      for (int c = 0; c < WideTree.FAN; c++) {
        float distance = search.distance(children.get(node, c));
        int bit = distance <= search.limit ? pending & (1 << c) : 0;
        within |= bit;
        // The bits of floats that are not negative have their order, and the last name the child.
        int key = (Float.floatToRawIntBits(distance) & -WideTree.FAN) | c;
        nearest = Math.min(nearest, bit != 0 ? key : Integer.MAX_VALUE);
      }
      int child = nearest & (WideTree.FAN - 1);
      pending = within & ~(1 << child);
      if (within != 0) {
        if (!fork.isLeaf()) {
          ancestors[top] = node;
          waiting[top] = pending;
          top += pending != 0 ? 1 : 0;
          node = fork.firstChild() + child;
          pending = -1;
          continue;
        }
        search.visit(fork.firstChild() + child);
      }
      if (pending == 0) {
        if (top == 0) {
          return;
        }
        node = ancestors[--top];
        pending = waiting[top];
      }
    }
  }

  /** Frees the hierarchy. The things stay open. Idempotent. */
  @Override
  public void close() {
    holdings.close();
  }
}
