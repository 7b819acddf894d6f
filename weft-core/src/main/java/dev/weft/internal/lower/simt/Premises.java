package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.List;
import java.util.Set;

/**
 * What one variant of a kernel takes for granted about a launch's arguments.
 *
 * @param fromZero whether every origin is zero
 * @param provenChecks the program's checks that pass in every iteration
 * @param coarsens whether the program and the sizes of its loop suit {@link Coarsening}
 * @param alignedRows whether the fields' rows suit vectors too
 */
public record Premises(
    boolean fromZero, Set<Instruction> provenChecks, boolean coarsens, boolean alignedRows) {
  /** Every launch meets these. */
  public static final Premises NONE = new Premises(false, Set.of(), false, false);

  /** Whether a launch that meets these also meets some others. */
  public boolean imply(Premises others) {
    return (fromZero || !others.fromZero)
        && (coarsens || !others.coarsens)
        && (alignedRows || !others.alignedRows)
        && provenChecks.containsAll(others.provenChecks);
  }

  /** The program for the launches that meet them. */
  Program applyTo(Program program) {
    if (!fromZero && provenChecks.isEmpty()) {
      return program;
    }
    Function checked =
        new Rewriter(new Builder()) {
          @Override
          protected List<Value> rewrite(Instruction instruction) {
            return provenChecks.contains(instruction) ? List.of() : super.rewrite(instruction);
          }
        }.copy(program.iteration());
    return fromZero ? program.with(checked).fromZero() : program.with(checked);
  }
}
