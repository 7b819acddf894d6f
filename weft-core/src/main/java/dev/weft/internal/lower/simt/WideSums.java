package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Sends the float adds to some trees to a side buffer of doubles, with one for each word of each
 * tree, which {@link Upkeep.Fold} then adds to the tree. Such an add needs neither a guard for
 * denormals nor {@link Compensation}, and its thread does not wait for the old value.
 *
 * <pre>add f32 v at tree + p  =>  add f64 v at sums + 2 * (start + p)</pre>
 *
 * <p>Between launches every sum is negative zero, which changes no number that it is added to. A
 * float that takes one term has Java's bits, since a double has more than twice its digits.
 */
public final class WideSums extends Rewriter {
  /** The bits of a sum that has taken no term. */
  public static final long EMPTY = Double.doubleToRawLongBits(-0.0);

  /** The most bytes that the sums of one launch can take. */
  public static final long MOST_BYTES = ShortOffsets.MOST_BYTES;

  /** A compensated atomic add costs about as much as folding so many words. */
  private static final int WORDS_PER_ADD = 16;

  /** A guess at how often a loop goes round, unless it is a phase. */
  private static final int TRIPS = 8;

  private final List<Integer> bases;

  private WideSums(List<TreeRef> trees) {
    super(new Builder());
    bases = trees.stream().map(GridPipeline::base).toList();
  }

  /** Whether a device adds to doubles about as cheaply as to floats. */
  static boolean pay(Abilities abilities) {
    return abilities.doubles()
        && (abilities.doubleAdd() || (abilities.longAtomics() && !abilities.floatAdd()));
  }

  static boolean repayFolding(double adds, long treeBytes) {
    return treeBytes / 4.0 <= WORDS_PER_ADD * adds;
  }

  /** The room that the sums of a tree take. */
  public static long bytes(long treeBytes) {
    return 2 * treeBytes;
  }

  /**
   * About how many floats an iteration adds atomically to each tree, of those in which nothing can
   * tell when any float is added.
   */
  static Map<TreeRef, Long> count(Program program, SharedTiles tiles) {
    var effects = new Effects(program);
    Set<Instruction> tiled = new HashSet<>();
    tiles.all().forEach(tile -> tiled.addAll(tile.accesses()));
    Map<TreeRef, Long> counts = new HashMap<>();
    Set<TreeRef> watched = new HashSet<>();
    program
        .iteration()
        .body()
        .forEachNested(
            each -> {
              if (!(each.op() instanceof FieldOp.Add add)) {
                return;
              }
              TreeRef tree = add.place().tree();
              long floats =
                  add.slots().stream().filter(slot -> slot.scalar() == Scalar.F32).count();
              if (floats > 0 && (tree.isWrapped() || !effects.canDeferValues(add))) {
                watched.add(tree);
              } else if (floats > 0 && !tiled.contains(each) && !effects.canAccumulate(each)) {
                int trips = program.hasPhases() ? Ranges.GROUP : TRIPS;
                boolean repeats = GridLowering.isInLoop(each, effects.indices());
                counts.merge(tree, repeats ? trips * floats : floats, Long::sum);
              }
            });
    counts.keySet().removeAll(watched);
    return counts;
  }

  /** Takes a lowered kernel. The sums of the nth tree start at {@link Given#sumsStart}. */
  static Function run(Function kernel, List<TreeRef> trees) {
    return trees.isEmpty() ? kernel : new WideSums(trees).copy(kernel);
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!(instruction.op() instanceof Op.AddTo add
        && instruction.operand(3).scalar() == Scalar.F32
        && instruction.operand(0).op() instanceof Op.Argument base
        && bases.contains(base.number()))) {
      return super.rewrite(instruction);
    }
    List<Value> operands = get(instruction.operands());
    Value start = b.argument(Given.sumsStart(bases.indexOf(base.number())), Scalar.I64);
    operands.set(0, Given.SUMS.i64(b));
    operands.set(1, b.mul(b.add(start, operands.get(1)), 2));
    operands.subList(3, operands.size()).replaceAll(term -> b.cast(Scalar.F64, term));
    return b.emit(new Op.AddTo(add.count(), 2 * add.displacement(), add.how()), operands);
  }
}
