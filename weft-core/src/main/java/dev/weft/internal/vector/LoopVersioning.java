package dev.weft.internal.vector;

import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.opt.Schedule;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Takes the checks out of innermost counted loops whose bounds come from data, or whose rows are
 * arrays of their own. It asks once, before the loop, whether all will pass. If not, the loop runs
 * as it was, and faults where Java would.
 *
 * <pre>
 * for (e = from; e &lt; to; e++) s += a[checked e]
 *   =>  if (0 &lt;= from &amp;&amp; to &lt;= length) for (..) s += a[e]; else as it was
 * </pre>
 */
public final class LoopVersioning extends HotCodePass {
  /** In a larger loop, checks are a small part of the time, and a copy is much to compile. */
  private static final int LARGEST = 200;

  private final Interior.Context context;
  private final Set<Instruction> chosen = new HashSet<>();

  private LoopVersioning(Function kernel, Schedule schedule) {
    super(kernel, schedule.lanes());
    context = new Interior.Context(b, this, indices, schedule.isDense());
  }

  public static Function run(Function kernel, Schedule schedule) {
    return new LoopVersioning(kernel, schedule).run();
  }

  @Override
  boolean plan(Region hot, Uniformity uniformity) {
    return chosen.addAll(
        innermostLoops(hot, uniformity, LARGEST).stream()
            .map(CountedLoop::loop)
            .filter(loop -> loop.body().contains(inner -> inner.op() instanceof Op.Check))
            .toList());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (!chosen.contains(instruction)) {
      return super.rewrite(instruction);
    }
    var conditions = new Stretch(b, Value.i32(0));
    Interior interior = Interior.ofLoop(context, instruction, conditions);
    return b.choose(
        interior.provesAnything() ? conditions.required() : Value.FALSE,
        () -> interior.copy().copy(instruction),
        () -> super.rewrite(instruction));
  }
}
