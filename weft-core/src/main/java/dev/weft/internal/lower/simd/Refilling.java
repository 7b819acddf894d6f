package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives lanes that have left a long loop new iterations to start, rather than have them wait for
 * the slowest. This is what persistent threads do on a GPU. It takes a lowered kernel, and leaves
 * each parallel for that has such a loop as a single vector.
 *
 * <pre>
 * parallel for n { before(n); do step while (more); after(n) }
 *   =&gt;  each lane: loop { if (idle) before(n = the next);
 *                         do step while (more, and half the lanes have more);
 *                         if (!more) after(n) }
 * </pre>
 */
public final class Refilling extends Rewriter {
  /** Counts the iterations that have been started. A launch's own have no negative numbers. */
  private static final Op.Accumulator STARTED = new Op.Accumulator(-1, Type.I32, Op.Binary.ADD);

  private final int lanes;

  private Refilling(int lanes) {
    super(new Builder());
    this.lanes = lanes;
  }

  public static Function run(Function kernel, int lanes) {
    return kernel.body().contains(each -> cut(each) != null)
        ? new Refilling(lanes).copy(kernel)
        : kernel;
  }

  private static @Nullable LoopCut cut(Instruction parallelFor) {
    return parallelFor.op() == Op.Control.PARALLEL_FOR && parallelFor.operands().size() == 2
        ? LoopCut.atLargestDivergent(parallelFor.body(), new Uniformity(parallelFor.body(), 1))
        : null;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!(cut(instruction) instanceof LoopCut cut)) {
      return super.rewrite(instruction);
    }
    Value from = get(instruction.operand(0));
    Value to = get(instruction.operand(1));
    b.when(
        b.less(from, to),
        () -> {
          var _ = b.value(new Op.Total(STARTED));
          b.parallelFor(
              Op.Control.UNMASKED_FOR,
              Value.i32(0),
              Value.i32(lanes),
              (_, lane) -> lane(instruction.body(), cut, from, b.sub(to, from), lane));
        });
    return List.of();
  }

  /** Builds all that one lane does. */
  private void lane(Region body, LoopCut cut, Value from, Value count, Value lane) {
    bind(body.parameters().get(1), lane);
    // What is the same in all of a lane's iterations keeps its stride by staying outside.
    Set<Value> fixed = cut.copyWhatFollowsFrom(body.parameters().get(1), this);
    List<Value> kept = cut.live().stream().filter(each -> !fixed.contains(each)).toList();
    List<Value> wanted = Stream.concat(kept.stream(), cut.loop().operands().stream()).toList();

    Loop rounds = b.loop();
    Value idle = rounds.carry(Value.TRUE);
    List<Value> carried = undefined(wanted).stream().map(rounds::carry).toList();
    List<Value> begun =
        b.choose(
            idle,
            () -> {
              Value taken = b.value(new Op.Scan(STARTED), Value.i32(1));
              Value isLeft = b.within(taken, count);
              bind(body.parameters().getFirst(), b.add(from, taken));
              return with(
                  isLeft,
                  b.choose(
                      isLeft,
                      () -> cut.copyBefore(this, b, wanted),
                      () -> with(Value.FALSE, undefined(wanted))));
            },
            () -> with(Value.TRUE, with(Value.TRUE, carried)));
    Value isAtWork = begun.get(0);
    List<Value> own = begun.subList(2, 2 + kept.size());
    List<Value> state = begun.subList(2 + kept.size(), begun.size());
    bind(kept, own);

    List<Value> reached =
        b.choose(
            begun.get(1),
            () -> steps(cut.loop(), state),
            () ->
                with(Value.FALSE, undefined(cut.loop().body().yields().stream().skip(1).toList())));
    Value isDone = b.not(reached.getFirst());
    bind(cut.loop().results(), reached.subList(1 + state.size(), reached.size()));
    b.when(b.and(isAtWork, isDone), () -> cut.copyAfter(this, b));

    rounds.next(idle, isDone);
    for (int v = 0; v < carried.size(); v++) {
      rounds.next(carried.get(v), v < own.size() ? own.get(v) : reached.get(1 + v - own.size()));
    }
    rounds.end(isAtWork);
  }

  /** Runs a loop until half the lanes are idle, and gives what its body last yielded. */
  private List<Value> steps(Instruction old, List<Value> state) {
    Loop loop = b.loop();
    List<Value> carried = state.stream().map(loop::carry).toList();
    bind(old.body().parameters(), carried);
    List<Value> yields = inline(old.body());
    for (int p = 0; p < carried.size(); p++) {
      loop.next(carried.get(p), yields.get(1 + p));
    }
    Value busy = b.value(new Op.CountOfLanes(), yields.getFirst());
    loop.end(b.and(yields.getFirst(), b.less(Value.i32(lanes / 2), busy)));
    return yields.stream().map(loop::export).toList();
  }

  static List<Value> undefined(List<Value> like) {
    return like.stream().map(each -> Value.undefined(each.type())).toList();
  }

  static List<Value> with(Value first, List<Value> rest) {
    List<Value> all = new ArrayList<>(rest);
    all.addFirst(first);
    return all;
  }
}
