package dev.weft.internal.transform;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Makes each {@link Phase} a plain loop, so that one thread can run each group. It takes a program
 * before {@link PhaseSharing} or after.
 */
public final class PlainPhases extends Rewriter {
  private PlainPhases() {
    super(new Builder());
  }

  public static Program run(Program program) {
    return program.iteration().body().contains(each -> changes(each.op()))
        ? program.with(new PlainPhases().copy(program.iteration()))
        : program;
  }

  private static boolean changes(Op op) {
    return op instanceof FieldOp.PhaseStart
        || (FieldOp.Local.of(op) instanceof FieldOp.Local array && array.shared());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!changes(instruction.op())) {
      return super.rewrite(instruction);
    }
    List<Value> operands = get(instruction.operands());
    return FieldOp.Local.of(instruction.op()) instanceof FieldOp.Local array
        ? access(
            b,
            instruction.op(),
            operands,
            () -> b.value(new FieldOp.LocalLoad(array.unshared()), operands.getFirst()),
            value -> b.effect(new FieldOp.LocalStore(array.unshared()), operands.getFirst(), value))
        : List.of();
  }

  /** Builds any access to a local array from a load and a store of its element. */
  public static List<Value> access(
      Builder b, Op op, List<Value> operands, Supplier<Value> load, Consumer<Value> store) {
    Value value = operands.getLast();
    if (op instanceof FieldOp.LocalStore) {
      store.accept(value);
      return List.of();
    }
    Value old = load.get();
    if (op instanceof FieldOp.LocalUpdate(_, Op.Binary how)) {
      store.accept(b.binary(how, old, value));
    } else if (op instanceof FieldOp.LocalSwap) {
      Value same = b.equal(b.bits(old), b.bits(operands.get(1)));
      store.accept(b.select(same, value, old));
      return List.of(same);
    }
    return List.of(old);
  }
}
