package dev.weft.internal.runtime.mpi;

import dev.weft.internal.storage.tree.RowTransfer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One round in which each process gets, from their owners, the rows that it needs and lacks. */
final class Fetch {
  private final World world;
  private final Map<SplitTree, RowSet[]> missing;
  private final Supplier<World.Answers> meeting;

  /** Sends what this process owns. All that could fail before that has been agreed. */
  Fetch(World world, Map<SplitTree, RowSet[]> missing) {
    this.world = world;
    this.missing = missing;
    missing.forEach(
        (tree, rows) -> {
          tree.expect(rows);
          for (int peer = 0; peer < world.size; peer++) {
            RowSet mine = rows[peer].within(tree.owned(world.rank));
            if (!mine.isEmpty()) {
              Parcel parcel = world.exchange.to(peer);
              mine.forEach((from, to) -> RowTransfer.copy(tree.rows, from, to, parcel, false));
            }
            if (!rows[world.rank].within(tree.owned(peer)).isEmpty()) {
              world.exchange.expect(peer);
            }
          }
        });
    world.exchange.start();
    meeting = world.convene(0, 0);
  }

  /** Those of some needs that are not met, for the trees that have any. */
  static Map<SplitTree, RowSet[]> missing(Map<SplitTree, RowSet[]> needs) {
    Map<SplitTree, RowSet[]> missing = new LinkedHashMap<>();
    needs.forEach(
        (tree, rows) -> {
          for (int p = 0; p < rows.length; p++) {
            RowSet lacking = rows[p].minus(tree.valid(p));
            if (!lacking.isEmpty()) {
              missing.computeIfAbsent(tree, _ -> RowSet.NONE.times(rows.length))[p] = lacking;
            }
          }
        });
    return missing;
  }

  /** Whether {@link #finish} may find that memory is exhausted. */
  boolean mayFail() {
    return missing.keySet().stream().anyMatch(SplitTree::hasPools);
  }

  /** The rows of a tree that this process is waiting for. */
  RowSet awaited(SplitTree tree) {
    RowSet[] rows = missing.get(tree);
    return rows == null ? RowSet.NONE : rows[world.rank];
  }

  /** If it throws, it does so on every process, and no row has become valid. */
  void finish() {
    var _ = meeting.get();
    @Nullable RuntimeException[] failure = {null};
    world.exchange.finish(
        (parcel, peer) -> {
          try {
            missing.forEach(
                (tree, rows) ->
                    rows[world.rank]
                        .within(tree.owned(peer))
                        .forEach(
                            (from, to) -> RowTransfer.copy(tree.rows, from, to, parcel, true)));
          } catch (RuntimeException e) {
            failure[0] = e;
          }
        });
    if (mayFail()) {
      world.agree(failure[0]);
    } else if (failure[0] instanceof RuntimeException lost) {
      throw lost;
    }
    missing.forEach(SplitTree::received);
  }
}
