package dev.weft.internal.lower;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.tree.Deactivation;
import dev.weft.internal.storage.tree.DynamicNode;
import dev.weft.internal.storage.tree.Lists;
import dev.weft.internal.storage.tree.Pooling;
import dev.weft.internal.storage.tree.Walker;
import dev.weft.internal.transform.BlockStencil;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the field operations of a program into loads, stores, atomics and calls. A subclass builds
 * the loops around the iteration, and says where adds and local arrays go.
 */
public abstract class Lowering extends Rewriter {
  protected final Program program;
  protected final Effects effects;
  private final Pooling pooling;
  private @Nullable NeighbourBlocks neighbours;
  private @Nullable TreeRef looped;
  private final Map<Instruction, BlockStencil> footprints;
  private final Map<List<Object>, Corners> corners = new HashMap<>();

  /** That of the access being lowered. */
  private @Nullable BlockStencil footprint;

  protected Lowering(Builder b, Program program, Pooling pooling) {
    super(b);
    this.program = program;
    this.effects = new Effects(program);
    this.pooling = pooling;
    footprints = BlockStencil.find(program.iteration().body(), effects.indices());
  }

  /** Builds a {@link FieldOp.Add}. */
  protected abstract void add(Instruction instruction, List<Value> index, List<Value> values);

  /** Builds an access to a local array. */
  protected abstract List<Value> local(FieldOp op, FieldOp.Local array, List<Value> operands);

  /** Builds an iteration's part in a reduction. */
  protected abstract void contribute(Combiner how, Value term);

  /** The fewest bits that the device stores at once. */
  protected abstract int narrowestStore();

  /** Builds one iteration. */
  protected final void iteration(List<Value> index, @Nullable EntryBox box) {
    looped = box == null ? null : box.tree();
    neighbours = box == null ? null : new NeighbourBlocks(b, box, index);
    bind(program.iteration().body().parameters(), index);
    var _ = inline(program.iteration().body());
    neighbours = null;
    footprint = null;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    if (op instanceof Op.Load load
        && !load.space().equals(Op.ANY_SPACE)
        && !effects.isWritten(load, instruction.operand(0))) {
      op =
          new Op.Load(
              load.scalar(), load.count(), load.displacement(), Op.Order.STABLE, load.space());
      return b.emit(op, get(instruction.operands()));
    }
    if (!(op instanceof FieldOp field)) {
      return super.rewrite(instruction);
    }
    List<Value> operands = get(instruction.operands());
    footprint = footprints.get(instruction);
    return switch (field) {
      case CellOp cell -> {
        int rank = cell.place().node().rank();
        List<Value> values = operands.subList(rank, operands.size());
        if (cell instanceof FieldOp.Add) {
          add(instruction, operands.subList(0, rank), values);
          yield List.of();
        }
        yield cell(cell, operands.subList(0, rank), values);
      }
      case FieldOp.LocalLoad load -> local(load, load.array(), operands);
      case FieldOp.LocalStore store -> local(store, store.array(), operands);
      case FieldOp.LocalUpdate update -> local(update, update.array(), operands);
      case FieldOp.LocalSwap swap -> local(swap, swap.array(), operands);
      case FieldOp.PhaseStart _ -> List.of();
      case FieldOp.Contribute(Combiner how) -> {
        contribute(how, operands.getFirst());
        yield List.of();
      }
    };
  }

  /**
   * An access to a local array in a buffer that lanes share. Their arrays are interleaved, so that
   * a subscript that they share is a contiguous access.
   */
  protected final List<Value> interleaved(
      FieldOp op,
      FieldOp.Local array,
      List<Value> operands,
      Value buffer,
      Value lanes,
      Value lane) {
    Value element = b.index(b.add(b.mul(operands.getFirst(), lanes), lane));
    List<Value> lowered = new ArrayList<>(operands);
    lowered.set(
        0, b.add(b.mul(element, array.scalar().bytes()), b.mul(b.index(lanes), array.offset())));
    lowered.addFirst(buffer);
    return b.emit(
        op instanceof FieldOp.LocalLoad
            ? new Op.Load(array.scalar(), 1, 0, Op.Order.PLAIN, Op.LOCAL_SPACE)
            : new Op.Store(0, Op.Order.PLAIN, Op.LOCAL_SPACE, -1),
        lowered);
  }

  protected final Walker walker(FieldOp.Place place) {
    return new Walker(
        b,
        pooling,
        place,
        place.tree().argument(b, TreeRef.BASE),
        effects.keepsActivity(place.tree()));
  }

