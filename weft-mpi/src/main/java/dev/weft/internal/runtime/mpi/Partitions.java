package dev.weft.internal.runtime.mpi;

import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.spmd.CellUses;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.storage.tree.TreeRows;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The ways to share a launch's iterations among processes, the best first. */
final class Partitions {
  /** Each process should have some iterations of the axis that is split. */
  private static final int FEWEST = 4;

  /** The first iteration of each process on an axis, and then their number. */
  @SuppressWarnings("ArrayRecordComponent")
  record Cuts(int axis, int[] starts) {
    /** The first process runs the whole loop. */
    static Cuts none(int processes) {
      return new Cuts(-1, SplitTree.evenCuts(1, processes));
    }
  }

  private final Reaches reaches;
  private final List<SplitTree> trees;
  private final List<Integer> shape;
  private final int processes;

  Partitions(Reaches reaches, List<SplitTree> trees, int processes) {
    this.reaches = reaches;
    this.trees = trees;
    this.processes = processes;
    shape = reaches.spans.shape();
  }

  /**
   * Listed cells run at their homes. A box follows the largest tree that moves with one of its
   * axes.
   */
  Stream<Cuts> of(CellUses uses) {
    Program program = uses.program;
    if (shape.isEmpty() || shape.contains(0) || processes == 1) {
      return Stream.of(Cuts.none(processes));
    } else if (program.entries() != null
        && program.space() instanceof Program.Cells(TreeRef tree, NodeLayout node)) {
      int[] starts =
          IntStream.of(trees.get(tree.id()).cuts())
              .map(slab -> slab * TreeRows.below(node))
              .toArray();
      return Stream.of(new Cuts(TreeRows.position(node), starts));
    }
    List<CellUses.Use> heaviestFirst =
        uses.all().stream().sorted(Comparator.comparingDouble(use -> -weight(use))).toList();
    Stream<Integer> axes =
        heaviestFirst.stream()
            .flatMap(
                use -> {
                  List<Integer> own = uses.survey.axesOf(use.row());
                  return own.stream().filter(axis -> own.size() == 1 || moves(use, axis));
                });
    Stream<Cuts> followers =
        axes.distinct()
            .filter(axis -> shape.get(axis) > 1)
            .flatMap(axis -> along(axis, heaviestFirst).stream());
    return Stream.concat(followers, Stream.of(even(evenAxis())));
  }

  /** An access that sweeps the rows in no order that can be seen still does best with even cuts. */
  private Optional<Cuts> along(int axis, List<CellUses.Use> heaviestFirst) {
    return heaviestFirst.stream()
        .filter(use -> moves(use, axis))
        .findFirst()
        .map(use -> following(use, axis))
        .or(
            () ->
                shape.get(axis) >= FEWEST * processes ? Optional.of(even(axis)) : Optional.empty());
  }

  private Cuts even(int axis) {
    return new Cuts(axis, SplitTree.evenCuts(shape.get(axis), processes));
  }

  /** Rows that are written elsewhere have to go there and back. */
  private double weight(CellUses.Use use) {
    Storage tree = trees.get(use.tree()).storage;
    NodeLayout node = tree.layout().nodes().get(use.place().node().id());
    return tree.capacity(node) * (double) Math.max(node.cellBytes(), 1) * (use.changes() ? 2 : 1);
  }

  /** Whether the two halves of an axis reach different rows, in order. */
  private boolean moves(CellUses.Use use, int axis) {
    int size = shape.get(axis);
    RowSet first = reaches.of(use, axis, 0, size / 2);
    RowSet second = reaches.of(use, axis, size / 2, size);
    return !first.isEmpty()
        && !second.isEmpty()
        && first.start() < second.start()
        && first.within(second).size() * 4 <= second.size();
  }

  /**
   * Each process starts at the iteration from which an access reaches only its home or later ones.
   */
  private Cuts following(CellUses.Use use, int axis) {
    SplitTree tree = trees.get(use.tree());
    int size = shape.get(axis);
    int[] starts = new int[processes + 1];
    starts[processes] = size;
    for (int p = 1; p < processes; p++) {
      long row = (long) tree.cuts()[p] * tree.rows.perSlab();
      int low = starts[p - 1];
      for (int high = size; low < high; ) {
        int middle = (low + high) >>> 1;
        RowSet rest = reaches.of(use, axis, middle, size);
        boolean isPast = rest.isEmpty() || rest.start() >= row;
        low = isPast ? low : middle + 1;
        high = isPast ? middle : high;
      }
      starts[p] = low;
    }
    return new Cuts(axis, starts);
  }

  private int evenAxis() {
    return IntStream.range(0, shape.size())
        .filter(axis -> shape.get(axis) >= FEWEST * processes)
        .findFirst()
        .orElse(shape.indexOf(Collections.max(shape)));
  }
}
