package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.NodeLayout;

/** Returns the memory of deactivated cells to their pools, between launches. */
final class Recycling {
  private Recycling() {}

  /** Recycles everything that a cell links to. It leaves the cell itself as it is. */
  static void release(Storage storage, NodeLayout node, long cell) {
    for (NodeLayout child : node.children()) {
      if (child.hasLinks()) {
        NodeStorage.of(child).release(storage, child, cell + child.offset());
      }
    }
  }

  /** Recycles a block that nothing links to any more, and all that it links to. */
  static void releaseBlock(Storage storage, NodeLayout node, int pool, long link) {
    if (link != 0) {
      release(storage, node, link);
      storage.recycle(pool, link);
    }
  }
}
