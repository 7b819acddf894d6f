package dev.weft.tests.fuzz;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.math.Index;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** A compiled program's data on one device, and its kernel, ready to launch. */
final class Instance {
  private final Device device;
  private final Map<String, Object> state = new LinkedHashMap<>();
  private final BiFunction<Domain, Integer, Object> launcher;
  private final Domain domain;

  @SuppressWarnings("unchecked") // Program writes the method with this type.
  Instance(Class<?> program, Device device) {
    this.device = device;
    try {
      launcher =
          (BiFunction<Domain, Integer, Object>)
              program.getMethod("prepare", Device.class, Map.class).invoke(null, device, state);
    } catch (InvocationTargetException e) {
      throw new IllegalStateException("The data cannot be made: " + e.getCause(), e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(program + " is not a generated program", e);
    }
    domain = (Domain) state.remove("domain");
  }

  List<Index> iterations() {
    return domain.activeIndices();
  }

  Outcome launch(int round) {
    return launch(domain, round);
  }

  /** Runs one iteration. It draws the same random numbers as in a whole launch. */
  Outcome launch(Index at, int round) {
    Index end = at;
    for (int axis = 0; axis < at.rank(); axis++) {
      end = end.shift(axis, 1);
    }
    return launch(device.range(at, end), round);
  }

  private Outcome launch(Domain over, int round) {
    try {
      Object result = launcher.apply(over, round);
      device.sync();
      return new Outcome(result, null);
    } catch (RuntimeException | AssertionError e) {
      return new Outcome(null, e);
    }
  }

  /** All values and activity. Boxes and records are equal if their bits are, or both are NaN. */
  Map<String, List<?>> snapshot() {
    Map<String, List<?>> snapshot = new LinkedHashMap<>();
    state.forEach(
        (name, value) -> {
          if (value instanceof Field<?> field) {
            snapshot.put(name, field.toList());
            snapshot.put("the active cells of " + name, field.activeIndices());
          } else {
            snapshot.put(
                name,
                IntStream.range(0, Array.getLength(value))
                    .mapToObj(n -> Array.get(value, n))
                    .toList());
          }
        });
    return snapshot;
  }
}
