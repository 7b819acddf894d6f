package dev.weft.solve;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.RandomState;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Refuses fields that do not belong together. */
final class Matching {
  private Matching() {}

  /** A field as a view with the origin of another, whose device, type and shape it must have. */
  static <T> Field<T> aligned(String role, Field<T> field, String otherRole, Field<T> other) {
    if (!field.device().equals(other.device())
        || field.type() != other.type()
        || !Arrays.equals(field.shape(), other.shape())) {
      throw new IllegalArgumentException(
          "The %s, %s, must have the device, type and shape of the %s, %s"
              .formatted(role, field, otherRole, other));
    }
    return field.withOrigin(Holder.origin(other));
  }

  /** Whether two fields may be views of the same scalars. */
  static boolean mayOverlap(Field<?> one, Field<?> other) {
    Node node = other.parent();
    long apart = scalarsExcept(node, List.of(one)) - scalarsExcept(node, List.of(one, other));
    return apart < other.scalars().size();
  }

  private static long scalarsExcept(Node node, List<Field<?>> known) {
    return node.fieldsExcept(known).stream().mapToLong(field -> field.scalars().size()).sum();
  }

  /** Runs launches that the simulation's random numbers are not to notice. */
  static <R> R quietly(Device device, Supplier<R> work) {
    RandomState before = device.randomState();
    try {
      return work.get();
    } finally {
      device.seed(before);
    }
  }
}
