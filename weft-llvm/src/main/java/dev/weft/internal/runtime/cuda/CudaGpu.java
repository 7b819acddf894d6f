package dev.weft.internal.runtime.cuda;

import dev.weft.KernelCompileException;
import dev.weft.internal.back.llvm.Module;
import dev.weft.internal.back.llvm.Ptx;
import dev.weft.internal.lower.simt.Abilities;
import dev.weft.internal.lower.simt.GridKernel;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.runtime.gpu.Gpu;
import dev.weft.internal.runtime.model.Options;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A GPU through NVIDIA's driver, with one stream. */
public final class CudaGpu implements Gpu {
  /** Room for the most parameters that a kernel can have. */
  private static final int BOUNCE_BYTES = 64 << 10;

  private static final int LOG_BYTES = 8 << 10;
  private static final int NON_BLOCKING = 1;

  // The keys of cuLaunchKernel's last argument.
  private static final long PARAMETERS = 1;
  private static final long PARAMETERS_SIZE = 2;

  // The options of the JIT compiler.
  private static final int ERROR_LOG = 5;
  private static final int ERROR_LOG_BYTES = 6;

  private record Allocated(long address, long bytes) implements Buffer {}

  private final Cuda cuda;
  private final PrimaryContext card;
  private final DiskCache cache;
  private final long stream;
  private final Set<Buffer> live = new HashSet<>();
  private final Set<Long> modules = new HashSet<>();

  private final PinnedTransfers transfers;

  /** For what one call takes or gives. */
  private final long bounce;

  CudaGpu(Cuda cuda, Options options) {
    this.cuda = cuda;
    cache = DiskCache.of(options);
    card = new PrimaryContext(cuda, options.number("card", 0, 63, 0));
    try {
      stream = card.get(() -> cuda.get("cuStreamCreate", NON_BLOCKING));
      transfers = card.get(() -> new PinnedTransfers(cuda, stream));
    } catch (RuntimeException e) {
      card.release();
      throw e;
    }
    bounce = Libc.calloc(1, BOUNCE_BYTES);
  }

  @Override
  public Abilities abilities() {
    return Ptx.ABILITIES;
  }

  @Override
  public long memory() {
    return card.memory();
  }

  @Override
  public @Nullable Buffer allocate(long bytes) {
    return card.<@Nullable Buffer>get(
        () -> {
          int code = cuda.attempt("cuMemAlloc_v2", bounce, bytes);
          if (code == Cuda.OUT_OF_MEMORY) {
            return null;
          }
          cuda.check("cuMemAlloc_v2", code);
          var made = new Allocated(Raw.get(bounce), bytes);
          live.add(made);
          cuda.call("cuMemsetD32Async", made.address(), 0, bytes / 4, stream);
          return made;
        });
  }

  @Override
  public void free(Buffer buffer) {
    live.remove(buffer);
    whateverHappened("cuMemFree_v2", buffer.address());
  }

  /**
   * Destroys something after the work that may use it. That fails only where it is gone already.
   */
  private void whateverHappened(String function, long handle) {
    try {
      card.run(
          () -> {
            var _ = cuda.attempt("cuStreamSynchronize", stream);
            var _ = cuda.attempt(function, handle);
          });
    } catch (Lost lost) {
      // The next call that can throw will say so.
    }
  }

  @Override
  public void write(Buffer buffer, long offset, MemorySegment from) {
    card.run(() -> transfers.upload(from, buffer.address() + offset));
  }

  @Override
  public void read(Buffer buffer, long offset, MemorySegment to) {
    card.run(() -> transfers.download(buffer.address() + offset, to));
  }

  @Override
  public void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes) {
    card.run(
        () ->
            cuda.call(
                "cuMemcpyDtoDAsync_v2",
                to.address() + toOffset,
                from.address() + fromOffset,
                bytes,
                stream));
  }

  @Override
  public Code compile(GridKernel kernel, Dump dump) {
    return load(Ptx.compile(kernel, cache, dump), Module.KERNEL, kernel.group());
  }

  /** Loads an entry of any PTX whose parameters all have 64 bits, for groups of so many threads. */
  public Code load(byte[] ptx, String entry, int threads) {
    return card.get(() -> loadInContext(ptx, entry, threads));
  }

  private final class Loaded implements Code {
    final long module;
    final long function;
    final int threads;

    Loaded(long module, long function, int threads) {
      this.module = module;
      this.function = function;
      this.threads = threads;
    }

    @Override
    public void dispatch(long[] arguments, List<Buffer> buffers, Groups groups) {
      card.run(() -> launch(function, ((Direct) groups).count(), threads, arguments));
    }

    @Override
    public void free() {
      modules.remove(module);
      whateverHappened("cuModuleUnload", module);
    }
  }

  private Code loadInContext(byte[] ptx, String entry, int threads) {
    try (Arena arena = Arena.ofConfined()) {
      long text = arena.allocate(ptx.length + 1L).copyFrom(MemorySegment.ofArray(ptx)).address();
      int code = cuda.attempt("cuModuleLoadData", bounce, text);
      if (code == Cuda.UNSUPPORTED_PTX) {
        throw new KernelCompileException(
            "A kernel with more than 512 captured values needs NVIDIA's driver 530 or newer; update it, or keep them in an array or a field");
      } else if (code != Cuda.SUCCESS && code != Cuda.OUT_OF_MEMORY && !Cuda.isFatal(code)) {
        throw new KernelCompileException(
            "NVIDIA's driver refused this kernel's PTX with "
                + cuda.name(code)
                + "; split the kernel, and please report it. Its log: "
                + errorLog(arena, text));
      }
      cuda.check("cuModuleLoadData", code);
      long module = Raw.get(bounce);
      modules.add(module);
      long name = arena.allocateFrom(entry).address();
      return new Loaded(module, cuda.get("cuModuleGetFunction", module, name), threads);
    }
  }

  /** Compiles text that has been refused once more, to hear why. */
  private String errorLog(Arena arena, long text) {
    MemorySegment log = arena.allocate(LOG_BYTES);
    long keys = arena.allocateFrom(ValueLayout.JAVA_INT, ERROR_LOG, ERROR_LOG_BYTES).address();
    long values =
        arena.allocateFrom(ValueLayout.JAVA_LONG, log.address(), log.byteSize() - 1).address();
    if (cuda.attempt("cuModuleLoadDataEx", bounce, text, 2, keys, values) == Cuda.SUCCESS) {
      modules.add(Raw.get(bounce));
    }
    return log.getString(0).strip();
  }

  private void launch(long function, int groups, int threads, long[] arguments) {
    long[] extra = {
      PARAMETERS, bounce + 48, PARAMETERS_SIZE, bounce + 40, 0, 8L * arguments.length
    };
    MemorySegment.copy(extra, 0, Raw.ALL, ValueLayout.JAVA_LONG, bounce, extra.length);
    MemorySegment.copy(arguments, 0, Raw.ALL, ValueLayout.JAVA_LONG, bounce + 48, arguments.length);
    cuda.call("cuLaunchKernel", function, groups, 1, 1, threads, 1, 1, 0, stream, 0, bounce);
  }

  @Override
  public void close() {
    List.copyOf(live).forEach(this::free);
    modules.forEach(module -> whateverHappened("cuModuleUnload", module));
    transfers.free(this::whateverHappened);
    whateverHappened("cuStreamDestroy_v2", stream);
    card.release();
    Libc.free(bounce);
  }
}
