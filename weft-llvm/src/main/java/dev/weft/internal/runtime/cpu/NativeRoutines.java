package dev.weft.internal.runtime.cpu;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weft.internal.back.llvm.Jit;
import dev.weft.internal.back.llvm.Module;
import dev.weft.internal.back.llvm.Target;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.pipeline.DiskCache;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.storage.tree.SumTables;
import dev.weft.internal.storage.tree.TermLogs;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Machine code for the parts of the runtime that launches pass through. They are written in Java
 * and compiled as kernels are, because the JVM interprets its own code for the first hundreds of
 * calls. Like LLVM itself, the code belongs to the process and is never freed, so a helper may
 * still be spinning in it when its device closes.
 */
final class NativeRoutines {
  static final NativeRoutines SCHEDULER = new NativeRoutines("enter", Scheduler.class, Frame.class);
  static final NativeRoutines TOTALS =
      new NativeRoutines("fold", ChunkTotals.class, SumTables.class, BinnedSums.class);
  static final NativeRoutines DRAIN =
      new NativeRoutines("drain", SumTables.class, BinnedSums.class);
  static final NativeRoutines DELIVER =
      new NativeRoutines("deliver", TermLogs.class, SumTables.class);
  static final NativeRoutines CALLS = new NativeRoutines("run", CallLoop.class);

  private static @Nullable Jit jit;

  private final String method;
  private final List<Class<?>> classes;
  private @Nullable MemorySegment code;

  /** Takes a static method of the first class, and every class whose code that inlines. */
  private NativeRoutines(String method, Class<?>... classes) {
    this.method = method;
    this.classes = List.of(classes);
  }

  MemorySegment get(DiskCache cache) {
    synchronized (NativeRoutines.class) {
      code = code != null ? code : LargeStack.apart(() -> load(cache));
      return code;
    }
  }

  /** Lifting would add a fifth to a program's start, so the text is cached by the class files. */
  private MemorySegment load(DiskCache cache) {
    jit = jit != null ? jit : new Jit(cache, false);
    Target target = jit.target();
    List<String> sources =
        new ArrayList<>(List.of(method, target.triple(), target.cpu(), target.features()));
    for (Class<?> type : classes) {
      sources.add(bytesOf(type));
    }
    byte[] text =
        cache.get(
            DiskCache.key(sources.toArray(new String[0])),
            () ->
                Module.emitRoutine(Routines.get(classes.getFirst(), method), target)
                    .getBytes(ISO_8859_1));
    return jit.load(new String(text, ISO_8859_1), new Dump(null, ""));
  }

  private static String bytesOf(Class<?> type) {
    try (InputStream file = type.getResourceAsStream(type.getSimpleName().concat(".class"))) {
      return new String(Objects.requireNonNull(file).readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
