package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Block;
import dev.weft.internal.ir.Branch;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Value;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The places that some code may go on to: blocks, {@link #RETURN} or {@link #THROW}. Exactly one
 * guard holds. With no outcomes, the code always faults or never ends.
 */
final class Outcomes {
  /** The end of the method, where the state holds only the result. */
  static final Object RETURN = "return";

  /** The way to a caller's handler, where the state holds only the exception. */
  static final Object THROW = "throw";

  /** One place's condition and state. */
  record Outcome(Value guard, State state) {}

  private final Map<Object, Outcome> places = new LinkedHashMap<>();

  static Outcomes only(Object place, State state) {
    var outcomes = new Outcomes();
    outcomes.places.put(place, new Outcome(Value.TRUE, state));
    return outcomes;
  }

  int size() {
    return places.size();
  }

  @Nullable Outcome get(Object place) {
    return places.get(place);
  }

  /** Whether a place other than this one is reached without an exception. */
  boolean hasNormalBesides(Object place) {
    return places.keySet().stream()
        .anyMatch(
            other ->
                !other.equals(place)
                    && !other.equals(THROW)
                    && !(other instanceof Block block && block.isHandler()));
  }

  List<State> states() {
    return places.values().stream().map(Outcome::state).toList();
  }

  /** Takes one place out. The rest then describe what happens if control does not go there. */
  @Nullable Outcome remove(Object place) {
    Outcome removed = places.remove(place);
    settle();
    return removed;
  }

  private void settle() {
    if (places.size() == 1) {
      places.replaceAll((_, outcome) -> new Outcome(Value.TRUE, outcome.state()));
    }
  }

  /**
   * Builds a branch between two pieces of code, or just the one that the condition is known to
   * pick.
   */
  static Outcomes fork(
      Context cx, Value condition, Supplier<Outcomes> then, Supplier<Outcomes> otherwise) {
    condition = cx.decide(condition);
    if (condition.isConstant()) {
      return condition.is(1) ? then.get() : otherwise.get();
    }
    Branch branch = cx.b.branch(condition);
    int depth = cx.unwinding.depth();
    Outcomes first = cx.unwinding.close(depth, then.get());
    branch.otherwise();
    return join(cx, branch, first, cx.unwinding.close(depth, otherwise.get()));
  }

  /** Ends a branch whose arms have these outcomes. */
  static Outcomes join(Context cx, Branch branch, Outcomes first, Outcomes second) {
    if (first.size() == 0 || second.size() == 0) {
      branch.joinSurvivor(first.size() != 0);
      return first.size() != 0 ? first : second;
    }
    branch.join();
    var merger = new Merger(cx, branch::merge);
    Set<Object> all = new LinkedHashSet<>(first.places.keySet());
    all.addAll(second.places.keySet());
    var merged = new Outcomes();
    for (Object place : all) {
      Outcome a = first.get(place);
      Outcome b = second.get(place);
      Value guard =
          branch.merge(a == null ? Value.FALSE : a.guard(), b == null ? Value.FALSE : b.guard());
      merged.places.put(
          place,
          new Outcome(
              guard, merger.merge(a == null ? null : a.state(), b == null ? null : b.state())));
    }
    return merged;
  }

  /** These outcomes of a loop's last iteration, as they are seen after the loop. */
  Outcomes exportedFrom(Context cx, Loop loop) {
    var merger = new Merger(cx, (value, _) -> loop.export(Objects.requireNonNull(value)));
    places.replaceAll(
        (_, outcome) ->
            new Outcome(loop.export(outcome.guard()), merger.merge(outcome.state(), null)));
    return this;
  }
}
