package dev.weft.internal.storage.tree;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.List;

/** A container is its cells, which are active whenever it is. */
enum DenseNode implements NodeStorage {
  KIND;

  @Override
  public void find(Cursor cursor, Level level, long container, int[] index, boolean activating) {
    cursor.moveTo(container, cursor.storage.number(level, index), true);
  }

  @Override
  public Walker.Cell find(
      Walker walker, Level level, Value container, List<Value> index, boolean activating) {
    return Walker.Cell.at(level.node(), container, walker.number(level, index));
  }

  @Override
  public void forEachCell(Containers walk, Level level, long container) {
    for (long cell = 0; cell < walk.storage.cells(level.node()); cell++) {
      walk.enter(cell, container + cell * level.node().cellBytes());
    }
  }

  @Override
  public void remove(Storage storage, Level level, long container, int[] index, long cell) {
    throw cannotRemove();
  }

  @Override
  public void remove(Deactivation removal, NodeLayout node, Value container, List<Value> index) {
    throw cannotRemove();
  }

  private static IllegalStateException cannotRemove() {
    return new IllegalStateException("A dense cell cannot be deactivated");
  }

  @Override
  public void release(Storage storage, NodeLayout node, long container) {
    for (long cell = 0; cell < storage.cells(node); cell++) {
      Recycling.release(storage, node, container + cell * node.cellBytes());
    }
  }

  /** A bitmasked container's mask, which follows its cells, is cleared first. */
  @Override
  public void clear(Deactivation removal, NodeLayout node, Value container) {
    Builder b = removal.b;
    long masks = node.cells() * node.cellBytes();
    removal.zero(b.add(container, masks), Value.i64(node.containerBytes(node.cells()) - masks));
    removal.walker.pooling.fence(removal.walker);
    if (node.children().stream().anyMatch(Deactivation::isSparse)) {
      b.count(
          Value.i32(0),
          Value.i32((int) node.cells()),
          cell ->
              removal.clearCell(node, b.add(container, b.mul(b.index(cell), node.cellBytes()))));
    } else {
      removal.zero(container, Value.i64(masks));
    }
  }
}
