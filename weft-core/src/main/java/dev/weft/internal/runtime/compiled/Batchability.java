package dev.weft.internal.runtime.compiled;

import dev.weft.internal.analysis.Footprints;
import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.pipeline.Stages;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.storage.layout.Slot;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.stream.IntStream;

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

  /** A launch's words, with the range of each table's entries in place of its address. */
  long[] withTables(Invocation invocation) {
    long[] words = invocation.words();
    for (ArrayCopies.Argument array : invocation.arrays()) {
      if (footprints.isTable(array.word())) {
        IntSummaryStatistics range =
            (array.array() instanceof int[] table
                        && table.length > 0
                        && table.length <= LaunchQueue.LONGEST_COPIED
                    ? Arrays.stream(table)
                    : IntStream.of(Integer.MIN_VALUE, Integer.MAX_VALUE))
                .summaryStatistics();
        words = words.clone();
        words[array.word()] = Footprints.table(range.getMin(), range.getMax());
      }
    }
    return words;
  }

  private static boolean keepsApart(Instruction instruction) {
    return instruction.op() == Op.Control.LOOP
        || (instruction.op() instanceof FieldOp.CellOp op
            && op.slots().stream().anyMatch(Slot::isPacked));
  }
}
