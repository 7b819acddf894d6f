package dev.weft.internal.front.lift;

import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The state of an iteration that is in no frame. */
final class IterationHeap {
  /** The fields or elements of each mutable object, by id. The lists are never changed. */
  final SortedMap<Integer, List<Val>> heap;

  /** How many random numbers have been drawn. */
  Value draws;

  /**
   * How many iterations loops have taken, which tells apart the objects that one {@code new} makes.
   */
  Value epoch;

  IterationHeap(SortedMap<Integer, List<Val>> heap, Value draws, Value epoch) {
    this.heap = heap;
    this.draws = draws;
    this.epoch = epoch;
  }

  IterationHeap copy() {
    return new IterationHeap(new TreeMap<>(heap), draws, epoch);
  }

  List<Val> contents(Val.Mutable object) {
    return Objects.requireNonNull(heap.get(object.id()));
  }

  void set(Val.Mutable object, int part, Val value) {
    List<Val> changed = new ArrayList<>(contents(object));
    changed.set(part, value);
    heap.put(object.id(), changed);
  }

  /** Visits a value and all that it holds by value. */
  static void forEachPart(Val value, Consumer<Val> action) {
    if (value instanceof Val.Num) {
      return;
    }
    action.accept(value);
    if (value instanceof Val.Struct struct) {
      struct.parts().forEach(part -> forEachPart(part, action));
    } else if (value instanceof Val.Choice choice) {
      choice.options().forEach(option -> forEachPart(option.value(), action));
    }
  }

  /**
   * Visits each reference that can be reached from the roots, or from an object older than {@code
   * young}, once for each place that holds it, in an order that depends only on those places.
   */
  void forEachReachable(List<Val> roots, int young, Consumer<Val> action) {
    Set<Integer> seen = new HashSet<>();
    List<Val> pending = new ArrayList<>(roots);
    heap.headMap(young).values().forEach(pending::addAll);
    for (int next = 0; next < pending.size(); next++) {
      forEachPart(
          pending.get(next),
          part -> {
            action.accept(part);
            if (part instanceof Val.Mutable object
                && object.id() >= young
                && seen.add(object.id())) {
              pending.addAll(contents(object));
            }
          });
    }
  }

  /** Forgets the objects, from id {@code young} on, that nothing refers to any more. */
  void collect(List<Val> roots, int young) {
    if (heap.isEmpty() || heap.lastKey() < young) {
      return;
    }
    Set<Integer> live = new HashSet<>();
    forEachReachable(
        roots,
        young,
        part -> {
          if (part instanceof Val.Mutable object) {
            live.add(object.id());
          }
        });
    heap.tailMap(young).keySet().retainAll(live);
  }
}
