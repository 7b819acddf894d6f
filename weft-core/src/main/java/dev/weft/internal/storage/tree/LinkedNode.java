package dev.weft.internal.storage.tree;

import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import java.util.List;

/**
 * A kind of node whose cells are blocks of a pool, each behind a link that is zero while it is
 * inactive.
 */
sealed interface LinkedNode extends NodeStorage permits PointerNode, HashNode {
  /** Builds the link to the cell of an index. */
  Value link(Walker walker, Level level, Value container, List<Value> index);

  /** The same, but it gives the cell a block first; zero if memory is exhausted. */
  Value allocate(Walker walker, Level level, Value container, List<Value> index);

  @Override
  default Walker.Cell find(
      Walker walker, Level level, Value container, List<Value> index, boolean activating) {
    Value found = link(walker, level, container, index);
    Value link =
        activating
            ? walker.orAllocate(found, () -> allocate(walker, level, container, index))
            : found;
    return new Walker.Cell(level.node(), link, Value.i64(0), walker.b.nonZero(link), Value.TRUE);
  }
}
