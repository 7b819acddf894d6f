package dev.weft.io;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps what exported tensors need until their consumers delete them.
 *
 * <p>The deleter cannot be a call into Java. Python deletes its last arrays as it exits, after the
 * JVM inside it has shut down, and such a call would then crash. So the deleter is C's {@code
 * time}, which only overwrites the first word of what it is given. A thread looks for that change
 * while any tensor is out.
 */
final class ExportedTensors {
  static final long DELETER = findTime();

  private static final long PERIOD_NANOS = 50_000_000;

  /** The data is here to stay reachable, in case it is a segment of an automatic arena. */
  private record Export(MemorySegment tensor, long firstWord, MemorySegment data, Arena arena) {}

  private static final List<Export> OUT = new ArrayList<>();

  private static boolean watching;

  /** How many tensors may be out before an export looks for deleted ones itself. */
  private static int nextLook;

  private ExportedTensors() {}

  private static long findTime() {
    SymbolLookup libc = Linker.nativeLinker().defaultLookup();
    return libc.find("_time64").orElseGet(() -> libc.findOrThrow("time")).address();
  }

  /** Closes the arena, which holds the tensor, once the tensor has been deleted. */
  static synchronized void keepUntilDeleted(MemorySegment tensor, MemorySegment data, Arena arena) {
    // A loop that exports fields must not get far ahead of the thread that frees them.
    if (OUT.size() >= nextLook) {
      closeDeleted();
    }
    if (!watching) {
      Thread thread =
          Thread.ofPlatform()
              .name("weft-tensors")
              .daemon()
              .inheritInheritableThreadLocals(false)
              .unstarted(ExportedTensors::watch);
      thread.setContextClassLoader(null);
      thread.start();
      watching = true;
    }
    OUT.add(new Export(tensor, firstWord(tensor), data, arena));
  }

  private static void watch() {
    do {
      LockSupport.parkNanos(PERIOD_NANOS);
    } while (look());
  }

  private static synchronized boolean look() {
    closeDeleted();
    watching = !OUT.isEmpty();
    return watching;
  }

  private static void closeDeleted() {
    OUT.removeIf(
        export -> {
          boolean deleted = firstWord(export.tensor) != export.firstWord;
          if (deleted) {
            export.arena.close();
          }
          return deleted;
        });
    nextLook = 2 * OUT.size();
  }

  private static long firstWord(MemorySegment tensor) {
    return (long) ValueLayout.JAVA_LONG.varHandle().getAcquire(tensor, 0L);
  }
}
