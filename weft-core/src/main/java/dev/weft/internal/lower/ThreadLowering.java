package dev.weft.internal.lower;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.analysis.Emission;
import dev.weft.internal.analysis.ListWalk;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.transform.Schedule;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lowers a program for threads that each run a range of iterations, some side by side.
 *
 * <p>An add that nothing else in the launch can see is summed in a register if its cell is the same
 * in every iteration. It then goes where its {@link Routing} says. Any other add is atomic unless
 * the thread is alone.
 */
public final class ThreadLowering extends Lowering {
  /** What is added to one slot, and whether it is kept apart from its tree, by its address. */
  private record Sum(Slot slot, Op.Binary how, List<Value> words, boolean keyed) {}

  private final int lanes;
  private final List<Runnable> epilogue = new ArrayList<>();
  private final Routing routing;
  private final Set<AddStrategy> adds = EnumSet.noneOf(AddStrategy.class);
  private final @Nullable EmissionQueue queue;
  private final @Nullable GroupLowering groups;
  private final Set<Value> used;

  /** By the guard and by the read of each one's walk. */
  private final Map<Instruction, ListQueue> listQueues = new HashMap<>();

  private int accumulators;
  private int totals;

  private Value lane = Value.i32(0);

  private ThreadLowering(Builder b, Program program, Routing routing, int lanes) {
    super(b, program, new NativePooling(b));
    this.lanes = lanes;
    this.routing = routing;
    groups = program.hasPhases() ? new GroupLowering(b, lanes, localBytes()) : null;
    used = groups == null ? Set.of() : program.iteration().body().used();
    queue =
        groups == null && Emission.find(program, effects) instanceof Emission found
            ? new EmissionQueue(this, b, found, localBytes(), lanes)
            : null;
  }

  private long localBytes() {
    return (long) program.localBytes() * lanes;
  }

  /**
   * Lowers for a schedule.
   *
   * @param shortSizes if the code is only for launches with these {@link Nest#shortSizes}
   */
  public static Lowered run(
      Program program,
      Routing routing,
      Schedule schedule,
      @Nullable Map<Integer, Integer> shortSizes) {
    int lanes = schedule.lanes();
    var b = new Builder(shortSizes == null ? Map.of() : shortSizes);
    var nest = new Nest(program, schedule.order());
    int longestJoined = shortSizes == null || lanes == 1 ? lanes / 2 : Nest.LONG_ROW;
    var pass = new ThreadLowering(b, program, routing, lanes);
    LaunchLoops.Body body =
        (index, lane, box) -> {
          pass.lane = lane;
          pass.iteration(index, box);
        };
    if (pass.queue != null) {
      pass.queue.begin();
      pass.epilogue.add(pass.queue::finish);
    }
    b.faultScope(
        () -> {
          if (pass.groups != null) {
            pass.groups.groups(group -> body.build(List.of(group), Value.i32(0), null));
          } else {
            new LaunchLoops(b, schedule, body).build(program, nest, longestJoined);
          }
        });
    // This runs after a fault too, so that what the faulting iteration had added is not lost.
    pass.epilogue.forEach(Runnable::run);
    return new Lowered(
        b.finish("kernel", List.of()),
        pass.adds,
        pass.totals,
        nest,
        pass.privateBases(),
        pass.scratchBytes());
  }

  private long scratchBytes() {
    return queue != null ? queue.end() : groups != null ? groups.bytes() : localBytes();
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (groups != null
        && Phase.of(instruction) instanceof Phase phase
        && groups.vectorises(phase)) {
      groups.phase(
          get(phase.count()),
          (index, own) -> {
            lane = own;
            phase.copyIteration(this, index);
          });
      lane = Value.i32(0);
      return List.of();
    } else if (groups != null
        && FieldOp.Local.of(instruction.op()) instanceof FieldOp.Local array
        && array.shared()) {
      return groups.access(
          (FieldOp) instruction.op(),
          array,
          get(instruction.operands()),
          instruction.results().stream().anyMatch(used::contains));
    }
    if (instruction.op() instanceof Op.AddTo) {
      adds.add(AddStrategy.ATOMIC);
    }
    if (instruction.op() == Op.Control.LOOP
        && lanes >= 4
        && ListWalk.of(instruction, effects) instanceof ListWalk walk
        && ListQueue.suits(walk)) {
      return loop(
          instruction,
          get(instruction.operands()),
          loop -> {
            var elements = new ListQueue(this, b, walk, loop);
            listQueues.put(walk.guard(), elements);
            listQueues.put(walk.read(), elements);
          });
    } else if (listQueues.get(instruction) instanceof ListQueue elements) {
      if (instruction.equals(elements.walk.read())) {
        return List.of(elements.head());
      }
      elements.advance();
    }
    return (queue != null && queue.holdsBack(instruction))
        ? instruction.results().stream().map(result -> Value.undefined(result.type())).toList()
        : super.rewrite(instruction);
  }

