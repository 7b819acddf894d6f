package dev.weft.internal.analysis;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A loop that does its work only while a counter, which moves by a constant step, has not passed a
 * limit from outside the loop. This is how Java's {@code for} is lifted:
 *
 * <pre>loop (k = start) { test = k &lt; limit; if (test) { work; k += step }; again if test }</pre>
 *
 * @param inclusive whether the work is also done for the limit itself
 * @param test the comparison of the counter with the limit
 */
public record CountedLoop(
    Instruction loop,
    Value counter,
    Value start,
    int step,
    Value limit,
    boolean inclusive,
    Value test) {
  /** Whether nothing but the count ends the loop, so that it has no {@code break}. */
  public boolean runsToTheLimit() {
    return Loop.condition(loop).equals(test);
  }

  /** Builds whether the loop does its work for a counter and a limit. */
  public Value continues(Builder b, Value count, Value end) {
    return b.compare(
        inclusive ? Op.Compare.LESS_EQUAL : Op.Compare.LESS,
        step > 0 ? count : end,
        step > 0 ? end : count);
  }

  /**
   * Builds, as an i64, how often it does so before the counter passes the limit or wraps. It may be
   * negative.
   */
  public Value trips(Builder b, Value count, Value end) {
    Value distance =
        b.mul(b.sub(b.cast(Scalar.I64, end), b.cast(Scalar.I64, count)), Integer.signum(step));
    long stride = Math.abs((long) step);
    return b.binary(
        Op.Binary.DIV, b.add(distance, inclusive ? stride : stride - 1), Value.i64(stride));
  }

  public int counterPosition() {
    return loop.body().parameters().indexOf(counter);
  }

  /** Whether an instruction of the body runs in every iteration that does the work. */
  public boolean alwaysRuns(Instruction instruction, IndexAnalysis indices) {
    Instruction parent = indices.parent(instruction);
    return parent != null
        && parent.op() == Op.Control.IF
        && parent.operand(0).equals(test)
        && instruction.region() == parent.body()
        && parent.region() == loop.body();
  }

  /**
   * The values of the body that matter in the last iteration, whose test fails. The counter is then
   * past its limit.
   */
  public Set<Value> usedOnExit(IndexAnalysis indices) {
    Set<Value> used = new HashSet<>();
    List<Value> pending = new ArrayList<>(Loop.exitValues(loop));
    while (!pending.isEmpty()) {
      Value value = pending.removeLast();
      Instruction definition = value.definition();
      if (definition == null
          || !indices.isWithin(value.region(), loop.body())
          || !used.add(value)) {
        continue;
      }
      if (definition.op() == Op.Control.IF) {
        pending.add(definition.regions().get(1).yields().get(definition.results().indexOf(value)));
      } else if (definition.op() == Op.Ternary.SELECT && implies(value.operand(0), test, 0)) {
        pending.add(value.operand(2));
      } else {
        pending.addAll(definition.operands());
      }
    }
    return used;
  }

  static @Nullable CountedLoop recognise(Instruction loop, IndexAnalysis indices) {
    for (Instruction instruction : loop.body().instructions()) {
      if ((instruction.op() == Op.Compare.LESS || instruction.op() == Op.Compare.LESS_EQUAL)
          && instruction.operand(0).type().equals(Type.I32)
          && guardsAll(instruction.result(), loop)) {
        for (int side = 0; side < 2; side++) {
          Value counter = instruction.operand(side);
          Value limit = instruction.operand(1 - side);
          int position = loop.body().parameters().indexOf(counter);
          Polynomial step = position < 0 ? null : step(loop, position, indices);
          if (step != null
              && step.isConstant()
              && (side == 0 ? step.constant() > 0 : step.constant() < 0)
              && !indices.isWithin(limit.region(), loop.body())) {
            return new CountedLoop(
                loop,
                counter,
                loop.operand(position),
                (int) step.constant(),
                limit,
                instruction.op() == Op.Compare.LESS_EQUAL,
                instruction.result());
          }
        }
      }
    }
    return null;
  }

  /**
   * What each iteration of any loop adds to a carried integer, if that is the same in all; its
   * atoms are from outside the loop.
   */
  public static @Nullable Polynomial step(Instruction loop, int position, IndexAnalysis indices) {
    Value carried = loop.body().parameters().get(position);
    if (carried.scalar().isFloat() || carried.scalar().bits() == 1) {
      return null;
    }
    Set<Polynomial> steps = new HashSet<>();
    for (Value next : alternatives(Loop.nextValues(loop).get(position))) {
      steps.add(indices.difference(next, carried));
    }
    Polynomial step = steps.size() == 1 ? steps.iterator().next() : null;
    return step == null
            || step.atoms().stream().anyMatch(atom -> indices.isWithin(atom.region(), loop.body()))
        ? null
        : step;
  }

  /** What a value may be, through branches. On a path that leaves the loop, it is undefined. */
  private static List<Value> alternatives(Value value) {
    List<Value> found = new ArrayList<>();
    Set<Value> seen = new HashSet<>();
    List<Value> pending = new ArrayList<>(List.of(value));
    while (!pending.isEmpty()) {
      Value next = pending.removeLast();
      Instruction definition = next.definition();
      if (next.isUndefined() || !seen.add(next)) {
        continue;
      }
      if (definition != null && definition.op() == Op.Control.IF) {
        int position = definition.results().indexOf(next);
        definition.regions().forEach(arm -> pending.add(arm.yields().get(position)));
      } else if (next.isA(Op.Ternary.SELECT)) {
        pending.addAll(List.of(next.operand(1), next.operand(2)));
      } else {
        found.add(next);
      }
    }
    return found;
  }

  /** Whether a loop does nothing but arithmetic, and then ends, once a test fails. */
  private static boolean guardsAll(Value test, Instruction loop) {
    if (!implies(Loop.condition(loop), test, 0)) {
      return false;
    }
    for (Instruction instruction : loop.body().instructions()) {
      boolean guarded =
          instruction.op() == Op.Control.IF
              && implies(instruction.operand(0), test, 0)
              && isArithmetic(instruction.regions().get(1));
      if (!guarded && !isArithmetic(instruction)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isArithmetic(Region region) {
    return region.instructions().stream().allMatch(CountedLoop::isArithmetic);
  }

  private static boolean isArithmetic(Instruction instruction) {
    return instruction.op() instanceof Op.Pure || instruction.op() == Op.Signal.POLL;
  }

  private static boolean implies(Value condition, Value test, int depth) {
    Instruction definition = condition.definition();
    if (condition.equals(test) || condition.is(0)) {
      return true;
    } else if (definition == null || depth > 8) {
      return false;
    } else if (definition.op() == Op.Control.IF) {
      Value otherwise =
          definition.regions().get(1).yields().get(definition.results().indexOf(condition));
      return implies(definition.operand(0), test, depth + 1) && implies(otherwise, test, depth + 1);
    }
    return definition.op() == Op.Binary.AND
        && (implies(condition.operand(0), test, depth + 1)
            || implies(condition.operand(1), test, depth + 1));
  }
}
