package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.math.Vec3;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Finds the points within a fixed radius of any place. {@code V} is {@code Vec2} or {@code Vec3}.
 *
 * {@snippet :
 * Neighbours<Vec3> near = Neighbours.of(x, h);
 * near.forEach(i -> density.set(i, near.fold(x.get(i), 0f, (sum, j, offset) -> sum + w(offset))));
 * }
 *
 * <p>The points are sorted into a hashed grid whose cells are as wide as the radius, so memory and
 * time depend on their number and not on how far they spread. A point is within the radius if its
 * offset's {@code lengthSquared()} is at most the radius squared. So it is its own neighbour.
 */
public final class Neighbours<V> implements AutoCloseable {
  /** Is shown a point, and the way to it from the place that was asked about. */
  @FunctionalInterface
  public interface Visitor<V> extends Serializable {
    void visit(int index, V offset);
  }

  /** Takes a point into a running total. */
  @FunctionalInterface
  public interface Folder<V, T> extends Serializable {
    T fold(T total, int index, V offset);
  }

  /**
   * How far apart rows lie in the table, as shares of 2^32. They are the inverse of the plastic
   * number and its square, whose small multiples stay far from each other. So the rows that one
   * query reads never overlap, and those of a compact cloud seldom do.
   */
  private static final int Y_STRIDE = 0xC13FA9A9;

  private static final int Z_STRIDE = 0x91E10DA5;

  private final Device device;
  private final Field<V> points;
  private final Space<V> space;
  private final float radiusSquared;
  private final GridAxis x;
  private final GridAxis y;
  private final GridAxis z;
  private final Holdings holdings;
  private final Buckets buckets;

  /** The points in the order of their buckets, with each coordinate apart for vector loads. */
  private Field<Float> xs;

  private Field<Float> ys;
  private Field<Float> zs;
  private int count;
  private int bits;

  private Neighbours(Field<V> points, float radius, @Nullable V period) {
    device = points.device();
    this.points = points;
    space = Space.of(points, period);
    radiusSquared = Things.positive("radius", radius) * radius;
    if (radiusSquared < Float.MIN_NORMAL || radiusSquared > Float.MAX_VALUE) {
      throw new IllegalArgumentException("The square of the radius " + radius + " is no float");
    }
    Vec3 sides = period == null ? Vec3.ZERO : Space.lift(period);
    x = GridAxis.of(radius, sides.x());
    y = GridAxis.of(radius, sides.y());
    z = GridAxis.of(radius, sides.z());
    holdings = new Holdings(device, "Neighbours");
    buckets = new Buckets(device, holdings);
    xs = holdings.field(Float.class, 0);
    ys = holdings.field(Float.class, 0);
    zs = holdings.field(Float.class, 0);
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
    device.aside(() -> sort(Things.count("points", points)));
  }

  private void sort(int length) {
    xs = holdings.fit(xs, length);
    ys = holdings.fit(ys, length);
    zs = holdings.fit(zs, isPlane() ? 0 : length);
    count = length;
    bits = Math.max(Buckets.LEAST_BITS, 32 - Integer.numberOfLeadingZeros(Math.max(count - 1, 0)));
    Field<V> from = points.withOrigin(0);
    buckets.sort(
        count,
        bits,
        i -> {
          Vec3 p = space.home(from.get(i));
          return from.isActive(i) && p.isFinite()
              ? bucket(x.cell(p.x()), y.cell(p.y()), isPlane() ? 0 : z.cell(p.z()))
              : 1 << bits;
        });
    device.forEach(
        count,
        slot -> {
          Vec3 p = space.home(from.get(buckets.numberAt(slot)));
          xs.set(slot, p.x());
          ys.set(slot, p.y());
          if (!isPlane()) {
            zs.set(slot, p.z());
          }
        });
  }

  private boolean isPlane() {
    return space.kind() == Space.Kind.PLANE;
  }

  /** Cells in a row along x have buckets in a row, so their points lie end to end. */
  private int bucket(int i, int j, int k) {
    return (i + ((j * Y_STRIDE + k * Z_STRIDE) >>> (32 - bits))) & ((1 << bits) - 1);
  }

  /**
   * Launches a kernel for each point of the last build, as the field's own {@code forEach} would.
   * Points that are close come together, which makes their queries quicker.
   */
  public void forEach(Kernel.Body1 body) {
    Things.forEach(points, count, this::indexAt, body);
  }

  private int indexAt(int slot) {
    return points.origin(0) + buckets.numberAt(slot);
  }

  /** Shows a visitor each point within the radius of a place, once. */
  public void within(V place, Visitor<V> visitor) {
    var _ =
        fold(
            place,
            0,
            (nothing, index, offset) -> {
              visitor.visit(index, offset);
              return nothing;
            });
  }

  /** How many points are within the radius of a place. */
  public int count(V place) {
    return foldSlots(place, 0, (found, _, _) -> found + 1);
  }

  /**
   * Takes each point within the radius of a place into a total, which may be a number or a record.
   * The order is the same in every run and on every device.
   */
  public <T> T fold(V place, T start, Folder<V, T> folder) {
    return foldSlots(
        place, start, (total, slot, offset) -> folder.fold(total, indexAt(slot), offset));
  }

  private <T> T foldSlots(V place, T start, Folder<V, T> folder) {
    Vec3 p = space.home(place);
    boolean repeats = space.period() != null;
    int i = x.cell(p.x());
    int j = y.cell(p.y());
    int k = isPlane() ? 0 : z.cell(p.z());
    T total = start;
    for (int row = 0; row < (isPlane() ? 3 : 9); row++) {
      int atY = j + row % 3 - 1;
      int atZ = isPlane() ? 0 : k + row / 3 - 1;
      // A row is one run of slots, unless the table or the period ends within it.
      int atX = i - 1;
      do {
        int first = repeats ? bucket(x.wrap(atX), y.wrap(atY), z.wrap(atZ)) : bucket(atX, atY, atZ);
        int cells = Math.min(i + 2 - atX, (1 << bits) - first);
        cells = repeats ? x.inOnePeriod(atX, cells) : cells;
        Vec3 shift = repeats ? new Vec3(x.shift(atX), y.shift(atY), z.shift(atZ)) : null;
        total =
            foldRun(buckets.start(first), buckets.start(first + cells), p, shift, total, folder);
        atX += cells;
      } while (atX <= i + 1);
    }
    return total;
  }

  /** The shift is added last, so that the offsets between two points are exact opposites. */
  private <T> T foldRun(
      int from, int to, Vec3 p, @Nullable Vec3 shift, T start, Folder<V, T> folder) {
    T total = start;
    for (int slot = from; slot < to; slot++) {
      Vec3 offset = new Vec3(xs.get(slot), ys.get(slot), isPlane() ? 0 : zs.get(slot)).sub(p);
      offset = shift == null ? offset : offset.add(shift);
      if (space.lengthSquared(offset) <= radiusSquared) {
        total = folder.fold(total, slot, space.lower(offset));
      }
    }
    return total;
  }

  /** Frees the grid. The points stay open. Idempotent. */
  @Override
  public void close() {
    holdings.close();
  }
}
