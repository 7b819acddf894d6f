package dev.weft.internal.transform;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Removes the field accesses that an iteration does not need, and simplifies its adds.
 *
 * <p>A read gives what the iteration last read or wrote there, unless something in between may have
 * changed it, and leaves out the slots that nothing uses. An add to a cell that the iteration owns
 * becomes a read and a write. Adds to one cell with only arithmetic between them become one, as do
 * writes with only arithmetic and other reads between them:
 *
 * <pre>momentum.add(c, p); mass.add(c, m);  =>  add c (p.x, p.y, p.z, m)</pre>
 */
public final class Forwarding extends Rewriter {
  private final Effects effects;
  private final boolean mergesWrites;
  private final Set<Value> used;

  /** What each slot is known to hold, by index. */
  private Map<Slot, Map<List<Value>, Value>> known = new HashMap<>();

  private FieldOp.@Nullable Add heldAdd;
  private List<Value> heldOperands = List.of();
  private @Nullable HeldWrite heldWrite;

  /** A write that has not been built yet. */
  private record HeldWrite(FieldOp.Place place, List<Value> index, Map<Slot, Value> values) {}

  private Forwarding(Program program, Effects effects, boolean mergesWrites) {
    super(new Builder());
    this.mergesWrites = mergesWrites;
    this.effects = effects;
    used = program.iteration().body().used();
  }

  public static Function run(Program program, Effects effects) {
    return new Forwarding(program, effects, true).copy(program.iteration());
  }

  /** As {@link #run}, for analyses that need each write to be of one field. */
  public static Function runKeepingWrites(Program program, Effects effects) {
    return new Forwarding(program, effects, false).copy(program.iteration());
  }

  @Override
  public List<Value> inline(Region region) {
    Map<Slot, Map<List<Value>, Value>> before = known;
    known = new HashMap<>();
    before.forEach((slot, values) -> known.put(slot, new HashMap<>(values)));
    List<Value> yields = super.inline(region);
    releaseAdd();
    releaseWrite();
    known = before;
    return yields;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    if (op instanceof Op.Pure) {
      return super.rewrite(instruction);
    } else if (op instanceof FieldOp.Add add) {
      add(add, get(instruction.operands()));
      return List.of();
    }
    releaseAdd();
    if (op instanceof FieldOp.Read read && !read.atomic()) {
      List<Slot> wanted = new ArrayList<>(read.slots());
      wanted.removeIf(
          slot -> !used.contains(instruction.results().get(read.slots().indexOf(slot))));
      List<Value> values = read(read.place(), wanted, get(instruction.operands()));
      return read.slots().stream()
          .map(slot -> wanted.contains(slot) ? values.get(wanted.indexOf(slot)) : Value.FALSE)
          .toList();
    } else if (op instanceof FieldOp.Write write && !write.atomic()) {
      write(write, get(instruction.operands()));
      return List.of();
    }
    releaseWrite();
    if (op == Op.Control.LOOP) {
      forgetChanges(instruction);
    }
    List<Value> results = super.rewrite(instruction);
    forgetChanges(instruction);
    return results;
  }

  private List<Value> read(FieldOp.Place place, List<Slot> slots, List<Value> index) {
    List<Slot> missing = new ArrayList<>(slots);
    missing.removeIf(slot -> valuesOf(slot).containsKey(index));
    if (!missing.isEmpty()) {
      HeldWrite held = heldWrite;
      if (held != null
          && (effects.mayOverlap(place.tree())
              || missing.stream().anyMatch(held.values()::containsKey))) {
        releaseWrite();
      }
      List<Value> values = b.emit(new FieldOp.Read(place, missing, false), index);
      for (int s = 0; s < missing.size(); s++) {
        valuesOf(missing.get(s)).put(index, values.get(s));
      }
    }
    return slots.stream().map(slot -> valuesOf(slot).get(index)).toList();
  }

  private Map<List<Value>, Value> valuesOf(Slot slot) {
    return known.computeIfAbsent(slot, _ -> new HashMap<>());
  }

  private void write(FieldOp.Write write, List<Value> operands) {
    int rank = write.place().node().rank();
    List<Value> index = operands.subList(0, rank);
    HeldWrite held = heldWrite;
    if (held == null
        || held.place().node() != write.place().node()
        || !held.index().equals(index)) {
      releaseWrite();
      held = new HeldWrite(write.place(), index, new HashMap<>());
      heldWrite = held;
    }
    forget(write);
    for (int s = 0; s < write.slots().size(); s++) {
      held.values().put(write.slots().get(s), operands.get(rank + s));
      valuesOf(write.slots().get(s)).put(index, operands.get(rank + s));
    }
    if (!mergesWrites) {
      releaseWrite();
    }
  }

  private void releaseWrite() {
    HeldWrite held = heldWrite;
    if (held != null) {
      List<Slot> slots = new ArrayList<>(held.values().keySet());
      slots.sort(Comparator.comparing(Slot::isPacked).thenComparingLong(Slot::offset));
      var _ =
          b.emit(
              new FieldOp.Write(held.place(), slots, false),
              joined(held.index(), slots.stream().map(held.values()::get).toList()));
      heldWrite = null;
    }
  }

  private void add(FieldOp.Add add, List<Value> operands) {
    FieldOp.Place place = add.place();
    List<Value> index = operands.subList(0, place.node().rank());
    List<Value> values = operands.subList(index.size(), operands.size());
    if (effects.isOwned(add)) {
      releaseAdd();
      List<Value> old = read(place, add.slots(), index);
      List<Value> sums = new ArrayList<>(index);
      for (int s = 0; s < old.size(); s++) {
        sums.add(b.add(old.get(s), values.get(s)));
      }
      write(new FieldOp.Write(place, add.slots(), false), sums);
      return;
    }
    releaseWrite();
    forget(add);
    FieldOp.Add held = heldAdd;
    if (held != null
        && held.place().node() == place.node()
        && heldOperands.subList(0, index.size()).equals(index)
        && held.how() == add.how()
        && effects.canDefer(held) == effects.canDefer(add)) {
      heldAdd = new FieldOp.Add(held.place(), joined(held.slots(), add.slots()), add.how());
      heldOperands = joined(heldOperands, values);
    } else {
      releaseAdd();
      heldAdd = add;
      heldOperands = operands;
    }
  }

  private static <T> List<T> joined(List<T> first, List<T> second) {
    List<T> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }

  private void releaseAdd() {
    if (heldAdd != null) {
      var _ = b.emit(heldAdd, heldOperands);
      heldAdd = null;
    }
  }

  private void forgetChanges(Instruction instruction) {
    if (instruction.op() instanceof FieldOp.CellOp op && !op.isQuery()) {
      forget(op);
    }
    for (Region region : instruction.regions()) {
      region.instructions().forEach(this::forgetChanges);
    }
  }

  private void forget(FieldOp.CellOp op) {
    boolean plain =
        op instanceof FieldOp.Add || (op instanceof FieldOp.Write write && !write.atomic());
    // An atomic may be how this iteration learns that another has written.
    if (!plain || effects.mayOverlap(op.place().tree())) {
      known.clear();
    }
    op.slots().forEach(known::remove);
  }
}
