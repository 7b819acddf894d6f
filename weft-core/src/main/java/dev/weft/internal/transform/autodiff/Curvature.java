package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.List;

/**
 * Chooses the rule of each function whose code works on bits. The lifter gives a rule that is
 * linear in the arguments and, as a third operand if it has one, a rule that is right to second
 * order.
 *
 * <pre>
 * along(v, linear, curved)  =>  along(v, linear)   or, for second derivatives, along(v, curved)
 * </pre>
 *
 * <p>For second derivatives, a function with no curved rule becomes {@code along(v, linear,
 * false)}.
 */
final class Curvature extends Rewriter {
  private final boolean twice;

  private Curvature(boolean twice) {
    super(new Builder());
    this.twice = twice;
  }

  static Program run(Program program, boolean twice) {
    return program.with(DeadCode.remove(new Curvature(twice).copy(program.iteration())));
  }

  /** Whether an instruction, after this pass, has a first derivative and no second. */
  static boolean isMissing(Instruction instruction) {
    return Hint.of(instruction.op()) == Hint.ALONG && instruction.operands().size() > 2;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (Hint.of(instruction.op()) != Hint.ALONG) {
      return super.rewrite(instruction);
    }
    List<Value> in = get(instruction.operands());
    return List.of(
        twice && in.size() == 2
            ? Hint.ALONG.on(b, in.getFirst(), in.get(1), Value.FALSE)
            : Hint.ALONG.on(b, in.getFirst(), twice ? in.getLast() : in.get(1)));
  }
}
