package dev.weft.internal.runtime.mpi;

import dev.weft.internal.analysis.LaunchSpans;
import dev.weft.internal.analysis.Span;
import dev.weft.internal.lower.spmd.CellUses;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rows that slices of one launch can reach. */
final class Reaches {
  final LaunchSpans spans;

  private final List<SplitTree> trees;

  /** The slice that was last asked about, which has the spans that are known so far. */
  private List<Integer> bounds = List.of();

  private LaunchSpans.@Nullable Slice slice;

  Reaches(LaunchSpans spans, List<SplitTree> trees) {
    this.spans = spans;
    this.trees = trees;
  }

  /**
   * Those of the iterations from one up to another on an axis. For -1, iteration zero stands for
   * all.
   */
  RowSet of(CellUses.Use use, int axis, int from, int to) {
    if (from >= to || spans.shape().contains(0)) {
      return RowSet.NONE;
    }
    if (slice == null || !bounds.equals(List.of(axis, from, to))) {
      bounds = List.of(axis, from, to);
      slice = spans.slice(axis, new Span(from, to - 1L));
    }
    SplitTree tree = trees.get(use.tree());
    RowSet[] rows = {RowSet.NONE};
    slice.reach(
        use.instruction(),
        use.position(),
        span ->
            rows[0] = rows[0].plus(tree.rowsOf(use.place().node(), span.low(), span.high() + 1)));
    return rows[0];
  }

  /** By tree, those of some uses together. */
  Map<Integer, RowSet> of(Collection<CellUses.Use> uses, int axis, int from, int to) {
    Map<Integer, RowSet> rows = new TreeMap<>();
    uses.forEach(use -> rows.merge(use.tree(), of(use, axis, from, to), RowSet::plus));
    return rows;
  }
}
