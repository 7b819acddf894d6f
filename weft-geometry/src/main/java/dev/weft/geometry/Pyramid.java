package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Field;

/**
 * Gives the union of any range of some boxes in logarithmic time. Above the boxes lie the unions of
 * each eight of them, and so on up.
 */
final class Pyramid {
  private static final int FAN = 8;

  /** One level after another, from the boxes up. */
  private final Field<Aabb> levels;

  private final int count;

  Pyramid(Holdings holdings, int length, TreeSums.Values<Aabb> boxes) {
    // Each of at most a dozen levels rounds its size up.
    levels = holdings.field(Aabb.class, length + length / (FAN - 1) + 12);
    count = length;
    build(length, boxes);
  }

  private void build(int length, TreeSums.Values<Aabb> boxes) {
    Device device = levels.device();
    device.forEach(length, i -> levels.set(i, boxes.at(i)));
    for (int start = 0, size = length; size > FAN; start += size, size = above(size)) {
      int from = start;
      int end = start + size;
      device.forEach(
          above(size),
          i -> levels.set(end + i, run(from + FAN * i, Math.min(from + FAN * (i + 1), end))));
    }
  }

  private static int above(int size) {
    return (size + FAN - 1) / FAN;
  }

  Aabb get(int position) {
    return levels.get(position);
  }

  /** The union of the boxes from {@code first} up to but excluding {@code end}. */
  Aabb range(int first, int end) {
    Aabb total = Aabb.EMPTY;
    int start = 0;
    int from = first;
    int to = end;
    for (int size = count; to - from > FAN; size = above(size)) {
      total = total.union(run(start + from, start + FAN * above(from)));
      total = total.union(run(start + to / FAN * FAN, start + to));
      start += size;
      from = above(from);
      to /= FAN;
    }
    return total.union(run(start + from, start + to));
  }

  private Aabb run(int from, int to) {
    Aabb total = Aabb.EMPTY;
    for (int at = from; at < to; at++) {
      total = total.union(levels.get(at));
    }
    return total;
  }
}
