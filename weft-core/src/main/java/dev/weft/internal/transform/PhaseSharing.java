package dev.weft.internal.transform;

import dev.weft.internal.analysis.OutlinedPhase;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes a program's {@link Phase}s safe to run in parallel. It needs a program without dead code,
 * whose updates are atomic already where groups may share them.
 *
 * <p>Afterwards each local array that phases share is marked so at all its accesses, and each
 * update of a place that the iterations of one phase may share is atomic:
 *
 * <pre>phase t { tile[k]++; sums[g] += v }  =>  phase t { LocalUpdate tile, k, 1; add sums[g], v }
 * </pre>
 */
public final class PhaseSharing extends Rewriter {
  private final Program program;
  private final Set<FieldOp.Local> shared = new HashSet<>();

  private PhaseSharing(Program program) {
    super(new Builder());
    this.program = program;
    for (Phase phase : Phase.in(program.iteration().body())) {
      Region body = phase.loop().body();
      body.forEachNested(
          each -> {
            FieldOp.Local array = FieldOp.Local.of(each.op());
            if (array != null && phase.op().outer().contains(array)) {
              shared.add(array);
            }
          });
    }
  }

  public static Function run(Program program) {
    return program.iteration().body().contains(each -> each.op() instanceof FieldOp.PhaseStart)
        ? new PhaseSharing(program).copy(program.iteration())
        : program.iteration();
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (Phase.of(instruction) instanceof Phase phase) {
      var outlined = new OutlinedPhase(program, phase);
      Function atomic = DeadCode.remove(AtomicUpdates.runForPhase(outlined.program()));
      if (!program.exact() || !atomic.body().contains(PhaseSharing::updatesFloats)) {
        outlined.inline(b, this::get, atomic);
        return List.of();
      }
    }
    return switch (instruction.op()) {
      case FieldOp.PhaseStart _ -> List.of();
      case FieldOp.LocalLoad(var array) when shared.contains(array) ->
          b.emit(new FieldOp.LocalLoad(array.sharing()), get(instruction.operands()));
      case FieldOp.LocalStore(var array) when shared.contains(array) ->
          b.emit(new FieldOp.LocalStore(array.sharing()), get(instruction.operands()));
      default -> super.rewrite(instruction);
    };
  }

  /** Whether it changes a float in an order that only a plain loop would fix. */
  private static boolean updatesFloats(Instruction instruction) {
    return switch (instruction.op()) {
      case Op.Atomic _, Op.AddTo _, Op.CompareAndSet _, FieldOp.Update _, FieldOp.Swap _ ->
          instruction.operands().stream().anyMatch(operand -> operand.scalar().isFloat());
      default -> false;
    };
  }
}
