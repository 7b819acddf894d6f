package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The end of a region that takes a number from a shared counter and writes output with it, where
 * nothing in the launch can tell when that happens:
 *
 * <pre>if (keep) { slot = count.getAndAdd(1); if (slot &lt; room) out.set(slot, x); }</pre>
 *
 * <p>An append to one list that all iterations share is such an end too. It can wait, as if its
 * iteration had paused there, since all that the iteration does later is to compute, and to get
 * here again.
 *
 * @param take the update of the counter, or the append
 * @param deferred the instructions after that which must wait with it, in order
 * @param inputs the values that those need from before
 */
public record Emission(Instruction take, List<Instruction> deferred, List<Value> inputs) {
  /** A launch's emission; null if it has none. */
  public static @Nullable Emission find(Program program, Effects effects) {
    for (Slot slot : program.space() instanceof Program.Once ? Set.<Slot>of() : effects.slots()) {
      List<Instruction> uses = effects.touching(slot);
      if (uses.size() == 1
          && (isCount(uses.getFirst(), effects)
              || isSharedAppend(uses.getFirst(), program, effects))) {
        Emission found = after(uses.getFirst());
        if (found.canWait(program, effects)) {
          return found;
        }
      }
    }
    return null;
  }

  private static boolean isCount(Instruction instruction, Effects effects) {
    return instruction.op() instanceof FieldOp.Update update
        && update.how() == Combiner.ADD
        && update.slots().size() == 1
        && !update.slots().getFirst().isPacked()
        && !instruction.result().scalar().isFloat()
        && isPlain(update, effects)
        && effects.indices().areInvariant(instruction.operands());
  }

  private static boolean isSharedAppend(Instruction instruction, Program program, Effects effects) {
    if (!(instruction.op() instanceof FieldOp.Append append)) {
      return false;
    }
    TreeRef tree = append.place().tree();
    return append.slots().stream().noneMatch(Slot::isPacked)
        && effects.indices().areInvariant(append.index(instruction))
        && !(program.space() instanceof Program.Cells cells && cells.tree() == tree)
        && !program
            .iteration()
            .body()
            .contains(
                each ->
                    !each.equals(instruction)
                        && each.op() instanceof FieldOp.CellOp op
                        && op.place().tree() == tree);
  }

  private static boolean isPlain(FieldOp.CellOp op, Effects effects) {
    return op.place().node().isAlwaysActive() && !effects.mayOverlap(op.place().tree());
  }

  private static Emission after(Instruction take) {
    List<Instruction> all = take.region().instructions();
    List<Instruction> deferred = new ArrayList<>();
    Set<Value> late = new HashSet<>(take.results());
    Set<Value> needed = new LinkedHashSet<>(take.operands());
    for (Instruction each : all.subList(all.indexOf(take) + 1, all.size())) {
      if (!(each.op() instanceof Op.Pure) || each.operands().stream().anyMatch(late::contains)) {
        deferred.add(each);
        for (Instruction nested : withNested(each)) {
          late.addAll(nested.results());
          needed.addAll(nested.operands());
          nested.regions().forEach(region -> needed.addAll(region.yields()));
        }
      }
    }
    needed.removeIf(value -> value.region() == null || late.contains(value));
    return new Emission(take, deferred, List.copyOf(needed));
  }

  private static List<Instruction> withNested(Instruction instruction) {
    List<Instruction> all = new ArrayList<>(List.of(instruction));
    instruction.regions().forEach(region -> region.forEachNested(all::add));
    return all;
  }

  private boolean canWait(Program program, Effects effects) {
    Set<Instruction> waiting = new HashSet<>(List.of(take));
    deferred.forEach(each -> waiting.addAll(withNested(each)));
    return waiting.stream()
            .anyMatch(
                each -> each.op() instanceof FieldOp.Write || each.op() instanceof FieldOp.Append)
        && waiting.stream().allMatch(each -> each.equals(take) || canWait(each, waiting, effects))
        && take.region().yields().stream().noneMatch(value -> waiting.contains(value.definition()))
        && onlyComputesAfterwards(program.iteration().body(), waiting, effects.indices());
  }

  private static boolean canWait(Instruction each, Set<Instruction> waiting, Effects effects) {
    return switch (each.op()) {
      case Op.Pure _, Op.Check _ -> true;
      case Op.Control.IF, Op.Signal.COLD -> true;
      case FieldOp.Read read ->
          isPlain(read, effects)
              && read.slots().stream().allMatch(s -> effects.isConstant(read.place().tree(), s));
      case FieldOp.Write write ->
          !write.atomic()
              && isPlain(write, effects)
              && write.slots().stream().allMatch(s -> waiting.containsAll(effects.touching(s)));
      default -> false;
    };
  }

  private boolean onlyComputesAfterwards(
      Region body, Set<Instruction> waiting, IndexAnalysis indices) {
    Instruction first = take;
    for (Instruction outer = take; (outer = indices.parent(outer)) != null; ) {
      first = outer.op() == Op.Control.LOOP ? outer : first;
    }
    List<Instruction> all = new ArrayList<>();
    body.forEachNested(all::add);
    return all.subList(all.indexOf(first), all.size()).stream()
        .allMatch(
            each ->
                waiting.contains(each)
                    || each.op().isRemovable()
                    || each.op() instanceof Op.Control
                    || each.op() instanceof Op.Check
                    || each.op() instanceof FieldOp.LocalStore
                    || each.op() == Op.Signal.POLL
                    || each.op() == Op.Signal.COLD);
  }
}
