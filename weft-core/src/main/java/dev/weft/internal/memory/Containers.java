package dev.weft.internal.memory;

import dev.weft.internal.layout.Level;
import dev.weft.internal.layout.NodeLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Walks what is active in a tree, in an order that depends on nothing but what is active. */
final class Containers {
  /** Receives a position and the index, in the walked node's terms, at which its cells start. */
  interface Visitor {
    void visit(long position, int[] index);
  }

  private final Storage storage;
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
    NodeLayout node = path.get(at).node();

    long cells = storage.cells(node);
    switch (node.kind()) {
      case DENSE -> {
        for (long cell = 0; cell < cells; cell++) {
          enter(at, cell, container + cell * node.cellBytes());
        }
      }
      case BITMASKED ->
          Words.forEachNonZero(
              storage,
              container + node.maskOffset(cells),
              Math.ceilDiv(cells, 64),
              (word, mask) -> {
                for (; mask != 0; mask &= mask - 1) {
                  long cell = 64 * word + Long.numberOfTrailingZeros(mask);
                  enter(at, cell, container + cell * node.cellBytes());
                }
              });
      case POINTER ->
          Words.forEachNonZero(
              storage, container, cells, (cell, word) -> enter(at, cell, storage.decode(word)));
      case HASH -> walkTable(at, container);
      case DYNAMIC -> throw new IllegalStateException("A list's cells are not walked one by one");
    }
  }

  /** Where keys lie in a table depends on how threads raced, so they are sorted. */
  private void walkTable(int at, long container) {
    Level level = path.get(at);
    Map<int[], Long> links = new TreeMap<>(Arrays::compare);
    storage.forEachKey(level.node(), container, links::put);
    links.forEach(
        (key, link) -> {
          shift(level, key, 1);
          descend(at, link);
          shift(level, key, -1);
        });
  }

  private void shift(Level level, int[] key, int sign) {
    for (int d = 0; d < key.length; d++) {
      Level.Digit digit = level.digits().get(d);
      index[digit.position()] += sign * key[d] * digit.below();
    }
  }

  private void enter(int at, long cell, long position) {
    move(storage, path.get(at), cell, index, 1);
    descend(at, position);
    move(storage, path.get(at), cell, index, -1);
  }

  private void descend(int at, long cell) {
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
