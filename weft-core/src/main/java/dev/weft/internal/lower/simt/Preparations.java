package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.transform.RaceTracing;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** What the host has to prepare, or tidy up, for a launch's {@link Effects} on a GPU. */
public final class Preparations {
  private final Effects effects;
  private final Set<TreeRef> allocating = new HashSet<>();
  private final Map<TreeRef, BitSet> dropped = new HashMap<>();
  private final Map<TreeRef, Set<NodeLayout>> appended = new HashMap<>();

  private int reports;
  private boolean reportsInLoop;
  private boolean traced;

  public Preparations(Program program) {
    effects = new Effects(program);
    Region body = program.iteration().body();
    body.forEachNested(
        instruction -> {
          if (instruction.op() instanceof FieldOp.CellOp op) {
            note(op, op.place().tree());
          } else if (instruction.op() instanceof Op.Report(int site)) {
            reports++;
            reportsInLoop |= GridLowering.isInLoop(instruction, effects.indices());
            traced |= site == RaceTracing.SITE;
          }
        });
    body.forEachNested(
        instruction -> {
          if (needsBlocks(instruction)) {
            allocating.add(((FieldOp.CellOp) instruction.op()).place().tree());
          }
        });
  }

  private void note(FieldOp.CellOp op, TreeRef tree) {
    NodeLayout node = op.place().node();
    if (op instanceof FieldOp.Append) {
      appended.computeIfAbsent(tree, _ -> new LinkedHashSet<>()).add(node);
    } else if (op instanceof FieldOp.Deactivate && node.hasLinks()) {
      BitSet pools = dropped.computeIfAbsent(tree, _ -> new BitSet());
      // A list that is cleared keeps its first segment.
      pools.set(node.firstPool() + (node.kind() == NodeKind.DYNAMIC ? 1 : 0), node.endPool());
    }
  }

  /** Whether an instruction may have to give a link a block. */
  boolean needsBlocks(Instruction instruction) {
    if (!(instruction.op() instanceof FieldOp.CellOp op)
        || op.isQuery()
        || op instanceof FieldOp.Read
        || op instanceof FieldOp.Deactivate) {
      return false;
    }
    return op.place().node().lastLinkedDepth() >= 0
        && (dropsLinks(op.place().tree()) || !effects.isOwnCell(op, instruction.operands()));
  }

  public Set<TreeRef> trees() {
    return effects.trees();
  }

  public boolean writes(TreeRef tree) {
    return effects.changes(tree);
  }

  public boolean changesActivity(TreeRef tree) {
    return !effects.keepsActivity(tree);
  }

  public boolean allocates() {
    return !allocating.isEmpty();
  }

  public boolean allocates(TreeRef tree) {
    return allocating.contains(tree);
  }

  boolean dropsLinks(TreeRef tree) {
    return !droppedPools(tree).isEmpty();
  }

  /** The pools whose blocks it may leave without a link. */
  public BitSet droppedPools(TreeRef tree) {
    return dropped.getOrDefault(tree, new BitSet());
  }

  public Set<NodeLayout> appendedNodes(TreeRef tree) {
    return appended.getOrDefault(tree, Set.of());
  }

  public boolean reports() {
    return reports > 0;
  }

  /** The most reports that an iteration makes, or -1 if it makes some in a loop. */
  public int mostReports() {
    return reportsInLoop ? -1 : reports;
  }

  /** Whether it reports its accesses, for the option {@code check}. */
  public boolean isTraced() {
    return traced;
  }
}
