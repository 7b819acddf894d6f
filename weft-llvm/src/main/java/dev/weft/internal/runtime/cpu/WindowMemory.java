package dev.weft.internal.runtime.cpu;

import java.util.ArrayList;
import java.util.List;

/**
 * The memory behind the sliding buffers of all a device's schedules, which run one at a time.
 * Schedules have addresses written into them, so what has been outgrown stays.
 */
final class WindowMemory {
  private final List<Buffer> buffers = new ArrayList<>();
  private long capacity = -1;
  private long address;

  /** The address of at least this many bytes, which last until {@link #free}. */
  long reserve(long bytes) {
    if (bytes > capacity) {
      var buffer = new Buffer();
      address = buffer.reserve(bytes + bytes / 2);
      capacity = bytes + bytes / 2;
      buffers.add(buffer);
    }
    return address;
  }

  void free() {
    buffers.forEach(Buffer::free);
    buffers.clear();
    capacity = -1;
  }
}
