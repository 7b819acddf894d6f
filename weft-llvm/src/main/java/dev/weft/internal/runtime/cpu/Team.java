package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.tree.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads that help a launching thread. One starts when it is first needed, spins in the {@link
 * Scheduler} after each task in case another follows, then sleeps, and ends once it has been idle
 * for a while.
 */
final class Team {
  private static final long SPIN_NANOS = 100_000;
  private static final long IDLE_NANOS = 5_000_000_000L;

  private final Helper[] helpers;
  private final Supplier<MemorySegment> loader;

  /** The collector frees this, once no helper is left to spin on it. */
  private final MemorySegment memory;

  private final long address;

  /** How long a helper spins beyond the scheduler's own wait: not at all if it has no core. */
  private final long spinNanos;

  /** It is set before any helper starts. */
  @SuppressWarnings("NullAway.Init")
  private MemorySegment scheduler;

  private long epoch;
  private volatile @Nullable IntConsumer task;
  private volatile @Nullable Thread waiting;
  private volatile boolean closed;

  /** Takes what gives the scheduler's code, once that is needed. */
  Team(int threads, Supplier<MemorySegment> loader) {
    this.loader = loader;
    helpers = new Helper[threads];
    Arrays.setAll(helpers, Helper::new);
    memory = Arena.ofAuto().allocate(Scheduler.teamBytes(threads), Scheduler.LINE);
    address = memory.address();
    spinNanos = threads > Runtime.getRuntime().availableProcessors() ? 0 : SPIN_NANOS;
  }

  /** Waits until it can run things, which the first launch must not take for its own time. */
  void load() {
    scheduler = scheduler != null ? scheduler : loader.get();
  }

  /** Runs a {@link Frame}, and gives what {@link Scheduler#RUN} does. */
  long run(long frame, int threads, long randomKey) {
    boolean areAwake = announce(1, threads);
    if (!areAwake) {
      var _ = call(Scheduler.OFFER, epoch, frame, randomKey, 0);
      wake(1, threads);
    }
    long result =
        Libc.call(scheduler, address, Scheduler.RUN, areAwake ? epoch : 0, frame, randomKey, 0);
    if ((result & Scheduler.UNFINISHED) != 0) {
      sleepUntilDone(1, threads);
    } else if ((result & Scheduler.WITHDRAWN) != 0 && areAwake) {
      makeRoom(1, threads);
    }
    return result;
  }

  /**
   * Runs a task here as number 0, and as numbers up to {@code threads - 1} on each helper that gets
   * to it before this thread is done. The task must not throw.
   *
   * @param here false to have a helper, whose stack is large, be number 0 as well
   */
  void run(int threads, boolean here, IntConsumer work) {
    if (here && threads == 1) {
      work.accept(0);
      return;
    }
    int first = here ? 1 : 0;
    task = work;
    var _ = announce(first, threads);
    var _ = call(Scheduler.OFFER_IN_JAVA, epoch, first, threads, 0);
    wake(first, threads);
    try {
      if (here) {
        work.accept(0);
      }
    } finally {
      join(first, threads, here);
      task = null;
    }
  }

  private void join(int first, int threads, boolean withdraws) {
    long result = call(Scheduler.JOIN, first, threads, withdraws ? 1 : 0, Scheduler.SPINS);
    if ((result & Scheduler.UNFINISHED) != 0) {
      sleepUntilDone(first, threads);
    } else if ((result & Scheduler.WITHDRAWN) != 0) {
      makeRoom(first, threads);
    }
  }

  /** Some helpers may be waiting for this thread's own processor. */
  private void makeRoom(int first, int threads) {
    if (spinNanos > 0) {
      int processor = Affinity.processor();
      for (int h = first; h < threads; h++) {
        helpers[h].avoid(processor);
      }
    }
  }

  /** Runs one chunk of a frame within such a task, and says whether the job may go on. */
  boolean runChunk(long frame, int thread, long function, int row, long chunk) {
    return call(Scheduler.CHUNK, (long) row << Frame.THREAD_BITS | thread, frame, function, chunk)
        == 0;
  }

