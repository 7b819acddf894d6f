package dev.weft.internal.vector;

import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Scalar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Unrolls the innermost counted loops in which each lane walks along a row of its own, so that
 * {@link Coalescing} can move a piece of each row at once. The loop itself does what is left over.
 *
 * <pre>
 * for (k = 0; k &lt; n; k++) s += a[i][k]
 *   =>  for (k = 0; k &lt; n - 15; k += 16) { s += a[i][k]; .. s += a[i][k + 15] }  for (; k &lt; n; k++) ..
 * </pre>
 */
public final class Unrolling extends HotCodePass {
  private static final int LARGEST_UNROLLED = 1000;
  private static final int LEAST_FACTOR = 4;

  private final Map<Instruction, Integer> factors = new HashMap<>();

  private Unrolling(Function kernel, int lanes) {
    super(kernel, lanes);
  }

  public static Function run(Function kernel, int lanes) {
    return lanes < LEAST_FACTOR ? kernel : new Unrolling(kernel, lanes).run();
  }

  @Override
  boolean plan(Region hot, Uniformity uniformity) {
    for (CountedLoop loop : innermostLoops(hot, uniformity, LARGEST_UNROLLED / LEAST_FACTOR)) {
      Region body = loop.loop().body();
      if (loop.runsToTheLimit()
          && Math.abs(loop.step()) == 1
          && !body.contains(inner -> inner.op() instanceof Op.Check)) {
        var along = new Uniformity(body, List.of(loop.counter()), 1);
        body.forEachNested(
            access -> {
              Scalar scalar = Coalescing.candidate(access, uniformity);
              if (scalar != null
                  && along.isUniform(access.operand(0))
                  && Math.abs(along.of(access.operand(1))) == scalar.bytes()) {
                int most = Integer.highestOneBit(LARGEST_UNROLLED / body.size());
                factors.merge(
                    loop.loop(), Math.min(Coalescing.longestRun(scalar, lanes), most), Math::max);
              }
            });
      }
    }
    return !factors.isEmpty();
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Integer factor = factors.get(instruction);
    if (factor == null) {
      return super.rewrite(instruction);
    }
    CountedLoop counted = Objects.requireNonNull(indices.counted(instruction));
    Value start = get(counted.start());
    Value distance = b.sub(b.cast(Scalar.I64, get(counted.limit())), b.cast(Scalar.I64, start));
    Value count = b.add(b.mul(distance, counted.step()), counted.inclusive() ? 1 : 0);
    Value whole = b.and(count, Value.i64(-factor));
    Value end = b.add(start, b.mul(b.cast(Scalar.I32, whole), counted.step()));
    List<Value> initial = get(instruction.operands());
    return loop(
        instruction,
        b.choose(
            b.less(Value.i64(0), whole),
            () -> unrolled(counted, factor, initial, end),
            () -> initial));
  }

  /** Builds the loop up to a counter, and gives the values that it then carries. */
  private List<Value> unrolled(CountedLoop counted, int factor, List<Value> initial, Value end) {
    Region body = counted.loop().body();
    Loop loop = b.loop();
    List<Value> carried = initial.stream().map(loop::carry).toList();
    b.effect(Op.Signal.POLL);
    List<Value> values = carried;
    for (int copy = 0; copy < factor; copy++) {
      var iteration =
          new Rewriter(b, this) {
            @Override
            protected List<Value> rewrite(Instruction instruction) {
              return instruction.results().contains(counted.test())
                  ? List.of(Value.TRUE)
                  : instruction.op() == Op.Signal.POLL ? List.of() : super.rewrite(instruction);
            }
          };
      iteration.bind(body.parameters(), values);
      values = iteration.inline(body).subList(1, 1 + carried.size());
    }
    for (int p = 0; p < carried.size(); p++) {
      loop.next(carried.get(p), values.get(p));
    }
    loop.end(b.not(b.equal(values.get(body.parameters().indexOf(counted.counter())), end)));
    return values.stream().map(loop::export).toList();
  }
}
