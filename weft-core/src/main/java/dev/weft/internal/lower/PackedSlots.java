package dev.weft.internal.lower;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import dev.weft.internal.storage.tree.Bits;
import dev.weft.internal.storage.tree.Walker;
import java.util.List;

/**
 * Builds the accesses to the packed slots of one cell. Where every cell starts on a byte, they are
 * plain loads, and writes that fill whole bytes are plain stores.
 */
final class PackedSlots {
  private final Walker walker;
  private final Builder b;
  private final Walker.Cell cell;
  private final NodeLayout node;

  PackedSlots(Walker walker, Walker.Cell cell) {
    this.walker = walker;
    this.b = walker.b;
    this.cell = cell;
    this.node = cell.node();
  }

  Value read(Slot slot, Op.Order order) {
    if (order == Op.Order.ATOMIC) {
      return update(slot, Bits.GET, Value.i32(0), Value.i32(0));
    }
    int width = slot.packedBits();
    long size = Math.min(node.bitAlignment(), slot.offset() % 32 + width <= 32 ? 32 : 64);
    int shift = (int) (slot.offset() % size);
    if (size < 8 || shift + width > size) {
      return b.value(new Op.LoadBits(slot.scalar(), width, order), walker.base, bit(slot));
    }
    var load =
        new Op.Load(Scalar.integer(size), 1, (slot.offset() - shift) / 8, order, Op.ANY_SPACE);
    Value word = b.value(load, walker.base, position());
    Value bits =
        b.cast(
            slot.scalar(), b.shiftRight(widen(size > 32 ? Scalar.I64 : Scalar.I32, word), shift));
    return b.and(bits, bits.like(-1L >>> -width));
  }

  /** Writes as many of some slots as lie side by side in 64 bits, and returns how many that is. */
  int write(List<Slot> slots, List<Value> values) {
    Slot first = slots.getFirst();
    int width = 0;
    int count = 0;
    for (Slot slot : slots) {
      if (!slot.isPacked()
          || slot.offset() != first.offset() + width
          || width + slot.packedBits() > 64) {
        break;
      }
      width += slot.packedBits();
      count++;
    }
    Scalar word = width <= 32 ? Scalar.I32 : Scalar.I64;
    Value bits = widen(word, values.getFirst());
    for (int s = 1; s < count; s++) {
      bits =
          b.or(
              bits,
              b.mul(widen(word, values.get(s)), 1L << (slots.get(s).offset() - first.offset())));
    }
    if (node.bitAlignment() >= 8 && first.offset() % 8 == 0 && width % 8 == 0) {
      storeBytes(first.offset(), width, bits);
    } else {
      b.effect(new Op.StoreBits(width), walker.base, bit(first), bits);
    }
    return count;
  }

  private void storeBytes(long offset, int width, Value bits) {
    for (int done = 0, size; done < width; done += size) {
      size =
          (int)
              Long.lowestOneBit(
                  (offset + done) | node.bitAlignment() | Integer.highestOneBit(width - done));
      b.effect(
          new Op.Store((offset + done) / 8, Op.Order.PLAIN, Op.ANY_SPACE, -1),
          walker.base,
          position(),
          b.cast(Scalar.integer(size), b.shiftRight(bits, done)));
    }
  }

  /** As {@link Bits#update}. */
  Value update(Slot slot, int how, Value operand, Value expected) {
    return b.cast(
        slot.scalar(),
        walker.pooling.updateBits(
            walker,
            bit(slot),
            node,
            slot,
            how,
            widen(Scalar.I64, operand),
            widen(Scalar.I64, expected)));
  }

  /** That of a cell that starts on a byte. */
  private Value position() {
    return b.add(cell.position(b), b.mul(cell.number(), node.cellBits() / 8));
  }

  /** A slot's distance in bits from the base. */
  private Value bit(Slot slot) {
    return b.add(
        b.add(b.mul(cell.position(b), 8), b.mul(cell.number(), node.cellBits())), slot.offset());
  }

  private Value widen(Scalar to, Value bits) {
    return b.convert(Op.Conversion.UNSIGNED, to, bits);
  }
}