  /** Builds any operation on a cell but an add. */
  protected List<Value> cell(CellOp op, List<Value> index, List<Value> values) {
    FieldOp.Place place = op.place();
    NodeLayout node = place.node();
    int last = node.path().size() - 1;
    Walker walker = walker(place);
    return switch (op) {
      case FieldOp.Read read -> {
        // The load of a packed slot takes in whatever lies beside it.
        boolean constant =
            read.slots().stream()
                .allMatch(
                    slot ->
                        slot.isPacked()
                            ? effects.isConstant(place.tree())
                            : effects.isConstant(place.tree(), slot));
        Op.Order order =
            read.atomic() ? Op.Order.ATOMIC : constant ? Op.Order.STABLE : Op.Order.PLAIN;
        yield access(place, index, false, slots -> slots.read(read.slots(), order));
      }
      case FieldOp.Write write ->
          access(
              place,
              index,
              true,
              slots -> {
                new Writes(effects, narrowestStore()).build(slots, write, values);
                return List.of();
              });
      case FieldOp.Update update ->
          access(
              place,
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
              index,
              true,
              slots -> List.of(slots.swap(swap.slots().getFirst(), values.get(0), values.get(1))));
      case FieldOp.Activate _ -> access(place, index, true, _ -> List.of());
      case FieldOp.Deactivate _ -> {
        new Deactivation(walker).deactivate(node, index);
        yield List.of();
      }
      case FieldOp.IsActive query when query.depth() == last ->
          reach(place, index, false, (_, cell) -> List.of(cell.active()));
      case FieldOp.IsActive query ->
          List.of(walker.cell(node, index, query.depth(), false).active());
      case FieldOp.Length _ ->
          List.of(DynamicNode.length(walker, node, walker.container(node, index, last, false)));
      case FieldOp.Table table ->
          List.of(pooling.table(walker, walker.container(node, index, table.depth(), false)));
      case FieldOp.TableRoom room ->
          List.of(pooling.tableRoom(walker, node.path().get(room.depth()), values.getFirst()));
      case FieldOp.TableKey key ->
          List.of(
              pooling.tableKey(
                  walker, node.path().get(key.depth()), values.get(0), values.get(1), key.digit()));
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
    Value element = pooling.append(walker, node, list);
    b.when(
        b.less(Value.i32(Lists.FULL), element), () -> fill(append, walker, list, element, values));
    walker.requireMemory(b.add(element, -Lists.NO_MEMORY));
    return element;
  }

  /** Writes an element that an append has just added to the list at a position. */
  final void fill(
      FieldOp.Append append, Walker walker, Value list, Value element, List<Value> values) {
    // Only a racing clearList can have taken the element's memory away again.
    boolean racy = effects.deactivates(walker.tree);
    Walker.Cell cell = DynamicNode.element(walker, append.place().node(), list, element, false);
    b.when(
        racy ? cell.present() : Value.TRUE,
        () -> new Slots(walker, cell).write(append.slots(), values, Op.Order.PLAIN));
    if (racy) {
      DynamicNode.confirmLength(walker, list, element);
      walker.confirmActive();
    }
  }

  /** Finds a cell, and acts on its slots. */
  final List<Value> access(
      FieldOp.Place place,
      List<Value> index,
      boolean activating,
      Function<Slots, List<Value>> action) {
    return reach(place, index, activating, (walker, cell) -> action.apply(new Slots(walker, cell)));
  }

  private List<Value> reach(
      FieldOp.Place place,
      List<Value> index,
      boolean activating,
      BiFunction<Walker, Walker.Cell, List<Value>> action) {
    NodeLayout node = place.node();
    boolean racy = effects.deactivates(place.tree());
    Supplier<List<Value>> general =
        () -> {
          Walker walker = walker(place);
          List<Value> results = action.apply(walker, find(walker, node, index, activating));
          if (racy) {
            walker.confirmActive();
          }
          return results;
        };
    int[] distances = neighbours == null || racy ? null : neighbours.distances(index);
    if (neighbours == null || distances == null) {
      return general.get();
    }
    // The general way is then a rare branch, in which corners could not be shared.
    footprint = null;
    Walker walker = walker(place);
    var request =
        new NeighbourBlocks.Request(
            walker, place, activating, place.tree() == looped, cell -> action.apply(walker, cell));
    return neighbours.access(request, index, distances, general);
  }

  /** Walks from the top of the tree, unless the access shares its blocks with others. */
  private Walker.Cell find(Walker walker, NodeLayout node, List<Value> index, boolean activating) {
    // A link that has gone stale can only be zero, which a write puts right but a read would
    // believe.
    if (footprint == null
        || (activating ? effects.deactivates(walker.tree) : !walker.hasStableLinks())) {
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

  /** An invariant value, computed again here if it is no longer visible. */
  final Value outermost(Value value) {
    Instruction definition = value.definition();
    return definition == null || Builder.isVisible(value)
        ? value
        : b.emit(definition.op(), definition.operands().stream().map(this::outermost).toList())
            .getFirst();
  }

  /**
   * After the last iteration, acts on a cell that is the same in every one, if a condition holds.
   */
  protected final void atEnd(Value condition, List<Value> index, Consumer<List<Value>> action) {
    b.faultScope(
        () -> b.when(condition, () -> action.accept(index.stream().map(this::outermost).toList())));
  }

  /** Adds to a cell in an {@link Op.AddMode}. */
  protected final void addTo(FieldOp.Add add, List<Value> index, List<Value> values, Value mode) {
    var _ =
        access(
            add.place(),
            index,
            true,
            slots -> {
              slots.add(add, values, mode);
              return List.of();
            });
  }
}
