package dev.weft.internal.storage.tree;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Those that use the allocation of a tree whose memory has been lent: the tree, and each loan. The
 * last to finish frees it. A loan ends on any thread, perhaps after the device has been closed, so
 * this takes no lock and knows nothing of the device.
 */
final class Loans {
  private final Runnable free;
  private final AtomicLong users = new AtomicLong(1);

  Loans(Runnable free) {
    this.free = free;
  }

  /** Some of the memory, for as long as an arena lasts. */
  MemorySegment lend(MemorySegment memory, Arena arena) {
    users.incrementAndGet();
    // An arena that refuses a segment may or may not have run its cleanup.
    var ended = new AtomicBoolean();
    Runnable end =
        () -> {
          if (!ended.getAndSet(true)) {
            finish();
          }
        };
    try {
      return memory.reinterpret(arena, _ -> end.run());
    } catch (RuntimeException closed) {
      end.run();
      throw closed;
    }
  }

  void finish() {
    if (users.decrementAndGet() == 0) {
      free.run();
    }
  }
}
