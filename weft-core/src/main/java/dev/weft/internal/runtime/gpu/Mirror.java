package dev.weft.internal.runtime.gpu;

import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.Locale;

/**
 * A buffer that can grow, with the host's copy of the pages that the host has used. Pages come when
 * they are needed, and changed ones go back before the device next uses the buffer.
 */
final class Mirror {
  private static final int PAGE = 16 << 10;

  /** A copy of more than this is not kept through launches. */
  private static final long KEPT_BYTES = 16 << 20;

  private final Gpu gpu;
  private final BitSet present = new BitSet();
  private final BitSet changed = new BitSet();
  private Gpu.Buffer buffer;
  private long bytes;
  private long copy;
  private int fetched;

  Mirror(Gpu gpu, Gpu.Buffer buffer, long bytes) {
    this.gpu = gpu;
    this.buffer = buffer;
    this.bytes = bytes;
  }

  long bytes() {
    return bytes;
  }

  /** The buffer, with the host's changes in it. */
  Gpu.Buffer forReading() {
    for (int first = changed.nextSetBit(0); first >= 0; first = changed.nextSetBit(first)) {
      int end = changed.nextClearBit(first);
      gpu.write(buffer, (long) first * PAGE, pages(first, end));
      changed.clear(first, end);
    }
    if (bytes > KEPT_BYTES) {
      forget();
    }
    return buffer;
  }

  /** The same, for a use that changes it. */
  Gpu.Buffer forWriting() {
    var _ = forReading();
    present.clear();
    fetched = 0;
    return buffer;
  }

  /** The host's address of some bytes. */
  long address(long offset, long length, boolean writing) {
    int first = (int) (offset / PAGE);
    int end = (int) Math.ceilDiv(offset + length, PAGE);
    for (int page = first; page < end; page++) {
      if (!present.get(page)) {
        fetch(page, end);
      }
    }
    if (writing) {
      changed.set(first, end);
    }
    return copy + offset;
  }

  /** Each read takes a quarter as much again as all before it, so a scan waits few times. */
  private void fetch(int first, int needed) {
    if (copy == 0) {
      copy = Libc.calloc(1, bytes);
      if (copy == 0) {
        throw new IllegalStateException(
            String.format(
                Locale.ROOT, "Out of host memory for a copy of a tree of %,d bytes", bytes));
      }
    }
    int next = present.nextSetBit(first);
    int end =
        Math.min(
            Math.max(needed, first + fetched / 4),
            next < 0 ? (int) Math.ceilDiv(bytes, PAGE) : next);
    gpu.read(buffer, (long) first * PAGE, pages(first, end));
    present.set(first, end);
    fetched += end - first;
  }

  private MemorySegment pages(int first, int end) {
    long offset = (long) first * PAGE;
    return Raw.ALL.asSlice(copy + offset, Math.min((long) end * PAGE, bytes) - offset);
  }

  /** Moves to a larger buffer, which ends in zeros, or says that there is no room. */
  boolean grow(long larger) {
    Gpu.Buffer made = gpu.allocate(larger);
    if (made != null) {
      gpu.copy(forWriting(), 0, made, 0, bytes);
      free();
      buffer = made;
      bytes = larger;
    }
    return made != null;
  }

  private void forget() {
    if (copy != 0) {
      Libc.free(copy);
      copy = 0;
      present.clear();
      fetched = 0;
    }
  }

  void free() {
    forget();
    gpu.free(buffer);
  }
}
