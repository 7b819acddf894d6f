package dev.weft.internal.ir;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An {@link Op.Control#IF} under construction: build one arm, call {@link #otherwise}, build the
 * other, call {@link #join}, and then {@link #merge} whatever is needed after it.
 */
public final class Branch {
  /** Arms of at most this much arithmetic are cheaper to run than to branch around. */
  private static final int SPECULATION = 12;

  private final Builder builder;
  private final Value condition;
  private final Region then = new Region();
  private final Region otherwise = new Region();
  private final Map<List<Value>, Value> merged = new HashMap<>();
  private @Nullable Instruction instruction;

  Branch(Builder builder, Value condition) {
    this.builder = builder;
    this.condition = condition;
    builder.enter(then);
    builder.assume(condition);
  }

  public void otherwise() {
    builder.leave();
    Value opposite = builder.not(condition);
    builder.enter(otherwise);
    builder.assume(opposite);
  }

  public void join() {
    builder.leave();
    if (cost(then) + cost(otherwise) <= SPECULATION) {
      splice(then);
      splice(otherwise);
    } else {
      place();
    }
  }

  /**
   * As {@link #join}, where one arm always stops the thread. The other arm's code then simply comes
   * after the branch, its values stay visible, and nothing needs merging.
   */
  public void joinSurvivor(boolean thenSurvives) {
    builder.leave();
    Region survivor = thenSurvives ? then : otherwise;
    var moved = new Region();
    moved.instructions.addAll(survivor.instructions);
    survivor.instructions.clear();
    place();
    splice(moved);
  }

  private void place() {
    instruction =
        new Instruction(
            Op.Control.IF, List.of(condition), List.of(then, otherwise), builder.current());
    builder.append(instruction);
  }

  private void splice(Region arm) {
    for (Instruction moved : arm.instructions) {
      moved.region = builder.current();
      moved.region.instructions.add(moved);
    }
  }

  /** Roughly the cycles that an arm takes; very many if it does anything but arithmetic. */
  public static int cost(Region arm) {
    int cost = 0;
    for (Instruction instruction : arm.instructions) {
      Op op = instruction.op();
      boolean divides =
          op == Op.Binary.DIV
              || op == Op.Binary.REM
              || op == Op.Binary.UNSIGNED_DIV
              || op == Op.Binary.UNSIGNED_REM;
      boolean slow = op == Op.Unary.SQRT || (divides && !instruction.operand(1).isConstant());
      cost += op instanceof Op.Pure ? (slow ? 8 : 1) : 1000;
    }
    return cost;
  }

  /** The value that is {@code a} after the first arm and {@code b} after the other. Null is any. */
  public Value merge(@Nullable Value a, @Nullable Value b) {
    Type type = Objects.requireNonNull(a != null ? a : b).type();
    Value first = Builder.orUndefined(a, type);
    Value second = Builder.orUndefined(b, type);
    if (instruction == null || (Builder.isVisible(first) && Builder.isVisible(second))) {
      return builder.select(condition, first, second);
    }
    List<Value> pair = List.of(first, second);
    Value result = merged.get(pair);
    if (result == null) {
      then.yields.add(first);
      otherwise.yields.add(second);
      result = instruction.addResult(type);
      merged.put(pair, result);
    }
    return result;
  }
}
