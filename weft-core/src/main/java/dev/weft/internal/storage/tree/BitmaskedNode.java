package dev.weft.internal.storage.tree;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;

/** A container is its cells and then a little-endian mask, with a bit for each. */
enum BitmaskedNode implements NodeStorage {
  KIND;

  @Override
  public void find(Cursor cursor, Level level, long container, int[] index, boolean activating) {
    Storage storage = cursor.storage;
    long number = storage.number(level, index);
    long word = maskWord(storage, level.node(), container, number);
    long mask = storage.read(word, Scalar.I64);
    if (activating && (mask >>> number & 1) == 0) {
      storage.write(word, Scalar.I64, mask | 1L << number);
      storage.noteChange();
    }
    cursor.moveTo(container, number, activating || (mask >>> number & 1) != 0);
  }

  @Override
  public Walker.Cell find(
      Walker walker, Level level, Value container, List<Value> index, boolean activating) {
    Builder b = walker.b;
    Value word = maskWord(walker, level, container, index);
    Value bit = maskBit(walker, level, index);
    Value active = b.nonZero(b.and(walker.load(Scalar.I32, word), bit));
    Runnable activate =
        () -> {
          b.effect(new Op.Atomic(Op.Binary.OR, 0), walker.base, word, bit);
          walker.pooling.noteChange(walker);
        };
    if (activating) {
      b.when(b.not(active), activate);
      walker.confirmLater(activate);
    }
    return new Walker.Cell(
        level.node(),
        container,
        walker.number(level, index),
        activating ? Value.TRUE : active,
        Value.TRUE);
  }

  /** As {@code find}, in a form in which the cells of a row share one access to the mask. */
  static Walker.Cell numbered(
      Walker walker, NodeLayout node, Value container, Value number, boolean activating) {
    Builder b = walker.b;
    Value bit = b.add(b.mul(b.add(container, node.maskOffset(node.cells())), 8), number);
    Value active = walker.loadBit(bit);
    if (activating) {
      b.when(
          b.not(active),
          () -> {
            b.effect(new Op.StoreBits(1), walker.base, bit, Value.i32(1));
            walker.pooling.noteChange(walker);
          });
    }
    return new Walker.Cell(node, container, number, activating ? Value.TRUE : active, Value.TRUE);
  }

  private static long maskWord(Storage storage, NodeLayout node, long container, long cell) {
    return container + node.maskOffset(storage.cells(node)) + (cell >>> 6) * 8;
  }

  /** The position of the 32 bits of a mask that hold a cell's. */
  private static Value maskWord(Walker walker, Level level, Value container, List<Value> index) {
    Builder b = walker.b;
    Value bytes = b.mul(walker.cells(level), level.node().cellBytes());
    Value masks = b.and(b.add(bytes, 7), Value.i64(-8));
    return b.add(
        b.add(container, masks),
        b.mul(b.index(b.shiftRight(walker.smallNumber(level, index), 5)), 4));
  }

  private static Value maskBit(Walker walker, Level level, List<Value> index) {
    return walker.b.binary(Op.Binary.SHIFT_LEFT, Value.i32(1), walker.smallNumber(level, index));
  }

  @Override
  public void forEachCell(Containers walk, Level level, long container) {
    forEachMask(
        walk.storage,
        level.node(),
        container,
        (first, mask) -> {
          for (; mask != 0; mask &= mask - 1) {
            long cell = first + Long.numberOfTrailingZeros(mask);
            walk.enter(cell, container + cell * level.node().cellBytes());
          }
        });
  }

  @Override
  public void forEachMask(Storage storage, NodeLayout node, long container, MaskVisitor visitor) {
    WordScan.forEachNonZero(
        storage,
        maskWord(storage, node, container, 0),
        Math.ceilDiv(storage.cells(node), 64),
        (word, mask) -> visitor.visit(64 * word, mask));
  }

  @Override
  public void remove(Storage storage, Level level, long container, int[] index, long cell) {
    long own = storage.number(level, index);
    long word = maskWord(storage, level.node(), container, own);
    storage.write(word, Scalar.I64, storage.read(word, Scalar.I64) & ~(1L << own));
    Recycling.release(storage, level.node(), cell);
    storage.zero(cell, level.node().cellBytes());
  }

  @Override
  public void remove(Deactivation removal, NodeLayout node, Value container, List<Value> index) {
    Builder b = removal.b;
    Walker walker = removal.walker;
    Level level = node.path().getLast();
    Walker.Cell cell = walker.cell(node, index, node.path().size() - 1, false);
    b.when(
        cell.active(),
        () -> {
          Value others = b.not(maskBit(walker, level, index));
          b.effect(
              new Op.Atomic(Op.Binary.AND, 0),
              walker.base,
              maskWord(walker, level, container, index),
              others);
          walker.pooling.noteChange(walker);
          walker.pooling.fence(walker);
          removal.clearCell(node, cell.position(b));
        });
  }

  @Override
  public void release(Storage storage, NodeLayout node, long container) {
    DenseNode.KIND.release(storage, node, container);
  }

  /** It passes over what is zero already. */
  @Override
  public void zero(Storage storage, NodeLayout node, long container) {
    for (long first = 0; first < storage.cells(node); first += 64) {
      long word = maskWord(storage, node, container, first);
      long mask = storage.read(word, Scalar.I64);
      if (mask != 0) {
        int low = Long.numberOfTrailingZeros(mask);
        int high = 64 - Long.numberOfLeadingZeros(mask);
        storage.zero(container + (first + low) * node.cellBytes(), (high - low) * node.cellBytes());
        storage.write(word, Scalar.I64, 0);
      }
    }
  }

  @Override
  public void clear(Deactivation removal, NodeLayout node, Value container) {
    DenseNode.KIND.clear(removal, node, container);
  }
}
