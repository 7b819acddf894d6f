package dev.weft.internal.runtime.cuda;

import dev.weft.internal.back.llvm.Ptx;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One card's primary context, which other libraries in the process share. */
final class PrimaryContext {
  /** CUDA 11.0, the first with all the symbols that are used. */
  private static final int OLDEST_DRIVER = 11_000;

  private static final int CAPABILITY_MAJOR = 75;
  private static final int CAPABILITY_MINOR = 76;

  private final Cuda cuda;
  private final long device;
  private final long context;

  PrimaryContext(Cuda cuda, int number) {
    this.cuda = cuda;
    long version = cuda.get("cuDriverGetVersion");
    if (version < OLDEST_DRIVER) {
      throw Cuda.unavailable(
          "the driver is too old, with CUDA " + version / 1000 + "." + version % 1000 / 10);
    }
    int started = cuda.attempt("cuInit", 0);
    if (started != Cuda.SUCCESS) {
      throw Cuda.unavailable("the driver says " + cuda.name(started));
    }
    long count = cuda.get("cuDeviceGetCount");
    if (number >= count) {
      throw new IllegalArgumentException(
          "CUDA has no card " + number + "; from 0, it has " + count);
    }
    device = cuda.get("cuDeviceGet", number);
    long major = cuda.get("cuDeviceGetAttribute", CAPABILITY_MAJOR, device);
    long minor = cuda.get("cuDeviceGetAttribute", CAPABILITY_MINOR, device);
    if (10 * major + minor < Ptx.OLDEST_CARD) {
      throw Cuda.unavailable("card " + number + " has compute capability " + major + "." + minor);
    }
    context = cuda.get("cuDevicePrimaryCtxRetain", device);
  }

  long memory() {
    return cuda.get("cuDeviceTotalMem_v2", device);
  }

  /** Runs work in the context, and leaves the thread with the one that it had. */
  <T extends @Nullable Object> T get(Supplier<T> work) {
    cuda.call("cuCtxPushCurrent_v2", context);
    try {
      return work.get();
    } finally {
      var _ = cuda.attempt("cuCtxPopCurrent_v2", 0);
    }
  }

  void run(Runnable work) {
    var _ =
        get(
            () -> {
              work.run();
              return this;
            });
  }

  void release() {
    var _ = cuda.attempt("cuDevicePrimaryCtxRelease_v2", device);
  }
}
