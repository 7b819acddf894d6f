package dev.weft.geometry;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;

/** Boxes sorted along a Z curve, and where a run of them is best split. */
final class MortonOrder {
  private static final int BITS = 20;

  /** The bits of a code that say where in its run a thing is, after {@link #refine}. */
  private static final int LOCAL_BITS = 33;

  /** More things than this with one code are worth another sort. */
  private static final int CROWD = 256;

  private static final int MOST_REFINEMENTS = 4;

  private final Device device;
  private final int count;
  private final Field<Integer> order;
  private final Field<Long> codes;

  /**
   * Sorts the numbers of some boxes into {@code order}.
   *
   * @param order has a cell for each box, or more. Spare ones get the last code, and stay last.
   */
  MortonOrder(Holdings temporaries, TreeSums.Values<Aabb> boxes, int count, Field<Integer> order) {
    device = order.device();
    this.count = count;
    this.order = order;
    codes = temporaries.field(Long.class, order.size(0));
    Field<Aabb> centres = temporaries.field(Aabb.class, count);
    device.forEach(count, i -> centres.set(i, centre(boxes.at(i))));
    Field<Aabb> bounds = temporaries.keep(device.field(Aabb.class));
    device.range(count).reduceInto(bounds, Aabb.EMPTY, i -> centres.get(i), Aabb::union);
    order.forEach(
        i -> {
          codes.set(i, code(i < count ? centres.get(i) : Aabb.EMPTY, bounds.get()));
          order.set(i, i);
        });
    Algorithms.sortByKey(codes, order);
    for (int round = 0; round < MOST_REFINEMENTS && isCrowded(temporaries, centres); round++) {
      var sorted = new Pyramid(temporaries, count, slot -> centres.get(order.get(slot)));
      refine(sorted, temporaries.field(Long.class, order.size(0)));
    }
  }

  private static Aabb centre(Aabb box) {
    return box.isProper() ? Aabb.around(box.centre(), 0) : Aabb.EMPTY;
  }

  /** Whether many things at different places share a code, as all do beside one far outlier. */
  private boolean isCrowded(Holdings temporaries, Field<Aabb> centres) {
    Field<Integer> found = temporaries.field(Integer.class, 1);
    device.forEach(
        Math.max(count - CROWD, 0),
        slot -> {
          if (shared(slot, slot + CROWD) >= Long.SIZE
              && !centres.get(order.get(slot)).equals(centres.get(order.get(slot + CROWD)))) {
            found.add(0, 1);
          }
        });
    return found.get(0) > 0;
  }

  /** Sorts each run of equal codes within its own bounds. The runs keep their order. */
  private void refine(Pyramid centres, Field<Long> finer) {
    finer.fill((long) count << LOCAL_BITS);
    device.forEach(
        count,
        slot -> {
          int first = slot - reach(slot, -1, Long.SIZE - 1, 1 << 30);
          int last = slot + reach(slot, 1, Long.SIZE - 1, 1 << 30);
          long local = code(centres.get(slot), centres.range(first, last + 1));
          finer.set(slot, ((long) first << LOCAL_BITS) + (local >>> (3 * BITS - LOCAL_BITS)));
        });
    codes.copyFrom(finer);
    Algorithms.sortByKey(codes, order);
  }

  /** All axes have one scale, so that cells are cubes even in a flat scene. */
  private static long code(Aabb box, Aabb bounds) {
    if (!box.isProper()) {
      return 1L << (3 * BITS);
    }
    Vec3 low = bounds.low().mul(0.5f);
    float side = Math.max(bounds.high().mul(0.5f).sub(low).maxComponent(), Float.MIN_NORMAL);
    IVec3 cell =
        box.low().mul(0.5f).sub(low).div(side).mul(1 << BITS).toInt().clamp(0, (1 << BITS) - 1);
    return (spread(cell.x()) << 2) | (spread(cell.y()) << 1) | spread(cell.z());
  }

  /** Puts two zeros after each bit, moving halves, then quarters, and so on. */
  private static long spread(int coordinate) {
    long bits = coordinate;
    bits = (bits | (bits << 32)) & 0x001F00000000FFFFL;
    bits = (bits | (bits << 16)) & 0x001F0000FF0000FFL;
    bits = (bits | (bits << 8)) & 0x100F00F00F00F00FL;
    bits = (bits | (bits << 4)) & 0x10C30C30C30C30C3L;
    return (bits | (bits << 2)) & 0x1249249249249249L;
  }

  /** How many leading bits two slots share, of their codes and then of themselves; -1 outside. */
  private int shared(int slot, int other) {
    if (other < 0 || other >= count) {
      return -1;
    }
    long differs = codes.get(slot) ^ codes.get(other);
    return differs != 0
        ? Long.numberOfLeadingZeros(differs)
        : Long.SIZE + Integer.numberOfLeadingZeros(slot ^ other);
  }

  /** How many slots in a row, from a slot on in some direction, share more than so many bits. */
  private int reach(int slot, int direction, int bits, int below) {
    int length = 0;
    for (int step = below / 2; step > 0; step /= 2) {
      length += shared(slot, slot + (length + step) * direction) > bits ? step : 0;
    }
    return length;
  }

  /** The first of two or more slots that has the highest bit in which they differ. */
  int split(int first, int end) {
    return first
        + reach(first, 1, shared(first, end - 1), 2 * Integer.highestOneBit(end - first - 1))
        + 1;
  }
}
