package dev.weft.internal.runtime.model;

import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.math.Index;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The host's changes to one cell as kernels, which a {@link Recorder} knows what to do with. */
final class CellKernels {
  private CellKernels() {}

  private static void run(HostDomain domain, Kernel.Action action) {
    var _ = domain.device().launch(new Launch(null, action, Launch.Form.ACTION, null, false));
  }

  private static Object ask(HostDomain domain, Kernel.Query<?> query) {
    return Objects.requireNonNull(
        domain.device().launch(new Launch(null, query, Launch.Form.QUERY, null, false)));
  }

  static <T> void set(HostField<T> target, Index index, T value) {
    Field<T> field = target;
    run(target, () -> field.set(index, value));
  }

  static <T> void copy(HostField<T> target, Index index, Field<T> source, Index from) {
    Field<T> field = target;
    run(target, () -> field.copyCell(index, source, from));
  }

  static <T> void combine(HostField<T> target, Index index, T value, Combiner how) {
    Field<T> field = target;
    switch (how) {
      case ADD -> run(target, () -> field.add(index, value));
      case MIN -> run(target, () -> field.at(index).min(value));
      case MAX -> run(target, () -> field.at(index).max(value));
    }
  }

  static <T> boolean compareAndSet(HostField<T> target, Index index, T expected, T value) {
    Field<T> field = target;
    return (Boolean) ask(target, () -> field.at(index).compareAndSet(expected, value));
  }

  static <T> int append(HostField<T> target, Index index, T value) {
    Field<T> field = target;
    return (Integer) ask(target, () -> field.append(index, value));
  }

  static void clearList(HostField<?> target, Index index) {
    Field<?> field = target;
    run(target, () -> field.clearList(index));
  }

  /** Shortens a list by setting the start of each of its fields aside while it is cleared. */
  static void truncate(List<Field<?>> fields, Index list, int length, Runnable clear) {
    if (fields.isEmpty()) {
      clear.run();
    } else {
      keepStart(
          fields.getFirst(),
          list,
          length,
          () -> truncate(fields.subList(1, fields.size()), list, length, clear));
    }
  }

  private static <T> void keepStart(Field<T> field, Index list, int length, Runnable clear) {
    Index first = Index.of(Arrays.copyOf(list.toArray(), list.rank() + 1));
    try (Field<T> kept = field.device().field(field.type(), length)) {
      var slots = (HostDomain) kept;
      slots.forEachUncounted(n -> kept.set(n, field.get(first.with(first.rank() - 1, n.get(0)))));
      clear.run();
      slots.forEachUncounted(n -> field.set(first.with(first.rank() - 1, n.get(0)), kept.get(n)));
    }
  }

  static void activate(HostNode target, Index index) {
    Node node = target;
    run(target, () -> node.activate(index));
  }

  static void deactivate(HostNode target, Index index) {
    Node node = target;
    run(target, () -> node.deactivate(index));
  }
}
