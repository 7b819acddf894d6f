package dev.weft.internal.storage.tree;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Scans links and masks. It copies them out in bulk, which is quick even before the JIT has seen
 * it.
 */
final class WordScan {
  private static final int BATCH = 1024;

  /** Receives a word and its number. */
  interface Visitor {
    void visit(long number, long word);
  }

  private WordScan() {}

  static void forEachNonZero(Storage storage, long position, long count, Visitor visitor) {
    long[] batch = new long[(int) Math.min(count, BATCH)];
    for (long first = 0; first < count; first += BATCH) {
      int length = (int) Math.min(count - first, BATCH);
      MemorySegment.copy(
          storage.view(position + 8 * first, 8L * length, false),
          ValueLayout.JAVA_LONG_UNALIGNED,
          0,
          batch,
          0,
          length);
      for (int w = 0; w < length; w++) {
        if (batch[w] != 0) {
          visitor.visit(first + w, batch[w]);
        }
      }
    }
  }
}
