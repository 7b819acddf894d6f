package dev.weft.internal.transform.autodiff;

import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What each iteration of a loop keeps on the stack: the values that its adjoint uses and cannot
 * compute. A loop that only counts and sums keeps nothing.
 */
final class Frames {
  private final Map<Instruction, Map<Value, Integer>> positions = new HashMap<>();
  private final Map<Instruction, Integer> words = new HashMap<>();
  private final Map<Instruction, Value> trips = new HashMap<>();
  private final Map<Value, Region> homes = new HashMap<>();
  private final IndexAnalysis indices;

  Frames(Region body) {
    indices = new IndexAnalysis(body);
    survey(body);
  }

  private void survey(Region region) {
    for (Instruction instruction : region.instructions()) {
      if (instruction.op() == Op.Control.LOOP) {
        Value count = new Builder().parameter(Type.I32);
        trips.put(instruction, count);
        homes.put(count, region);
      }
      for (Region nested : instruction.regions()) {

        survey(nested);
      }
    }
  }

  /** A value of the kernel that stands for how many iterations a loop made. */
  Value trips(Instruction loop) {
    return Objects.requireNonNull(trips.get(loop));
  }

  Region home(Value value) {
    return Objects.requireNonNull(homes.getOrDefault(value, value.region()));
  }

  Region around(Region region) {
    return Objects.requireNonNull(indices.owner(region)).region();
  }

  /** Whether a value is defined in a region, or below it. */
  boolean isWithin(Value value, Region region) {
    return indices.isWithin(value.region(), region);
  }

  /** What each iteration adds to a carried integer, if that is the same in all. */
  @Nullable Polynomial step(Instruction loop, int position) {
    return CountedLoop.step(loop, position, indices);
  }

  /** The values that a loop's iterations use and that come from outside it. */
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
