package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.tree.Libc;

/** Native memory that is reused from launch to launch. It shares no cache line with anything. */
final class Buffer {
  private long allocation;
  private long capacity = -1;

  /** How often its address has changed. */
  int moves;

  /** The address of at least this many bytes. Growing loses the contents. */
  long reserve(long bytes) {
    if (bytes > capacity) {
      free();
      allocation = Libc.calloc(1, bytes + 192);
      if (allocation == 0) {
        throw new IllegalStateException(
            "Out of memory for %,d bytes that a launch needs".formatted(bytes));
      }
      capacity = bytes;
      moves++;
    }
    return (allocation + 64) & -64;
  }

  void free() {
    Libc.free(allocation);
    allocation = 0;
    capacity = -1;
  }
}
