package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.FieldOp.CellOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * What a launch does to one of its trees, in {@link Parts}.
 *
 * @param wordsRead how many words one iteration reads there, or -1 if a loop makes that unknown
 */
public record TreeSummary(BitSet reads, BitSet writes, List<Cover> covers, int wordsRead) {
  /**
   * A write that every iteration makes, each to another cell of a node. With as many iterations as
   * the node has cells, it leaves nothing of what was there.
   *
   * @param looped whether the iterations are the active cells of this very node
   */
  public record Cover(int node, BitSet parts, boolean looped) {}

  /** Those on a tree that the kernel has captured and does not use. */
  static TreeSummary none() {
    return new TreeSummary(new BitSet(), new BitSet(), List.of(), 0);
  }

  static TreeSummary of(Program program, Hazards accesses, TreeRef tree) {
    List<Instruction> queries = new ArrayList<>();
    List<Object> read = new ArrayList<>();
    program
        .iteration()
        .body()
        .forEachNested(
            instruction -> {
              if (instruction.op() instanceof CellOp op && op.place().tree() == tree) {
                read.addAll(Hazards.sources(op));
                if (op.isQuery()) {
                  queries.add(instruction);
                }
              }
            });
    List<Slot> slots = Parts.slots(tree.layout());
    NodeLayout looped =
        program.space() instanceof Program.Cells(var own, var node) && own == tree ? node : null;
    BitSet reads = Parts.of(tree.layout(), slots.stream().filter(read::contains).toList());
    reads.set(Parts.ACTIVITY, read.contains(tree) || (looped != null && !looped.isAlwaysActive()));
    BitSet writes = Parts.of(tree.layout(), slots.stream().filter(accesses::changes).toList());
    writes.set(Parts.ACTIVITY, accesses.changesActivity(tree));

    List<Cover> covers = new ArrayList<>();
    for (Instruction instruction : program.iteration().body().instructions()) {
      if (instruction.op() instanceof FieldOp.Write write
          && write.place().tree() == tree
          && accesses.separates(List.of(instruction))) {
        NodeLayout node = write.place().node();
        boolean own =
            node == looped
                && Hazards.index(instruction).equals(program.iteration().body().parameters());
        covers.add(new Cover(node.id(), Parts.of(tree.layout(), write.slots()), own));
      }
    }
    int words =
        queries.stream().anyMatch(accesses::isInLoop)
            ? -1
            : queries.stream().mapToInt(Journal::words).sum();
    return new TreeSummary(reads, writes, List.copyOf(covers), words);
  }
}
