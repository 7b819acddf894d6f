package dev.weft.internal.front.lift;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Gives the mutable objects that one iteration of a loop makes, and hands to the next, the same ids
 * on every iteration, so that the loop's state can settle. It does the same for those that a
 * subroutine returns.
 */
final class CarriedObjects {
  private final Context cx;
  private final int young;

  /** The id of the n-th carried object of each class and length. */
  private final Map<List<Object>, Integer> ids = new HashMap<>();

  /** Objects from id {@code young} on are the loop's own. */
  CarriedObjects(Context cx, int young) {
    this.cx = cx;
    this.young = young;
  }

  /** All but the first {@code oldArrays} in memory are the loop's own. */
  void rename(State state, int oldArrays) {
    IterationHeap world = state.world;
    Map<Integer, Integer> references = new HashMap<>();
    world.forEachReachable(
        state.roots(),
        young,
        part -> {
          if (part instanceof Val.Mutable object && object.id() >= young) {
            references.merge(object.id(), 1, Integer::sum);
          } else if (part instanceof Val.Struct struct
              && struct.kind() instanceof Kind.InMemory local
              && !cx.memory.isAmongFirst(oldArrays, local.arrays().getFirst())) {
            throw LocalArrays.cannotStayInMemory(cx, local.arrays().getFirst());
          }
        });
    if (references.isEmpty()) {
      world.heap.tailMap(young).clear();
      return;
    }
    everywhere(
        state,
        value -> value instanceof Val.Choice choice ? fuse(choice, references, world) : value);
    Map<Integer, Integer> renamed = new HashMap<>();
    Map<List<Object>, Integer> counts = new HashMap<>();
    world.forEachReachable(
        state.roots(),
        young,
        part -> {
          if (part instanceof Val.Mutable object
              && object.id() >= young
              && !renamed.containsKey(object.id())) {
            List<Object> shape = List.of(object.type(), world.contents(object).size());
            int ordinal = counts.merge(shape, 1, Integer::sum);
            renamed.put(
                object.id(), ids.computeIfAbsent(List.of(shape, ordinal), _ -> cx.nextId++));
          }
        });
    world.heap.tailMap(young).keySet().retainAll(renamed.keySet());
    renumber(state, renamed);
  }

  /** Gives some of a state's objects other ids, all at once. */
  static void renumber(State state, Map<Integer, Integer> ids) {
    Map<Integer, List<Val>> old = new TreeMap<>(state.world.heap);
    state.world.heap.clear();
    old.forEach((id, contents) -> state.world.heap.put(ids.getOrDefault(id, id), contents));
    everywhere(
        state,
        value ->
            value instanceof Val.Mutable o
                ? new Val.Mutable(ids.getOrDefault(o.id(), o.id()), o.type())
                : value);
  }

  /**
   * Makes one object of the like options of a choice that nothing else refers to. Without this,
   * {@code if (closer) best = new Hit()} would add an option on every iteration.
   */
  private Val fuse(Val.Choice choice, Map<Integer, Integer> references, IterationHeap world) {
    List<Val.Option> fused = new ArrayList<>();
    Map<List<Object>, Integer> positions = new HashMap<>();
    for (Val.Option option : choice.options()) {
      if (!(option.value() instanceof Val.Mutable object)
          || references.getOrDefault(object.id(), 0) != 1) {
        fused.add(option);
        continue;
      }
      Integer position =
          positions.putIfAbsent(
              List.of(object.type(), world.contents(object).size()), fused.size());
      if (position == null) {
        fused.add(option);
        continue;
      }
      var kept = (Val.Mutable) fused.get(position).value();
      List<Val> contents =
          cx.selector(option.guard()).merge(world.contents(object), world.contents(kept));
      contents.replaceAll(
          part -> map(part, v -> v instanceof Val.Choice c ? fuse(c, references, world) : v));
      world.heap.put(kept.id(), contents);
      fused.set(
          position, new Val.Option(cx.b.or(option.guard(), fused.get(position).guard()), kept));
    }
    return Val.Choice.of(fused);
  }

  private static void everywhere(State state, UnaryOperator<Val> change) {
    state.replaceAll(value -> map(value, change));
    for (Integer id : List.copyOf(state.world.heap.keySet())) {
      List<Val> contents = new ArrayList<>(Objects.requireNonNull(state.world.heap.get(id)));
      contents.replaceAll(value -> map(value, change));
      state.world.heap.put(id, contents);
    }
  }

  /** Changes a value and all that it holds by value, innermost first. */
  private static Val map(Val value, UnaryOperator<Val> change) {
    if (value instanceof Val.Struct struct) {
      value =
          new Val.Struct(
              struct.kind(),
              struct.parts().stream().map(part -> map(part, change)).toList(),
              struct.identity());
    } else if (value instanceof Val.Choice choice) {
      value =
          new Val.Choice(
              choice.options().stream()
                  .map(o -> new Val.Option(o.guard(), map(o.value(), change)))
                  .toList());
    }
    return change.apply(value);
  }
}
