package dev.weft.internal.storage.tree;

import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.List;

/** A container leads to a table of keys and links, which each device keeps in its own way. */
enum HashNode implements LinkedNode {
  KIND;

  @Override
  public void find(Cursor cursor, Level level, long container, int[] index, boolean activating) {
    long block = cursor.storage.find(level, container, index);
    if (block == 0 && activating) {
      block = cursor.got(cursor.storage.activate(level, container, index));
    }
    cursor.moveTo(block, 0, block != 0);
  }

  @Override
  public Value link(Walker walker, Level level, Value container, List<Value> index) {
    return walker.pooling.find(walker, level, container, index);
  }

  @Override
  public Value allocate(Walker walker, Level level, Value container, List<Value> index) {
    return walker.pooling.allocateKey(walker, level, container, index);
  }

  /** Where keys lie in a table depends on how threads raced, so they are sorted. */
  @Override
  public void forEachCell(Containers walk, Level level, long container) {
    var keys = new SortedKeys(level.digits().size());
    walk.storage.forEachKey(level.node(), container, keys);
    keys.forEach(walk::enter);
  }

  @Override
  public void remove(Storage storage, Level level, long container, int[] index, long cell) {
    storage.vacate(level, container, index);
    Recycling.releaseBlock(storage, level.node(), level.node().firstPool(), cell);
  }

  @Override
  public void remove(Deactivation removal, NodeLayout node, Value container, List<Value> index) {
    removal.walker.pooling.dropKey(removal.walker, node.path().getLast(), container, index);
  }

  @Override
  public void release(Storage storage, NodeLayout node, long container) {
    storage.forEachKey(
        node,
        container,
        (_, link) -> Recycling.releaseBlock(storage, node, node.firstPool(), link));
    storage.releaseTable(node, container);
  }

  @Override
  public void clear(Deactivation removal, NodeLayout node, Value container) {
    removal.walker.pooling.dropTable(removal.walker, node, container);
  }
}
