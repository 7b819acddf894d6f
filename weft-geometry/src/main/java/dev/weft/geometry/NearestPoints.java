package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.math.Vec3;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds the points nearest to any place, however far they are. {@code V} is {@code Vec2} or {@code
 * Vec3}.
 *
 * {@snippet :
 * NearestPoints<Vec3> tree = NearestPoints.of(x);
 * tree.forEach(i -> tree.nearest(x.get(i), 8, (rank, j, offset) -> graph.set(i, rank, j)));
 * }
 */
public final class NearestPoints<V> implements AutoCloseable {
  /** Is shown a point, how many come before it, and the way to it from the place asked about. */
  @FunctionalInterface
  public interface Visitor<V> extends Serializable {
    void visit(int rank, int index, V offset);
  }

  private final Device device;
  private final Field<V> points;
  private final Space<V> space;
  private final Bvh bvh;

  private NearestPoints(Field<V> points, @Nullable V period) {
    device = points.device();
    this.points = points;
    Space<V> own = Space.of(points, period);
    space = own;
    bvh = Bvh.unbuilt(points, i -> Aabb.around(own.home(points.get(i)), 0), "NearestPoints");
    bvh.holdings().orClose(this::rebuild);
  }

  /** Sorts points that may lie anywhere within 1e17 of the origin on each axis. */
  public static <V> NearestPoints<V> of(Field<V> points) {
    return new NearestPoints<>(points, null);
  }

  /**
   * Sorts points in a space that repeats. They may lie in any of its copies, and each is found
   * once, by the shortest way.
   *
   * @param period 0 on each axis that does not repeat
   */
  public static <V> NearestPoints<V> periodic(Field<V> points, V period) {
    return new NearestPoints<>(points, period);
  }

  /**
   * Reads the points again. Host only.
   *
   * @throws IllegalArgumentException if one has a finite coordinate beyond 1e17
   */
  public void rebuild() {
    bvh.holdings().requireOpen();
    var _ = Things.count("points", points);
    device.aside(() -> Coordinates.requireInRange("Point", points, i -> space.home(points.get(i))));
    bvh.rebuild();
  }

  /**
   * Launches a kernel for each point of the last build, as the field's own {@code forEach} would.
   * Points that are close come together, which makes their queries quicker.
   */
  public void forEach(Kernel.Body1 body) {
    device.forEach(
        bvh.count(),
        slot -> {
          if (points.isActive(bvh.indexAt(slot))) {
            body.run(bvh.indexAt(slot));
          }
        });
  }

  /**
   * Shows a visitor the {@code k} points nearest to a place, from the nearest on, or all points if
   * they are fewer. A kernel is compiled for each {@code k}, which must be the same in all its
   * iterations.
   *
   * @throws IllegalArgumentException if the place has a finite coordinate beyond 1e17
   */
  public void nearest(V place, int k, Visitor<V> visitor) {
    int room = device.constant(k);
    if (room < 1) {
      throw new IllegalArgumentException("The number of nearest points must be positive, not " + k);
    }
    Vec3 p = space.home(place);
    Coordinates.requireInRange(p, Float.POSITIVE_INFINITY);
    int[] slots = new int[room];
    float[] squares = new float[room];
    Arrays.fill(squares, Float.POSITIVE_INFINITY);
    bvh.walk(
        new Bvh.Search(p.isFinite() ? Float.MAX_VALUE : -1) {
          @Override
          float distance(Aabb box) {
            return space.distanceSquared(box, p);
          }

          @Override
          void visit(int slot) {
            float square = space.lengthSquared(offset(p, slot));
            if (square < squares[room - 1]) {
              // An insertion that takes every step, so that lanes use the arrays at one index.
              for (int at = room - 1; at >= 0; at--) {
                int before = Math.max(at - 1, 0);
                boolean moves = at > 0 && square < squares[before];
                boolean lands = square < squares[at];
                slots[at] = moves ? slots[before] : lands ? slot : slots[at];
                squares[at] = moves ? squares[before] : lands ? square : squares[at];
              }
              // Ties cannot get in, so a crowd of equal points need not all be visited.
              float worst = squares[room - 1];
              limit = worst > 0 ? Math.min(worst, limit) : -1;
            }
          }
        });
    for (int rank = 0; rank < room && squares[rank] <= Float.MAX_VALUE; rank++) {
      visitor.visit(rank, bvh.indexAt(slots[rank]), space.lower(offset(p, slots[rank])));
    }
  }

  private Vec3 offset(Vec3 from, int slot) {
    return space.shortest(from, bvh.boxAt(slot).low());
  }

  /** Frees the tree. The points stay open. Idempotent. */
  @Override
  public void close() {
    bvh.close();
  }
}
