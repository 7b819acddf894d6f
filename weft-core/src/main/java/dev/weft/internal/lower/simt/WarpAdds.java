package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Warp aggregation: holds an iteration's adds back to its end, where all of a warp's threads meet,
 * and sums those of lanes that name the same cell. Lanes compare cells in a butterfly, so a run of
 * neighbouring iterations that share one needs a few atomics at most, and a whole warp needs one.
 */
final class WarpAdds {
  /** Each coordinate and each term is shuffled five times, which only a few can repay. */
  private static final int MOST_SHUFFLED = 12;

  /** The first coordinate of an add that is not to be made. */
  private static final Value NONE = Value.i32(-1);

  /** Builds an atomic add. */
  interface Adder {
    void add(FieldOp.Add add, List<Value> index, List<Value> terms);
  }

  private final Builder b;
  private final int warp;

  /** The operands of each add that is held back. */
  private final Map<Instruction, List<Variables.Variable>> held = new LinkedHashMap<>();

  /** Takes the axis along which a warp's iterations lie. A warp of one holds nothing back. */
  WarpAdds(Builder b, Variables variables, Region body, Effects effects, int axis, int warp) {
    this.b = b;
    this.warp = warp;
    if (warp == 1) {
      return;
    }
    var along = new Uniformity(body, List.of(body.parameters().get(axis)), 1);
    List<Instruction> adds = new ArrayList<>();
    body.forEachNested(
        each -> {
          if (each.op() instanceof FieldOp.Add add
              && add.how() == Op.Binary.ADD
              && add.place().node().rank() > 0
              && add.slots().stream().allMatch(slot -> slot.scalar().bits() >= 32)
              && effects.canDefer(add)
              && !effects.canAccumulate(each)
              && !GridLowering.isInLoop(each, effects.indices())
              && add.index(each).stream().allMatch(coordinate -> mayRepeat(along.of(coordinate)))) {
            adds.add(each);
          }
        });
    if (adds.stream().mapToInt(add -> add.operands().size()).sum() <= MOST_SHUFFLED) {
      adds.forEach(
          add ->
              held.put(
                  add,
                  add.operands().stream().map(each -> variables.create(each.like(-1))).toList()));
    }
  }

  private static boolean mayRepeat(long stride) {
    return stride == 0 || stride == Uniformity.VARYING;
  }

  /** Builds the holding back of an add, if it is one of these, and says whether it is. */
  boolean hold(Instruction add, List<Value> index, List<Value> terms) {
    List<Variables.Variable> operands = held.getOrDefault(add, List.of());
    for (int o = 0; o < operands.size(); o++) {
      operands.get(o).set(o < index.size() ? index.get(o) : terms.get(o - index.size()));
    }
    return !operands.isEmpty();
  }

  /** Builds the adds that have been held back. The whole warp must reach this. */
  void release(Adder adder) {
    held.forEach(
        (instruction, variables) -> {
          var add = (FieldOp.Add) instruction.op();
          List<Value> operands = new ArrayList<>();
          variables.forEach(variable -> operands.add(variable.get()));
          variables.getFirst().set(NONE);
          List<Value> index = operands.subList(0, add.place().node().rank());
          List<Value> terms = operands.subList(index.size(), operands.size());
          for (int bit = 1; bit < warp; bit *= 2) {
            combine(index, terms, new GridOp.Shuffle(bit));
          }
          b.faultScope(
              () -> b.when(b.less(NONE, index.getFirst()), () -> adder.add(add, index, terms)));
        });
  }

  /** Of two lanes with the same cell, the lower takes both terms. */
  private void combine(List<Value> index, List<Value> terms, GridOp.Shuffle partner) {
    Value same =
        index.stream()
            .map(coordinate -> b.equal(coordinate, b.value(partner, coordinate)))
            .reduce(Value.TRUE, b::and);
    terms.replaceAll(term -> b.select(same, b.add(term, b.value(partner, term)), term));
    Value upper = b.nonZero(b.and(b.value(GridOp.Where.THREAD), Value.i32(partner.bit())));
    index.set(0, b.select(b.and(same, upper), NONE, index.getFirst()));
  }
}
