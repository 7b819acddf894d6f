package dev.weft.internal.runtime.shader;

import dev.weft.internal.runtime.gpu.Gpu;
import java.util.List;

/**
 * A buffer that has an allocation for each window through which shaders see it, so that a driver's
 * limit on one allocation is none on a tree. All windows but the last are full.
 */
record WindowedBuffer(List<Gpu.Buffer> windows, long windowBytes, long bytes)
    implements Gpu.Buffer {
  /** Takes bytes that lie in one window. */
  interface Stretch {
    /** The offset is in the window, and {@code done} bytes have come before. */
    void visit(Gpu.Buffer window, long offset, long done, long bytes);
  }

  @Override
  public long address() {
    return 0;
  }

  Gpu.Buffer windowAt(long offset) {
    return windows.get((int) (offset / windowBytes));
  }

  /** Cuts a range where it passes from one window to the next. */
  void forEachStretch(long offset, long length, Stretch action) {
    for (long done = 0; done < length; ) {
      long inWindow = (offset + done) % windowBytes;
      long part = Math.min(length - done, windowBytes - inWindow);
      action.visit(windowAt(offset + done), inWindow, done, part);
      done += part;
    }
  }
}
