package dev.weft.internal.storage.tree;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.storage.layout.Handles;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The C library. The compiler turns these calls into calls of the C functions of the same name. */
public final class Libc {
  /** Whether {@link #madvise} exists and knows {@link #HUGE_PAGES}. */
  public static final boolean LINUX = System.getProperty("os.name", "").equals("Linux");

  public static final long HUGE_PAGES = 14;

  private static final Linker LINKER = Linker.nativeLinker();

  private static final int MOST_ARGUMENTS = 7;

  // Every supported ABI ignores extra arguments, so one handle, slow to make, serves all functions.
  private static final MethodHandle CALL =
      LINKER.downcallHandle(
          FunctionDescriptor.of(
              JAVA_LONG,
              Collections.nCopies(MOST_ARGUMENTS, JAVA_LONG).toArray(new MemoryLayout[0])));
  private static final MemorySegment CALLOC = find("calloc");
  private static final MemorySegment FREE = find("free");

  private Libc() {}

  public static long calloc(long count, long size) {
    return call(CALLOC, count, size, 0);
  }

  public static void free(long address) {
    call(FREE, address, 0, 0);
  }

  public static void madvise(long address, long bytes, long advice) {
    call(find("madvise"), address, bytes, advice);
  }

  /** Calls the function of three integers at an address. */
  public static long callAt(long function, long a, long b, long c) {
    return call(MemorySegment.ofAddress(function), a, b, c);
  }

  /** The addresses of the functions that kernels may call. */
  public static Map<String, Long> forKernels() {
    return (LINUX ? Stream.of("calloc", "free", "madvise") : Stream.of("calloc", "free"))
        .collect(Collectors.toMap(name -> name, name -> find(name).address()));
  }

  static MemorySegment find(String name) {
    return LINKER.defaultLookup().findOrThrow(name);
  }

  /** Calls any C function of at most three integer or pointer arguments. Host only. */
  public static long call(MemorySegment function, long a, long b, long c) {
    return call(function, a, b, c, 0, 0, 0);
  }

  /** The same, for at most six. */
  public static long call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) CALL.invokeExact(function, a, b, c, d, e, f, 0L);
    } catch (Throwable thrown) {
      throw Handles.unchecked(thrown);
    }
  }

  /** The same, for at most seven. */
  public static long call(MemorySegment function, long[] arguments) {
    long[] a = Arrays.copyOf(arguments, MOST_ARGUMENTS);
    try {
      return (long) CALL.invokeExact(function, a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
  }
}
