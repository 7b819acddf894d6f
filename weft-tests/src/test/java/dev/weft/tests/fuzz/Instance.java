package dev.weft.tests.fuzz;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.math.Index;
import dev.weft.tests.language.Kernels;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A compiled program's data on one device, and its kernel, ready to launch. */
final class Instance {
  private final Device device;
  private final Map<String, Object> state = new LinkedHashMap<>();
  private final BiFunction<Domain, Integer, Object> launcher;
  private final Domain domain;
  private final List<String> printed = new ArrayList<>();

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
    Outcome[] outcome = {null};
    for (String text : Kernels.printed(() -> outcome[0] = attempt(over, round))) {
      printed.addAll(text.lines().toList());
    }
    return outcome[0];
  }

  private Outcome attempt(Domain over, int round) {
    try {
      Object result = launcher.apply(over, round);
      device.sync();
      return new Outcome(result, null);
    } catch (RuntimeException | AssertionError e) {
      return new Outcome(null, e);
    }
  }

  /**
   * All values, activity and text. Boxes and records are equal if their bits are, or both are NaN.
   */
  Map<String, List<?>> snapshot() {
    Map<String, List<?>> snapshot = new LinkedHashMap<>();
    state.forEach(
        (name, value) -> {
          switch (value) {
            case Field<?> field -> {
              snapshot.put(name, field.toList());
              snapshot.put("the active cells of " + name, field.activeIndices());
            }
            case Supplier<?> values -> snapshot.put(name, (List<?>) values.get());
            default -> snapshot.put(name, elements(value));
          }
        });
    // The sort is stable, so each iteration's lines keep their order.
    snapshot.put(
        "the printed lines",
        printed.stream().sorted(Comparator.comparing(line -> line.split(":", 2)[0])).toList());
    return snapshot;
  }

  private static List<?> elements(Object array) {
    return IntStream.range(0, Array.getLength(array))
        .mapToObj(n -> Array.get(array, n))
        .map(
            element ->
                element != null && element.getClass().isArray() ? elements(element) : element)
        .toList();
  }
}
