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

  private final Survey survey;
  private final Instruction check;
  private int cases;

  private CheckProver(Survey survey, Instruction check) {
    this.survey = survey;
    this.check = check;
  }

  static boolean passes(Survey survey, SpanAnalysis.Scope launch, Instruction check) {
    return new CheckProver(survey, check).holds(launch, check.operand(0));
  }

  private boolean holds(SpanAnalysis.Scope launch, Value condition) {
    if (condition.isA(Op.Binary.AND)) {
      return holds(launch, condition.operand(0)) && holds(launch, condition.operand(1));
    }
    cases = 0;
    return holds(launch, condition, survey.variables(condition));
  }

  private boolean holds(SpanAnalysis.Scope scope, Value condition, Set<Value> variables) {
    SpanAnalysis.Scope there = scope.at(check);
    if (there == null || there.of(condition).equals(Span.TRUE)) {
      return true;
    }
    Value widest =
        variables.stream()
            .max(Comparator.comparingDouble(each -> there.of(each).width()))
            .orElse(null);
    if (widest == null || there.of(widest).isPoint() || ++cases > MOST_CASES) {
      return false;
    }
    for (Span half : there.of(widest).halves()) {
      if (there.given(widest, half) instanceof SpanAnalysis.Scope part
          && !holds(part, condition, variables)) {
        return false;
      }
    }
    return true;
  }
}
