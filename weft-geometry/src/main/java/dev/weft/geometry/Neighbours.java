package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Field;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Finds the points within a fixed radius of each other, or of any place. {@code V} is {@code Vec2}
 * or {@code Vec3}.
 *
 * {@snippet :
 * Neighbours<Vec3> near = Neighbours.of(x, h);
 * near.forEach((i, around) -> density.set(i, around.fold(0f, (sum, j, way) -> sum + w(way))));
 * }
 *
 * <p>Memory and time depend on the number of points, and not on how far they spread. A point is
 * within the radius if its offset's {@code lengthSquared()} is at most the radius squared. So it is
 * its own neighbour.
 */
public final class Neighbours<V> implements AutoCloseable {
  /** The points within the radius of one place. */
  public static final class Around<V> {
    /** Folds with slots for indices. */
    private interface Search<V> {
      <T> T fold(T start, Folder<V, T> folder);
    }

    private final Neighbours<V> owner;
    private final Search<V> search;

    private Around(Neighbours<V> owner, Search<V> search) {
      this.owner = owner;
      this.search = search;
    }

    /**
     * Takes each of them into a total, which may be a number or a record. The order is the same in
     * every run and on every device.
     */
    public <T> T fold(T start, Folder<V, T> folder) {
      return search.fold(
          start, (total, slot, offset) -> folder.fold(total, owner.indexAt(slot), offset));
    }

    /** Shows each of them to a visitor, in the order of {@link #fold}. */
    public void forEach(Visitor<V> visitor) {
      var _ =
          fold(
              0,
              (nothing, index, offset) -> {
                visitor.visit(index, offset);
                return nothing;
              });
    }

    public int count() {
      return search.fold(0, (found, _, _) -> found + 1);
    }
  }

  /** Takes a point into a running total. The offset leads to it from the place asked about. */
  @FunctionalInterface
  public interface Folder<V, T> extends Serializable {
    T fold(T total, int index, V offset);
  }

  /** Is shown a point, and the way to it from the place asked about. */
  @FunctionalInterface
  public interface Visitor<V> extends Serializable {
    void visit(int index, V offset);
  }

  /** A kernel for one point, which is given that point's neighbours. */
  @FunctionalInterface
  public interface Body<V> extends Serializable {
    void run(int index, Around<V> around);
  }

  private final Device device;
  private final Field<V> points;
  private final Space<V> space;
  private final Holdings holdings;
  private final PointGrid<V> grid;

  private Neighbours(Field<V> points, float radius, @Nullable V period) {
    device = points.device();
    this.points = points;
    space = Space.of(points, period);
    holdings = new Holdings(device, "Neighbours");
    grid = new PointGrid<>(device, holdings, space, radius);
    holdings.orClose(this::rebuild);
  }

  /** Sorts points that may lie anywhere. */
  public static <V> Neighbours<V> of(Field<V> points, float radius) {
    return new Neighbours<>(points, radius, null);
  }

  /**
   * Sorts points in a space that repeats. They may lie in any of its copies, and offsets are the
   * shortest way.
   *
   * @param period on each axis, more than twice the radius, or 0 if that axis does not repeat
   */
  public static <V> Neighbours<V> periodic(Field<V> points, float radius, V period) {
    return new Neighbours<>(points, radius, period);
  }

  /** Reads the points again. Host only. */
  public void rebuild() {
    holdings.requireOpen();
    int count = Things.count("points", points);
    device.aside(() -> grid.sort(points.withOrigin(0), count));
  }

  /**
   * Launches a kernel for each point of the last build. Points that are close share the work, so
   * this is much quicker than to ask {@link #around} for each.
   */
  public void forEach(Body<V> body) {
    device.forEach(
        Math.ceilDiv(grid.count(), PointGrid.TILE),
        PointGrid.TILE,
        (tile, lane) -> {
          int slot = tile * PointGrid.TILE + lane;
          if (slot < grid.count() && points.isActive(indexAt(slot))) {
            body.run(indexAt(slot), aroundSlot(tile, slot));
          }
        });
  }

  private Around<V> aroundSlot(int tile, int slot) {
    return new Around<>(
        this,
        new Around.Search<>() {
          @Override
          public <T> T fold(T start, Folder<V, T> folder) {
            return grid.foldRoundSlot(tile, slot, start, folder);
          }
        });
  }

  /** The points round any place. */
  public Around<V> around(V place) {
    return new Around<>(
        this,
        new Around.Search<>() {
          @Override
          public <T> T fold(T start, Folder<V, T> folder) {
            return grid.foldRound(space.home(place), start, folder);
          }
        });
  }

  private int indexAt(int slot) {
    return points.origin(0) + grid.numberAt(slot);
  }

  /** Frees the grid. The points stay open. Idempotent. */
  @Override
  public void close() {
    holdings.close();
  }
}
