package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a <em>probe</em> can know of a launch. A probe runs first and changes nothing, so it cannot
 * follow whatever depends on the launch's own changes.
 */
public final class Foresight {
  private final Effects effects;
  private final Predicate<Instruction> unavailable;

  /** Values, and local arrays, that a probe cannot know. */
  private final Set<Object> unknown = new HashSet<>();

  private final Set<Instruction> doubtful = new HashSet<>();
  private final Set<Instruction> unforeseeable = new HashSet<>();
  private final Set<Slot> changed = new HashSet<>();

  /** Takes further instructions whose results a probe cannot have. */
  public Foresight(Program program, Predicate<Instruction> unavailable) {
    effects = new Effects(program);
    this.unavailable = unavailable;
    int known;
    do {
      known = unknown.size();
      changed.clear();
      spread(program.iteration().body(), false);
    } while (unknown.size() > known);
  }

  /** Whether a probe cannot know an instruction's operands, or whether it runs. */
  public boolean isDoubtful(Instruction instruction) {
    return doubtful.contains(instruction);
  }

  /** Whether a probe reaches an instruction exactly when the launch does. */
  public boolean isSureToRun(Instruction instruction) {
    return !(effects.indices().parent(instruction) instanceof Instruction outer
        && isDoubtful(outer));
  }

  public boolean knows(Value value) {
    return !unknown.contains(value);
  }

  private void spread(Region region, boolean inDoubt) {
    for (Instruction instruction : region.instructions()) {
      boolean doubt = inDoubt || deciders(instruction).stream().anyMatch(unknown::contains);
      if (doubt) {
        doubtful.add(instruction);
      }
      if (instruction.op() == Op.Control.LOOP) {
        instruction.body().forEachNested(this::noteChange);
        spreadTo(instruction.body().parameters(), instruction.operands());
        spreadTo(instruction.body().parameters(), Loop.nextValues(instruction));
      }
      for (Region nested : instruction.regions()) {
        spread(nested, doubt);
        List<Value> yields = nested.yields();
        spreadTo(
            instruction.results(),
            yields.subList(yields.size() - instruction.results().size(), yields.size()));
      }
      if (differsFromBefore(instruction)) {
        unforeseeable.add(instruction);
      }
      if (doubt || isUnforeseeable(instruction)) {
        unknown.addAll(instruction.results());
      }
      if (doubt && instruction.op() instanceof FieldOp.LocalStore(var array)) {
        unknown.add(array);
      }
      noteChange(instruction);
    }
  }

  /** The operands that a probe needs. The values that are written to a cell are not among them. */
  private static List<Value> deciders(Instruction instruction) {
    return switch (instruction.op()) {
      case Op.Control.LOOP -> List.of(Loop.condition(instruction));
      case Op.Check _ -> List.of(instruction.operand(0));
      case FieldOp.CellOp op when !op.isQuery() ->
          instruction.operands().subList(0, op.place().node().rank());
      default -> instruction.operands();
    };
  }

  private void spreadTo(List<Value> to, List<Value> from) {
    for (int v = 0; v < to.size(); v++) {
      if (unknown.contains(from.get(v))) {
        unknown.add(to.get(v));
      }
    }
  }

  private void noteChange(Instruction instruction) {
    if (instruction.op() instanceof FieldOp.CellOp op && !(op instanceof FieldOp.Read)) {
      changed.addAll(op.slots());
    }
  }

  /** Whether an instruction may give something other than it would before the launch. */
  public boolean isUnforeseeable(Instruction instruction) {
    return unforeseeable.contains(instruction);
  }

  /** The same, given the slots that have been changed on the way there. */
  private boolean differsFromBefore(Instruction instruction) {
    return unavailable.test(instruction)
        || switch (instruction.op()) {
          case Op.Load load -> effects.isWritten(load, instruction.operand(0));
          case FieldOp.LocalLoad(var array) -> unknown.contains(array);
          case FieldOp.Read read ->
              !read.slots().stream()
                  .allMatch(slot -> isAsBefore(read.place().tree(), slot, instruction));
          case FieldOp.CellOp op -> !op.isQuery() || !effects.keepsActivity(op.place().tree());
          default -> false;
        };
  }

  /** A slot that changes is still as it was if only this iteration changes it there, and later. */
  private boolean isAsBefore(TreeRef tree, Slot slot, Instruction read) {
    List<Value> index = read.operands();
    return effects.isConstant(tree, slot)
        || (!changed.contains(slot)
            && !effects.deactivates(tree)
            && !effects.mayOverlap(tree)
            && effects.isOwned(tree, slot)
            && effects.writers(slot).stream()
                .allMatch(writer -> writer.operands().subList(0, index.size()).equals(index)));
  }
}
