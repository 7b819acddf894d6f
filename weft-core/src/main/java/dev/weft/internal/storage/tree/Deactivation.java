package dev.weft.internal.storage.tree;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.List;

/**
 * Builds the deactivation of a cell or a list. What lies in the cell is zeroed at once. What it
 * links to is dropped, to be recycled after the launch.
 */
public final class Deactivation {
  final Walker walker;
  final Builder b;

  public Deactivation(Walker walker) {
    this.walker = walker;
    this.b = walker.b;
  }

  public void deactivate(NodeLayout node, List<Value> index) {
    NodeStorage.of(node)
        .remove(this, node, walker.container(node, index, node.path().size() - 1, false), index);
  }

  /**
   * Links are never simply zeroed: one that a racing write has just made would leak. And masks go
   * before their cells, or such a write could leave a value in an inactive one.
   */
  void clearCell(NodeLayout node, Value cell) {
    long cleared = 0;
    for (NodeLayout child : node.children()) {
      if (isSparse(child)) {
        zero(b.add(cell, cleared), Value.i64(child.offset() - cleared));
        NodeStorage.of(child).clear(this, child, b.add(cell, child.offset()));
        cleared = child.offset() + child.containerBytes(child.cells());
      }
    }
    zero(b.add(cell, cleared), Value.i64(node.cellBytes() - cleared));
  }

  static boolean isSparse(NodeLayout node) {
    return node.kind() != NodeKind.DENSE
        || node.children().stream().anyMatch(Deactivation::isSparse);
  }

  void drop(Value link, Value pool) {
    walker.pooling.drop(walker, pool, link);
  }

  void zero(Value position, Value bytes) {
    if (!bytes.is(0)) {
      walker.pooling.zero(walker, position, bytes);
    }
  }
}
