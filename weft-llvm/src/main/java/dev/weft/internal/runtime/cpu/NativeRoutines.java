package dev.weft.internal.runtime.cpu;

import dev.weft.internal.back.llvm.Jit;
import dev.weft.internal.back.llvm.Module;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Machine code for the parts of the runtime that every launch passes through. They are written in
 * Java and compiled as kernels are, because the JVM interprets its own code for the first hundreds
 * of calls. Like LLVM itself, the code belongs to the process and is never freed, so a helper may
 * still be spinning in it when its device closes.
 */
final class NativeRoutines {
  private static final Map<List<Object>, MemorySegment> LOADED = new HashMap<>();
  private static @Nullable Jit jit;

  private NativeRoutines() {}

  /** The code of a static method that {@link Routines} can lift. */
  static synchronized MemorySegment get(Class<?> owner, String name, DiskCache cache) {
    return LOADED.computeIfAbsent(
        List.of(owner, name), _ -> LargeStack.apart(() -> load(owner, name, cache)));
  }

  private static MemorySegment load(Class<?> owner, String name, DiskCache cache) {
    var routine = Routines.get(owner, name);
    jit = jit != null ? jit : new Jit(cache, false);
    return jit.load(Module.emitRoutine(routine, jit.target()), new Dump(null, ""));
  }
}
