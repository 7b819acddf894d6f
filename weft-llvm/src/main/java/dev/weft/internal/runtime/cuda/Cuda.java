package dev.weft.internal.runtime.cuda;

import dev.weft.internal.runtime.gpu.Gpu;
import dev.weft.internal.storage.layout.Handles;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.storage.tree.SharedLibraries;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * NVIDIA's driver API. Every function that is used takes integers and pointers, and returns a code.
 */
public interface Cuda {
  int SUCCESS = 0;
  int OUT_OF_MEMORY = 2;
  int UNSUPPORTED_PTX = 222;

  /** Also what a function gives that the driver lacks. */
  int NOT_FOUND = 500;

  /** {@code cuLaunchKernel} has the most. */
  int MOST_ARGUMENTS = 11;

  /** Calls a function by the name of its symbol, version and all. */
  int attempt(String function, long... arguments);

  /** The same, where anything but success is an exception. */
  default void call(String function, long... arguments) {
    check(function, attempt(function, arguments));
  }

  default void check(String function, int code) {
    if (code == OUT_OF_MEMORY) {
      throw new IllegalStateException("Out of device memory, says " + function);
    } else if (isFatal(code)) {
      throw new Gpu.Lost(function + " gave " + name(code));
    } else if (code != SUCCESS) {
      throw new IllegalStateException("CUDA's " + function + " gave " + name(code));
    }
  }

  /**
   * Whether an error leaves the context unusable: a fault in a kernel, a time-out, or in the card.
   */
  static boolean isFatal(int code) {
    return code == 214 || code == 700 || code == 702 || (code >= 709 && code <= 719) || code == 999;
  }

  default String name(int code) {
    try (Arena arena = Arena.ofConfined()) {
      long text = arena.allocate(ValueLayout.JAVA_LONG).address();
      return attempt("cuGetErrorName", code, text) == SUCCESS
          ? Raw.ALL.getString(Raw.get(text))
          : "error " + code;
    }
  }

  /** Calls a function that leaves its result at its first argument, which is not among these. */
  default long get(String function, long... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      long out = arena.allocate(ValueLayout.JAVA_LONG).address();
      call(function, LongStream.concat(LongStream.of(out), LongStream.of(arguments)).toArray());
      return Raw.get(out);
    }
  }

  static IllegalArgumentException unavailable(String cause) {
    return new IllegalArgumentException(
        "The cuda device cannot be opened: "
            + cause
            + ". It needs an NVIDIA card of compute capability 7.0 or more, and NVIDIA's driver 450 or newer, but no toolkit.");
  }

  /** The driver that is installed. */
  static Cuda load() {
    String file =
        System.getProperty("os.name", "").startsWith("Windows") ? "nvcuda.dll" : "libcuda.so.1";
    SymbolLookup library;
    try {
      library = SharedLibraries.load(file);
    } catch (UnsatisfiedLinkError e) {
      throw unavailable(String.valueOf(e.getMessage()));
    }
    MethodHandle handle =
        Linker.nativeLinker()
            .downcallHandle(
                FunctionDescriptor.of(
                    ValueLayout.JAVA_INT,
                    Collections.nCopies(MOST_ARGUMENTS, ValueLayout.JAVA_LONG)
                        .toArray(new MemoryLayout[0])));
    Map<String, MemorySegment> symbols = new HashMap<>();
    return (function, given) -> {
      MemorySegment symbol =
          symbols.computeIfAbsent(function, _ -> library.find(function).orElse(null));
      if (symbol == null) {
        return NOT_FOUND;
      }
      long[] a = Arrays.copyOf(given, MOST_ARGUMENTS);
      try {
        return (int)
            handle.invokeExact(
                symbol, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
      } catch (Throwable e) {
        throw Handles.unchecked(e);
      }
    };
  }
}
