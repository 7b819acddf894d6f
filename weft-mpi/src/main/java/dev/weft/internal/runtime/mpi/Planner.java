package dev.weft.internal.runtime.mpi;

import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.spmd.CellUses;
import dev.weft.internal.lower.spmd.ProcessProgram;
import dev.weft.internal.lower.spmd.SplitSums;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Plan} of one launch. Every process finds the same, but for its interior. */
final class Planner {
  /** A smaller share is over before splitting it in three could pay. */
  private static final long WORTH_OVERLAP = 1 << 16;

  private static final int WIDEST_EDGE = 64;

  private final CellUses uses;
  private final List<SplitTree> trees;
  private final Reaches reaches;
  private final List<CellUses.Use> changes;
  private final int size;
  private final int rank;
  private final long worthOverlap;

  Planner(CellUses uses, long[] words, List<SplitTree> trees, Forest forest) {
    this.uses = uses;
    this.trees = trees;
    reaches = new Reaches(uses.survey.spans(words), trees);
    changes = uses.changes();
    size = forest.world.size;
    rank = forest.world.rank;
    worthOverlap = forest.thresholds.eager() ? 0 : WORTH_OVERLAP;
  }

  /**
   * The plan in which each process also runs some iterations on either side of its own, if no slab
   * is contested.
   */
  Plan plan(int margin) {
    CellUses.Hindrance first = overlappingWraps();
    Iterator<Partitions.Cuts> ways = new Partitions(reaches, trees, size).of(uses).iterator();
    for (boolean tries = first == null; tries && ways.hasNext(); ) {
      Partitions.Cuts cuts = ways.next();
      Map<Integer, RowSet[]> writes = slabs(rows(changes, cuts.axis(), cuts.starts(), ends(cuts)));
      BitSet contested = contested(writes);
      CellUses.Hindrance hindrance = cuts.axis() < 0 ? null : uses.hindrance(contested);
      if (hindrance == null) {
        return plan(cuts, writes, contested, contested.isEmpty() ? margin : 0, whyNoAxis(cuts));
      }
      first = first != null ? first : hindrance;
    }
    Partitions.Cuts none = Partitions.Cuts.none(size);
    return plan(none, slabs(rows(changes, -1, none.starts(), ends(none))), new BitSet(), 0, first);
  }

  private CellUses.@Nullable Hindrance whyNoAxis(Partitions.Cuts cuts) {
    if (cuts.axis() >= 0 || size == 1 || reaches.spans.shape().contains(0)) {
      return null;
    }
    return new CellUses.Hindrance(
        uses.all().stream().mapToInt(use -> use.place().site()).findFirst().orElse(-1),
        reaches.spans.shape().isEmpty()
            ? "it has one iteration"
            : "it loops over a tree whose top node cannot be split");
  }

  private CellUses.@Nullable Hindrance overlappingWraps() {
    for (CellUses.Use change : changes) {
      for (SplitTree other : trees) {
        if (size > 1 && overlap(trees.get(change.tree()), other)) {
          return new CellUses.Hindrance(
              change.place().site(), "it changes memory that two fields wrap");
        }
      }
    }
    return null;
  }

  static boolean overlap(SplitTree one, SplitTree other) {
    return !one.equals(other)
        && one.storage.wrapped() instanceof MemorySegment first
        && other.storage.wrapped() instanceof MemorySegment second
        && first.asOverlappingSlice(second).isPresent();
  }

  private int[] ends(Partitions.Cuts cuts) {
    return Arrays.copyOfRange(cuts.starts(), 1, size + 1);
  }

  /** By tree and process. */
  private Map<Integer, RowSet[]> rows(
      Collection<CellUses.Use> some, int axis, int[] from, int[] to) {
    Map<Integer, RowSet[]> rows = new TreeMap<>();
    for (int p = 0; p < size; p++) {
      int process = p;
      reaches
          .of(some, axis, from[p], to[p])
          .forEach(
              (tree, own) ->
                  rows.computeIfAbsent(tree, _ -> RowSet.NONE.times(size))[process] = own);
    }
    return rows;
  }

  private Map<Integer, RowSet[]> slabs(Map<Integer, RowSet[]> rows) {
    rows.forEach((tree, sets) -> Arrays.setAll(sets, p -> trees.get(tree).slabsOf(sets[p])));
    return rows;
  }

  private static BitSet contested(Map<Integer, RowSet[]> writes) {
    var contested = new BitSet();
    writes.forEach(
        (tree, sets) ->
            contested.set(
                tree,
                Arrays.stream(sets).mapToLong(RowSet::size).sum() > RowSet.union(sets).size()));
    return contested;
  }

