package dev.weft.solve;

import static dev.weft.Axes.*;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import java.util.function.Consumer;

/** Which entries a matrix has, in compressed rows whose columns ascend. */
record Pattern(int rows, int columns, Field<Integer> starts, Field<Integer> indices) {
  /** Notes where entries are, by their numbers in row-major order. */
  static final class Marker<E> extends Assembly<E> {
    private final Field<Long> keys;

    private Marker(int rows, int columns, Field<Long> keys) {
      super(rows, columns);
      this.keys = keys;
    }

    @Override
    void put(int row, int column, E value) {
      put(row, column, 0, 0);
    }

    @Override
    void put(int row, int column, int part, double value) {
      if (part == 0) {
        var _ = keys.append((long) row * columns + column);
      }
    }
  }

  /** Its fields belong to a holder. */
  static <E> Pattern of(
      Holder holder, Device device, int rows, int columns, Consumer<Assembly<E>> assemble) {
    try (var own = new Holder()) {
      Field<Long> keys =
          distinct(own, device, list -> assemble.accept(new Marker<>(rows, columns, list)));
      int count = keys.size(0);
      Field<Integer> starts = holder.own(device.field(Integer.class, rows + 1));
      Field<Integer> indices = holder.own(device.field(Integer.class, count));
      indices.forEach(k -> indices.set(k, (int) (keys.get(k) % columns)));
      starts.forEach(row -> starts.set(row, firstFrom(keys, 0, count, (long) row * columns)));
      return new Pattern(rows, columns, starts, indices);
    }
  }

  /** The numbers that some launches append to a list, ascending and each once. */
  static Field<Long> distinct(Holder holder, Device device, Consumer<Field<Long>> append) {
    try (var own = new Holder()) {
      Field<Long> list = own.own(device.root().dynamic(I, Integer.MAX_VALUE).place(Long.class));
      append.accept(list.named("the list of a matrix's entries"));
      Field<Long> all = own.own(device.field(Long.class, list.length()));
      all.forEach(k -> all.set(k, list.get(k)));
      list.close();
      Algorithms.sort(all);
      Field<Boolean> isNew = own.like(all, Boolean.class);
      isNew.forEach(k -> isNew.set(k, k == 0 || all.get(k).longValue() != all.get(k - 1)));
      Field<Long> kept = holder.own(device.field(Long.class, Algorithms.compact(all, isNew, all)));
      kept.forEach(k -> kept.set(k, all.get(k)));
      return kept;
    }
  }

  /**
   * The first place, from one up to another, whose ascending number is not less than a wanted one.
   */
  static int firstFrom(Field<? extends Number> numbers, int from, int to, long wanted) {
    while (from < to) {
      int middle = (from + to) >>> 1;
      if (numbers.get(middle).longValue() < wanted) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from;
  }

  /** The place of an entry, or -1 if there is none. */
  int find(int row, int column) {
    int end = starts.get(row + 1);
    int place = firstFrom(indices, starts.get(row), end, column);
    return (place < end && indices.get(place) == column) ? place : -1;
  }
}
