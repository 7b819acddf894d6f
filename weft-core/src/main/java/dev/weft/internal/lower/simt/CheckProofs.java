package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.Survey;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;

/**
 * Which of a program's checks each launch is sure to pass. A proof takes longer than most launches
 * on a GPU, so proofs are kept, and launches whose arguments keep changing get only a few.
 */
final class CheckProofs {
  private static final int MOST_KEPT = 64;

  /** It takes so many launches to earn a proof. */
  private static final int PRICE = 64;

  /** A launch with so many iterations is worth one of its own. */
  private static final long WORTH_PROOF = 1 << 26;

  private final Survey survey;
  private final int[] arguments;
  private final SequencedMap<List<Long>, Set<Instruction>> kept =
      new LinkedHashMap<>(16, 0.75f, true);
  private long credit = (long) MOST_KEPT * PRICE;

  /** It needs a program that has been forwarded, and a large stack. */
  CheckProofs(Program program) {
    survey = new Survey(program);
    boolean checks = program.iteration().body().contains(each -> each.op() instanceof Op.Check);
    arguments = checks ? survey.arguments() : new int[0];
  }

  Set<Instruction> of(long[] words, long iterations) {
    credit = Math.min(credit + 1, (long) MOST_KEPT * PRICE);
    List<Long> key = new ArrayList<>(arguments.length);
    for (int argument : arguments) {
      key.add(words[argument]);
    }
    Set<Instruction> proven = kept.get(key);
    if (proven == null && (credit >= PRICE || iterations >= WORTH_PROOF)) {
      credit = Math.max(credit - PRICE, 0);
      proven = survey.spans(words).provenChecks();
      kept.put(key, proven);
      if (kept.size() > MOST_KEPT) {
        kept.pollFirstEntry();
      }
    }
    return proven == null ? Set.of() : proven;
  }
}
