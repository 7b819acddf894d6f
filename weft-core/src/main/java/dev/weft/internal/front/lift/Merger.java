package dev.weft.internal.front.lift;

import dev.weft.Components;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Walks two values or states side by side, and makes one that covers both, combining each pair of
 * scalars. Either side may be missing, which means that it does not matter. The result keeps the
 * first side's order.
 */
final class Merger {
  /** Combines two scalars, of which at least one is there. */
  @FunctionalInterface
  interface Phi {
    Value of(@Nullable Value a, @Nullable Value b);
  }

  private final Context cx;
  private final Phi phi;

  Merger(Context cx, Phi phi) {
    this.cx = cx;
    this.phi = phi;
  }

  State merge(@Nullable State a, @Nullable State b) {
    State any = Objects.requireNonNull(a != null ? a : b);
    @Nullable Val[] locals = new Val[any.locals.length];
    for (int l = 0; l < locals.length; l++) {
      Val first = a == null ? null : a.locals[l];
      Val second = b == null ? null : b.locals[l];
      locals[l] = first == null && second == null ? null : merge(first, second);
    }
    List<Val> stack = merge(a == null ? null : a.stack, b == null ? null : b.stack);
    return new State(locals, stack, merge(a == null ? null : a.world, b == null ? null : b.world));
  }

  private IterationHeap merge(@Nullable IterationHeap a, @Nullable IterationHeap b) {
    Map<Integer, List<Val>> first = a == null ? Map.of() : a.heap;
    Map<Integer, List<Val>> second = b == null ? Map.of() : b.heap;
    TreeSet<Integer> ids = new TreeSet<>(first.keySet());
    ids.addAll(second.keySet());
    TreeMap<Integer, List<Val>> heap = new TreeMap<>();
    for (Integer id : ids) {
      heap.put(id, merge(first.get(id), second.get(id)));
    }
    return new IterationHeap(
        heap,
        phi.of(a == null ? null : a.draws, b == null ? null : b.draws),
        phi.of(a == null ? null : a.epoch, b == null ? null : b.epoch));
  }

  List<Val> merge(@Nullable List<Val> a, @Nullable List<Val> b) {
    int size = Objects.requireNonNull(a != null ? a : b).size();
    List<Val> merged = new ArrayList<>(size);
    for (int p = 0; p < size; p++) {
      merged.add(merge(a == null ? null : a.get(p), b == null ? null : b.get(p)));
    }
    return merged;
  }

  Val merge(@Nullable Val a, @Nullable Val b) {
    cx.spend(1);
    if (a instanceof Val.Num || b instanceof Val.Num) {
      return new Val.Num(phi.of(a == null ? null : a.value(), b == null ? null : b.value()));
    }
    List<Val.Option> first = a == null ? List.of() : a.options();
    List<Val.Option> second = new ArrayList<>(b == null ? List.of() : b.options());
    // A missing side does not matter, but an option that a side lacks is not taken there.
    Value notFirst = a == null ? null : Value.FALSE;
    Value notSecond = b == null ? null : Value.FALSE;
    if (first.size() <= 1 && second.size() <= 1 && (a == null || b == null || fit(a, b))) {
      return mergeFitting(a, b);
    }
    List<Val.Option> merged = new ArrayList<>();
    for (Val.Option option : first) {
      Val.Option match = null;
      for (int s = 0; s < second.size() && match == null; s++) {
        match = fit(option.value(), second.get(s).value()) ? second.remove(s) : null;
      }
      merged.add(
          new Val.Option(
              phi.of(option.guard(), match == null ? notSecond : match.guard()),
              mergeFitting(option.value(), match == null ? null : match.value())));
    }
    for (Val.Option option : second) {
      merged.add(
          new Val.Option(phi.of(notFirst, option.guard()), mergeFitting(null, option.value())));
    }
    return Val.Choice.of(merged);
  }

  /** Whether two references that are not choices merge into one that is not. */
  private static boolean fit(Val a, Val b) {
    if (a instanceof Val.Struct first && b instanceof Val.Struct second) {
      return first.kind().equals(second.kind());
    }
    return (isRecord(a) && isRecord(b) && a.type() == b.type())
        || (!(a instanceof Val.Struct) && a.equals(b));
  }

  private static boolean isRecord(Val value) {
    return value instanceof Val.Host host
        ? Components.isComposite(host.type())
        : value instanceof Val.Struct struct && struct.kind() instanceof Kind.Fields;
  }

  private Val mergeFitting(@Nullable Val a, @Nullable Val b) {
    Val any = Objects.requireNonNull(a != null ? a : b);
    if (!(any instanceof Val.Struct) && (a == null || b == null || a.equals(b))) {
      return any;
    }
    Val.Struct first = a == null ? null : Hosts.byValue(cx, a);
    Val.Struct second = b == null ? null : Hosts.byValue(cx, b);
    Val.Identity x = first == null ? null : first.identity();
    Val.Identity y = second == null ? null : second.identity();
    Val.Identity identity =
        (first != null && x == null) || (second != null && y == null)
            ? null
            : new Val.Identity(
                phi.of(x == null ? null : x.epoch(), y == null ? null : y.epoch()),
                phi.of(x == null ? null : x.number(), y == null ? null : y.number()));
    return new Val.Struct(
        Objects.requireNonNull(first != null ? first : second).kind(),
        merge(first == null ? null : first.parts(), second == null ? null : second.parts()),
        identity);
  }
}
