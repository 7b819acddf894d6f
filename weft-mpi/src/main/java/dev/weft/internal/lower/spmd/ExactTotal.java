package dev.weft.internal.lower.spmd;

import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.Summation;
import dev.weft.internal.storage.layout.NodeKind;
import java.util.ArrayList;
import java.util.List;

/**
 * Has a program add the terms of its {@code sum} to {@link BinnedSums} in a tree of one cell, so
 * that the total does not depend on how its loop is split.
 */
final class ExactTotal extends Rewriter {
  private final TreeRef total;

  private ExactTotal(TreeRef total) {
    super(new Builder());
    this.total = total;
  }

  static TreeRef tree(Signature signature) {
    return signature.tree(Scratch.layout(NodeKind.DENSE, Long.class, BinnedSums.WORDS));
  }

  static Function run(Program program, TreeRef total) {
    return new ExactTotal(total).copy(program.iteration());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!(instruction.op() instanceof FieldOp.Contribute)) {
      return super.rewrite(instruction);
    }
    List<Value> operands = new ArrayList<>(List.of(Value.i32(0)));
    operands.addAll(Summation.BINNED.words(b, get(instruction.operand(0))));
    var place = new FieldOp.Place(total, total.layout().top(), -1);
    return b.emit(new FieldOp.Add(place, Scratch.slots(total), Op.Binary.BINNED), operands);
  }
}
