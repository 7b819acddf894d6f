package dev.weft.internal.runtime.mpi;

import dev.weft.internal.storage.tree.RowTransfer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One round in which each process gets, from their owners, the rows that it needs and lacks. */
final class Fetch {
  private final World world;
  private final Map<SplitTree, RowSet[]> missing;
  private final Supplier<World.Answers> meeting;
  private @Nullable Throwable failure;

  /** Sends what this process owns. */
  Fetch(World world, Map<SplitTree, RowSet[]> missing) {
    this.world = world;
    this.missing = missing;
    missing.forEach(
        (tree, rows) -> {
          tree.expect(rows);
          for (int peer = 0; peer < world.size; peer++) {
            RowSet mine = rows[peer].within(tree.owned(world.rank));
            if (!mine.isEmpty()) {
              copy(tree, mine, world.exchange.to(peer), false);
            }
            if (!rows[world.rank].within(tree.owned(peer)).isEmpty()) {
              world.exchange.expect(peer);
            }
          }
        });
    world.exchange.start();
    meeting = world.convene(failure == null ? 0 : 1, 0);
  }

  private void copy(SplitTree tree, RowSet rows, Parcel parcel, boolean inward) {
    try {
      rows.forEach((from, to) -> RowTransfer.copy(tree.rows, from, to, parcel, inward));
    } catch (RuntimeException | OutOfMemoryError e) {
      failure = e;
    }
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

  /** Whether {@link #finish} may find memory exhausted, or the user's closed. */
  boolean mayFail() {
    return missing.keySet().stream().anyMatch(tree -> tree.hasPools() || tree.isReplicated());
  }

  /** The rows of a tree that this process is waiting for. */
  RowSet awaited(SplitTree tree) {
    RowSet[] rows = missing.get(tree);
    return rows == null ? RowSet.NONE : rows[world.rank];
  }

  /** If it throws, it does so on every process, and no row has become valid. */
  void finish() {
    boolean allSent = Arrays.stream(meeting.get().flags()).allMatch(failed -> failed == 0);
    world.exchange.finish(
        (parcel, peer) ->
            missing.forEach(
                (tree, rows) -> {
                  if (allSent && failure == null) {
                    copy(tree, rows[world.rank].within(tree.owned(peer)), parcel, true);
                  }
                }));
    if (!allSent || mayFail()) {
      world.agree(failure);
    } else if (failure != null) {
      throw world.failAlone(failure);
    }
    missing.forEach(SplitTree::received);
  }
}
