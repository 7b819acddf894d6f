package dev.weft.internal.derive;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What each turn of a loop keeps on the stack: the values that its adjoint uses and cannot compute.
 * A loop that only counts and sums keeps nothing.
 */
final class Frames {
  private final Map<Instruction, Map<Value, Integer>> positions = new HashMap<>();
  private final Map<Instruction, Integer> words = new HashMap<>();
  private final Map<Instruction, Value> turns = new HashMap<>();
  private final Map<Value, Region> homes = new HashMap<>();
  private final Map<Region, Region> parents = new HashMap<>();

  Frames(Region body) {
    survey(body);
  }

  private void survey(Region region) {
    for (Instruction instruction : region.instructions()) {
      if (instruction.op() == Op.Control.LOOP) {
        Value count = new Builder().parameter(Type.I32);
        turns.put(instruction, count);
        homes.put(count, region);
      }
      for (Region nested : instruction.regions()) {
        parents.put(nested, region);
        survey(nested);
      }
    }
  }

  /** A value of the kernel that stands for how many turns a loop made. */
  Value turns(Instruction loop) {
    return Objects.requireNonNull(turns.get(loop));
  }

  Region home(Value value) {
    return Objects.requireNonNull(homes.getOrDefault(value, value.region()));
  }

  Region around(Region region) {
    return Objects.requireNonNull(parents.get(region));
  }

  /** Whether a value is defined in a region, or below it. */
  boolean isWithin(Value value, Region region) {
    Region at = value.region();
    while (at != null && at != region) {
      at = parents.get(at);
    }
    return at != null;
  }

  /** What each turn adds to a carried integer, if that is the same in all. */
  @Nullable Value step(Instruction loop, int position) {
    Value carried = loop.body().parameters().get(position);
    Set<Value> steps = new HashSet<>();
    for (Value next : alternatives(Loop.nextValues(loop).get(position))) {
      if (carried.scalar().isFloat()
          || !next.isA(Op.Binary.ADD)
          || !next.operand(0).equals(carried)
          || isWithin(next.operand(1), loop.body())) {
        return null;
      }
      steps.add(next.operand(1));
    }
    return steps.size() == 1 ? steps.iterator().next() : null;
  }

  /** What a value may be, through branches. On a path that leaves the loop, it is undefined. */
  private static Set<Value> alternatives(Value value) {
    Set<Value> found = new HashSet<>();
    Set<Value> seen = new HashSet<>();
    Deque<Value> pending = new ArrayDeque<>(List.of(value));
    while (!pending.isEmpty()) {
      Value next = pending.pop();
      Instruction definition = next.definition();
      if (next.isUndefined() || !seen.add(next)) {
        continue;
      }
      if (definition != null && definition.op() == Op.Control.IF) {
        int position = definition.results().indexOf(next);
        definition.regions().forEach(arm -> pending.push(arm.yields().get(position)));
      } else {
        found.add(next);
      }
    }
    return found;
  }

  /** The values that a loop's turns use and that come from outside it. */
  List<Value> inputs(Instruction loop) {
    Region body = loop.body();
    Set<Value> used = body.used();
    used.addAll(body.yields());
    return used.stream().filter(value -> value.region() != null && !isWithin(value, body)).toList();
  }

  void keep(Instruction loop, Value value) {
    Map<Value, Integer> frame = positions.computeIfAbsent(loop, _ -> new LinkedHashMap<>());
    if (frame.putIfAbsent(value, words(loop)) == null) {
      words.put(loop, words(loop) + Log.words(value));
    }
  }

  Set<Value> kept(Instruction loop) {
    return positions.getOrDefault(loop, Map.of()).keySet();
  }

  /** Where a value is in a loop's frame, or -1. */
  int position(Instruction loop, Value value) {
    return positions.getOrDefault(loop, Map.of()).getOrDefault(value, -1);
  }

  /** The size of a loop's frame; zero for any other instruction. */
  int words(Instruction instruction) {
    return words.getOrDefault(instruction, 0);
  }

  /** Whether a loop, or one inside it, has a frame. */
  boolean pushes(Instruction loop) {
    return words(loop) > 0 || loop.body().contains(nested -> words(nested) > 0);
  }

  boolean isEmpty() {
    return words.isEmpty();
  }
}
