package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.tree.Libc;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;

/**
 * One run of a {@link CallList}, for however many threads come. Each takes its own share of a
 * phase's tasks first, so that it meets the same data in each phase, and then any that are left.
 */
final class PhaseRun implements IntConsumer {
  /**
   * After waiting this often, a thread lets others run, since the one that it waits for may not be.
   */
  private static final int SPINS = 2000;

  final int threads;
  private final MemorySegment loop;
  private final List<long[]> phases;
  private final AtomicIntegerArray claimed;
  private final AtomicInteger done = new AtomicInteger();
  private volatile boolean faulted;

  PhaseRun(MemorySegment loop, List<long[]> phases, int mostThreads) {
    this.loop = loop;
    this.phases = phases;
    int all = 0;
    int widest = 1;
    for (long[] starts : phases) {
      all += starts.length - 1;
      widest = Math.max(widest, starts.length - 1);
    }
    claimed = new AtomicIntegerArray(all);
    threads = Math.min(widest, mostThreads);
  }

  // The thread that has the last task may need this one's core.
  @SuppressWarnings("ThreadPriorityCheck")
  private void await(int tasks) {
    for (int waits = 0; done.get() < tasks; waits++) {
      if (waits < SPINS) {
        Thread.onSpinWait();
      } else {
        Thread.yield();
      }
    }
  }

  @Override
  public void accept(int thread) {
    int before = 0;
    for (long[] starts : phases) {
      await(before);
      int tasks = starts.length - 1;
      for (int step = 0; step < tasks; step++) {
        int task = (thread * tasks / threads + step) % tasks;
        if (claimed.get(before + task) == 0 && claimed.compareAndSet(before + task, 0, 1)) {
          run(starts[task], starts[task + 1]);
        }
      }
      before += tasks;
    }
  }

  private void run(long first, long end) {
    boolean ended = false;
    try {
      ended = Libc.call(loop, first, end, 0) == 0;
    } finally {
      if (!ended) {
        faulted = true;
      }
      done.incrementAndGet();
    }
  }

  boolean hasFaulted() {
    return faulted;
  }
}
