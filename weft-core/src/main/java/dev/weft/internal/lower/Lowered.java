package dev.weft.internal.lower;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import java.util.List;
import java.util.Set;

/**
 * A kernel that follows the {@link dev.weft.internal.ir.Abi}.
 *
 * @param scatters the adds that the host may send to private copies
 * @param adds the strategies that are settled without the host
 * @param privateBases the arguments that are the bases of memory that no other base leads to
 */
public record Lowered(
    Function kernel,
    List<Scatter> scatters,
    Set<AddStrategy> adds,
    Nest nest,
    Set<Integer> privateBases) {
  /**
   * Slots of one node that a launch only adds to.
   *
   * @param addsPerIteration roughly how many scalars an iteration adds to cells that depend on it
   */
  public record Scatter(TreeRef tree, NodeLayout node, List<Slot> slots, int addsPerIteration) {}
}
