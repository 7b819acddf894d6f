package dev.weft;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Prefix sums, sorting and compaction, as parallel kernels that take time linear in the input.
 *
 * <p>The fields have rank 1, any layout and any origin, and belong to one device. Their elements
 * correspond by their distance from each field's origin. The elements of a list are those up to its
 * length; those of any other field are its whole shape, with inactive cells as zeros. A target that
 * is a list ends with the results; any other keeps its cells past them.
 *
 * <p>Results are the same, to the bit, on every device and for any number of threads. Arguments
 * that do not fit throw {@link IllegalArgumentException} before anything is written. These methods
 * are for the host only. They do not count as launches, so they do not move the random numbers,
 * except that a {@link Filter} counts as one.
 */
public final class Algorithms {
  /** Says which values {@link #compact(Field, Filter, Field)} keeps. It runs in a kernel. */
  @FunctionalInterface
  public interface Filter<T> extends Predicate<T>, Serializable {}

  private Algorithms() {}

  /**
   * Sets each element of {@code target} to the sum of {@code source} up to and including that
   * element, and returns the total. The two may be one field.
   *
   * <p>{@code T} is {@code Integer} or {@code Long}, which wrap, or {@code Float} or {@code
   * Double}, which are summed block by block and so may round otherwise than in a plain loop.
   */
  public static <T extends Number> T inclusivePrefixSum(Field<T> source, Field<T> target) {
    return prefixSum(source, target, true);
  }

  /** As {@link #inclusivePrefixSum}, but each sum stops before its element, so the first is 0. */
  public static <T extends Number> T exclusivePrefixSum(Field<T> source, Field<T> target) {
    return prefixSum(source, target, false);
  }

  /** Sorts {@code Integer}, {@code Long}, {@code Float} or {@code Double} keys, ascending. */
  public static <K extends Number> void sort(Field<K> keys) {
    int length = length("keys", keys, keys);
    keys.device().aside(() -> RadixSort.sort(keys.withOrigin(0), null, length));
  }

  /**
   * Sorts keys as {@link #sort} does, and moves each value with its key. The order is that of
   * {@link Float#compare} and its kin, and equal keys keep their order. The keys may be a {@link
   * Field#member} of the values.
   */
  public static <K extends Number, V> void sortByKey(Field<K> keys, Field<V> values) {
    int length = length("keys", keys, keys);
    requireOneEach("keys", length, "values", length("values", values, keys));
    keys.device().aside(() -> RadixSort.sort(keys.withOrigin(0), values.withOrigin(0), length));
  }

  /**
   * Sorts each list of a field of any rank, ascending. Whole cells move, so the lists' other fields
   * stay in step. Equal keys end in an order that depends only on the list.
   */
  public static <K extends Comparable<K>> void sortLists(Field<K> keys) {
    if (!keys.isList() || !Arrays.equals(keys.shape(), keys.parent().shape())) {
      throw new IllegalArgumentException(
          "The keys must be a whole field in a dynamic node, unlike " + keys);
    }
    keys.device().aside(() -> ListSort.sort(keys.withOrigin(new int[keys.rank()])));
  }

  /**
   * Copies the values whose flag is true to the start of {@code target}, in order, and returns how
   * many they are. The target may be {@code values} itself. If both are in one list, whole cells
   * are kept or dropped, so that the list's other fields stay in step.
   */
  public static <T> int compact(Field<T> values, Field<Boolean> flags, Field<T> target) {
    int length = length("values", values, values);
    requireOneEach("values", length, "flags", length("flags", flags, values));
    Field<Boolean> keep = flags.withOrigin(0);
    return aside(values, () -> select(values, length, (_, position) -> keep.get(position), target));
  }

  /** As {@link #compact(Field, Field, Field)}, with a filter that is asked once for each value. */
  public static <T> int compact(Field<T> values, Filter<T> filter, Field<T> target) {
    Objects.requireNonNull(filter, "filter");
    int length = length("values", values, values);
    return select(values, length, (from, position) -> filter.test(from.get(position)), target);
  }

  private static <T> T prefixSum(Field<T> source, Field<T> target, boolean inclusive) {
    int length = length("source", source, source);
    requireUsable("target", target, source);
    requireRoom(target, length);
    if (!source.isList() && !Arrays.equals(source.shape(), source.parent().shape())) {
      // A region or a slice may overlap the target at other positions.
      try (Field<T> copy = source.device().field(source.type(), length)) {
        copy.copyFrom(source);
        return prefixSum(copy, target, inclusive);
      }
    }
    T total =
        aside(
            source,
            () -> PrefixSum.of(source.withOrigin(0), target.withOrigin(0), length, inclusive));
    endAt(target, length);
    return total;
  }

  private static <T> int select(
      Field<T> values, int length, Compaction.Selector<T> keep, Field<T> target) {
    requireUsable("target", target, values);
    Field<T> from = values.withOrigin(0);
    Field<T> to = target.withOrigin(0);
    List<Field<?>> others =
        to.isList() && to.parent().rank() == 1 && to.parent().equals(from.parent())
            ? to.parent().fieldsExcept(List.of(to))
            : List.of();
    if (to.isList() && to.parent().rank() > 1 && to.parent().fieldsExcept(List.of()).size() > 1) {
      throw new IllegalArgumentException(
          "The target, " + target + ", is a slice of lists that hold other fields too");
    }
    try (var selection = new Compaction(values.device(), length)) {
      selection.choose(from, keep);
      return aside(
          values,
          () -> {
            int kept = selection.count();
            requireRoom(target, kept);
            selection.move(from, to, others);
            endAt(target, kept);
            return kept;
          });
    }
  }

  private static void endAt(Field<?> target, int length) {
    if (target.isList()) {
      target.truncate(length);
    }
  }

  /** Computes something with launches that the random numbers of a field's device do not see. */
  private static <R> R aside(Field<?> field, Supplier<R> work) {
    List<R> result = new ArrayList<>();
    field.device().aside(() -> result.add(work.get()));
    return result.getFirst();
  }

  private static int length(String role, Field<?> field, Field<?> first) {
    requireUsable(role, field, first);
    return field.isList() ? field.length() : field.size(0);
  }

  private static void requireUsable(String role, Field<?> field, Field<?> first) {
    if (field.rank() != 1) {
      throw new IllegalArgumentException("The " + role + " must have rank 1, unlike " + field);
    }
    if (!field.isList() && field.parent().kind() == Node.Kind.DYNAMIC) {
      throw new IllegalArgumentException("The " + role + " must be a whole list, unlike " + field);
    }
    if (!field.device().equals(first.device())) {
      throw new IllegalArgumentException(
          "The " + role + ", " + field + ", must be on the same device as " + first);
    }
  }

  private static void requireOneEach(String role, int length, String otherRole, int otherLength) {
    if (length != otherLength) {
      throw new IllegalArgumentException(
          "There are " + length + " " + role + " but " + otherLength + " " + otherRole);
    }
  }

  private static void requireRoom(Field<?> target, int results) {
    if (target.size(0) < results) {
      throw new IllegalArgumentException(
          "The target, " + target + ", has no room for " + results + " results");
    }
  }
}
