package dev.weft.internal.lower;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Combiner;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.layout.Slot;
import dev.weft.internal.memory.Lists;
import dev.weft.internal.opt.Footprint;
import dev.weft.internal.opt.Usage;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns a program into a kernel without field operations.
 *
 * <p>An add that nothing else in the launch can see goes to a register if its cell is the same in
 * every iteration, and otherwise to whichever tree the host gives this thread. Any other add is
 * atomic unless the thread is alone.
 */
public final class Lowering extends Rewriter {
  private final Program program;
  private final Usage usage;
  private final int lanes;
  private final List<Runnable> epilogue = new ArrayList<>();
  private final Map<NodeLayout, Lowered.Scatter> scatters = new LinkedHashMap<>();
  private final Set<AddStrategy> adds = EnumSet.noneOf(AddStrategy.class);
  private int accumulators;

  /** A guess at how often the code being lowered runs in one iteration. */
  private int turns = 1;

  private Value lane = Value.i32(0);
  private @Nullable Neighbours neighbours;
  private @Nullable TreeRef looped;
  private final Map<Instruction, Footprint> footprints;
  private final Map<List<Object>, Corners> corners = new HashMap<>();

  /** That of the access being lowered. */
  private @Nullable Footprint footprint;

  private Lowering(Program program, int lanes) {
    super(new Builder());
    this.program = program;
    this.usage = new Usage(program);
    this.lanes = lanes;
    footprints = Footprint.find(program.iteration().body());
  }

  /** Lowers for a back end that runs this many iterations side by side. */
  public static Lowered run(Program program, int lanes) {
    var pass = new Lowering(program, lanes);
    pass.b.attempt(() -> new Driver(pass.b, lanes, pass::iteration).build(program.space()));
    // This runs after a fault too, so that what the faulting iteration had added is not lost.
    pass.epilogue.forEach(Runnable::run);
    return new Lowered(
        pass.b.finish("kernel", List.of()), List.copyOf(pass.scatters.values()), pass.adds);
  }

  private void iteration(List<Value> index, Value ownLane, Driver.@Nullable Box box) {
    lane = ownLane;
    looped = box == null ? null : box.tree();
    neighbours = box == null ? null : new Neighbours(b, box, index);
    bind(program.iteration().body().parameters(), index);
    var _ = inline(program.iteration().body());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    if (op instanceof Op.Load load
        && !load.space().equals(Op.ANY_SPACE)
        && !usage.isWritten(load.space())) {
      op =
          new Op.Load(
              load.scalar(), load.count(), load.displacement(), Op.Order.STABLE, load.space());
      return b.emit(op, get(instruction.operands()));
    }
    if (!(op instanceof FieldOp field)) {
      int outer = turns;
      turns = op == Op.Control.LOOP ? Math.min(8 * turns, 512) : turns;
      List<Value> results = super.rewrite(instruction);
      turns = outer;
      return results;
    }
    List<Value> operands = get(instruction.operands());
    footprint = footprints.get(instruction);
    switch (field) {
      case CellOp cell -> {
        int rank = cell.place().node().rank();
        if (cell instanceof FieldOp.Add add) {
          add(
              add,
              usage.isInvariant(instruction.operands().subList(0, rank)),
              operands.subList(0, rank),
              operands.subList(rank, operands.size()));
          return List.of();
        }
        return cell(cell, operands.subList(0, rank), operands.subList(rank, operands.size()));
      }
      case FieldOp.LocalLoad(var array) -> {
        return b.emit(
            new Op.Load(array.scalar(), 1, 0, Op.Order.PLAIN, "local"), local(array, operands));
      }
      case FieldOp.LocalStore(var array) -> {
        return b.emit(new Op.Store(0, Op.Order.PLAIN, "local", -1), local(array, operands));
      }
      case FieldOp.Contribute(Combiner how) -> {
        Op.Accumulator total = accumulate(how, operands.getFirst());
        var store = new Op.Store(0, Op.Order.PLAIN, "partial", -1);
        epilogue.add(
            () ->
                b.effect(
                    store,
                    b.argument(Abi.PARTIAL, Scalar.I64),
                    Value.i64(0),
                    b.value(new Op.Total(total))));
        return List.of();
      }
    }
  }

