package dev.weft.internal.lower;

import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import java.util.List;
import java.util.function.Consumer;

/**
 * The box that an iteration is in, where the loop has entries.
 *
 * @param prefetch asks for the same cells, of a node beside the loop's, in a box that is coming up
 */
public record EntryBox(
    TreeRef tree,
    Traversal traversal,
    Value position,
    List<Value> start,
    Value number,
    List<Value> local,
    Consumer<NodeLayout> prefetch) {
  /** How far an entry's position is past the cell that holds its box. */
  static long pastParent(Traversal traversal) {
    return traversal.mode() == Traversal.Mode.MASKED ? traversal.node().offset() : 0;
  }
}
