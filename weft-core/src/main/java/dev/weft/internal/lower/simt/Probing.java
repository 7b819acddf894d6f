package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.Foresight;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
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

  private final Foresight foresight;
  private final Preparations preparations;

  /** The instructions that may run before an activation. */
  private final Set<Instruction> early = new HashSet<>();

  private Probing(Program program, Preparations preparations) {
    super(new Builder());
    foresight = new Foresight(program, _ -> false);
    this.preparations = preparations;
  }

  /** The probe of a program, or null if it can have none. */
  public static @Nullable Program run(Program program, Preparations preparations) {
    var pass = new Probing(program, preparations);
    Region body = program.iteration().body();
    var _ = pass.findEarly(body, false);
    if (body.contains(pass::forbids)) {
      return null;
    }
    return program.with(Batching.run(DeadCode.removeWithLoops(pass.copy(program.iteration()))));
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
          && foresight.isDoubtful(instruction)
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
              && (foresight.isDoubtful(instruction)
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
    } else if (foresight.isDoubtful(instruction)
        || foresight.isUnforeseeable(instruction)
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
