package dev.weft.internal.back.llvm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.internal.ir.Function;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.pipeline.Shared;
import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** The machine code of one device. Closing it frees that code. One thread uses it at a time. */
public final class Jit implements AutoCloseable {
  /** The flags of a symbol that is exported and can be called. */
  private static final long EXPORTED_FUNCTION = 1 | 4;

  private final Llvm llvm;
  private final Target target;
  private final String settings;
  private final DiskCache cache;
  private final Shared<MemorySegment> loaded = new Shared<>(this::unlink);

  /** The handle by which LLVM frees the code at each address. */
  private final Map<MemorySegment, Long> trackers = new HashMap<>();

  private final long session;

  /**
   * Loads LLVM if this process has not yet.
   *
   * @param avx2Only whether to do without AVX-512
   */
  public Jit(DiskCache cache, boolean avx2Only) {
    this(Llvm.get(), cache, avx2Only);
  }

  Jit(Llvm llvm, DiskCache cache, boolean avx2Only) {
    this.llvm = llvm;
    Target host = llvm.host();
    target =
        avx2Only
            ? new Target(host.triple(), host.cpu(), host.features().replace("+avx512", "-avx512"))
            : host;
    settings = ObjectCompiler.settings(target);
    this.cache = cache;
    try (Arena arena = Arena.ofConfined()) {
      long out = Llvm.out(arena);
      long builder = llvm.call("LLVMOrcCreateLLJITBuilder");
      llvm.run(
          "LLVMOrcLLJITBuilderSetJITTargetMachineBuilder",
          builder,
          llvm.call(
              "LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine",
              ObjectCompiler.machine(llvm, target)));
      llvm.checked("LLVMOrcCreateLLJIT", out, builder);
      session = Raw.get(out);
      Libc.forKernels().forEach((name, address) -> define(arena, name, address));
    }
  }

  /**
   * Kernels free what the host allocates, so both must call the same functions. A search by name
   * could find another C runtime on Windows, or an allocator that has been preloaded.
   */
  private void define(Arena arena, String name, long address) {
    long interned = llvm.call("LLVMOrcLLJITMangleAndIntern", session, Llvm.string(arena, name));
    long pair =
        arena.allocateFrom(ValueLayout.JAVA_LONG, interned, address, EXPORTED_FUNCTION).address();
    llvm.checked(
        "LLVMOrcJITDylibDefine",
        llvm.call("LLVMOrcLLJITGetMainJITDylib", session),
        llvm.call("LLVMOrcAbsoluteSymbols", pair, 1));
  }

  public Target target() {
    return target;
  }

  /** The address of a lowered, vectorised kernel's code, which lasts until it is unloaded. */
  public MemorySegment load(Function kernel, Dump dump) {
    return load(Module.emit(kernel, target), dump);
  }

  /** The same for LLVM's text, in which the function is named {@link Module#KERNEL}. */
  public MemorySegment load(String text, Dump dump) {
    dump.write("emitted.ll", () -> text);
    String key = DiskCache.key(settings, text);
    String symbol = Module.KERNEL + "_" + key;
    Supplier<byte[]> compile =
        () ->
            ObjectCompiler.compile(
                llvm, target, text.replace("@" + Module.KERNEL, "@" + symbol), dump);
    return loaded.acquire(
        key, () -> link(dump.isOn() ? compile.get() : cache.get(key, compile), symbol));
  }

  /** Undoes one {@link #load}. */
  public void unload(MemorySegment address) {
    loaded.release(address);
  }

  private MemorySegment link(byte[] object, String symbol) {
    try (Arena arena = Arena.ofConfined()) {
      long name = Llvm.string(arena, symbol);
      long buffer =
          llvm.call(
              "LLVMCreateMemoryBufferWithMemoryRangeCopy",
              arena.allocateFrom(JAVA_BYTE, object).address(),
              object.length,
              name);
      long tracker =
          llvm.call(
              "LLVMOrcJITDylibCreateResourceTracker",
              llvm.call("LLVMOrcLLJITGetMainJITDylib", session));
      long out = Llvm.out(arena);
      try {
        llvm.checked("LLVMOrcLLJITAddObjectFileWithRT", session, tracker, buffer);
        llvm.checked("LLVMOrcLLJITLookup", session, out, name);
      } catch (IllegalStateException e) {
        remove(tracker);
        throw e;
      }
      MemorySegment address = MemorySegment.ofAddress(Raw.get(out));
      trackers.put(address, tracker);
      return address;
    }
  }

  private void unlink(MemorySegment address) {
    remove(Objects.requireNonNull(trackers.remove(address)));
    long execution = llvm.call("LLVMOrcLLJITGetExecutionSession", session);
    llvm.run(
        "LLVMOrcSymbolStringPoolClearDeadEntries",
        llvm.call("LLVMOrcExecutionSessionGetSymbolStringPool", execution));
  }

  private void remove(long tracker) {
    llvm.checked("LLVMOrcResourceTrackerRemove", tracker);
    llvm.run("LLVMOrcReleaseResourceTracker", tracker);
  }

  @Override
  public void close() {
    loaded.clear();
    llvm.checked("LLVMOrcDisposeLLJIT", session);
  }
}
