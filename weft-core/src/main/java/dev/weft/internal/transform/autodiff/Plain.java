package dev.weft.internal.transform.autodiff;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.transform.Forwarding;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes plain the atomics that no other iteration can meet, and forwards reads, so that as few
 * accesses as possible need a journal or a copy.
 *
 * <pre>old = y.at(i).getAndAdd(v)  =>  old = y.get(i); y.set(i, old + v)</pre>
 */
final class Plain extends Rewriter {
  private final Hazards accesses;
  private final boolean constant;

  private Plain(Program program, boolean constant) {
    super(new Builder());
    accesses = new Hazards(program);
    this.constant = constant;
  }

  /** If {@code constant}, nothing that the program reads has a derivative. */
  static Program run(Program program, boolean constant) {
    Program plain =
        program.with(DeadCode.remove(new Plain(program, constant).copy(program.iteration())));
    return plain.with(DeadCode.remove(Forwarding.runKeepingWrites(plain, new Effects(plain))));
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!(instruction.op() instanceof CellOp op)) {
      return super.rewrite(instruction);
    }
    List<Value> results = new ArrayList<>(access(op, instruction));
    for (int r = 0; r < results.size(); r++) {
      Value result = results.get(r);
      if (constant && result.scalar().isFloat() && accesses.isUsed(instruction)) {
        results.set(r, Hint.CONSTANT.on(b, result, Value.FALSE));
      }
    }
    return results;
  }

  private List<Value> access(CellOp op, Instruction instruction) {
    List<Value> operands = get(instruction.operands());
    List<Slot> slots = op.slots();
    boolean alone = slots.stream().allMatch(accesses::isPrivate);
    if (op instanceof FieldOp.Read && (alone || slots.stream().noneMatch(accesses::changes))) {
      return b.emit(new FieldOp.Read(op.place(), slots, false), operands);
    } else if (op instanceof FieldOp.Write && alone) {
      return b.emit(new FieldOp.Write(op.place(), slots, false), operands);
    } else if (op instanceof FieldOp.Update update && slots.stream().noneMatch(Slot::isPacked)) {
      if (update.how() == Combiner.ADD && !accesses.isUsed(instruction)) {
        var _ = b.emit(new FieldOp.Add(op.place(), slots), operands);
        return instruction.results().stream().map(old -> Value.undefined(old.type())).toList();
      } else if (alone) {
        return update(update, operands);
      }
    }
    return b.emit(op, operands);
  }

  private List<Value> update(FieldOp.Update update, List<Value> operands) {
    int rank = update.place().node().rank();
    List<Value> old =
        b.emit(new FieldOp.Read(update.place(), update.slots(), false), operands.subList(0, rank));
    List<Value> written = new ArrayList<>(operands);
    for (int s = 0; s < old.size(); s++) {
      written.set(
          rank + s, b.binary(Op.Binary.of(update.how()), old.get(s), operands.get(rank + s)));
    }
    var _ = b.emit(new FieldOp.Write(update.place(), update.slots(), false), written);
    return old;
  }
}
