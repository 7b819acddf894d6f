package dev.weft.internal.lower;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Level;
import dev.weft.internal.layout.NodeKind;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.layout.Segments;
import java.util.List;

/**
 * Builds the deactivation of a cell or a list. What lies in the cell is zeroed at once. What it
 * links to is dropped, to be recycled after the launch.
 */
final class Deactivation {
  private final Walker walker;
  private final Builder b;

  Deactivation(Walker walker) {
    this.walker = walker;
    this.b = walker.b;
  }

  void deactivate(NodeLayout node, List<Value> index) {
    int depth = node.path().size() - 1;
    Level level = node.path().getLast();
    Value container = walker.container(node, index, depth, false);
    switch (node.kind()) {
      case POINTER -> drop(walker.link(level, container, index), node.firstPool());
      case HASH -> walker.pooling.dropKey(walker, level, container, index);
      case DYNAMIC ->
          b.when(b.nonZero(walker.load(Scalar.I32, container)), () -> clearList(node, container));
      case BITMASKED -> {
        Walker.Cell cell = walker.cell(node, index, depth, false);
        b.when(
            cell.active(),
            () -> {
              Value others = b.not(walker.maskBit(level, index));
              b.effect(
                  new Op.Atomic(Op.Binary.AND, 0),
                  walker.base,
                  walker.maskWord(level, container, index),
                  others);
              walker.pooling.noteChange(walker);
              walker.pooling.fence(walker);
              clearCell(node, cell.position(b));
            });
      }
      case DENSE -> throw new IllegalStateException("A dense cell cannot be deactivated");
    }
  }

  /** A list keeps its first segment, since most lists are short and are soon filled again. */
  private void clearList(NodeLayout node, Value container) {
    Value length = b.value(new Op.Atomic(Op.Binary.AND, 0), walker.base, container, Value.i32(0));
    walker.pooling.fence(walker);
    Value first = walker.pooling.link(walker, b.add(container, Segments.LINKS));
    Value used = b.index(b.binary(Op.Binary.MIN, length, Value.i32(Segments.FIRST)));
    b.when(b.nonZero(first), () -> zero(first, b.mul(used, node.cellBytes())));

    walker.pooling.noteChange(walker);
    b.when(b.less(Value.i32(Segments.FIRST), length), () -> dropSegments(node, container, 1));
  }

  private void dropSegments(NodeLayout node, Value container, int first) {
    b.count(
        Value.i32(first),
        Value.i32(node.poolCount()),
        segment -> drop(walker.segmentLink(container, segment), b.add(segment, node.firstPool())));
  }

  /**
   * Links are never simply zeroed: one that a racing write has just made would leak. And masks go
   * before their cells, or such a write could leave a value in an inactive one.
   */
  private void clearCell(NodeLayout node, Value cell) {
    long cleared = 0;
    for (NodeLayout child : node.children()) {
      if (isSparse(child)) {
        zero(b.add(cell, cleared), Value.i64(child.offset() - cleared));
        clearContainer(child, b.add(cell, child.offset()));
        cleared = child.offset() + child.containerBytes(child.cells());
      }
    }
    zero(b.add(cell, cleared), Value.i64(node.cellBytes() - cleared));
  }

  private static boolean isSparse(NodeLayout node) {
    return node.kind() != NodeKind.DENSE
        || node.children().stream().anyMatch(Deactivation::isSparse);
  }

  private void clearContainer(NodeLayout node, Value container) {
    Value cells = Value.i32((int) node.cells());
    switch (node.kind()) {
      case DENSE, BITMASKED -> {
        long masks = node.cells() * node.cellBytes();
        zero(b.add(container, masks), Value.i64(node.containerBytes(node.cells()) - masks));
        walker.pooling.fence(walker);
        if (node.children().stream().anyMatch(Deactivation::isSparse)) {
          b.count(
              Value.i32(0),
              cells,
              cell -> clearCell(node, b.add(container, b.mul(b.index(cell), node.cellBytes()))));
        } else {
          zero(container, Value.i64(masks));
        }
      }
      case POINTER ->
          b.count(
              Value.i32(0),
              cells,
              cell -> drop(b.add(container, b.mul(b.index(cell), 8)), node.firstPool()));
      case HASH -> walker.pooling.dropTable(walker, node, container);
      case DYNAMIC -> {
        zero(container, Value.i64(Segments.LINKS));
        dropSegments(node, container, 0);
      }
    }
  }

  private void drop(Value link, int pool) {
    drop(link, Value.i32(pool));
  }

  private void drop(Value link, Value pool) {
    walker.pooling.drop(walker, pool, link);
  }

  private void zero(Value position, Value bytes) {
    if (!bytes.is(0)) {
      walker.pooling.zero(walker, position, bytes);
    }
  }
}
