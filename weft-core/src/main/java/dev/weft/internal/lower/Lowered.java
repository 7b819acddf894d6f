package dev.weft.internal.lower;

import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Slot;
import java.util.List;

/**
 * A kernel that follows the {@link dev.weft.internal.ir.Abi}.
 *
 * @param scatters the adds that the host may send to shadows
 * @param notes what was decided about each kind of access, for people
 */
public record Lowered(Function kernel, List<Scatter> scatters, List<String> notes) {
  /**
   * Slots of one node that a launch only adds to.
   *
   * @param scattered whether any add goes to a cell that depends on the iteration
   * @param addsPerIteration roughly how many scalars an iteration adds
   */
  public record Scatter(
      TreeRef tree, NodeLayout node, List<Slot> slots, boolean scattered, int addsPerIteration) {}

  public Lowered with(Function changed) {
    return new Lowered(changed, scatters, notes);
  }
}
