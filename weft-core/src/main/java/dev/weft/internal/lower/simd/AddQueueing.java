package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Has the scattered adds of a vectorised kernel to its thread's own copies wait in {@link
 * AddQueue}s, which are drained lane by lane. The adds of one iteration are then made together, so
 * they find each other's cache lines, and none waits for the same add of the lane before, as it
 * would if neighbouring particles share a cell. Nothing in a launch reads those copies.
 *
 * <pre>
 * loop { copy[p] += u; copy[q] += v }
 *   =>  loop { push(p, u); push(q, v); if (16 are waiting) drain() }  drain()
 * </pre>
 */
public final class AddQueueing extends Rewriter {
  /** A queue is drained at the end of a loop's body, once it has this many slots. */
  private static final int WORTH_DRAINING = 16;

  /** It is tested sooner after this many pushes, so that it stays in the first cache. */
  private static final int MOST_UNTESTED = 32;

  private final ScratchSpace scratch;
  private final Map<AddQueue.Kind, AddQueue> queues = new LinkedHashMap<>();
  private final Set<Region> loops = new HashSet<>();
  private final Region whole;
  private int accumulators;

  /** The most pushes since each queue was last tested, on any way to here. */
  private int untested;

  private AddQueueing(Function kernel, ScratchSpace scratch) {
    super(new Builder());
    this.scratch = scratch;
    whole = kernel.body();
    whole.forEachNested(
        each -> {
          if (each.op() instanceof Op.Accumulate(var into)) {
            accumulators = Math.max(accumulators, into.id() + 1);
          } else if (each.op() instanceof Op.Total(var of)) {
            accumulators = Math.max(accumulators, of.id() + 1);
          } else if (each.op() == Op.Control.LOOP && each.body().contains(AddQueueing::waits)) {
            loops.add(each.body());
          }
        });
  }

  public static Function run(Function kernel, ScratchSpace scratch) {
    return kernel.body().contains(AddQueueing::waits)
        ? new AddQueueing(kernel, scratch).copy(kernel)
        : kernel;
  }

  private static boolean waits(Instruction instruction) {
    return instruction.op() instanceof Op.AddTo
        && instruction.operand(1).type().lanes() >= 4
        && instruction.operand(2).is(Op.AddMode.PRIVATE_COPY.ordinal());
  }

  @Override
  public List<Value> inline(Region region) {
    List<Value> yields = super.inline(region);
    if (region == whole) {
      drainAt(1);
    } else if (loops.contains(region) && untested > 0) {
      drainAt(WORTH_DRAINING);
    }
    return yields;
  }

  private void drainAt(int slots) {
    queues.values().forEach(queue -> queue.drainAt(slots));
    untested = 0;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (waits(instruction)) {
      push((Op.AddTo) instruction.op(), get(instruction.operands()));
      return List.of();
    } else if (instruction.op() != Op.Control.IF) {
      return super.rewrite(instruction);
    }
    int before = untested;
    int[] most = {0};
    java.util.function.Function<Region, List<Value>> arm =
        region -> {
          untested = before;
          List<Value> yields = inline(region);
          most[0] = Math.max(most[0], untested);
          return yields;
        };
    List<Value> results =
        b.choose(
            get(instruction.operand(0)),
            () -> arm.apply(instruction.body()),
            () -> arm.apply(instruction.regions().get(1)));
    untested = most[0];
    return results;
  }

  private void push(Op.AddTo add, List<Value> operands) {
    List<Value> sums = operands.subList(3, operands.size() - 1);
    List<Value> narrow = sums.stream().map(AddQueueing::narrow).toList();
    // Widening them last halves what is moved.
    List<Value> terms = narrow.stream().map(Value::type).distinct().count() == 1 ? narrow : sums;
    var kind =
        new AddQueue.Kind(
            terms.getFirst().type(), sums.getFirst().scalar(), add.count(), add.how());
    Value base = b.add(operands.get(0), add.displacement());
    Value addresses = b.add(b.value(new Op.Splat(kind.terms().lanes()), base), operands.get(1));
    queues.computeIfAbsent(kind, this::queue).push(addresses, terms, operands.getLast());
    if (++untested == MOST_UNTESTED) {
      drainAt(WORTH_DRAINING);
    }
  }

  private AddQueue queue(AddQueue.Kind kind) {
    accumulators += 2;
    return new AddQueue(b, kind, WORTH_DRAINING + MOST_UNTESTED, scratch, accumulators - 2);
  }

  /** The floats or ints that some doubles or longs were made from, or else themselves. */
  private static Value narrow(Value wide) {
    Scalar half = wide.scalar().isFloat() ? Scalar.F32 : Scalar.I32;
    if (wide.scalar() == Scalar.F64 && wide.is(Long.MIN_VALUE)) {
      return Value.floating(wide.type().with(half), -0.0);
    }
    return wide.scalar().bits() == 64
            && wide.isA(new Op.Convert(Op.Conversion.SIGNED, wide.scalar()))
            && wide.operand(0).scalar() == half
        ? wide.operand(0)
        : wide;
  }
}
