package dev.weft.internal.lower.simt;

import static java.util.Objects.requireNonNull;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Evaluator;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds how the branches and indices of an iteration without loops come out away from the edges of
 * one axis, by computing those that follow from its index at some points in the middle of a launch.
 * That is only a guess, so it also builds the test of whether they do at another point.
 */
final class UsualWays {
  /** On a shorter axis, the points would not be clear of the edges. */
  private static final int SHORTEST_AXIS = 16;

  /** They lie on the diagonal, at so many eighths. */
  private static final List<Integer> POINTS = List.of(2, 3, 4, 5);

  private final List<Value> index;
  private final Value own;
  private final IndexAnalysis indices;
  private final Uniformity along;
  private final List<Evaluator> samples = new ArrayList<>();

  /** The values that follow from the index and the arguments alone. */
  private final Set<Value> positional = new HashSet<>();

  private final Map<Value, Boolean> ways = new LinkedHashMap<>();
  private final Map<Value, Long> offsets = new LinkedHashMap<>();

  /** The accesses that would become vectors, less those that would be further apart than before. */
  private int gain;

  private boolean hasVectors;

  UsualWays(Program program, int axis, long[] words) {
    Region body = program.iteration().body();
    index = body.parameters();
    own = index.get(axis);
    indices = new IndexAnalysis(body);
    along = new Uniformity(body, List.of(own), 1);
    positional.addAll(index);
    body.forEachNested(
        each -> {
          if (each.op() instanceof Op.Pure
              && each.operands().stream().allMatch(this::isPositional)) {
            positional.add(each.result());
          }
        });
    for (int eighths : POINTS) {
      for (int cell = 0; cell < Coarsening.CELLS; cell++) {
        var sample = new Evaluator(words);
        for (int a = 0; a < index.size(); a++) {
          sample.bind(
              index.get(a),
              program.size(a).in(words) * eighths / 8 + (a == axis ? cell / 2 : cell % 2));
        }
        samples.add(sample);
      }
    }
    survey(body, true);
  }

  /** Whether a launch is large enough for points that are clear of its edges. */
  static boolean hasInterior(Program program, long[] words) {
    for (int axis = 0; axis < program.iteration().body().parameters().size(); axis++) {
      if (program.size(axis).in(words) < SHORTEST_AXIS) {
        return false;
      }
    }
    return true;
  }

  private boolean isPositional(Value value) {
    return value.isConstant() || positional.contains(value);
  }

  /** Takes whether neighbouring iterations reach the region together. */
  private void survey(Region region, boolean together) {
    for (Instruction each : region.instructions()) {
      if (each.op() instanceof FieldOp.CellOp op && !along.areUniform(op.index(each))) {
        boolean joins = together && liesInRow(op.index(each), op instanceof FieldOp.Write);
        hasVectors |= joins;
        gain += joins ? 1 : op instanceof FieldOp.Write ? -Coarsening.CELLS : -1;
      } else if (each.op() == Op.Control.IF) {
        Value condition = each.operand(0);
        if (together && !along.isUniform(condition) && isPositional(condition)) {
          agreed(sample -> sample.bits(condition)).ifPresent(bit -> ways.put(condition, bit != 0));
        }
        Boolean way = together ? ways.get(condition) : null;
        if (way != null) {
          survey(each.regions().get(way ? 0 : 1), true);
        } else {
          each.regions().forEach(arm -> survey(arm, together && along.isUniform(condition)));
        }
      }
    }
  }

  /** A read that is not aligned still shares vectors with others, but a write has to be. */
  private boolean liesInRow(List<Value> coordinates, boolean writes) {
    Value last = coordinates.getLast();
    if (!along.areUniform(coordinates.subList(0, coordinates.size() - 1)) || !isPositional(last)) {
      return false;
    }
    Polynomial distance = indices.difference(last, own);
    long offset = indices.awayFromEdges(last).constant();
    if (along.of(last) == Uniformity.VARYING
        && agreed(sample -> sample.bits(last) - sample.bits(own)).equals(OptionalLong.of(offset))) {
      offsets.put(last, offset);
    } else if (!distance.isConstant()) {
      return false;
    }
    return !writes || offset % Coarsening.CELLS == 0;
  }

  private OptionalLong agreed(ToLongFunction<Evaluator> result) {
    long[] all = samples.stream().mapToLong(result).distinct().toArray();
    return all.length == 1 ? OptionalLong.of(all[0]) : OptionalLong.empty();
  }

  /** Whether enough of the accesses of neighbouring iterations usually lie side by side. */
  boolean hasVectors() {
    return hasVectors && gain >= 0;
  }

  /** How a condition usually comes out, if it is a boundary test. */
  @Nullable Boolean way(Value condition) {
    return ways.get(condition);
  }

  /** Whether neighbouring iterations usually take the same arm of a branch. */
  boolean isSharedBy(Instruction branch) {
    return ways.containsKey(branch.operand(0)) || along.isUniform(branch.operand(0));
  }

  /** How far a clamped or wrapped index usually is from the iteration's own, if it is one. */
  @Nullable Long offset(Value coordinate) {
    return offsets.get(coordinate);
  }

  /** Builds whether all comes out as usual at an index. */
  Value hold(Builder b, List<Value> at) {
    Map<Value, Value> copies = new HashMap<>();
    for (int a = 0; a < index.size(); a++) {
      copies.put(index.get(a), at.get(a));
    }
    Value all = Value.TRUE;
    for (Map.Entry<Value, Boolean> way : ways.entrySet()) {
      Value condition = recompute(b, way.getKey(), copies);
      all = b.and(all, way.getValue() ? condition : b.not(condition));
    }
    for (Map.Entry<Value, Long> offset : offsets.entrySet()) {
      Value expected = b.add(recompute(b, own, copies), offset.getValue());
      all = b.and(all, b.equal(recompute(b, offset.getKey(), copies), expected));
    }
    return all;
  }

  private static Value recompute(Builder b, Value value, Map<Value, Value> copies) {
    Value copy = value.isConstant() ? value : copies.get(value);
    if (copy == null) {
      Instruction definition = requireNonNull(value.definition());
      List<Value> operands = new ArrayList<>(definition.operands());
      operands.replaceAll(operand -> recompute(b, operand, copies));
      copy = b.emit(definition.op(), operands).getFirst();
      copies.put(value, copy);
    }
    return copy;
  }
}
