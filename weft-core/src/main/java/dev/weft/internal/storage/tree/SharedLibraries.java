package dev.weft.internal.storage.tree;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.Optional;

/** Loads native libraries for good. */
public final class SharedLibraries {
  private static final long RTLD_LAZY = 1;

  private SharedLibraries() {}

  /**
   * Loads a library by its absolute path, or by a name that the system looks up.
   *
   * @throws UnsatisfiedLinkError with the system's own reason, which the JDK's lookup leaves out
   */
  public static SymbolLookup load(String library) {
    try {
      return SymbolLookup.libraryLookup(library, Arena.global());
    } catch (IllegalArgumentException refused) {
      throw new UnsatisfiedLinkError(reason(library).orElse(library + " cannot be loaded"));
    }
  }

  private static Optional<String> reason(String library) {
    SymbolLookup system = Linker.nativeLinker().defaultLookup();
    Optional<MemorySegment> error = system.find("dlerror");
    if (error.isEmpty()) {
      return reasonOnWindows(library);
    }
    try (Arena arena = Arena.ofConfined()) {
      long name = arena.allocateFrom(library).address();
      long handle = Libc.call(system.findOrThrow("dlopen"), name, RTLD_LAZY, 0);
      long text = handle == 0 ? Libc.call(error.get(), 0, 0, 0) : 0;
      return text == 0 ? Optional.empty() : Optional.of(Raw.ALL.getString(text));
    }
  }

  private static Optional<String> reasonOnWindows(String library) {
    try {
      if (Path.of(library).isAbsolute()) {
        System.load(library);
      }
      return Optional.empty();
    } catch (UnsatisfiedLinkError e) {
      return Optional.ofNullable(e.getMessage());
    }
  }
}
