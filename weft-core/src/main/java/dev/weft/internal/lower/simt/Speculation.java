package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Speeds up loops on a device that has to emulate the multiply-add of floats, and so every
 * elementary function.
 *
 * <p>Rounding to a double and then to a float is much cheaper than rounding once, and gives the
 * same unless the double lies just between two floats. A branch to a careful version would not
 * help, since these drivers may run both arms of every branch. So a loop without effects first runs
 * in a quick version, which gives up at the first doubt. The loop as it was goes on from the start
 * of that iteration. The quick version also gives up at a failed check, and in place of a rare
 * branch.
 *
 * <pre>
 * loop (x) { fma(a, x, c) }  =&gt;  loop (x) until doubt { (float) ((double) a * x + c) }
 *                                if (doubt) loop (x as it was) { fma(a, x, c) }
 * </pre>
 */
final class Speculation extends Rewriter {
  /** The bits of a double that a normal float lacks, and what they are halfway between two. */
  private static final int EXTRA_BITS = (1 << 29) - 1;

  private static final int HALFWAY = 1 << 28;

  /** A branch that is taken only for magnitudes above this is predicted not to be. */
  private static final double HUGE = 0x1p16;

  private Speculation() {
    super(new Builder());
  }

  /** It comes before {@link Halting}, which gives checks effects. */
  static Function run(Function kernel, Abilities abilities, Predicate<Scalar> fuses) {
    return abilities.doubles()
            && kernel.body().contains(Speculation::gains)
            && !fuses.test(Scalar.F32)
        ? new Speculation().copy(kernel)
        : kernel;
  }

  private static boolean gains(Instruction loop) {
    return loop.op() == Op.Control.LOOP
        && loop.body().contains(Speculation::isFloatFma)
        && !loop.body().contains(each -> !isRepeatable(each.op()));
  }

  private static boolean isFloatFma(Instruction instruction) {
    return instruction.op() == Op.Ternary.FMA && instruction.result().scalar() == Scalar.F32;
  }

  private static boolean isRepeatable(Op op) {
    return op.isRemovable()
        || op == Op.Control.IF
        || op instanceof Op.Check
        || op == Op.Signal.POLL;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!gains(instruction)) {
      return super.rewrite(instruction);
    }
    Loop loop = b.loop();
    List<Value> carried = get(instruction.operands()).stream().map(loop::carry).toList();
    var quick = new Quick(b, this);
    quick.bind(instruction.body().parameters(), carried);
    var _ = quick.inline(instruction.body());
    List<Value> next = quick.get(Loop.nextValues(instruction));
    for (int c = 0; c < carried.size(); c++) {
      loop.next(carried.get(c), next.get(c));
    }
    loop.end(b.and(quick.get(Loop.condition(instruction)), b.not(quick.doubt)));
    List<Value> before = carried.stream().map(loop::export).toList();
    List<Value> results =
        quick.get(Loop.exitValues(instruction)).stream().map(loop::export).toList();
    return b.choose(loop.export(quick.doubt), () -> loop(instruction, before), () -> results);
  }

  /** Builds the quick version of one iteration. */
  private static final class Quick extends Rewriter {
    /** Whether anything so far may be wrong. */
    Value doubt = Value.FALSE;

    Quick(Builder b, Rewriter outer) {
      super(b, outer);
    }

    @Override
    protected List<Value> rewrite(Instruction instruction) {
      Op op = instruction.op();
      if (isFloatFma(instruction)) {
        return List.of(roundedTwice(get(instruction.operands())));
      } else if (op instanceof Op.Check) {
        doubtIf(b.not(get(instruction.operand(0))));
        return List.of();
      } else if (op == Op.Control.IF) {
        return branch(instruction);
      } else if (op instanceof Op.Pure || instruction.results().isEmpty()) {
        return super.rewrite(instruction);
      }
      // After a doubt, an address may be anything.
      return b.choose(
          doubt,
          () -> instruction.results().stream().map(result -> result.like(0)).toList(),
          () -> super.rewrite(instruction));
    }

    private void doubtIf(Value condition) {
      doubt = b.or(doubt, condition);
    }

    private List<Value> branch(Instruction branch) {
      Value condition = get(branch.operand(0));
      Region otherwise = branch.regions().get(1);
      if (isForHugeNumbers(condition)) {
        doubtIf(condition);
        return inline(otherwise);
      }
      Value before = doubt;
      List<Value> merged =
          b.choose(condition, () -> arm(branch.body(), before), () -> arm(otherwise, before));
      doubt = merged.getLast();
      return merged.subList(0, merged.size() - 1);
    }

    private List<Value> arm(Region arm, Value doubtBefore) {
      doubt = doubtBefore;
      List<Value> yields = new ArrayList<>(inline(arm));
      yields.add(doubt);
      return yields;
    }

    private static boolean isForHugeNumbers(Value condition) {
      return condition.op() == Op.Compare.LESS
          && condition.operand(1).op() == Op.Unary.ABS
          && isConstantOfAtLeast(condition.operand(0), HUGE);
    }

    private static boolean isConstantOfAtLeast(Value value, double magnitude) {
      return value.isConstant()
          && value.scalar().isFloat()
          && Math.abs(value.asDouble()) >= magnitude;
    }

    private Value roundedTwice(List<Value> in) {
      List<Value> wide = in.stream().map(value -> b.cast(Scalar.F64, value)).toList();
      Value sum = b.add(b.mul(wide.get(0), wide.get(1)), wide.get(2));
      Value rounded = b.cast(Scalar.F32, sum);
      Value extra = b.and(b.cast(Scalar.I32, b.bits(sum)), Value.i32(EXTRA_BITS));
      doubtIf(b.equal(extra, Value.i32(HALFWAY)));
      if (mayBeTinyAndInexact(in)) {
        // A denormal has fewer bits, so halfway is elsewhere.
        Value size = b.unary(Op.Unary.ABS, rounded);
        Value tiny =
            b.compare(Op.Compare.LESS_EQUAL, size, Value.floating(size.type(), Float.MIN_NORMAL));
        doubtIf(b.and(tiny, b.nonZero(sum)));
      }
      return rounded;
    }

    /**
     * A sum below 2^-126 is exact as a double unless it has bits below 2^-179. A factor of 2^-7
     * gives a product none, and nor has a product that nearly cancels a term of 2^-100.
     */
    private static boolean mayBeTinyAndInexact(List<Value> in) {
      return !isConstantOfAtLeast(in.get(0), 0x1p-7)
          && !isConstantOfAtLeast(in.get(1), 0x1p-7)
          && !isConstantOfAtLeast(in.get(2), 0x1p-100);
    }
  }
}
