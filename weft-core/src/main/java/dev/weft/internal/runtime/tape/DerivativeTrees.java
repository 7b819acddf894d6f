package dev.weft.internal.runtime.tape;

import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.transform.autodiff.Bulk;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The adjoints or tangents of the user's trees. A tree has none until one may be nonzero. */
final class DerivativeTrees {
  /** A stack is kept below this many words, by running the iterations in batches. */
  private static final long STACK_WORDS = 16 << 20;

  /** Fewer iterations than this would leave vectors and threads idle. */
  private static final int LEAST_BATCH = 256;

  final Store store;

  /** What adjoints take an infinite slope to be. See {@link Cancellation}. */
  float steepness = Float.POSITIVE_INFINITY;

  /** Whether any adjoint that has run depends on that. */
  boolean steep;

  /** The parts whose gradients this pass keeps as of their last writes, and where it puts them. */
  Map<Track, BitSet> asked = Map.of();

  Map<Track, Tree> found = new LinkedHashMap<>();

  private final Map<Track, Tree> trees = new LinkedHashMap<>();
  private @Nullable Tree stack;

  DerivativeTrees(Store store) {
    this.store = store;
  }

  @Nullable Tree find(Track track) {
    return trees.get(track);
  }

  Tree of(Track track) {
    return trees.computeIfAbsent(track, _ -> store.zeros(track.layout, track.sizes));
  }

  void drop(Track track) {
    Tree tree = trees.remove(track);
    if (tree != null) {
      store.giveBack(tree);
    }
  }

  /** Deactivates every sparse cell of a tree's derivatives at or below a node. */
  void deactivate(Track track, int node) {
    Tree tree = find(track);
    if (tree != null) {
      store.deactivateAll(tree, node);
    }
  }

  void dropAll() {
    trees.values().forEach(store::giveBack);
    trees.clear();
  }

  /** Copies some parts of a tree's derivatives into zeros. */
  void copy(Track track, BitSet parts, Tree target) {
    Tree tree = find(track);
    if (tree != null) {
      var _ = store.run(Bulk.COPY, tree, target, parts);
    }
  }

  /**
   * Keeps some parts of a tree's gradients, as they are now, among those that this pass has found.
   */
  void keep(Track track, BitSet parts) {
    copy(track, parts, found.computeIfAbsent(track, _ -> store.zeros(track.layout, track.sizes)));
  }

  /** The same for all of a tree, whose gradients it takes away rather than copies. */
  void keepWhole(Track track) {
    found.put(track, of(track));
    trees.remove(track);
  }

  /** A log this deep, with all these rows or, if the launch can be split, with some. */
  Tree stack(int depth, int rows, boolean splits, boolean typed) {
    // A typed word takes four times the room, and has a tangent.
    long room = typed ? STACK_WORDS / 8 : STACK_WORDS;
    int wanted = splits ? (int) Math.min(rows, Math.max(room / depth, LEAST_BATCH)) : rows;
    Tree known = stack;
    if (known == null || known.topSizes()[0] < depth || known.topSizes()[1] < wanted) {
      if (known != null) {
        store.free(known);
      }
      stack = null;
      known = store.log(depth, wanted, typed);
      stack = known;
    }
    return known;
  }
}
