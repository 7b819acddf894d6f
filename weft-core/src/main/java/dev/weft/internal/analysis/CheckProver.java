package dev.weft.internal.analysis;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.Comparator;
import java.util.Set;

/**
 * Shows that a check passes in every iteration of a launch. Where spans alone cannot tell, as at
 * the seam of a {@code floorMod}, it halves the span of a variable and tries each half.
 */
final class CheckProver {
  /** Enough to close in on a few places in any range of ints. */
  private static final int MOST_CASES = 300;

  /**
   * How many of the analysis's steps may go to halving that proves nothing, in one launch. That is
   * about ten milliseconds, and ten times what the seams of a periodic stencil take.
   */
  private static final long MOST_WASTED = 100_000;

  /** One check may take this many, so that it leaves some to the others. */
  private static final long MOST_FOR_ONE = 30_000;

  private final Survey survey;
  private final SpanAnalysis spans;
  private long wasted;
  private long deadline;
  private int cases;

  CheckProver(Survey survey, SpanAnalysis spans) {
    this.survey = survey;
    this.spans = spans;
  }

  boolean passes(SpanAnalysis.Scope launch, Instruction check) {
    long start = spans.steps();
    deadline = start + Math.min(MOST_FOR_ONE, MOST_WASTED - wasted);
    boolean passes = holds(launch, check, check.operand(0));
    wasted += passes ? 0 : spans.steps() - start;
    return passes;
  }

  private boolean holds(SpanAnalysis.Scope launch, Instruction check, Value condition) {
    if (condition.isA(Op.Binary.AND)) {
      return holds(launch, check, condition.operand(0))
          && holds(launch, check, condition.operand(1));
    }
    cases = 0;
    return holds(launch, check, condition, survey.variables(condition));
  }

  private boolean holds(
      SpanAnalysis.Scope scope, Instruction check, Value condition, Set<Value> variables) {
    SpanAnalysis.Scope there = scope.at(check);
    if (there == null || there.of(condition).equals(Span.TRUE)) {
      return true;
    }
    Value widest =
        variables.stream()
            .max(Comparator.comparingDouble(each -> there.of(each).width()))
            .orElse(null);
    if (widest == null
        || there.of(widest).isPoint()
        || ++cases > MOST_CASES
        || spans.steps() > deadline) {
      return false;
    }
    for (Span half : there.of(widest).halves()) {
      if (there.given(widest, half) instanceof SpanAnalysis.Scope part
          && !holds(part, check, condition, variables)) {
        return false;
      }
    }
    return true;
  }
}
