package dev.weft.internal.runtime.cpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.internal.storage.tree.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one helper off the processor of the thread that it helps. Linux often wakes a thread beside
 * its waker although another processor is idle, above all in a virtual machine, and then takes
 * milliseconds to part them. Elsewhere, and if the system refuses, this does nothing.
 */
final class Affinity {
  static final int NONE = -1;

  /** The size of {@code cpu_set_t}. */
  private static final int SET_BYTES = 128;

  private static final @Nullable MemorySegment THREAD = find("gettid");
  private static final @Nullable MemorySegment PROCESSOR = find("sched_getcpu");
  private static final @Nullable MemorySegment GET = find("sched_getaffinity");
  private static final @Nullable MemorySegment SET = find("sched_setaffinity");

  private final MemorySegment set = Arena.ofAuto().allocate(SET_BYTES, Long.BYTES);
  private final int thread = call(THREAD, 0, 0, 0);

  /** The processor that was last asked for, and the one that has been taken out of the set. */
  private int avoided = NONE;

  private int removed = NONE;

  /** That of the calling thread. It must not be used once that has ended. */
  Affinity() {}

  private static @Nullable MemorySegment find(String name) {
    return Libc.LINUX ? Linker.nativeLinker().defaultLookup().find(name).orElse(null) : null;
  }

  private static int call(@Nullable MemorySegment function, long a, long b, long c) {
    return function == null ? NONE : (int) Libc.call(function, a, b, c);
  }

  /** Where the calling thread runs, or {@link #NONE}. */
  static int processor() {
    return call(PROCESSOR, 0, 0, 0);
  }

  /** Gives back the processor that it last avoided, and takes this one unless it has no other. */
  void avoid(int processor) {
    if (processor == avoided
        || thread == NONE
        || call(GET, thread, SET_BYTES, set.address()) != 0) {
      return;
    }
    avoided = processor;
    BitSet allowed = BitSet.valueOf(set.toArray(JAVA_LONG));
    if (removed != NONE) {
      allowed.set(removed);
    }
    boolean removes = processor != NONE && allowed.get(processor) && allowed.cardinality() > 1;
    if (removes) {
      allowed.clear(processor);
    }
    set.fill((byte) 0).copyFrom(MemorySegment.ofArray(allowed.toLongArray()));
    if (call(SET, thread, SET_BYTES, set.address()) == 0) {
      removed = removes ? processor : NONE;
    }
  }
}
