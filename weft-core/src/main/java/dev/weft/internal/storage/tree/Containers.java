package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.List;

/** Walks what is active in a tree, in an order that depends on nothing but what is active. */
final class Containers {
  /** Receives a position and the index, in the walked node's terms, at which its cells start. */
  interface Visitor {
    void visit(long position, int[] index);
  }

  final Storage storage;
  private final List<Level> path;
  private final int[] index;
  private final int depth;
  private final boolean ofCells;
  private final Visitor visitor;

  private Containers(
      Storage storage, NodeLayout node, int depth, boolean ofCells, Visitor visitor) {
    this.storage = storage;
    this.path = node.path();
    this.index = new int[node.rank()];
    this.depth = depth;
    this.ofCells = ofCells;
    this.visitor = visitor;
  }

  /** Visits each container of a node that lies in an active cell. */
  static void of(Storage storage, NodeLayout node, Visitor visitor) {
    new Containers(storage, node, node.path().size() - 1, false, visitor)
        .walk(0, storage.layout().topOffset());
  }

  /** Visits each active cell of the node at a depth of a node's path. */
  static void cells(Storage storage, NodeLayout node, int depth, Visitor visitor) {
    new Containers(storage, node, depth, true, visitor).walk(0, storage.layout().topOffset());
  }

  private void walk(int at, long container) {
    if (at == depth && !ofCells) {
      visitor.visit(container, index);
      return;
    }
    NodeStorage.of(path.get(at).node()).forEachCell(this, path.get(at), container);
  }

  /** Goes into the cell that has a key, at a position. */
  void enter(Level level, int[] key, long position) {
    shift(level, key, 1);
    descend(level, position);
    shift(level, key, -1);
  }

  private void shift(Level level, int[] key, int sign) {
    for (int d = 0; d < key.length; d++) {
      Level.Digit digit = level.digits().get(d);
      index[digit.position()] += sign * key[d] * digit.below();
    }
  }

  /** Goes into the cell that has a number, at a position. */
  void enter(Level level, long cell, long position) {
    move(storage, level, cell, index, 1);
    descend(level, position);
    move(storage, level, cell, index, -1);
  }

  private void descend(Level level, long cell) {
    int at = level.node().path().size() - 1;
    if (at == depth) {
      visitor.visit(cell, index);
    } else {
      walk(at + 1, cell + path.get(at + 1).node().offset());
    }
  }

  /**
   * Adds to an index, or takes from it, the coordinates of a level's cell. Returns what is left of
   * the number, which belongs to the levels above.
   */
  static long move(Storage storage, Level level, long number, int[] index, int sign) {
    for (int d = level.digits().size() - 1; d >= 0; d--) {
      Level.Digit digit = level.digits().get(d);
      int size = storage.size(level, d);
      index[digit.position()] += sign * (int) (number % size) * digit.below();
      number /= size;
    }
    return number;
  }
}