  private Plan plan(
      Partitions.Cuts cuts,
      Map<Integer, RowSet[]> writes,
      BitSet contested,
      int margin,
      CellUses.@Nullable Hindrance unsplit) {
    int axis = cuts.axis();
    int[] starts = cuts.starts();
    int[] from = new int[size];
    int[] to = new int[size];
    for (int p = 0; p < size; p++) {
      int more = (axis < 0 || starts[p] == starts[p + 1]) ? 0 : margin;
      from[p] = Math.max(starts[p] - more, 0);
      to[p] = (int) Math.min((long) starts[p + 1] + more, starts[size]);
    }
    var large = new BitSet();
    var cleared = new BitSet();
    contested.stream()
        .forEach(
            tree -> {
              RowSet all = RowSet.union(Objects.requireNonNull(writes.get(tree)));
              writes.put(
                  tree,
                  Arrays.stream(trees.get(tree).homes()).map(all::within).toArray(RowSet[]::new));
              cleared.set(tree, trees.get(tree).isCleared);
              large.set(tree, SplitSums.isLarge(trees.get(tree).storage));
            });
    Map<Integer, RowSet[]> needs = new TreeMap<>(writes);
    Map<CellUses.Use, RowSet[]> probed = new LinkedHashMap<>();
    List<CellUses.Use> direct = new ArrayList<>();
    for (CellUses.Use use : uses.all()) {
      if ((axis >= 0 || uses.program.space() instanceof Program.Once)
          && isWorthAProbe(use, axis, from, to)) {
        probed.put(use, rows(List.of(use), axis, from, to).get(use.tree()));
      } else if (use.looks() || margin > 0) {
        direct.add(use);
      }
    }
    rows(direct, axis, from, to).forEach((tree, rows) -> needs.merge(tree, rows, RowSet::unions));
    if (uses.program.entries() != null
        && uses.program.space() instanceof Program.Cells(TreeRef tree, _)) {
      SplitTree looped = trees.get(tree.id());
      RowSet[] listed = axis >= 0 ? looped.homes() : RowSet.NONE.times(size);
      listed[0] = axis >= 0 ? listed[0] : looped.all();
      needs.merge(tree.id(), listed, RowSet::unions);
    }
    boolean overlaps =
        axis >= 0 && contested.isEmpty() && probed.isEmpty() && uses.program.entries() == null;
    return new Plan(
        new ProcessProgram.Form(axis, contested, large, cleared),
        from,
        to,
        needs,
        probed,
        writes,
        margin == 0 ? Map.of() : copies(axis, from, to, starts[size]),
        unsplit,
        reaches.spans.passesChecks(),
        overlaps ? interior(axis, from[rank], to[rank], starts[size]) : null);
  }

  /** Whether a read might reach any row of a large tree, and iterations differ in which. */
  private boolean isWorthAProbe(CellUses.Use use, int axis, int[] from, int[] to) {
    SplitTree tree = trees.get(use.tree());
    return !use.changes()
        && use.position() >= 0
        && !tree.isSmall()
        && !tree.isReplicated()
        && (uses.survey.dependsOnData(use.row()) || !uses.survey.axesOf(use.row()).isEmpty())
        && IntStream.range(0, size)
            .anyMatch(p -> reaches.of(use, axis, from[p], to[p]).size() > 0.9 * tree.rows.count());
  }

  /** A process has the true values of the rows that only its own iterations write. */
  private Map<Integer, RowSet[]> copies(int axis, int[] from, int[] to, int end) {
    int[] ends = new int[size];
    Arrays.fill(ends, end);
    Map<Integer, RowSet[]> own = rows(changes, axis, from, to);
    for (Map<Integer, RowSet[]> others :
        List.of(
            slabs(rows(changes, axis, new int[size], from)),
            slabs(rows(changes, axis, to, ends)))) {
      own.forEach(
          (tree, sets) ->
              Arrays.setAll(sets, p -> sets[p].minus(Objects.requireNonNull(others.get(tree))[p])));
    }
    return own;
  }

  private Plan.@Nullable Interior interior(int axis, int from, int to, int end) {
    double cells =
        reaches.spans.shape().stream().mapToDouble(each -> each).reduce(1, (a, b) -> a * b);
    for (int edge = 1; edge <= WIDEST_EDGE && 4 * edge < to - from; edge *= 2) {
      int first = from == 0 ? 0 : from + edge;
      int last = to == end ? end : to - edge;
      Map<Integer, RowSet> rows = reaches.of(uses.all(), axis, first, last);
      // What lies farther from home than this is no halo, and is usually valid already.
      boolean isInside =
          rows.entrySet().stream()
              .map(each -> each.getValue().minus(trees.get(each.getKey()).home(rank)).size())
              .allMatch(outside -> outside == 0 || outside > 2 * WIDEST_EDGE);
      if (isInside && cells / size >= (double) worthOverlap) {
        return new Plan.Interior(first, last, rows);
      }
    }
    return null;
  }
}
