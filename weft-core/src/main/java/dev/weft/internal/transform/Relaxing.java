package dev.weft.internal.transform;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Slot;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Turns an atomic add into a field's own, which has cheaper strategies, if nothing in the launch
 * looks at what it changes. It needs a program without dead code.
 *
 * <pre>counts.at(k).add(1)  =>  counts.add(k, 1)</pre>
 */
public final class Relaxing extends Rewriter {
  private final Set<Instruction> relaxed;

  private Relaxing(Set<Instruction> relaxed) {
    super(new Builder());
    this.relaxed = relaxed;
  }

  public static Function run(Program program) {
    Region body = program.iteration().body();
    if (!body.contains(Relaxing::isAtomicAdd)) {
      return program.iteration();
    }
    var effects = new Effects(program);
    Set<Value> used = body.used();
    Set<Instruction> blind = new HashSet<>();
    Set<Slot> seen = new HashSet<>();
    body.forEachNested(
        instruction -> {
          if (instruction.op() instanceof FieldOp.CellOp op && !(op instanceof FieldOp.Add)) {
            if (isAtomicAdd(instruction)
                && instruction.results().stream().noneMatch(used::contains)
                && !effects.mayOverlap(op.place().tree())) {
              blind.add(instruction);
            } else {
              seen.addAll(op.slots());
            }
          }
        });
    blind.removeIf(add -> !Collections.disjoint(((FieldOp.Update) add.op()).slots(), seen));
    return blind.isEmpty() ? program.iteration() : new Relaxing(blind).copy(program.iteration());
  }

  private static boolean isAtomicAdd(Instruction instruction) {
    return instruction.op() instanceof FieldOp.Update update
        && update.how() == Combiner.ADD
        && update.slots().stream().noneMatch(Slot::isPacked);
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!relaxed.contains(instruction)) {
      return super.rewrite(instruction);
    }
    var update = (FieldOp.Update) instruction.op();
    var _ = b.emit(new FieldOp.Add(update.place(), update.slots()), get(instruction.operands()));
    return instruction.results().stream().map(result -> Value.undefined(result.type())).toList();
  }
}
