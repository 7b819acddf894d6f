package dev.weft.internal.lower;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.analysis.LoopNest;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.transform.Schedule;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lowers a program for threads that each run a range of iterations, some side by side.
 *
 * <p>An add that nothing else in the launch can see goes to a register if its cell is the same in
 * every iteration, and otherwise to whichever tree the host gives this thread. Any other add is
 * atomic unless the thread is alone.
 */
public final class ThreadLowering extends Lowering {
  private final int lanes;
  private final List<Runnable> epilogue = new ArrayList<>();
  private final Map<NodeLayout, Lowered.Scatter> scatters = new LinkedHashMap<>();
  private final Set<AddStrategy> adds = EnumSet.noneOf(AddStrategy.class);
  private int accumulators;

  /** A guess at how often the code being lowered runs in one iteration. */
  private int times = 1;

  private Value lane = Value.i32(0);

  private ThreadLowering(Builder b, Program program, int lanes) {
    super(b, program, new NativePooling(b));
    this.lanes = lanes;
  }

  /**
   * Lowers for a schedule.
   *
   * @param shortSizes if the code is only for launches with these {@link Nest#shortSizes}
   */
  public static Lowered run(
      Program program, Schedule schedule, @Nullable Map<Integer, Integer> shortSizes) {
    int lanes = schedule.lanes();
    var b = new Builder(shortSizes == null ? Map.of() : shortSizes);
    var nest = new Nest(program, schedule.order());
    int longestJoined = shortSizes == null || lanes == 1 ? lanes / 2 : Nest.LONG_ROW;
    var pass = new ThreadLowering(b, program, lanes);
    LaunchLoops.Body body =
        (index, lane, box) -> {
          pass.lane = lane;
          pass.iteration(index, box);
        };
    b.faultScope(() -> new LaunchLoops(b, schedule, body).build(program, nest, longestJoined));
    // This runs after a fault too, so that what the faulting iteration had added is not lost.
    pass.epilogue.forEach(Runnable::run);
    return new Lowered(
        b.finish("kernel", List.of()),
        List.copyOf(pass.scatters.values()),
        pass.adds,
        nest,
        pass.privateBases());
  }

  private Set<Integer> privateBases() {
    Set<Integer> bases = new HashSet<>(Set.of(Abi.SCRATCH));
    effects.trees().stream()
        .filter(tree -> !tree.isWrapped())
        .forEach(tree -> bases.add(tree.firstArgument() + TreeRef.BASE));
    if (program.arrays().areDistinct()) {
      bases.addAll(program.arrays().arguments());
    }
    return bases;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    int outer = times;
    times = instruction.op() == Op.Control.LOOP ? LoopNest.timesInLoop(times) : times;
    List<Value> results = super.rewrite(instruction);
    times = outer;
    return results;
  }

  @Override
  protected List<Value> local(FieldOp op, FieldOp.Local array, List<Value> operands) {
    return interleaved(
        op, array, operands, b.argument(Abi.SCRATCH, Scalar.I64), Value.i32(lanes), lane);
  }

  @Override
  protected int narrowestStore() {
    return 8;
  }

  @Override
  protected void contribute(Combiner how, Value term) {
    Op.Accumulator total = accumulate(how, term);
    var store = new Op.Store(0, Op.Order.PLAIN, "partial", -1);
    epilogue.add(
        () ->
            b.effect(
                store,
                b.argument(Abi.PARTIAL, Scalar.I64),
                Value.i64(0),
                b.value(new Op.Total(total))));
  }

  private Op.Accumulator accumulate(Combiner how, Value value) {
    var accumulator = new Op.Accumulator(accumulators++, value.type(), Op.Binary.of(how));
    b.effect(new Op.Accumulate(accumulator), value);
    return accumulator;
  }

  @Override
  protected void add(Instruction instruction, List<Value> index, List<Value> values) {
    var add = (FieldOp.Add) instruction.op();
    boolean invariant = effects.canAccumulate(instruction);
    if (!effects.canDefer(add)) {
      adds.add(AddStrategy.ATOMIC);
      addTo(add, TreeRef.BASE, index, values, b.argument(Abi.ADD_MODE, Scalar.I32));
      return;
    }
    Value mode = add.place().tree().argument(b, TreeRef.ADD_MODE);
    noteScatter(add, !invariant);
    if (!invariant) {
      addTo(add, TreeRef.ADD_BASE, index, values, mode);
      return;
    }
    adds.add(AddStrategy.REGISTER);
    // The index is checked only where an add runs, so the total must not be stored if none did.
    Op.Accumulator ran = accumulate(Combiner.MAX, Value.i32(1));
    List<Op.Accumulator> sums =
        values.stream().map(value -> accumulate(Combiner.ADD, value)).toList();
    epilogue.add(
        () -> {
          List<Value> totals = sums.stream().map(sum -> b.value(new Op.Total(sum))).toList();
          addAtEnd(
              add,
              TreeRef.ADD_BASE,
              b.less(Value.i32(0), b.value(new Op.Total(ran))),
              index,
              totals,
              mode);
        });
  }

  private void noteScatter(FieldOp.Add add, boolean scattered) {
    NodeLayout node = add.place().node();
    Lowered.Scatter old =
        scatters.getOrDefault(node, new Lowered.Scatter(add.place().tree(), node, List.of(), 0));
    Set<Slot> slots = new LinkedHashSet<>(old.slots());
    slots.addAll(add.slots());
    int count = old.addsPerIteration() + (scattered ? add.slots().size() * times : 0);
    scatters.put(node, new Lowered.Scatter(old.tree(), node, List.copyOf(slots), count));
  }
}
