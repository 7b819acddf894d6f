package dev.weft.internal.lower;

import dev.weft.internal.analysis.Effects;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Builds a write so that, if others race with it, each scalar is left as one of them wrote it. As
 * in Java, one of 64 bits need not be.
 */
record Writes(Effects effects, int narrowestStore) {
  private enum Care {
    NONE,
    /** By a store that takes in no other part of a byte. */
    APART,
    ATOMIC
  }

  private Care care(FieldOp.Write write, Slot slot) {
    int width = slot.isPacked() ? slot.packedBits() : slot.scalar().bits();
    boolean oneStore = Integer.bitCount(width) == 1 && width >= narrowestStore;
    if (write.atomic()) {
      return Care.ATOMIC;
    } else if (width == 1
        || (oneStore && !slot.isPacked())
        || effects.isOwned(write.place().tree(), slot)) {
      return Care.NONE;
    }
    boolean aligned = (slot.offset() | write.place().node().bitAlignment()) % width == 0;
    return oneStore && aligned ? Care.APART : Care.ATOMIC;
  }

  void build(Slots cell, FieldOp.Write write, List<Value> values) {
    for (Care care : Care.values()) {
      List<Integer> chosen =
          IntStream.range(0, values.size())
              .filter(s -> care(write, write.slots().get(s)) == care)
              .boxed()
              .toList();
      cell.write(
          chosen.stream().map(write.slots()::get).toList(),
          chosen.stream().map(values::get).toList(),
          care == Care.ATOMIC ? Op.Order.ATOMIC : Op.Order.PLAIN);
    }
  }
}
