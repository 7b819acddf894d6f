package dev.weft.internal.transform.autodiff;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** How a program's accesses to memory can meet: within one iteration, and between iterations. */
final class Hazards {
  private final Program program;
  private final Effects effects;

  private final Map<Slot, Boolean> separated = new HashMap<>();
  private final Set<Object> changed = new HashSet<>();
  private final Set<Instruction> stale = new HashSet<>();
  private final Set<Instruction> looped = new HashSet<>();
  private final Set<Value> used;

  Hazards(Program program) {
    this.program = program;
    effects = new Effects(program);
    Region body = program.iteration().body();
    used = body.used();
    findStale(body, changed, false);
  }

  static List<Value> index(Instruction access) {
    return ((CellOp) access.op()).index(access);
  }

  static List<Value> values(Instruction access) {
    return access.operands().subList(index(access).size(), access.operands().size());
  }

  /** What an operation reads: slots, a tree for its activity, or a captured array's space. */
  static List<?> sources(Op op) {
    return switch (op) {
      case FieldOp.Read read -> read.slots();
      case FieldOp.Update update -> update.slots();
      case FieldOp.Swap swap -> swap.slots();
      case CellOp cell when cell.isQuery() || cell instanceof FieldOp.Append ->
          List.of(cell.place().tree());
      case Op.Load load -> List.of(load.space());
      default -> List.of();
    };
  }

  /** What an operation may change, in the terms of {@link #sources}. */
  private List<Object> targets(Op op) {
    List<Object> targets = new ArrayList<>();
    if (op instanceof Op.Store store) {
      targets.add(store.space());
    } else if (op instanceof CellOp cell && !cell.isQuery()) {
      targets.addAll(
          cell instanceof FieldOp.Deactivate
              ? Parts.sparseSlots(cell.place().node(), false)
              : cell.slots());
      if (!effects.keepsActivity(cell.place().tree())) {
        targets.add(cell.place().tree());
      }
    }
    return targets;
  }

  private void findStale(Region region, Set<Object> written, boolean inLoop) {
    for (Instruction instruction : region.instructions()) {
      Op op = instruction.op();
      if (inLoop) {
        looped.add(instruction);
      }
      if (op == Op.Control.IF) {
        Set<Object> otherwise = new HashSet<>(written);
        findStale(instruction.body(), written, inLoop);
        findStale(instruction.regions().get(1), otherwise, inLoop);
        written.addAll(otherwise);
      } else if (op == Op.Control.LOOP) {
        instruction.body().forEachNested(nested -> written.addAll(targets(nested.op())));
        findStale(instruction.body(), written, true);
      } else if (op instanceof FieldOp.LocalLoad
          || sources(op).stream().anyMatch(written::contains)) {
        stale.add(instruction);
      }
      written.addAll(targets(op));
    }
  }

  /** The slots that the program names, in the order that it first does. */
  Set<Slot> slots() {
    return effects.slots();
  }

  List<Instruction> touching(Slot slot) {
    return effects.touching(slot);
  }

  boolean any(Slot slot, Predicate<Op> test) {
    return touching(slot).stream().map(Instruction::op).anyMatch(test);
  }

  boolean changes(Slot slot) {
    return changed.contains(slot);
  }

  boolean changesActivity(TreeRef tree) {
    return changed.contains(tree);
  }

  /** Whether a read may see what its own iteration wrote. */
  boolean isStale(Instruction read) {
    return stale.contains(read);
  }

  boolean isInLoop(Instruction instruction) {
    return looped.contains(instruction);
  }

  boolean isUsed(Instruction instruction) {
    return instruction.results().stream().anyMatch(used::contains);
  }

  boolean isInvariant(Value value) {
    return effects.indices().isInvariant(value);
  }

  /** Whether no cell of a slot is touched by two iterations. */
  boolean isPrivate(Slot slot) {
    return separated.computeIfAbsent(slot, _ -> separates(touching(slot)));
  }

  /** Whether no cell is reached through some accesses by two iterations. */
  boolean separates(List<Instruction> accesses) {
    return effects.areAlwaysPrivate(
        accesses.stream().map(access -> new Access(access, index(access), List.of())).toList());
  }

  /** Whether an operation is an atomic, or a query, whose result no later run can reproduce. */
  boolean needsJournal(Instruction instruction) {
    return switch (instruction.op()) {
      case FieldOp.Swap _, FieldOp.Append _ -> true;
      case FieldOp.Update _ -> isUsed(instruction);
      case FieldOp.Read read -> read.atomic();
      case CellOp op ->
          op.isQuery()
              && changesActivity(op.place().tree())
              && !(program.space() instanceof Program.Once);
      default -> false;
    };
  }

  /** Whether what an operation does may depend on the order of the iterations. */
  boolean dependsOnOrder(Instruction instruction) {
    return needsJournal(instruction)
        && instruction.op() instanceof CellOp op
        && (op.slots().isEmpty() || !op.slots().stream().allMatch(this::isPrivate));
  }

  /** Whether iterations may add floats to the same cell. */
  boolean addsFloats() {
    return slots().stream()
        .anyMatch(slot -> slot.scalar().isFloat() && any(slot, Activity::adds) && !isPrivate(slot));
  }

  boolean addsInAnyOrder() {
    return effects.addsInAnyOrder();
  }
}
