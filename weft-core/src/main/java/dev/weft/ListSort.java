package dev.weft;

import dev.weft.math.Index;
import java.io.Serializable;
import java.util.List;

/** Sorts every list of a node, each in an iteration of its own, by Shell's method. */
final class ListSort {
  private interface Swap extends Serializable {
    void swap(Index a, Index b);
  }

  private ListSort() {}

  /** The keys have their origin at zero. */
  static <K extends Comparable<K>> void sort(Field<K> keys) {
    Node node = keys.parent();
    Swap swap = all(node.fieldsExcept(List.of()).stream().flatMap(f -> parts(f).stream()).toList());
    if (keys.rank() == 1) {
      keys.device().serial(() -> sort(keys, Index.of(), swap));
    } else {
      node.parent().forEachIndex(list -> sort(keys, list, swap));
    }
  }

  /** Views whose values are moved without rounding, and without a record's constructor. */
  private static List<Field<?>> parts(Field<?> field) {
    return switch (field.packing().orElse(null)) {
      case Quant.SharedExponent _ -> List.of(field);
      case Quant.Fixed _ -> field.scalars().stream().<Field<?>>map(one -> one.steps(0)).toList();
      case null, default -> field.scalars();
    };
  }

  private static Swap all(List<Field<?>> fields) {
    if (fields.size() == 1) {
      return one(fields.getFirst());
    }
    Swap first = all(fields.subList(0, fields.size() / 2));
    Swap second = all(fields.subList(fields.size() / 2, fields.size()));
    return (a, b) -> {
      first.swap(a, b);
      second.swap(a, b);
    };
  }

  private static <T> Swap one(Field<T> field) {
    return (a, b) -> {
      T value = field.get(a);
      field.set(a, field.get(b));
      field.set(b, value);
    };
  }

  private static <K extends Comparable<K>> void sort(Field<K> keys, Index list, Swap swap) {
    int length = keys.length(list);
    int gap = 1;
    while (gap < length / 9) {
      gap = 3 * gap + 1;
    }
    for (; gap > 0; gap /= 3) {
      for (int next = gap; next < length; next++) {
        K key = keys.get(cell(list, next));
        for (int at = next;
            at >= gap && keys.get(cell(list, at - gap)).compareTo(key) > 0;
            at -= gap) {
          swap.swap(cell(list, at - gap), cell(list, at));
        }
      }
    }
  }

  private static Index cell(Index list, int slot) {
    int[] index = new int[list.rank() + 1];
    for (int axis = 0; axis < index.length; axis++) {
      index[axis] = axis < list.rank() ? list.get(axis) : slot;
    }
    return Index.of(index);
  }
}
