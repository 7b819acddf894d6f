package dev.weft.internal.runtime.gpu;

import dev.weft.internal.storage.layout.Struct;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A buffer that launches reuse. It counts as no tree's memory. */
final class Workspace {
  private final Gpu gpu;
  private final String purpose;
  private Gpu.@Nullable Buffer buffer;
  private long bytes;

  Workspace(Gpu gpu, String purpose) {
    this.gpu = gpu;
    this.purpose = purpose;
  }

  long bytes() {
    return bytes;
  }

  Gpu.Buffer buffer() {
    return Objects.requireNonNull(buffer);
  }

  /** Replaces the buffer with a zeroed one. If that throws, the old one is still there. */
  void resize(long wanted) {
    Gpu.Buffer made = gpu.allocate(Struct.align(wanted, 8));
    if (made == null) {
      throw new IllegalStateException(
          String.format(Locale.ROOT, "Out of device memory for %s of %,d bytes", purpose, wanted));
    }
    free();
    buffer = made;
    bytes = wanted;
  }

  void free() {
    if (buffer != null) {
      gpu.free(buffer);
      buffer = null;
      bytes = 0;
    }
  }
}
