package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Guesses how the conditions of some code come out away from the edges of its fields. */
final class Expectations {
  private final Map<Value, Boolean> expected = new HashMap<>();
  private final Set<Value> checked = new HashSet<>();

  private final Set<Value> limits = new HashSet<>();
  private final IndexAnalysis indices;

  Expectations(Region body, IndexAnalysis indices) {
    this.indices = indices;
    body.forEachNested(this::note);
  }

  /** Whether a value is the limit of a counted loop, or a term of one. */
  boolean isLimit(Value value) {
    return limits.contains(value);
  }

  /** How a part of a condition usually comes out; null if nothing tells. */
  @Nullable Boolean of(Value comparison) {
    return expected.get(comparison);
  }

  /** Whether the kernel faults if it comes out otherwise. */
  boolean isChecked(Value comparison) {
    return checked.contains(comparison);
  }

  private void note(Instruction instruction) {
    if (instruction.op() == Op.Control.LOOP
        && indices.counted(instruction) instanceof CountedLoop loop) {
      limits.addAll(indices.polynomial(loop.limit()).atoms());
    }
    Boolean usual =
        instruction.op() instanceof Op.Check
            ? Boolean.TRUE
            : instruction.op() == Op.Control.IF ? usualArm(instruction) : null;
    if (usual != null) {
      boolean faults =
          instruction.op() instanceof Op.Check || faults(instruction.regions().get(usual ? 1 : 0));
      forEachPart(
          instruction.operand(0),
          usual,
          (part, holds) -> {
            expected.putIfAbsent(part, holds);
            if (faults) {
              checked.add(part);
            }
          });
    }
  }

  /** Whether a branch usually takes its first arm, if it chooses between some work and none. */
  static @Nullable Boolean usualArm(Instruction branch) {
    int then = work(branch.body());
    int otherwise = work(branch.regions().get(1));
    if ((then < 0) != (otherwise < 0)) {
      return otherwise < 0;
    }
    // A lone branch around little work is as likely to be a boundary's special case as its guard.
    return (Math.min(then, otherwise) == 0
            && then != otherwise
            && !testsEquality(branch.operand(0)))
        ? then > otherwise
        : null;
  }

  /** The memory accesses and loops in a region, or -1 if it faults. */
  private static int work(Region arm) {
    int[] accesses = {0};
    arm.forEachNested(
        each ->
            accesses[0] +=
                each.op() instanceof Op.Memory
                        || each.op() instanceof Op.Packed
                        || each.op() == Op.Control.LOOP
                    ? 1
                    : 0);
    return faults(arm) ? -1 : accesses[0];
  }

  static boolean faults(Region arm) {
    return arm.instructions().stream()
        .anyMatch(i -> i.op() instanceof Op.Check && i.operand(0).is(0));
  }

  static boolean testsEquality(Value condition) {
    return condition.isA(Op.Compare.EQUAL) || condition.isA(Op.Compare.NOT_EQUAL);
  }

  /** Visits the conditions that must each come out one way for a whole one to, with that way. */
  static void forEachPart(Value condition, boolean holds, BiConsumer<Value, Boolean> action) {
    if (condition.isA(Op.Unary.NOT)) {
      forEachPart(condition.operand(0), !holds, action);
    } else if (condition.isA(holds ? Op.Binary.AND : Op.Binary.OR)) {
      forEachPart(condition.operand(0), holds, action);
      forEachPart(condition.operand(1), holds, action);
    } else {
      action.accept(condition, holds);
    }
  }
}
