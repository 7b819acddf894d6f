package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.Abilities;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.pipeline.Dump;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A GPU as its API offers it. Operations take effect in order, each seeing all that those before it
 * did, and only {@link #read} waits. One thread calls it at a time, but not always the same one.
 *
 * <p>Any method but {@link #free} and {@link #close} throws {@link Lost} once the device is.
 */
public interface Gpu extends AutoCloseable {
  /** Memory on the device. */
  interface Buffer {
    long bytes();

    /** What a kernel adds an offset to: zero on a device without pointers. */
    long address();
  }

  /** A kernel that is ready to run. */
  interface Code {
    /**
     * Queues it.
     *
     * @param arguments as {@link GridKernel#arguments} orders them; it may change them
     * @param buffers as {@link GridKernel#buffers} orders them
     */
    void dispatch(long[] arguments, List<Buffer> buffers, Groups groups);

    /** Unloads it, after the dispatches so far. */
    void free();
  }

  /** How many groups a dispatch has. */
  sealed interface Groups {}

  /** So many. */
  record Direct(int count) implements Groups {}

  /** As many as three 32-bit numbers in a buffer say, the last two of which are one. */
  record Indirect(Buffer buffer, long offset) implements Groups {}

  /** The device has failed, and everything in its memory is gone. */
  final class Lost extends IllegalStateException {
    public Lost(String cause) {
      super(
          "The GPU was lost ("
              + cause
              + "), and its fields with it. A driver resets a GPU whose"
              + " kernel runs for some seconds. Close this device and open another.");
    }
  }

  Abilities abilities();

  /** The most bytes that trees should take, or zero if they lie in the host's memory. */
  long memory();

  /** How many bytes of trees a kernel can use at once, however they are divided. */
  default long surelyBound() {
    return Long.MAX_VALUE;
  }

  /** A zeroed buffer of a multiple of eight bytes, or null if there is no room. */
  @Nullable Buffer allocate(long bytes);

  void free(Buffer buffer);

  /**
   * The segment may be reused at once. Offsets and sizes, here and below, are multiples of four.
   */
  void write(Buffer buffer, long offset, MemorySegment from);

  void read(Buffer buffer, long offset, MemorySegment to);

  void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes);

  /**
   * Compiles a kernel, whose code lasts until it is freed or this is closed.
   *
   * @throws dev.weft.KernelCompileException if it is past a limit of the device
   */
  Code compile(GridKernel kernel, Dump dump);

  /** Frees everything, buffers included. */
  @Override
  void close();
}
