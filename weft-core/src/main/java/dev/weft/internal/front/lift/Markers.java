package dev.weft.internal.front.lift;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The scalars of a <em>shape</em>: a state that covers several, with a marker for each scalar in
 * which they differ.
 */
final class Markers {
  private final Map<Type, Value> byType = new HashMap<>();

  Value like(Value value) {
    return byType.computeIfAbsent(value.type(), type -> new Builder().parameter(type));
  }

  boolean isMarker(@Nullable Value value) {
    return value != null && Objects.equals(byType.get(value.type()), value);
  }

  /** The scalar of a shape that covers one more state. */
  Value widen(@Nullable Value known, @Nullable Value next) {
    return known != null && (next == null || known.equals(next))
        ? known
        : like(Objects.requireNonNull(next));
  }

  /** What a state has in a marker's place, if it has anything there. */
  static Value given(@Nullable Value marker, @Nullable Value value) {
    return value != null ? value : Value.undefined(Objects.requireNonNull(marker).type());
  }
}
