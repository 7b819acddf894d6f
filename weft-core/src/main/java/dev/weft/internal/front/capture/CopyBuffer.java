package dev.weft.internal.front.capture;

import dev.weft.internal.storage.tree.Libc;
import java.util.ArrayList;
import java.util.List;

/**
 * Native memory for the copies of arrays, which is kept from launch to launch, since touching fresh
 * pages costs several times as much as copying. A launch may be nested in another.
 */
public final class CopyBuffer {
  /**
   * The buffer is given back after so many launches in a row that needed a quarter of it or less.
   */
  private static final int PATIENCE = 100;

  private static final int ALIGNMENT = 64;

  private final List<Long> overflow = new ArrayList<>();
  private long address;
  private long capacity;
  private long used;
  private int launches;
  private int oversized;
  private boolean closed;

  synchronized void enter() {
    launches++;
  }

  /** Memory with any contents, until the outermost launch leaves. */
  synchronized long allocate(long bytes) {
    long start = used;
    used += (bytes + ALIGNMENT) & -ALIGNMENT;
    if (used <= capacity) {
      return address + start;
    }
    long own = Libc.calloc(1, bytes + 1);
    if (own == 0) {
      throw new IllegalStateException(
          "Out of memory for a copy of a captured array of %,d bytes".formatted(bytes));
    }
    overflow.add(own);
    return own;
  }

  /** Frees the memory, once no launch uses it. */
  public synchronized void close() {
    closed = true;
    enter();
    leave();
  }

  synchronized void leave() {
    if (--launches > 0) {
      return;
    }
    overflow.forEach(Libc::free);
    overflow.clear();
    oversized = used <= capacity / 4 ? oversized + 1 : 0;
    if (closed || used > capacity || oversized >= PATIENCE) {
      Libc.free(address);
      address = closed ? 0 : Libc.calloc(1, used);
      capacity = address == 0 ? 0 : used;
    }
    used = 0;
  }
}