  /**
   * The lanes' arrays are interleaved, so that a subscript that they share is a contiguous access.
   */
  private List<Value> local(FieldOp.Local array, List<Value> operands) {
    Value element = b.index(b.add(b.mul(operands.getFirst(), lanes), lane));
    List<Value> lowered = new ArrayList<>(operands);
    lowered.set(0, b.mul(element, array.scalar().bytes()));
    lowered.addFirst(b.add(b.argument(Abi.SCRATCH, Scalar.I64), (long) array.offset() * lanes));
    return lowered;
  }

  private Op.Accumulator accumulate(Combiner how, Value value) {
    var accumulator = new Op.Accumulator(accumulators++, value.type(), how);
    b.effect(new Op.Accumulate(accumulator), value);
    return accumulator;
  }

  private Walker walker(FieldOp.Place place, int which) {
    return new Walker(
        b,
        place,
        place.tree().argument(b, which),
        usage.keepsActivity(place.tree()) && which == TreeRef.BASE);
  }

  private List<Value> cell(CellOp op, List<Value> index, List<Value> values) {
    FieldOp.Place place = op.place();
    NodeLayout node = place.node();
    int last = node.path().size() - 1;
    Walker walker = walker(place, TreeRef.BASE);
    return switch (op) {
      case FieldOp.Read read -> {
        boolean constant =
            read.slots().stream().allMatch(slot -> usage.isConstant(place.tree(), slot));
        Op.Order order =
            read.atomic() ? Op.Order.ATOMIC : constant ? Op.Order.STABLE : Op.Order.PLAIN;
        yield access(place, TreeRef.BASE, index, false, slots -> slots.read(read.slots(), order));
      }
      case FieldOp.Write write ->
          access(
              place,
              TreeRef.BASE,
              index,
              true,
              slots -> {
                slots.write(
                    write.slots(), values, write.atomic() ? Op.Order.ATOMIC : Op.Order.PLAIN);
                return List.of();
              });
      case FieldOp.Update update ->
          access(
              place,
              TreeRef.BASE,
              index,
              true,
              slots -> {
                List<Value> old = new ArrayList<>();
                update
                    .slots()
                    .forEach(
                        slot ->
                            old.add(
                                slots.update(
                                    slot, Op.Binary.of(update.how()), values.get(old.size()))));
                return old;
              });
      case FieldOp.Swap swap ->
          access(
              place,
              TreeRef.BASE,
              index,
              true,
              slots -> List.of(slots.swap(swap.slots().getFirst(), values.get(0), values.get(1))));
      case FieldOp.Activate _ -> access(place, TreeRef.BASE, index, true, _ -> List.of());
      case FieldOp.Deactivate _ -> {
        new Deactivation(walker).deactivate(node, index);
        yield List.of();
      }
      case FieldOp.IsActive query ->
          List.of(walker.cell(node, index, query.depth(), false).active());
      case FieldOp.Length _ -> List.of(walker.length(walker.container(node, index, last, false)));
      case FieldOp.Table table ->
          List.of(
              b.add(
                  walker.base,
                  walker.load(Scalar.I64, walker.container(node, index, table.depth(), false))));
      case FieldOp.Append append -> List.of(append(append, walker, index, values));
      case FieldOp.Add _ -> throw new IllegalStateException("An add has a strategy of its own");
    };
  }

  /**
   * No check comes between lengthening a list and writing there, or a fault would leave a stray
   * zero.
   */
  private Value append(
      FieldOp.Append append, Walker walker, List<Value> index, List<Value> values) {
    NodeLayout node = append.place().node();
    Value list = walker.container(node, index, node.path().size() - 1, true);
    Value maxLength = walker.tree.size(b, node, node.rank() - 1);
    Value element =
        walker.call(
            Lists.class, "append", false, List.of(list, maxLength, Value.i32(node.firstPool())));
    b.when(
        b.less(Value.i32(Lists.FULL), element),
        () -> {
          // Only a racing clearList can have taken the element's memory away again.
          boolean racy = usage.deactivates(walker.tree);
          Walker.Cell cell = walker.element(node, list, element, false);
          b.when(
              racy ? cell.present() : Value.TRUE,
              () -> new Slots(walker, cell).write(append.slots(), values, Op.Order.PLAIN));
          if (racy) {
            walker.confirmLength(list, element);
            walker.confirmActive();
          }
        });
    walker.requireMemory(b.add(element, -Lists.NO_MEMORY));
    return element;
  }

