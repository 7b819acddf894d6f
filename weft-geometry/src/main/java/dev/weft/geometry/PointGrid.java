package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.Neighbours.Folder;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import org.jspecify.annotations.Nullable;

/**
 * Points sorted into a hashed grid whose cells are as wide as a radius. A point's place in that
 * order is its slot, and the folders here are given slots for indices.
 *
 * <p>The hash is linear. So cells in a row along x have buckets in a row, whose points lie end to
 * end, and each of the nine rows round any cell is a fixed number of buckets away.
 */
final class PointGrid<V> {
  /** So many slots in a row look for their neighbours together. */
  static final int TILE = 16;

  /**
   * How far apart rows lie in the table, as shares of 2^32. They are the inverse of the plastic
   * number and its square, whose small multiples stay far from each other: the nine rows are at
   * least 61 buckets apart, and those of a compact cloud seldom overlap.
   */
  private static final int Y_STRIDE = 0xC13FA9A9;

  private static final int Z_STRIDE = 0x91E10DA5;

  /** The most buckets that slots share a search over. Their nine runs must not overlap. */
  private static final int WIDEST = 48;

  private final Device device;
  private final Space<V> space;
  private final float radiusSquared;
  private final GridAxis x;
  private final GridAxis y;
  private final GridAxis z;
  private final Holdings holdings;
  private final Buckets buckets;

  /** A field, so that the loop over rows is not unrolled with the user's code in it. */
  private final int rows;

  /** Each coordinate lies apart, for vector loads. */
  private Field<Float> xs;

  private Field<Float> ys;
  private Field<Float> zs;
  private int count;
  private int bits;

  PointGrid(Device device, Holdings holdings, Space<V> space, float radius) {
    this.device = device;
    this.holdings = holdings;
    this.space = space;
    radiusSquared = Things.positive("radius", radius) * radius;
    if (radiusSquared < Float.MIN_NORMAL || radiusSquared > Float.MAX_VALUE) {
      throw new IllegalArgumentException("The square of the radius " + radius + " is no float");
    }
    Vec3 sides = space.period() instanceof Vec3 period ? period : Vec3.ZERO;
    x = GridAxis.of(radius, sides.x());
    y = GridAxis.of(radius, sides.y());
    z = GridAxis.of(radius, sides.z());
    rows = isPlane() ? 3 : 9;
    buckets = new Buckets(device, holdings);
    xs = holdings.field(Float.class, 0);
    ys = holdings.field(Float.class, 0);
    zs = holdings.field(Float.class, 0);
  }

  /** Sorts some points from index zero. Those that no search may find get the extra bucket. */
  void sort(Field<V> points, int length) {
    xs = holdings.fit(xs, length);
    ys = holdings.fit(ys, length);
    zs = holdings.fit(zs, isPlane() ? 0 : length);
    count = length;
    bits = Math.max(Buckets.LEAST_BITS, 32 - Integer.numberOfLeadingZeros(Math.max(count - 1, 0)));
    buckets.sort(
        count,
        bits,
        i -> {
          Vec3 p = space.home(points.get(i));
          return points.isActive(i) && p.isFinite() ? bucket(cell(p)) : 1 << bits;
        });
    device.forEach(
        count,
        slot -> {
          Vec3 p = space.home(points.get(numberAt(slot)));
          xs.set(slot, p.x());
          ys.set(slot, p.y());
          if (!isPlane()) {
            zs.set(slot, p.z());
          }
        });
  }

  int count() {
    return count;
  }

  int numberAt(int slot) {
    return buckets.numberAt(slot);
  }

  private boolean isPlane() {
    return space.kind() == Space.Kind.PLANE;
  }

  private Vec3 pointAt(int slot) {
    return new Vec3(xs.get(slot), ys.get(slot), isPlane() ? 0 : zs.get(slot));
  }

  private IVec3 cell(Vec3 p) {
    return new IVec3(x.cell(p.x()), y.cell(p.y()), isPlane() ? 0 : z.cell(p.z()));
  }

