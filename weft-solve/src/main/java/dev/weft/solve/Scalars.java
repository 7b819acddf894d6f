package dev.weft.solve;

import dev.weft.Field;
import dev.weft.math.Index;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The floats and doubles of a field of any type, for kernels that treat them all alike. */
final class Scalars<T> {
  private sealed interface Part {
    double get(Index at);

    void set(Index at, double value);

    void add(Index at, double value);
  }

  private record OfFloats(Field<Float> field) implements Part {
    @Override
    public double get(Index at) {
      return field.get(at);
    }

    @Override
    public void set(Index at, double value) {
      field.set(at, (float) value);
    }

    @Override
    public void add(Index at, double value) {
      field.add(at, (float) value);
    }
  }

  private record OfDoubles(Field<Double> field) implements Part {
    @Override
    public double get(Index at) {
      return field.get(at);
    }

    @Override
    public void set(Index at, double value) {
      field.set(at, value);
    }

    @Override
    public void add(Index at, double value) {
      field.add(at, value);
    }
  }

  final Field<T> field;

  /** Its length is part of a kernel's key, so loops over it are unrolled. */
  private final Part[] parts;

  /** Other scalars are left out. */
  // Each cast is guarded by the class that it is for.
  @SuppressWarnings("unchecked")
  Scalars(Field<T> field) {
    this.field = field;
    List<Part> found = new ArrayList<>();
    for (Field<?> scalar : field.scalars()) {
      if (scalar.type() == Float.class) {
        found.add(new OfFloats((Field<Float>) scalar));
      } else if (scalar.type() == Double.class) {
        found.add(new OfDoubles((Field<Double>) scalar));
      }
    }
    if (found.isEmpty()) {
      throw new IllegalArgumentException(field + " holds no floats or doubles");
    }
    parts = found.toArray(new Part[0]);
  }

  int count() {
    return parts.length;
  }

  double get(Index at, int part) {
    return parts[part].get(at);
  }

  void set(Index at, int part, double value) {
    parts[part].set(at, value);
  }

  void add(Index at, int part, double value) {
    parts[part].add(at, value);
  }

  /** The gap between one and the next number, in the least precise of them. */
  double epsilon() {
    return hasFloats() ? Math.ulp(1f) : Math.ulp(1.0);
  }

  boolean hasFloats() {
    return Arrays.stream(parts).anyMatch(OfFloats.class::isInstance);
  }

  /** One cell's part in a dot product. */
  double dot(Index at, Scalars<T> other) {
    double sum = get(at, 0) * other.get(at, 0);
    for (int part = 1; part < count(); part++) {
      sum += get(at, part) * other.get(at, part);
    }
    return sum;
  }

  /** The host waits for it. */
  double dot(Scalars<T> other) {
    try {
      return field.sumByIndex(at -> dot(at, other));
    } catch (IllegalStateException e) {
      throw field.device().isDifferentiating()
          ? new IllegalStateException(
              e.getMessage()
                  + ". Under a tape, call solve(tape, b, x), and make preconditioners inside"
                  + " constant. Tangents do not pass through a solve",
              e)
          : e;
    }
  }

  /** The largest magnitude, or zero if there is none. */
  double largest() {
    return Math.max(
        0,
        field.maxByIndex(
            at -> {
              double most = 0;
              for (int part = 0; part < count(); part++) {
                most = Math.max(most, Math.abs(get(at, part)));
              }
              return most;
            }));
  }

  /** Sets the active cells to those of another, whatever else is active there. */
  void assign(Scalars<T> other) {
    update((at, part) -> other.get(at, part));
  }

  /** What a scalar is to become. It runs in a kernel. */
  interface Rule extends Serializable {
    double of(Index at, int part);
  }

  /** Sets each scalar of the active cells. */
  void update(Rule rule) {
    field.forEachIndex(
        at -> {
          for (int part = 0; part < count(); part++) {
            set(at, part, rule.of(at, part));
          }
        });
  }
}
