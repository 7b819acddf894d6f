package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Speeds up loops on a device that has to emulate the multiply-add of floats, and so every
 * elementary function.
 *
 * <p>A {@link QuickFma} is much cheaper than one that is always right, and knows when to doubt its
 * result. A branch to the careful one would not help, since these drivers may run both arms of
 * every branch. So a whole loop first runs in a quick version, which gives up at the first doubt,
 * and the loop as it was goes on from the start of that iteration. For that, an iteration is quick
 * only up to its first effect. It also gives up at a failed check, and in place of a rare branch.
 *
 * <pre>
 * loop (i) { store(fma(a, b, c)) }  =&gt;  loop (i) until doubt { r = quick(a, b, c); if (!doubt) store(r) }
 *                                      if (doubt) loop (from that i) { store(fma(a, b, c)) }
 * </pre>
 */
final class Speculation extends Rewriter {
  private static final int FIRST_VARIABLE = 1 << 28;

  /** A branch that is taken only for magnitudes above this is predicted not to be. */
  private static final double HUGE = 0x1p16;

  /** Drivers compile large kernels slowly, so only loops of so many instructions are doubled. */
  private static final int LARGEST = 2000;

  /** And only those with a quick multiply-add for so many instructions. */
  private static final int INSTRUCTIONS_PER_FMA = 40;

  private final Variables variables;

  private Speculation(Builder b) {
    super(b);
    variables = new Variables(b, FIRST_VARIABLE);
  }

  private Speculation(Speculation pass, Rewriter outer) {
    super(pass.b, outer);
    variables = pass.variables;
  }

  /** It comes before {@link Halting}, which gives checks effects. */
  static Function run(Function kernel, Abilities abilities, Predicate<Scalar> fuses) {
    return abilities.doubles()
            && kernel.body().contains(Speculation::gains)
            && !fuses.test(Scalar.F32)
        ? new Speculation(new Builder()).copy(kernel)
        : kernel;
  }

  private static boolean gains(Instruction loop) {
    if (loop.op() != Op.Control.LOOP) {
      return false;
    }
    int size = loop.body().size();
    return size <= LARGEST
        && quickFmas(loop.body()) * INSTRUCTIONS_PER_FMA > size
        // Threads that wait for each other have to stay in one version.
        && !loop.body()
            .contains(
                each -> each.op() instanceof GridOp.Sync || each.op() instanceof GridOp.Shuffle);
  }

  private static int quickFmas(Region region) {
    int count = 0;
    for (Instruction instruction : region.instructions().subList(0, quickLength(region))) {
      count += QuickFma.serves(instruction) ? 1 : 0;
      count += instruction.regions().stream().mapToInt(Speculation::quickFmas).sum();
    }
    return count;
  }

  /**
   * How many instructions come before a region's first effect, or hold it in a branch or a scope.
   */
  private static int quickLength(Region region) {
    int length = 0;
    for (Instruction instruction : region.instructions()) {
      if (hasEffect(instruction)) {
        Op op = instruction.op();
        return length + (op == Op.Control.IF || op == Op.Control.FAULT_SCOPE ? 1 : 0);
      }
      length++;
    }
    return length;
  }

  private static boolean hasEffect(Instruction instruction) {
    Op op = instruction.op();
    return op instanceof Op.Control
        ? instruction.regions().stream()
            .flatMap(region -> region.instructions().stream())
            .anyMatch(Speculation::hasEffect)
        : !op.isRemovable() && !(op instanceof Op.Check) && op != Op.Signal.POLL;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!gains(instruction)) {
      return super.rewrite(instruction);
    }
    var quick = new Quick(variables.create(Value.FALSE), instruction.body());
    List<Value> results = quick.untilDoubt(instruction, true);
    int exits = instruction.results().size();
    return b.choose(
        quick.doubt.get(),
        () -> new Careful().resume(instruction, results.subList(exits, results.size())),
        () -> results.subList(0, exits));
  }

  /** Copies a loop as it is. */
  private final class Careful extends Rewriter {
    Careful() {
      super(Speculation.this.b, Speculation.this);
    }

    List<Value> resume(Instruction loop, List<Value> carried) {
      return loop(loop, carried);
    }
  }

  /** Builds the quick version of a loop. */
  private final class Quick extends Rewriter {
    /** Whether anything so far may be wrong. */
    final Variables.Variable doubt;

    private final QuickFma fma;

    Quick(Variables.Variable doubt, Region body) {
      super(Speculation.this.b, Speculation.this);
      this.doubt = doubt;
      fma = new QuickFma(b, body, this::doubtIf);
    }

    /** Gives the loop's results, and then perhaps what its last iteration started with. */
    List<Value> untilDoubt(Instruction old, boolean withCarried) {
      Loop loop = b.loop();
      List<Value> carried = get(old.operands()).stream().map(loop::carry).toList();
      bind(old.body().parameters(), carried);
      List<Value> yields = inline(old.body());
      for (int c = 0; c < carried.size(); c++) {
        loop.next(carried.get(c), yields.get(1 + c));
      }
      loop.end(b.and(yields.getFirst(), b.not(doubt.get())));
      return Stream.concat(
              yields.stream().skip(1L + carried.size()),
              withCarried ? carried.stream() : Stream.empty())
          .map(loop::export)
          .toList();
    }

    @Override
    public List<Value> inline(Region region) {
      List<Instruction> all = region.instructions();
      int length = quickLength(region);
      all.subList(0, length).forEach(this::copy);
      if (length == all.size()) {
        return get(region.yields());
      }
      var rest = new Speculation(Speculation.this, this);
      return unlessInDoubt(
          region.yields(),
          () -> {
            all.subList(length, all.size()).forEach(rest::copy);
            return rest.get(region.yields());
          });
    }

    private List<Value> unlessInDoubt(List<Value> like, Supplier<List<Value>> work) {
      return b.choose(doubt.get(), () -> like.stream().map(value -> value.like(0)).toList(), work);
    }

    private void doubtIf(Value condition) {
      doubt.set(b.or(doubt.get(), condition));
    }

    @Override
    protected List<Value> rewrite(Instruction instruction) {
      Op op = instruction.op();
      if (QuickFma.serves(instruction)) {
        return List.of(fma.build(instruction, get(instruction.operands())));
      } else if (op instanceof Op.Check) {
        doubtIf(b.not(get(instruction.operand(0))));
        return List.of();
      } else if (op == Op.Control.LOOP) {
        return untilDoubt(instruction, false);
      } else if (op == Op.Control.IF && isForHugeNumbers(instruction.operand(0))) {
        doubtIf(get(instruction.operand(0)));
        return inline(instruction.regions().get(1));
      } else if (op instanceof Op.Pure || op instanceof Op.Control || op == Op.Signal.POLL) {
        return super.rewrite(instruction);
      }
      // It is a load, and after a doubt its address may be anything.
      return unlessInDoubt(instruction.results(), () -> super.rewrite(instruction));
    }
  }

  private static boolean isForHugeNumbers(Value condition) {
    return condition.op() == Op.Compare.LESS
        && condition.operand(1).op() == Op.Unary.ABS
        && QuickFma.isConstantOfAtLeast(condition.operand(0), HUGE);
  }
}
