package dev.weft.internal.pipeline;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Evaluator;
import dev.weft.internal.ir.Value;
import java.util.Arrays;

/** What some code takes for granted about a launch's arguments. One thread asks it at a time. */
public final class Assumption {
  static final Assumption NONE = new Assumption(false, Value.TRUE);

  private final boolean distinctArrays;
  private final Value condition;
  private final boolean isCertain;

  /** The arguments that last met the condition. Most launches have the same again. */
  private long[] met = {};

  Assumption(boolean distinctArrays, Value condition) {
    this.distinctArrays = distinctArrays;
    this.condition = condition;
    isCertain = condition.is(1);
  }

  public boolean holds(long[] words) {
    if (distinctArrays && words[Abi.ALIASED] != 0) {
      return false;
    } else if (isCertain
        || (met.length > 0
            && Arrays.equals(words, Abi.ALIASED, words.length, met, Abi.ALIASED, met.length))) {
      return true;
    }
    boolean holds = new Evaluator(words).bits(condition) != 0;
    met = holds ? words.clone() : met;
    return holds;
  }
}
