package dev.weft.internal.ir;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A counted loop whose iterations may run in any order or at once, with a barrier before and after.
 * The code outside the phases of a program is its group's own, and runs once. Phases do not nest.
 *
 * <pre>loop (t = 0) { if (t &lt; n) { PhaseStart t, n; work }; again with t + 1 if t &lt; n }</pre>
 *
 * <p>Running the loop as it stands is always right, so a pass need know nothing of phases. One that
 * changes the loop's shape leaves a plain loop.
 *
 * @param start the {@link FieldOp.PhaseStart}
 */
public record Phase(Instruction loop, Instruction start) {
  /** A phase of at most this many iterations is too short to poll in. */
  public static final int SHORT = 1 << 16;

  /** Builds a phase, whose body takes the index. */
  public static void build(Builder b, FieldOp.PhaseStart op, Value count, Consumer<Value> body) {
    b.countedLoop(
        count,
        !count.isConstant() || count.bits() > SHORT,
        index -> {
          b.effect(op, index, count);
          body.accept(index);
        });
  }

  /** An instruction as a phase; null if it is none. */
  public static @Nullable Phase of(Instruction loop) {
    if (loop.op() != Op.Control.LOOP
        || !loop.operands().equals(List.of(Value.i32(0)))
        || !loop.results().isEmpty()) {
      return null;
    }
    List<Instruction> effects =
        loop.body().instructions().stream()
            .filter(each -> !(each.op() instanceof Op.Pure) && each.op() != Op.Signal.POLL)
            .toList();
    if (effects.size() != 1 || effects.getFirst().op() != Op.Control.IF) {
      return null;
    }
    Instruction branch = effects.getFirst();
    Instruction start =
        branch.body().instructions().isEmpty() ? null : branch.body().instructions().getFirst();
    return start != null
            && start.op() instanceof FieldOp.PhaseStart
            && start.operand(0).equals(loop.body().parameters().getFirst())
            && branch.operand(0).equals(Loop.condition(loop))
        ? new Phase(loop, start)
        : null;
  }

  /** The phases in and below a region, in order. */
  public static List<Phase> in(Region region) {
    List<Phase> phases = new ArrayList<>();
    region.forEachNested(
        each -> {
          if (of(each) instanceof Phase phase) {
            phases.add(phase);
          }
        });
    return phases;
  }

  public FieldOp.PhaseStart op() {
    return (FieldOp.PhaseStart) start.op();
  }

  /** The i32 that numbers its iterations, from zero. */
  public Value index() {
    return start.operand(0);
  }

  /** How many iterations it has: an i32 from outside the loop, which may be negative. */
  public Value count() {
    return start.operand(1);
  }

  /** Has a pass build one iteration, wherever its builder is, for an index below the count. */
  public void copyIteration(Rewriter pass, Value index) {
    pass.bind(index(), index);
    for (Instruction each : loop.body().instructions()) {
      if (each.op() == Op.Control.IF) {
        break;
      } else if (each.op() instanceof Op.Pure) {
        var _ = pass.copy(each);
      }
    }
    pass.bind(Loop.condition(loop), Value.TRUE);
    work().forEach(pass::copy);
  }

  /** What each iteration runs. */
  public List<Instruction> work() {
    List<Instruction> arm = start.region().instructions();
    return arm.subList(1, arm.size());
  }
}
