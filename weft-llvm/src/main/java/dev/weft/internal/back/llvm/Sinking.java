package dev.weft.internal.back.llvm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Whether LLVM moves arithmetic down, past checks, to where it is first needed. That makes short
 * kernels a little quicker. In a long one it leaves every load behind and alive, and allocating
 * their registers takes time that grows with the square of their number.
 *
 * <p>LLVM has this setting only for the whole process, so a compilation without it runs alone.
 */
final class Sinking {
  private final Llvm llvm;
  private final ReadWriteLock setting = new ReentrantReadWriteLock();

  Sinking(Llvm llvm) {
    this.llvm = llvm;
  }

  /** Runs a compilation with or without sinking. */
  <T> T run(boolean sinks, Supplier<T> compilation) {
    Lock lock = sinks ? setting.readLock() : setting.writeLock();
    lock.lock();
    try {
      return sinks ? compilation.get() : without(compilation);
    } finally {
      lock.unlock();
    }
  }

  private <T> T without(Supplier<T> compilation) {
    set(false);
    try {
      return compilation.get();
    } finally {
      set(true);
    }
  }

  private void set(boolean sinks) {
    try (Arena arena = Arena.ofConfined()) {
      long[] words =
          Stream.of("weft", "-instcombine-code-sinking=" + sinks, "-disable-machine-sink=" + !sinks)
              .mapToLong(word -> Llvm.string(arena, word))
              .toArray();
      llvm.run(
          "LLVMParseCommandLineOptions",
          words.length,
          arena.allocateFrom(JAVA_LONG, words).address(),
          Llvm.string(arena, ""));
    }
  }
}