  private int bucket(IVec3 cell) {
    int perY = (Y_STRIDE >>> (32 - bits)) | 1;
    int perZ = (Z_STRIDE >>> (32 - bits)) | 1;
    return (cell.x() + cell.y() * perY + cell.z() * perZ) & ((1 << bits) - 1);
  }

  /** From a cell to the first of the three in one of the rows round it. */
  private IVec3 rowStart(int row) {
    return isPlane() ? new IVec3(-1, row - 1, 0) : new IVec3(-1, row % 3 - 1, row / 3 - 1);
  }

  /** Folds the points round any place that is at {@link Space#home}. */
  <T> T foldRound(Vec3 p, T start, Folder<V, T> folder) {
    IVec3 own = cell(p);
    T total = start;
    for (int row = 0; row < rows; row++) {
      IVec3 at = own.add(rowStart(row));
      if (space.period() == null) {
        total = foldBuckets(bucket(at), 3, p, null, total, folder);
        continue;
      }
      do {
        int cells = x.inOnePeriod(at.x(), own.x() + 2 - at.x());
        int first = bucket(new IVec3(x.wrap(at.x()), y.wrap(at.y()), z.wrap(at.z())));
        Vec3 halfShift = new Vec3(x.halfShift(at.x()), y.halfShift(at.y()), z.halfShift(at.z()));
        total = foldBuckets(first, cells, p, halfShift, total, folder);
        at = at.withX(at.x() + cells);
      } while (at.x() <= own.x() + 1);
    }
    return total;
  }

  /**
   * As {@link #foldRound}, for the point in a slot of a tile, and in the same order.
   *
   * <p>Each point of the tile looks at the candidates of them all. That is more to look at, but the
   * loops then depend on the tile alone. So lanes, or a GPU's threads, run them in step, and read
   * each candidate once and without a gather.
   */
  <T> T foldRoundSlot(int tile, int slot, T start, Folder<V, T> folder) {
    Vec3 p = pointAt(slot);
    if (space.period() != null && isAtEdge(cell(p))) {
      return foldRound(p, start, folder);
    }
    T total = start;
    int end = Math.min((tile + 1) * TILE, count);
    int from = tile * TILE;
    do {
      // A tile is cut where its buckets are far apart.
      int low = buckets.bucketAt(from);
      int to = end;
      while (buckets.bucketAt(to - 1) - low >= WIDEST) {
        to--;
      }
      int width = buckets.bucketAt(to - 1) - low + 3;
      if (slot >= from && slot < to) {
        for (int row = 0; row < rows; row++) {
          total = foldBuckets(low + bucket(rowStart(row)), width, p, null, total, folder);
        }
      }
      from = to;
    } while (from < end);
    return total;
  }

  private boolean isAtEdge(IVec3 cell) {
    return x.isAtEdge(cell.x()) || y.isAtEdge(cell.y()) || z.isAtEdge(cell.z());
  }

  private <T> T foldBuckets(
      int first, int width, Vec3 p, @Nullable Vec3 halfShift, T start, Folder<V, T> folder) {
    T total = start;
    int bucket = first & ((1 << bits) - 1);
    int left = width;
    // They are one run of slots, unless the table ends among them.
    do {
      int inRun = Math.min(left, (1 << bits) - bucket);
      int from = buckets.start(bucket);
      // A loop that counted from there would be taken for one that lanes cannot run in step.
      for (int n = 0, length = buckets.start(bucket + inRun) - from; n < length; n++) {
        int slot = from + n;
        Vec3 offset =
            halfShift == null ? pointAt(slot).sub(p) : Space.across(p, pointAt(slot), halfShift);
        if (space.lengthSquared(offset) <= radiusSquared) {
          total = folder.fold(total, slot, space.lower(offset));
        }
      }
      bucket = 0;
      left -= inRun;
    } while (left > 0);
    return total;
  }
}
