package dev.weft.internal.ir;

import dev.weft.internal.layout.NodeLayout;
import java.util.List;

/**
 * A kernel before lowering: one iteration, whose parameters are its index counted from zero.
 *
 * @param localBytes the size of one iteration's local arrays
 */
public record Program(Function iteration, Space space, int localBytes) {
  /** What the iterations range over. */
  public sealed interface Space {}

  /** A single iteration, on one thread. */
  public record Once() implements Space {}

  /** A box whose sizes are these arguments. */
  public record Box(List<Integer> sizeArguments) implements Space {}

  /** The active cells of a node. */
  public record Cells(TreeRef tree, NodeLayout node) implements Space {}

  public Program with(Function changed) {
    return new Program(changed, space, localBytes);
  }
}
