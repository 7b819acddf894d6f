package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Aliasing;
import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.transform.Schedule;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Gives each innermost counted loop a quick version, without the checks that can be made once
 * before it. If one of those would fail, the loop runs as it was, and faults where Java would.
 * Where it has no {@code break}, the quick version is its {@link Strips}, and the loop as it was
 * does whatever they leave.
 *
 * <pre>
 * for (e = from; e &lt; to; e++) s += a[checked e]
 *   =&gt;  if (0 &lt;= from &amp;&amp; to &lt;= length) for (..) s += a[e]; else as it was
 * </pre>
 */
public final class LoopVersioning extends HotCodePass {
  /**
   * In a larger loop, checks and polls are a small part of the time, and a copy is much to compile.
   */
  private static final int LARGEST = 250;

  private final InteriorCode.Context context;
  private final Schedule schedule;
  private final boolean pairwise;
  private final Map<Instruction, Uniformity> chosen = new HashMap<>();
  private final Set<Region> cold = new HashSet<>();

  /** Those of inner loops are numbered down from -1, and so are apart from a launch's own. */
  private int accumulators;

  private LoopVersioning(Function kernel, Schedule schedule, Aliasing aliasing, boolean pairwise) {
    super(kernel, schedule.lanes());
    this.pairwise = pairwise;
    this.schedule = schedule;
    context = new InteriorCode.Context(b, this, indices, aliasing, schedule.isDense());
  }

  /**
   * Takes a kernel that has no parallel fors if it has one lane. It may then be given some, along
   * inner loops.
   */
  public static Function run(Function kernel, Schedule schedule, Aliasing aliasing) {
    return run(kernel, schedule, aliasing, false);
  }

  /** The same for a program that may be {@link dev.weft.internal.ir.Program#pairwise}. */
  public static Function run(
      Function kernel, Schedule schedule, Aliasing aliasing, boolean pairwise) {
    return new LoopVersioning(kernel, schedule, aliasing, pairwise).run();
  }

  @Override
  boolean plan(Region hot, Uniformity uniformity) {
    hot.forEachNested(
        loop -> {
          if (loop.op() == Op.Control.LOOP
              && loop.body().size() <= LARGEST
              && !loop.body().contains(inner -> inner.op() == Op.Control.LOOP)
              && indices.counted(loop) instanceof CountedLoop counted
              && (uniformity.isUniform(counted.test()) || isStaggered(counted, uniformity))) {
            chosen.put(loop, uniformity);
          }
        });
    return !chosen.isEmpty();
  }

  /**
   * Whether the lengths of a loop change steadily from lane to lane, as in a triangle. Most of it
   * is then common to all.
   */
  private static boolean isStaggered(CountedLoop loop, Uniformity uniformity) {
    return loop.runsToTheLimit()
        && uniformity.of(loop.start()) != Uniformity.VARYING
        && uniformity.of(loop.limit()) != Uniformity.VARYING;
  }

  @Override
  public List<Value> inline(Region region) {
    if (cold.contains(region)) {
      b.effect(Op.Signal.COLD);
    }
    return super.inline(region);
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Uniformity uniformity = chosen.get(instruction);
    if (uniformity == null) {
      return super.rewrite(instruction);
    }
    CountedLoop counted = Objects.requireNonNull(indices.counted(instruction));
    var conditions = new Stretch(b, Value.i32(0));
    InteriorCode interior = InteriorCode.ofLoop(context, instruction, conditions);
    if (!counted.runsToTheLimit()) {
      return b.choose(
          interior.provesAnything() ? conditions.required() : Value.FALSE,
          () -> interior.copy().copy(instruction),
          () -> {
            if (interior.provesAnything()) {
              cold.add(instruction.body());
            }
            return super.rewrite(instruction);
          });
    }
    var strips = new Strips(context, interior, counted, !uniformity.isUniform(counted.test()));
    List<Value> initial = get(instruction.operands());
    Value allowed = conditions.required();
    if (lanes > 1 && !allowed.isConstant()) {
      // If some lanes took the strips and others not, the counter would differ between them
      // afterwards.
      allowed = b.value(new Op.LeastOfLanes(), allowed);
    }
    List<Value> rest =
        b.choose(
            allowed,
            () ->
                lanes == 1 && schedule.innerLanes() > 1 && strips.canVectorise()
                    ? strips.vectorised(initial, schedule.innerLanes(), () -> --accumulators)
                    : strips.inLanes(initial, uniformity, lanes, pairwise),
            () -> initial);
    cold.add(instruction.body());
    Value counter = rest.get(counted.counterPosition());
    return counted.continues(b, counter, get(counted.limit())).is(0)
        ? exit(counted, rest)
        : loop(instruction, rest);
  }

  /** Builds only the last round of a loop, whose test is known to fail, and gives its results. */
  private List<Value> exit(CountedLoop counted, List<Value> carried) {
    Region body = counted.loop().body();
    bind(body.parameters(), carried);
    body.instructions().stream()
        .filter(each -> each.op() != Op.Signal.POLL)
        .forEach(each -> copy(each));
    return get(Loop.exitValues(counted.loop()));
  }
}
