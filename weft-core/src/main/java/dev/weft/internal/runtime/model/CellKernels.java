package dev.weft.internal.runtime.model;

import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.Node;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.math.Index;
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

  static void truncate(HostField<?> target, Index index, int length) {
    Field<?> field = target;
    run(target, () -> field.truncate(index, length));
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
