package dev.weft.internal.runtime.compiled;

import dev.weft.internal.analysis.Footprints;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.pipeline.Stages;
import dev.weft.internal.storage.layout.Slot;

/** What a batch can do with the launches of one program. Making it needs a large stack. */
final class Batchability {
  /** The program with its own adds as reads and writes, and what that takes for granted. */
  final Stages.Forwarded forwarded;

  final Footprints footprints;

  /**
   * Whether it can be part of a fused kernel. Loops and packed fields are left out, since the code
   * for a kernel with those depends on all that is in it.
   */
  final boolean isFusable;

  final int size;

  Batchability(Program lifted) {
    forwarded = new Stages(new Dump(null, "")).speculate(lifted);
    Program program = forwarded.program();
    footprints = new Footprints(program);
    size = program.iteration().body().size();
    isFusable =
        program.localBytes() == 0
            && !program.reduces()
            && !program.iteration().body().contains(Batchability::keepsApart);
  }

  private static boolean keepsApart(Instruction instruction) {
    return instruction.op() == Op.Control.LOOP
        || (instruction.op() instanceof FieldOp.CellOp op
            && op.slots().stream().anyMatch(Slot::isPacked));
  }
}
