package dev.weft.internal.transform;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Unrolls the short constant loops that the lifter has left because they can end early, if their
 * counters choose cells. Those are then at constant distances, which other passes are quick at.
 *
 * <pre>
 * for (c = 0; c &lt; 2; c++) if (x[i + c] == 0) break;  =>  if (x[i] != 0) { if (x[i + 1] != 0) {} }
 * </pre>
 */
public final class Unrolling extends Rewriter {
  private static final int MOST_TRIPS = 27;

  /** The most instructions that a loop may become, before lowering. */
  private static final int LARGEST = 1200;

  private final IndexAnalysis indices;
  private final Map<Instruction, Integer> trips = new HashMap<>();

  private Unrolling(Region body) {
    super(new Builder());
    indices = new IndexAnalysis(body);
  }

  public static Function run(Function iteration) {
    var pass = new Unrolling(iteration.body());
    var _ = pass.plan(iteration.body());
    return pass.trips.isEmpty() ? iteration : pass.copy(iteration);
  }

  /** Chooses the loops of a region, innermost first, and gives its size afterwards. */
  private long plan(Region region) {
    long size = 0;
    for (Instruction instruction : region.instructions()) {
      long inside = instruction.regions().stream().mapToLong(this::plan).sum();
      int count = instruction.op() == Op.Control.LOOP ? worthwhileTrips(instruction) : 0;
      if (count > 0 && count * inside <= LARGEST) {
        trips.put(instruction, count);
        inside *= count;
      }
      size += 1 + inside;
    }
    return size;
  }

  /** Zero for a loop that stays. Its adds would, since their strategies have been chosen. */
  private int worthwhileTrips(Instruction loop) {
    CountedLoop counted = indices.counted(loop);
    if (counted == null
        || counted.runsToTheLimit()
        || !counted.start().isConstant()
        || !counted.limit().isConstant()
        || loop.body().contains(each -> each.op() instanceof FieldOp.Add || isRolled(each))) {
      return 0;
    }
    long count = counted.trips(new Builder(), counted.start(), counted.limit()).bits();
    long last = counted.start().bits() + count * counted.step();
    var along = new Uniformity(loop.body(), List.of(counted.counter()), Uniformity.VARYING);
    boolean chooses =
        loop.body()
            .contains(
                each -> Access.of(each) instanceof Access at && !along.areUniform(at.address()));
    return (chooses && count > 0 && count <= MOST_TRIPS && last == (int) last) ? (int) count : 0;
  }

  private boolean isRolled(Instruction instruction) {
    return instruction.op() == Op.Control.LOOP && !trips.containsKey(instruction);
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (trips.containsKey(instruction)) {
      CountedLoop loop = Objects.requireNonNull(indices.counted(instruction));
      return from(loop, 0, get(instruction.operands()));
    }
    boolean needless =
        instruction.op() == Op.Signal.POLL && trips.containsKey(indices.parent(instruction));
    return needless ? List.of() : super.rewrite(instruction);
  }

  /** Builds the rest of a loop from one of its trips, and gives its results. */
  private List<Value> from(CountedLoop counted, int trip, List<Value> carried) {
    Instruction loop = counted.loop();
    bind(loop.body().parameters(), carried);
    bind(counted.counter(), b.add(counted.start(), (long) trip * counted.step()));
    var _ = inline(loop.body());
    List<Value> exits = get(Loop.exitValues(loop));
    List<Value> next = get(Loop.nextValues(loop));
    return trip == Objects.requireNonNull(trips.get(loop))
        ? exits
        : b.choose(get(Loop.condition(loop)), () -> from(counted, trip + 1, next), () -> exits);
  }
}
