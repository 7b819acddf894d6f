package dev.weft.internal.storage.tree;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;

/** A container is a link for each cell. */
enum PointerNode implements LinkedNode {
  KIND;

  @Override
  public void find(Cursor cursor, Level level, long container, int[] index, boolean activating) {
    long block =
        cursor.follow(
            container + 8 * cursor.storage.number(level, index),
            level.node().firstPool(),
            activating);
    cursor.moveTo(block, 0, block != 0);
  }

  @Override
  public Value link(Walker walker, Level level, Value container, List<Value> index) {
    return walker.pooling.link(walker, position(walker, level, container, index));
  }

  @Override
  public Value allocate(Walker walker, Level level, Value container, List<Value> index) {
    return walker.pooling.allocate(
        walker, Value.i32(level.node().firstPool()), position(walker, level, container, index));
  }

  /** The position of the link to a cell. */
  private static Value position(Walker walker, Level level, Value container, List<Value> index) {
    return walker.b.add(container, walker.b.mul(walker.number(level, index), 8));
  }

  @Override
  public void forEachCell(Containers walk, Level level, long container) {
    forEachLink(walk.storage, level.node(), container, (cell, link) -> walk.enter(cell, link));
  }

  private static void forEachLink(
      Storage storage, NodeLayout node, long container, WordScan.Visitor visitor) {
    storage.forEachLinked(
        node,
        container,
        (position, bytes) ->
            WordScan.forEachNonZero(
                storage,
                position,
                bytes / 8,
                (number, word) ->
                    visitor.visit((position - container) / 8 + number, storage.decode(word))));
  }

  @Override
  public void zero(Storage storage, NodeLayout node, long container) {
    storage.forEachLinked(node, container, storage::zero);
  }

  @Override
  public void remove(Storage storage, Level level, long container, int[] index, long cell) {
    storage.write(container + 8 * storage.number(level, index), Scalar.I64, 0);
    Recycling.releaseBlock(storage, level.node(), level.node().firstPool(), cell);
  }

  @Override
  public void remove(Deactivation removal, NodeLayout node, Value container, List<Value> index) {
    removal.drop(
        position(removal.walker, node.path().getLast(), container, index),
        Value.i32(node.firstPool()));
  }

  @Override
  public void release(Storage storage, NodeLayout node, long container) {
    forEachLink(
        storage,
        node,
        container,
        (_, link) -> Recycling.releaseBlock(storage, node, node.firstPool(), link));
  }

  @Override
  public void clear(Deactivation removal, NodeLayout node, Value container) {
    Builder b = removal.b;
    b.count(
        Value.i32(0),
        Value.i32((int) node.cells()),
        cell ->
            removal.drop(b.add(container, b.mul(b.index(cell), 8)), Value.i32(node.firstPool())));
  }
}
