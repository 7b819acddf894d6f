package dev.weft.internal.runtime.mpi;

import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.TreeRows;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** When and where to cut a sparse tree, so that each process has as many active cells. */
final class Balance {
  /** Counting the cells costs as much as a loop, so it grows rarer, down to once in so many. */
  private static final int LONGEST_REST = 64;

  /** Slabs move only if that takes this much off the busiest process. */
  private static final double WORTH_MOVING = 1.1;

  /** Each process reports its slabs in at most so many groups. */
  private static final int MOST_GROUPS = 512;

  private boolean changed;
  private boolean isUntouched = true;
  private int rest = 1;
  private int left;

  void changed() {
    changed = true;
    isUntouched = false;
  }

  /** Whether no cell has been active yet. */
  boolean isUntouched() {
    return isUntouched;
  }

  /** Counts a loop over the tree, and says whether it is time to look again. */
  boolean isDue() {
    return --left <= 0 && changed;
  }

  /** Better cuts for a tree, or null. It is part of a step. */
  int @Nullable [] cuts(SplitTree tree, World world) {
    var weights = new TreeMap<Integer, Long>();
    for (byte[] bytes : world.share(groups(tree, world.rank))) {
      for (var in = ByteBuffer.wrap(bytes); in.hasRemaining(); ) {
        weights.merge(in.getInt(), in.getLong(), Long::sum);
      }
    }
    int[] even = quantiles(weights, tree.rows.slabs(), world.size);
    boolean moves =
        (double) busiest(weights, tree.cuts()) > WORTH_MOVING * (double) busiest(weights, even);
    rest = moves ? rest : Math.min(2 * rest, LONGEST_REST);
    left = rest;
    changed = false;
    return moves ? even : null;
  }

  /** The first slab and the active cells of each group of the slabs that a process owns. */
  private static byte[] groups(SplitTree tree, int rank) {
    var cells = new TreeMap<Integer, Long>();
    for (NodeLayout node : tree.storage.layout().nodes()) {
      if (node.children().isEmpty() && !node.isAlwaysActive()) {
        countOwned(
            tree, node.traversal(), rank, (slab, count) -> cells.merge(slab, count, Long::sum));
      }
    }
    int each = Math.ceilDiv(cells.size(), MOST_GROUPS);
    var out = ByteBuffer.allocate(MOST_GROUPS * (Integer.BYTES + Long.BYTES));
    for (Iterator<Map.Entry<Integer, Long>> slabs = cells.entrySet().iterator();
        slabs.hasNext(); ) {
      Map.Entry<Integer, Long> first = slabs.next();
      long count = first.getValue();
      for (int more = 1; more < each && slabs.hasNext(); more++) {
        count += slabs.next().getValue();
      }
      out.putInt(first.getKey()).putLong(count);
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  /** Gives a slab and a count for each of some groups of the active cells that a process owns. */
  static void countOwned(
      SplitTree tree, Traversal cells, int rank, BiConsumer<Integer, Long> sink) {
    RowSet owned = tree.owned(rank);
    int below = TreeRows.below(cells.node());
    tree.storage
        .active(cells)
        .countAlong(
            TreeRows.position(cells.node()),
            (count, coordinate) -> {
              if (owned.contains(coordinate / below * tree.rows.perSlab())) {
                sink.accept(coordinate / below, count);
              }
            });
  }

  /** A group goes to the process in whose share its middle lies. */
  static int[] quantiles(NavigableMap<Integer, Long> weights, int slabs, int parts) {
    double total = weights.values().stream().mapToDouble(Long::doubleValue).sum();
    int[] cuts = new int[parts + 1];
    Arrays.fill(cuts, 1, parts + 1, slabs);
    double before = 0;
    int next = 1;
    for (Map.Entry<Integer, Long> group : weights.entrySet()) {
      while (next < parts && (before + (double) group.getValue() / 2) * parts > total * next) {
        cuts[next++] = group.getKey();
      }
      before += (double) group.getValue();
    }
    return cuts;
  }

  private static long busiest(NavigableMap<Integer, Long> weights, int[] cuts) {
    return IntStream.range(1, cuts.length)
        .mapToLong(
            p -> weights.subMap(cuts[p - 1], cuts[p]).values().stream().mapToLong(n -> n).sum())
        .max()
        .orElseThrow();
  }
}
