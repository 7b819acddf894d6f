package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;

/**
 * Makes atomics plain whenever one thread has a launch to itself, and always in a thread's own
 * memory. A locked instruction waits for every access before it, so cache misses could not overlap.
 *
 * <pre>old = atomic min p, v  =>  if (alone) { old = *p; *p = min(old, v) } else as it was</pre>
 */
public final class SoloAtomics extends Rewriter {
  private final boolean isSealed;

  private SoloAtomics(boolean isSealed) {
    super(new Builder());
    this.isSealed = isSealed;
  }

  /** Takes whether nothing outside the launch can update its memory. */
  public static Function run(Function kernel, boolean isSealed) {
    return kernel.body().contains(each -> each.op() instanceof Op.Atomic)
        ? new SoloAtomics(isSealed).copy(kernel)
        : kernel;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!(instruction.op() instanceof Op.Atomic atomic)) {
      return super.rewrite(instruction);
    }
    List<Value> in = get(instruction.operands());
    return b.choose(
        isAlone(in.get(0)),
        () -> List.of(update(atomic, in.get(0), in.get(1), in.get(2))),
        () -> b.emit(atomic, in));
  }

  private Value isAlone(Value base) {
    if (base.op() instanceof Op.Argument argument && argument.number() == Abi.SCRATCH) {
      return Value.TRUE;
    }
    Value mode = b.argument(Abi.ADD_MODE, Scalar.I32);
    return isSealed ? b.equal(mode, Value.i32(Op.AddMode.OWNED.ordinal())) : Value.FALSE;
  }

  private Value update(Op.Atomic atomic, Value base, Value offset, Value operand) {
    long at = atomic.displacement();
    Value old =
        b.value(new Op.Load(operand.scalar(), 1, at, Op.Order.PLAIN, Op.ANY_SPACE), base, offset);
    b.effect(
        new Op.Store(at, Op.Order.PLAIN, Op.ANY_SPACE, -1),
        base,
        offset,
        b.binary(atomic.how(), old, operand));
    return old;
  }
}