  private long call(int command, long a, long b, long c, long d) {
    try {
      return Libc.call(scheduler, address, command, a, b, c, d);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  /**
   * Starts an epoch, and says whether some helpers are all awake. Those that are stay so until they
   * have seen its offers.
   */
  private boolean announce(int first, int threads) {
    epoch++;
    boolean areAwake = true;
    for (int h = first; h < threads; h++) {
      helpers[h].announced = epoch;
      areAwake &= helpers[h].awake;
    }
    return areAwake;
  }

  /** This follows the offers, or those that wake first would spin on the core that it needs. */
  private void wake(int first, int threads) {
    try {
      for (int h = first; h < threads; h++) {
        if (!helpers[h].awake) {
          makeRoom(h, h + 1);
          helpers[h].wake();
        }
      }
    } catch (Error noThread) {
      join(first, threads, true);
      throw noThread;
    }
  }

  /** The flag is the watchdog's to see, so an interrupted thread waits by spinning. */
  private void sleepUntilDone(int first, int threads) {
    waiting = Thread.currentThread();
    for (int h = first; h < threads; h++) {
      if (call(Scheduler.JOIN, h, h + 1, 0, 0) != 0) {
        // It may have lost its own processor, and this one is about to be free.
        helpers[h].avoid(Affinity.NONE);
      }
    }
    while (call(Scheduler.JOIN, first, threads, 0, 0) != 0) {
      LockSupport.park(this);
    }
    waiting = null;
    makeRoom(first, threads);
  }

  void close() {
    closed = true;
    for (Helper helper : helpers) {
      LockSupport.unpark(helper.thread);
    }
  }

  private final class Helper implements Runnable {
    private final int number;
    volatile long announced;
    volatile boolean awake;
    volatile @Nullable Thread thread;
    private @Nullable Affinity affinity;

    Helper(int number) {
      this.number = number;
    }

    synchronized void wake() {
      if (thread != null) {
        LockSupport.unpark(thread);
        return;
      }
      thread =
          Thread.ofPlatform()
              .name("weft-worker-" + number)
              .daemon()
              .inheritInheritableThreadLocals(false)
              .stackSize(16 << 20)
              .start(this);
    }

    synchronized void avoid(int processor) {
      if (affinity != null) {
        affinity.avoid(processor);
      }
    }

    @Override
    public void run() {
      var own = new Affinity();
      synchronized (this) {
        affinity = own;
      }
      awake = true;
      long seen = 0;
      for (long idleSince = System.nanoTime(); ; ) {
        long result = call(Scheduler.SERVE, number, 0, 0, 0);
        if (result == Scheduler.IN_JAVA) {
          work();
        } else if (result == Scheduler.WAKE) {
          LockSupport.unpark(waiting);
        } else {
          // An offer that was withdrawn still shows that launches are coming.
          idleSince = result != seen ? System.nanoTime() : idleSince;
          seen = result;
          boolean isIdle = announced <= seen && System.nanoTime() - idleSince >= spinNanos;
          if ((closed || isIdle) && !sleep(seen)) {
            return;
          }
        }
      }
    }

    private void work() {
      try {
        Objects.requireNonNull(task).accept(number);
      } finally {
        if (call(Scheduler.FINISH, number, 0, 0, 0) == Scheduler.WAKE) {
          LockSupport.unpark(waiting);
        }
      }
    }

    /** Sleeps until a later epoch is announced, or says that this thread is to end. */
    private boolean sleep(long seen) {
      awake = false;
      for (long since = System.nanoTime(); closed || announced <= seen; ) {
        if (!closed && System.nanoTime() - since < IDLE_NANOS) {
          LockSupport.parkNanos(this, IDLE_NANOS);
        } else if (retire(seen)) {
          return false;
        }
      }
      awake = true;
      return true;
    }

    private synchronized boolean retire(long seen) {
      boolean ends = closed || announced <= seen;
      thread = ends ? null : thread;
      affinity = ends ? null : affinity;
      return ends;
    }
  }
}
