package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Lists;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a program down to its activations, so that pools can be grown before it runs.
 *
 * <pre>v = heavy(p); c = cell(x.get(p)); grid.add(c, v);  =>  activate(grid, cell(x.get(p)))</pre>
 *
 * <p>The probe must activate exactly what the program will, and the program must not be able to
 * tell that this has happened early. So there is no probe if an activation depends on anything that
 * the launch changes, or if the program asks about, or drops, the links that are made.
 */
public final class Probing extends Rewriter {
  /** The site of a check that stops a thread without a message. */
  static final int SILENT = -1;

  private final Effects effects;
  private final Preparations preparations;

  /** Values, and local arrays, that a probe cannot know. */
  private final Set<Object> unknown = new HashSet<>();

  /** Instructions that a probe cannot know the operands of, or whether they run. */
  private final Set<Instruction> doubtful = new HashSet<>();

  /** The instructions that may run before an activation. */
  private final Set<Instruction> early = new HashSet<>();

  private final Set<Slot> changed = new HashSet<>();

  private Probing(Program program, Preparations preparations) {
    super(new Builder());
    this.effects = new Effects(program);
    this.preparations = preparations;
  }

  /** The probe of a program, or null if it can have none. */
  public static @Nullable Program run(Program program, Preparations preparations) {
    var pass = new Probing(program, preparations);
    Region body = program.iteration().body();
    int known;
    do {
      known = pass.unknown.size();
      pass.changed.clear();
      pass.parallelFor(body, false);
    } while (pass.unknown.size() > known);
    var _ = pass.findEarly(body, false);
    if (body.contains(pass::forbids)) {
      return null;
    }
    return program.with(Batching.run(DeadCode.removeWithLoops(pass.copy(program.iteration()))));
  }

  private void parallelFor(Region region, boolean inDoubt) {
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
        parallelFor(nested, doubt);
        List<Value> yields = nested.yields();
        spreadTo(
            instruction.results(),
            yields.subList(yields.size() - instruction.results().size(), yields.size()));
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
  private boolean isUnforeseeable(Instruction instruction) {
    return switch (instruction.op()) {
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

  /** Returns whether an activation may run after the start of a region, given that of its end. */
  private boolean findEarly(Region region, boolean followed) {
    for (Instruction instruction : region.instructions().reversed()) {
      boolean inside =
          instruction.op() == Op.Control.LOOP
              && instruction.body().contains(preparations::needsBlocks);
      boolean after = followed || inside;
      for (Region nested : instruction.regions()) {
        followed |= findEarly(nested, after);
      }
      followed |= preparations.needsBlocks(instruction);
      if (followed) {
        early.add(instruction);
      }
    }
    return followed;
  }

  private boolean forbids(Instruction instruction) {
    if (instruction.op() instanceof Op.Check) {
      return early.contains(instruction)
          && doubtful.contains(instruction)
          && !isOfAppend(instruction.operand(0));
    }
    if (!(instruction.op() instanceof FieldOp.CellOp op)
        || !preparations.allocates(op.place().tree())) {
      return false;
    }
    return switch (op) {
      case FieldOp.Table _ -> true;
      case FieldOp.IsActive query -> seesLinks(op.place().node().path().get(query.depth()).node());
      case FieldOp.Deactivate _ -> op.place().node().hasLinks();
      // After a write that may lengthen a list, an append to it could go anywhere.
      default ->
          preparations.needsBlocks(instruction)
              && (doubtful.contains(instruction)
                  || (!(op instanceof FieldOp.Append)
                      && preparations
                          .appendedNodes(op.place().tree())
                          .contains(op.place().node())));
    };
  }

  private static boolean seesLinks(NodeLayout node) {
    NodeLayout sparse =
        node.isAlwaysActive() ? null : node.path().get(node.lastSparseDepth()).node();
    return sparse != null && sparse.kind() != NodeKind.DYNAMIC && sparse.hasLinks();
  }

  /** The probe has its own check for a full list. Which append finds it full is a race anyway. */
  private static boolean isOfAppend(Value value) {
    return value.isA(Op.Compare.LESS)
        && value.operand(0).is(Lists.FULL)
        && value.operand(1).op() instanceof FieldOp.Append;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    List<Value> nothing =
        instruction.results().stream().map(result -> Value.undefined(result.type())).toList();
    if (op instanceof FieldOp.CellOp cell && preparations.needsBlocks(instruction)) {
      List<Value> index = get(instruction.operands().subList(0, cell.place().node().rank()));
      if (cell instanceof FieldOp.Append) {
        Value element = b.emit(new FieldOp.Append(cell.place(), List.of()), index).getFirst();
        b.effect(new Op.Check(SILENT), b.less(Value.i32(-1), element));
      } else {
        var _ = b.emit(new FieldOp.Activate(cell.place()), index);
      }
      return nothing;
    } else if (doubtful.contains(instruction)
        || isUnforeseeable(instruction)
        || !early.contains(instruction)) {
      return nothing;
    } else if (op instanceof Op.Check) {
      return b.emit(new Op.Check(SILENT), List.of(get(instruction.operand(0))));
    } else if (op instanceof FieldOp.Read read) {
      return b.emit(
          new FieldOp.Read(read.place(), read.slots(), false), get(instruction.operands()));
    }
    boolean kept = op.isRemovable() || op instanceof Op.Control || op instanceof FieldOp.LocalStore;
    return kept ? super.rewrite(instruction) : nothing;
  }
}
