package dev.weft.geometry;

import dev.weft.Device;
import dev.weft.Field;
import java.io.Serializable;

/**
 * Merges any range of some values in logarithmic time. Above the values lie the merges of each
 * eight of them, and so on up.
 *
 * <p>Each node of a {@link Bvh} holds a range of its things, so with this no node waits for its
 * children, as it would in the usual refit with atomic counters.
 */
final class Pyramid<T> {
  /** An associative and commutative operation. */
  interface Merge<T> extends Serializable {
    T of(T a, T b);
  }

  interface Values<T> extends Serializable {
    T at(int position);
  }

  private static final int FAN = 8;

  private final Holdings holdings;
  private final T identity;
  private final Merge<T> merge;

  /** One level after another, from the values up. */
  private Field<T> levels;

  private int count;

  Pyramid(Holdings holdings, Class<T> type, T identity, Merge<T> merge) {
    this.holdings = holdings;
    this.identity = identity;
    this.merge = merge;
    levels = holdings.field(type, 0);
  }

  void build(int length, Values<T> values) {
    // Each of at most a dozen levels rounds its size up.
    levels = holdings.fit(levels, length + length / (FAN - 1) + 12);
    count = length;
    Device device = levels.device();
    device.forEach(length, i -> levels.set(i, values.at(i)));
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

  T get(int position) {
    return levels.get(position);
  }

  /** The merge of the values from {@code first} up to but excluding {@code end}. */
  T range(int first, int end) {
    T total = identity;
    int start = 0;
    int from = first;
    int to = end;
    for (int size = count; to - from > FAN; size = above(size)) {
      total = merge.of(total, run(start + from, start + FAN * above(from)));
      total = merge.of(total, run(start + to / FAN * FAN, start + to));
      start += size;
      from = above(from);
      to /= FAN;
    }
    return merge.of(total, run(start + from, start + to));
  }

  private T run(int from, int to) {
    T total = identity;
    for (int at = from; at < to; at++) {
      total = merge.of(total, levels.get(at));
    }
    return total;
  }
}
