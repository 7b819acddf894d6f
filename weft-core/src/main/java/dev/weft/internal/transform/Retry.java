package dev.weft.internal.transform;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.ReadModifyWrite;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds any update as a loop, which computes it again from the latest value until no other
 * iteration has got in between.
 *
 * <pre>
 * old = x[k]; if (old &lt; cap) x[k] = 2 * old  =>
 * old = x[k]; if (old &lt; cap) while (old &lt; cap &amp;&amp; !compareAndSet(x[k], old, 2 * old)) old = x[k]
 * </pre>
 */
final class Retry extends Rewriter {
  private final Rewriter outside;
  private final IndexAnalysis indices;
  private final ReadModifyWrite update;
  private final AtomicPlace place;
  private Value seen = Value.FALSE;

  /** Takes the pass that has copied all that comes before the store. */
  Retry(
      Builder b,
      Rewriter outside,
      IndexAnalysis indices,
      ReadModifyWrite update,
      AtomicPlace place) {
    super(b, outside);
    this.outside = outside;
    this.indices = indices;
    this.update = update;
    this.place = place;
  }

  void build() {
    Value first = firstGuess();
    Loop loop = b.loop();
    seen = loop.carry(first);
    update.olds().forEach(old -> bind(old, seen));
    Value failed = attempt(0, 0);
    loop.next(seen, b.pick(failed, place::read, () -> Value.undefined(seen.type())));
    loop.end(failed);
  }

  /** What has been read already is nearly always still there. */
  private Value firstGuess() {
    Value old = update.olds().iterator().next();
    Region region = old.region();
    return update.olds().size() == 1
            && region != null
            && indices.isWithin(update.store().instruction().region(), region)
        ? outside.get(old)
        : place.read();
  }

  /**
   * Builds the slice from one step on, inside the guards from one on. Gives whether it must retry.
   */
  private Value attempt(int step, int guard) {
    Instruction branch = guard < update.guards().size() ? update.guards().get(guard) : null;
    int inside = step;
    for (; inside < update.slice().size(); inside++) {
      Instruction next = update.slice().get(inside);
      if (branch != null && holds(branch, next)) {
        break;
      }
      bind(next.results(), rewrite(next));
    }
    if (branch == null) {
      return b.not(place.compareAndSet(seen, get(update.value())));
    }
    int rest = inside;
    boolean first = indices.isWithin(update.store().instruction().region(), branch.body());
    Value condition = get(branch.operand(0));
    return b.pick(
        first ? condition : b.not(condition),
        () -> attempt(rest, guard + 1),
        () -> {
          // The other arm can only fault.
          var _ = inline(branch.regions().get(first ? 1 : 0));
          return Value.FALSE;
        });
  }

  private boolean holds(Instruction branch, Instruction instruction) {
    return branch.regions().stream().anyMatch(arm -> indices.isWithin(instruction.region(), arm));
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    List<Value> results = new ArrayList<>(super.rewrite(instruction));
    for (int r = 0; r < results.size(); r++) {
      results.set(r, update.olds().contains(instruction.results().get(r)) ? seen : results.get(r));
    }
    return results;
  }
}
