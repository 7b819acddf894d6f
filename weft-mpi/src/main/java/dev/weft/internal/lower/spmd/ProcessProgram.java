package dev.weft.internal.lower.spmd;

import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The programs with which one process does its share of a launch, and the arguments that they add.
 */
public final class ProcessProgram {
  /**
   * What the programs depend on.
   *
   * @param axis that on which the loop is split, or -1
   * @param contested the trees in which several processes may change the same slab
   * @param large those of them that are {@linkplain SplitSums#isLarge large}
   * @param cleared those that have no active cell, and so no negative zero
   */
  public record Form(int axis, BitSet contested, BitSet large, BitSet cleared) {}

  public final Signature signature;
  public final Homes homes;
  public final @Nullable SplitSums sums;
  public final @Nullable Letters letters;

  /** Where the exact total of a {@code sum} goes. */
  public final @Nullable TreeRef total;

  public final Restriction main;

  /** It needs a large stack. */
  public ProcessProgram(
      Program lifted, CellUses uses, Form form, boolean sumsExactly, Signature signature) {
    this.signature = signature;
    homes = new Homes(form.contested, signature);
    // A device does better by the program as it was lifted, since it can speculate.
    Program program = form.contested.isEmpty() ? lifted : uses.program;
    sums = SplitSums.of(uses, homes, form, signature);
    if (sums != null) {
      program = sums.redirect(program);
    }
    letters = Posting.letters(program, uses, homes, signature);
    if (letters != null) {
      program = program.with(Posting.run(program, uses, homes, letters));
    }
    total = sumsExactly ? ExactTotal.tree(signature) : null;
    if (total != null) {
      program = program.with(ExactTotal.run(program, total));
    }
    main = new Restriction(program.with(lifted.arrays()), form.axis, signature);
  }
}