  /** Finds a cell, in the tree at one of a tree's base arguments, and acts on its slots. */
  private List<Value> access(
      FieldOp.Place place,
      int which,
      List<Value> index,
      boolean activating,
      Function<Slots, List<Value>> action) {
    NodeLayout node = place.node();
    boolean racy = usage.deactivates(place.tree());
    Supplier<List<Value>> general =
        () -> {
          Walker walker = walker(place, which);
          List<Value> results =
              action.apply(new Slots(walker, find(walker, node, index, activating)));
          if (racy) {
            walker.confirmActive();
          }
          return results;
        };
    if (neighbours == null || racy) {
      return general.get();
    }
    Walker walker = walker(place, which);
    boolean trusted = place.tree() == looped && which == TreeRef.BASE;
    var request =
        new Neighbours.Request(
            walker, place, activating, trusted, cell -> action.apply(new Slots(walker, cell)));
    List<Value> distances = neighbours.distances(index);
    if (!distances.isEmpty()) {
      // The general way is then a rare branch, in which corners could not be shared.
      footprint = null;
    }
    return neighbours.access(request, distances, general);
  }

  /** Walks from the top of the tree, unless the access shares its blocks with others. */
  private Walker.Cell find(Walker walker, NodeLayout node, List<Value> index, boolean activating) {
    // A link that has gone stale can only be zero, which a write puts right but a read would
    // believe.
    if (footprint == null
        || (activating ? usage.deactivates(walker.tree) : !usage.keepsActivity(walker.tree))) {
      return walker.cell(node, index, node.path().size() - 1, activating);
    }
    List<Object> key = List.of(footprint, walker.base);
    Corners known = corners.get(key);
    if (known == null || !known.areVisible()) {
      known = new Corners(walker, node, footprint, this::get);
      corners.put(key, known);
    }
    return walker.inBlock(node, known.link(index), index, activating);
  }

  private void add(FieldOp.Add add, boolean invariant, List<Value> index, List<Value> values) {
    FieldOp.Place place = add.place();
    if (!usage.canDefer(add)) {
      adds.add(AddStrategy.ATOMIC);
      addTo(add, TreeRef.BASE, index, values, b.argument(Abi.ADD_MODE, Scalar.I32));
      return;
    }
    Value mode = place.tree().argument(b, TreeRef.ADD_MODE);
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
          neighbours = null;
          footprint = null;
          List<Value> totals = sums.stream().map(sum -> b.value(new Op.Total(sum))).toList();
          Value any = b.less(Value.i32(0), b.value(new Op.Total(ran)));
          b.attempt(
              () ->
                  b.when(
                      any,
                      () ->
                          addTo(
                              add,
                              TreeRef.ADD_BASE,
                              index.stream().map(this::outermost).toList(),
                              totals,
                              mode)));
        });
  }

  /** An invariant value, computed again here if it is no longer visible. */
  private Value outermost(Value value) {
    Instruction definition = value.definition();
    return definition == null || Builder.isVisible(value)
        ? value
        : b.emit(definition.op(), definition.operands().stream().map(this::outermost).toList())
            .getFirst();
  }

  private void addTo(
      FieldOp.Add add, int which, List<Value> index, List<Value> values, Value mode) {
    var _ =
        access(
            add.place(),
            which,
            index,
            true,
            slots -> {
              slots.add(add.slots(), values, mode);
              return List.of();
            });
  }

  private void noteScatter(FieldOp.Add add, boolean scattered) {
    NodeLayout node = add.place().node();
    Lowered.Scatter old =
        scatters.getOrDefault(node, new Lowered.Scatter(add.place().tree(), node, List.of(), 0));
    Set<Slot> slots = new LinkedHashSet<>(old.slots());
    slots.addAll(add.slots());
    int count = old.addsPerIteration() + (scattered ? add.slots().size() * turns : 0);
    scatters.put(node, new Lowered.Scatter(old.tree(), node, List.copyOf(slots), count));
  }
}
