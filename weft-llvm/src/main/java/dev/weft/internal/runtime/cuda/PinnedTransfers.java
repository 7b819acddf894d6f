package dev.weft.internal.runtime.cuda;

import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.ObjLongConsumer;

/**
 * Copies between the host and the card, through two halves of a page-locked buffer. The card's copy
 * engine reads and writes that by itself, so an upload need not wait for queued kernels, and the
 * host works on one half while the card does on the other. All of it runs in the card's context.
 */
final class PinnedTransfers {
  private static final int HALF_BYTES = 2 << 20;

  private final Cuda cuda;
  private final long stream;
  private final long buffer;

  /** If the system will lock no more pages, ordinary ones serve, more slowly. */
  private final boolean pinned;

  /** The half that is being filled. Nothing on the stream uses the other. */
  private long half;

  private long filled;

  PinnedTransfers(Cuda cuda, long stream) {
    this.cuda = cuda;
    this.stream = stream;
    try (Arena arena = Arena.ofConfined()) {
      long out = arena.allocate(ValueLayout.JAVA_LONG).address();
      pinned = cuda.attempt("cuMemHostAlloc", out, 2 * HALF_BYTES, 0) == Cuda.SUCCESS;
      buffer = pinned ? Raw.get(out) : Libc.calloc(2, HALF_BYTES);
    }
    if (buffer == 0) {
      throw new IllegalStateException(
          "Out of host memory for the buffer through which CUDA copies");
    }
    half = buffer;
  }

  private long otherHalf() {
    return half == buffer ? buffer + HALF_BYTES : buffer;
  }

  void upload(MemorySegment from, long to) {
    for (long done = 0; done < from.byteSize(); done += HALF_BYTES) {
      long bytes = Math.min(from.byteSize() - done, HALF_BYTES);
      boolean fits = filled + bytes <= HALF_BYTES;
      long through = fits ? half + filled : otherHalf();
      MemorySegment.copy(from, done, Raw.ALL, through, bytes);
      if (!fits) {
        await();
        half = through;
      }
      cuda.call("cuMemcpyHtoDAsync_v2", to + done, through, bytes, stream);
      filled += bytes;
    }
  }

  /** Waits for all that is on the stream. */
  void download(long from, MemorySegment to) {
    request(from, to.byteSize());
    for (long done = 0; done < to.byteSize(); done += HALF_BYTES) {
      await();
      half = otherHalf();
      request(from + done + HALF_BYTES, to.byteSize() - done - HALF_BYTES);
      MemorySegment.copy(Raw.ALL, half, to, done, Math.min(to.byteSize() - done, HALF_BYTES));
    }
  }

  /** Has the card copy as much of what is left as fits to the other half. */
  private void request(long from, long left) {
    if (left > 0) {
      cuda.call("cuMemcpyDtoHAsync_v2", otherHalf(), from, Math.min(left, HALF_BYTES), stream);
    }
  }

  private void await() {
    cuda.call("cuStreamSynchronize", stream);
    filled = 0;
  }

  /** Frees the buffer, given a way to call a function of the driver's once the stream is idle. */
  void free(ObjLongConsumer<String> afterStream) {
    if (pinned) {
      afterStream.accept("cuMemFreeHost", buffer);
    } else {
      // The driver has finished with pageable memory when a copy returns.
      Libc.free(buffer);
    }
  }
}
