package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.TreeLayout;

/**
 * A bit for each {@link #PIECE} of a large top container, which is set once a link there has been
 * given a block. Listing and clearing then cost what is active, and not the whole container.
 */
final class Touched {
  private static final int SHIFT = 9;
  private static final long PIECE = 1 << SHIFT;

  /** A smaller container is quick to scan. */
  private static final long SMALLEST = 64 << 10;

  /** Receives some bytes of a tree. */
  interface Visitor {
    void visit(long position, long bytes);
  }

  private Touched() {}

  /** The room for the marks of a tree whose top container ends at a position, in whole words. */
  static long bytes(TreeLayout layout, long end) {
    return (layout.top().kind() == NodeKind.POINTER && end >= SMALLEST)
        ? Math.ceilDiv(end, Long.SIZE * PIECE) * 8
        : 0;
  }

  /** A routine, for the link at {@code offset}. The marks follow the top container. */
  static void mark(long base, long offset) {
    long marks = Raw.get(base + Header.MARKS);
    if (offset >= 0 && offset < marks) {
      long piece = offset >>> SHIFT;
      long address = base + marks + (piece >>> 6) * 8;
      long word = Raw.acquire(address);
      while (((word >>> piece) & 1) == 0
          && !Raw.compareAndSet(address, word, word | (1L << piece))) {
        word = Raw.acquire(address);
      }
    }
  }

  /** Visits the parts of the top container that may hold links, in order. */
  static void forEach(NativeStorage storage, long marks, Visitor visitor) {
    long start = storage.layout().topOffset();
    long end = start + storage.topBytes();
    WordScan.forEachNonZero(
        storage,
        marks,
        bytes(storage.layout(), marks) / 8,
        (number, word) -> {
          while (word != 0) {
            long afterRun = word + Long.lowestOneBit(word);
            long first = Long.SIZE * number + Long.numberOfTrailingZeros(word);
            long last = Long.SIZE * number + Long.numberOfTrailingZeros(afterRun);
            long from = Math.max(first * PIECE, start);
            visitor.visit(from, Math.min(last * PIECE, end) - from);
            word &= afterRun;
          }
        });
  }
}
