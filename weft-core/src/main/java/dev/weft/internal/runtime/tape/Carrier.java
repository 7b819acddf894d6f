package dev.weft.internal.runtime.tape;

import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.transform.autodiff.Bulk;
import dev.weft.internal.transform.autodiff.Derived;
import dev.weft.internal.transform.autodiff.Parts;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/**
 * Carries the tangents that are open round a tape through all that the tape does, which gives
 * second derivatives. To those tangents, the tape's trees are trees like the user's, and its
 * replays are launches like the user's. An adjoint runs as one program with its own tangent.
 */
final class Carrier {
  final Recording tangents;

  Carrier(Recording tangents) {
    this.tangents = tangents;
  }

  /** A tree's contents no longer matter. */
  void forget(Tree tree) {
    tangents.freeing(tree);
  }

  private BitSet varying(Tree tree) {
    Track track = tangents.known(tree);
    return track == null ? new BitSet() : (BitSet) track.varying.clone();
  }

  private Tree tangent(Tree tree) {
    return tangents.derivatives.of(tangents.track(tree));
  }

  /** Follows a bulk operation. A copy's target has no tangents yet, or those of its source. */
  void ran(Bulk kind, Tree source, Tree target, BitSet parts) {
    BitSet moved = Track.common(varying(source), parts);
    if (!moved.isEmpty() && (kind == Bulk.COPY || kind == Bulk.ADD || kind == Bulk.ZERO)) {
      var _ = tangents.store.run(kind, tangent(source), tangent(target), moved);
      tangents.track(target).varying.or(moved);
    }
  }

  void deactivated(Tree tree, int node) {
    Track track = tangents.known(tree);
    if (track != null) {
      tangents.derivatives.deactivate(track, node);
      track.varying.andNot(Parts.below(track.layout, track.layout.nodes().get(node)));
    }
  }

  /** A program, and what finds its trees. */
  record Bound(LazyProgram code, Function<Derived.Use, Tree> trees) {}

  /**
   * What to run in the place of a plan's adjoint.
   *
   * @param trees the adjoint's, by number
   * @param constant whether the values that the launch read count as having no tangents
   */
  Bound dual(HintedKernel.Plan plan, List<Tree> trees, boolean constant) {
    List<BitSet> varying = new ArrayList<>();
    for (Derived.Use use : plan.derivative.derived.uses()) {
      boolean cut =
          use.role() == Derived.Role.STACK
              || (use.role() == Derived.Role.VALUE && (constant || tangents.isConstant()));
      varying.add(cut ? new BitSet() : varying(trees.get(use.ref().id())));
    }
    HintedKernel.Dual dual = plan.dual(varying);
    for (int t = 0; t < trees.size(); t++) {
      tangents.track(trees.get(t)).varying.or(dual.feeds().get(t));
    }
    return new Bound(
        dual.code(),
        use ->
            use.role() == Derived.Role.VALUE
                ? trees.get(use.tree())
                : tangent(trees.get(use.tree())));
  }
}