  @Override
  public List<Value> inline(Region region) {
    List<Value> yields = super.inline(region);
    if (queue != null) {
      queue.endOf(region, lane);
    }
    return yields;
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
  protected List<Value> local(FieldOp op, FieldOp.Local array, List<Value> operands) {
    return interleaved(
        op,
        array,
        operands,
        b.argument(Abi.SCRATCH, Scalar.I64),
        Value.i32(lanes),
        array.shared() ? Value.i32(0) : lane);
  }

  @Override
  protected int narrowestStore() {
    return 8;
  }

  @Override
  protected void contribute(Combiner how, Value term) {
    Op.Accumulator total = accumulate(Op.Binary.of(how), term);
    var store = new Op.Store(0, Op.Order.PLAIN, "partial", -1);
    epilogue.add(
        () ->
            b.effect(
                store,
                b.argument(Abi.PARTIAL, Scalar.I64),
                Value.i64(0),
                b.value(new Op.Total(total))));
  }

  private Op.Accumulator accumulate(Op.Binary how, Value value) {
    var accumulator = new Op.Accumulator(accumulators++, value.type(), how);
    b.effect(new Op.Accumulate(accumulator), value);
    return accumulator;
  }

  @Override
  protected void add(Instruction instruction, List<Value> index, List<Value> values) {
    var add = (FieldOp.Add) instruction.op();
    boolean defers = effects.canDeferValues(add);
    TreeRef tree = add.place().tree();
    List<Sum> sums = new ArrayList<>();
    for (Value term : values) {
      Slot slot = add.slots().get(sums.size());
      Summation summation = Summation.of(slot.scalar(), program.exact());
      sums.add(
          defers
                  && slot.scalar().isFloat()
                  && (routing.tabled().contains(tree) || routing.totalled().contains(tree))
              ? new Sum(slot, summation.how(), summation.words(b, term), true)
              : new Sum(slot, add.how(), List.of(term), false));
    }
    if (!effects.canAccumulate(instruction)) {
      sums.forEach(
          sum ->
              adds.add(
                  sum.keyed()
                      ? AddStrategy.TABLE
                      : routing.isCopy(add.place().tree())
                          ? AddStrategy.COPIES
                          : AddStrategy.ATOMIC));
      deliver(add, index, sums);
      return;
    }
    adds.add(AddStrategy.REGISTER);
    // The index is checked only where an add runs, so the total must not be stored if none did.
    Op.Accumulator ran = accumulate(Op.Binary.MAX, Value.i32(1));
    List<Supplier<Sum>> kept = sums.stream().map(this::accumulate).toList();
    epilogue.add(
        () -> {
          List<Sum> finished = kept.stream().map(Supplier::get).toList();
          atEnd(
              b.less(Value.i32(0), b.value(new Op.Total(ran))),
              index,
              at -> deliver(add, at, finished));
        });
  }

  /** Keeps a sum in registers, and gives what builds its total. */
  private Supplier<Sum> accumulate(Sum sum) {
    List<Op.Accumulator> registers =
        sum.words().stream().map(word -> accumulate(sum.how(), word)).toList();
    return () ->
        new Sum(
            sum.slot(),
            sum.how(),
            registers.stream().map(each -> b.value(new Op.Total(each))).toList(),
            sum.keyed());
  }

  private void deliver(FieldOp.Add add, List<Value> index, List<Sum> sums) {
    List<Sum> plain = sums.stream().filter(sum -> !sum.keyed()).toList();
    Value mode =
        routing.isCopy(add.place().tree())
            ? Value.i32(Op.AddMode.PRIVATE_COPY.ordinal())
            : b.argument(Abi.ADD_MODE, Scalar.I32);
    var _ =
        access(
            add.place(),
            index,
            true,
            slots -> {
              for (Sum sum : sums) {
                if (sum.keyed() && routing.tabled().contains(add.place().tree())) {
                  slots.addToTable(sum.slot(), sum.words());
                } else if (sum.keyed()) {
                  leaveTotal(slots.key(sum.slot()), sum.words());
                }
              }
              slots.add(
                  new FieldOp.Add(add.place(), plain.stream().map(Sum::slot).toList(), add.how()),
                  plain.stream().map(sum -> sum.words().getFirst()).toList(),
                  mode);
              return List.of();
            });
  }

  /** Stores a key and its words, after those of the totals and the chunks before. */
  private void leaveTotal(Value key, List<Value> words) {
    Value chunk =
        b.binary(
            Op.Binary.UNSIGNED_DIV,
            b.argument(Abi.BEGIN, Scalar.I64),
            b.argument(Abi.CHUNK, Scalar.I64));
    Value chunks = b.argument(Abi.CHUNKS, Scalar.I64);
    Value row = b.argument(Abi.TOTALS, Scalar.I64);
    Value place = b.mul(b.add(b.mul(chunks, totals++), chunk), 8L * (1 + words.size()));
    for (int w = 0; w <= words.size(); w++) {
      b.effect(
          new Op.Store(8L * w, Op.Order.PLAIN, "totals", -1),
          row,
          place,
          w == 0 ? key : b.bits(words.get(w - 1)));
    }
  }
}
