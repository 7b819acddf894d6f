package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.layout.TreeLayout;
import java.util.Arrays;

/**
 * A tree cut into <em>rows</em> along the first axis of its top node, as finely as any node divides
 * that axis. A <em>slab</em> is the rows of one coordinate of the top node. A tree whose top node
 * has no axis, or is a list, is one row.
 */
public final class TreeRows {
  final Storage storage;

  /** The axis number, or -1. */
  private final int axis;

  private final int slabs;
  private final int perSlab;

  /** By node, how many of its cells lie along one slab. */
  private final int[] below;

  /**
   * What a walk asks of a node at each of its containers.
   *
   * @param digit which of its own digits is on the axis, or -1
   * @param linksBelow whether its cells hold links; and the next, masks
   */
  record Shape(Level level, int digit, boolean linksBelow, boolean masksBelow) {
    static Shape of(NodeLayout node) {
      Level level = node.path().getLast();
      return new Shape(
          level,
          level.digits().stream().map(Level.Digit::position).toList().indexOf(position(node)),
          node.children().stream().anyMatch(NodeLayout::hasLinks),
          node.children().stream()
              .anyMatch(child -> child.kind() == NodeKind.BITMASKED || of(child).masksBelow));
    }
  }

  /** By node. */
  final Shape[] shapes;

  public TreeRows(Storage storage) {
    this.storage = storage;
    TreeLayout layout = storage.layout();
    axis = axis(layout.top());
    slabs = axis < 0 ? 1 : storage.topSize(0);
    below = layout.nodes().stream().mapToInt(TreeRows::below).toArray();
    shapes = layout.nodes().stream().map(Shape::of).toArray(Shape[]::new);
    perSlab = Arrays.stream(below).max().orElseThrow();
  }

  private static int axis(NodeLayout top) {
    return (top.rank() == 0 || top.kind() == NodeKind.DYNAMIC) ? -1 : top.indexAxes()[0];
  }

  /** The position in a node's index that says which row a cell is in; -1 if there is one row. */
  public static int position(NodeLayout node) {
    Level top = node.path().getFirst();
    return axis(top.node()) < 0 ? -1 : top.digits().getFirst().position();
  }

  /** How many of a node's cells lie along one slab. */
  public static int below(NodeLayout node) {
    return position(node) < 0 ? 1 : node.path().getFirst().digits().getFirst().below();
  }

  int axis() {
    return axis;
  }

  public int slabs() {
    return slabs;
  }

  public int perSlab() {
    return perSlab;
  }

  public int count() {
    return slabs * perSlab;
  }

  /** The first row of a node's cells at a coordinate. */
  public int firstRow(NodeLayout node, long coordinate) {
    return (int) (coordinate * perSlab / below[node.id()]);
  }

  /** The row after the last of the cells before a coordinate. */
  public int endRow(NodeLayout node, long coordinate) {
    return (int) Math.ceilDiv(coordinate * perSlab, below[node.id()]);
  }

  /** The first coordinate of a node's cells in a row. */
  public int firstCell(NodeLayout node, long row) {
    return (int) (row * below[node.id()] / perSlab);
  }

  /** The coordinate after the last of the cells before a row. */
  public int endCell(NodeLayout node, long row) {
    return (int) Math.ceilDiv(row * below[node.id()], perSlab);
  }

  /** About how many bytes of the top container some slabs take. */
  public long topBytes(long some) {
    return slabs == 0 ? 0 : (long) ((double) storage.topBytes() * (double) some / slabs);
  }

  /** Whether only the slabs that are in use take memory. */
  public boolean isMapped() {
    return storage instanceof NativeStorage own && own.pages() != null;
  }

  /** Says that some slabs are about to be used. */
  public void expect(int from, int to) {
    if (storage instanceof NativeStorage own && own.pages() instanceof Pages pages) {
      forEachRun(from, to, (at, bytes) -> pages.expect(own.base() + at, own.base() + at + bytes));
    }
  }

  /** Frees what it can of some slabs, which then hold anything. */
  public void discard(int from, int to) {
    if (storage.layout().pools() > 0) {
      RowTransfer.clear(this, from * perSlab, to * perSlab);
    }
    if (storage instanceof NativeStorage own && own.pages() instanceof Pages pages) {
      forEachRun(from, to, (at, bytes) -> pages.discard(own.base() + at, own.base() + at + bytes));
    }
  }

  private void forEachRun(int from, int to, Touched.Visitor visitor) {
    NodeLayout top = storage.layout().top();
    long each = slabs == 0 ? 0 : storage.cells(top) / slabs;
    long start = storage.layout().topOffset();
    if (top.kind() == NodeKind.POINTER) {
      visitor.visit(start + 8L * from * each, 8L * (to - from) * each);
    } else if (top.cellBits() != 0) {
      long first = Math.ceilDiv(from * each * top.cellBits(), 8);
      visitor.visit(start + first, to * each * top.cellBits() / 8 - first);
    } else {
      forEachRun(top, start, from * each, to * each, visitor);
    }
  }

  /** Visits the bytes of some consecutive cells of a container, a plane at a time. */
  void forEachRun(NodeLayout node, long container, long from, long to, Touched.Visitor visitor) {
    if (!node.isPlanar()) {
      visitor.visit(container + from * node.cellBytes(), (to - from) * node.cellBytes());
      return;
    }
    for (Slot slot : node.fields().getFirst().slots()) {
      if (slot.offset() == slot.planeOffset()) {
        long plane = NodeLayout.planeCells(storage.cells(node)) * slot.planeOffset();
        visitor.visit(
            container + plane + from * slot.planeBytes(), (to - from) * slot.planeBytes());
      }
    }
  }
}
