package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Walks what is active in a tree, in an order that depends on nothing but what is active. */
final class Containers {
  /** Receives a position and the index, in the walked node's terms, at which its cells start. */
  interface Visitor {
    void visit(long position, int[] index);
  }

  final Storage storage;
  private final Level[] path;

  /** For each depth, the index at which its container starts; and last, that of a cell. */
  private final int[][] starts;

  /** For each depth, the size, position and weight of each digit, the fastest first. */
  private final int[][] digits;

  private final int depth;
  private final boolean ofCells;
  private final Visitor visitor;
  private int at;

  /** While it only finds the top node's cells: the number and the position of each. */
  private LongStream.@Nullable Builder found;

  /**
   * Visits each active cell of the node at a depth of a node's path, or else each of its containers
   * that lies in an active cell.
   */
  Containers(Storage storage, NodeLayout node, int depth, boolean ofCells, Visitor visitor) {
    this.storage = storage;
    this.depth = depth;
    this.ofCells = ofCells;
    this.visitor = visitor;
    path = node.path().toArray(new Level[0]);
    starts = new int[path.length + 1][node.rank()];
    digits = new int[path.length][];
    for (int d = 0; d < path.length; d++) {
      List<Level.Digit> own = path[d].digits();
      digits[d] = new int[3 * own.size()];
      for (int n = 0; n < own.size(); n++) {
        int slot = 3 * (own.size() - 1 - n);
        digits[d][slot] = storage.size(path[d], n);
        digits[d][slot + 1] = own.get(n).position();
        digits[d][slot + 2] = own.get(n).below();
      }
    }
  }

  /** Visits each container of a node that lies in an active cell. */
  static void of(Storage storage, NodeLayout node, Visitor visitor) {
    new Containers(storage, node, node.path().size() - 1, false, visitor).walkAll();
  }

  void walkAll() {
    walk(storage.layout().topOffset());
  }

  /**
   * The active cells of the top node, for {@link #walkSome}; null if a walk cannot be cut there.
   */
  long @Nullable [] topCells() {
    if ((depth == 0 && !ofCells) || path[0].node().kind() == NodeKind.HASH) {
      return null;
    }
    LongStream.Builder cells = LongStream.builder();
    found = cells;
    walkAll();
    found = null;
    return cells.build().toArray();
  }

  /** Walks one of some equal parts of the top node's cells. */
  void walkSome(long[] topCells, int part, int parts) {
    long count = topCells.length / 2;
    for (int n = (int) (count * part / parts); n < count * (part + 1) / parts; n++) {
      enter(topCells[2 * n], topCells[2 * n + 1]);
    }
  }

  private void walk(long container) {
    if (at == depth && !ofCells) {
      visitor.visit(container, starts[at]);
    } else {
      NodeStorage.of(path[at].node()).forEachCell(this, path[at], container);
    }
  }

  /** Goes into the cell that has a key, at a position. */
  void enter(int[] key, long position) {
    int[] index = inner();
    for (int d = 0; d < key.length; d++) {
      Level.Digit digit = path[at].digits().get(d);
      index[digit.position()] += key[d] * digit.below();
    }
    descend(position);
  }

  /** Goes into the cell that has a number, at a position. */
  void enter(long cell, long position) {
    if (found != null) {
      found.add(cell).add(position);
      return;
    }
    int[] index = inner();
    int[] own = digits[at];
    for (int d = 0; d < own.length; d += 3) {
      long rest = d + 3 == own.length ? 0 : cell / own[d];
      index[own[d + 1]] += (int) (cell - rest * own[d]) * own[d + 2];
      cell = rest;
    }
    descend(position);
  }

  private int[] inner() {
    int[] index = starts[at + 1];
    for (int axis = 0; axis < index.length; axis++) {
      index[axis] = starts[at][axis];
    }
    return index;
  }

  private void descend(long cell) {
    if (at == depth) {
      visitor.visit(cell, starts[at + 1]);
    } else {
      at++;
      walk(cell + path[at].node().offset());
      at--;
    }
  }
}
