package dev.weft.internal.storage.tree;

import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.List;

/**
 * What a kind of node does with its containers: how a cell is found, how the active ones are
 * listed, and how they are removed. Each is given twice, side by side: as the host does it now, and
 * as code for a kernel on any device.
 */
sealed interface NodeStorage permits DenseNode, BitmaskedNode, LinkedNode, DynamicNode {
  static NodeStorage of(NodeLayout node) {
    return switch (node.kind()) {
      case DENSE -> DenseNode.KIND;
      case BITMASKED -> BitmaskedNode.KIND;
      case POINTER -> PointerNode.KIND;
      case HASH -> HashNode.KIND;
      case DYNAMIC -> DynamicNode.KIND;
    };
  }

  /** Takes 64 cells of a container, from a first, with a bit for each active one. */
  interface MaskVisitor {
    void visit(long first, long mask);
  }

  /** Moves a cursor to the cell of an index. */
  void find(Cursor cursor, Level level, long container, int[] index, boolean activating);

  Walker.Cell find(
      Walker walker, Level level, Value container, List<Value> index, boolean activating);

  /** Takes a walk into each active cell, in an order that depends only on which those are. */
  void forEachCell(Containers walk, Level level, long container);

  /** The same for a node that {@link Traversal.Mode#MASKED} covers. */
  default void forEachMask(Storage storage, NodeLayout node, long container, MaskVisitor visitor) {
    throw new IllegalStateException(node + " has no masks");
  }

  /** Deactivates the active cell at a position, or empties a list. It allocates nothing. */
  void remove(Storage storage, Level level, long container, int[] index, long cell);

  /** Builds the same, for a cell that may be inactive. */
  void remove(Deactivation removal, NodeLayout node, Value container, List<Value> index);

  /** Recycles everything that a container links to. It leaves the container itself as it is. */
  void release(Storage storage, NodeLayout node, long container);

  /** Zeroes a container whose links have been released. */
  default void zero(Storage storage, NodeLayout node, long container) {
    storage.zero(container, node.containerBytes(storage.cells(node)));
  }

  /** Builds the dropping of all that a container links to, and its zeroing. */
  void clear(Deactivation removal, NodeLayout node, Value container);
}
