package dev.weft.internal.runtime.cpu;

import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads that help a launching thread. One starts when it is first needed, spins briefly after
 * each task in case another follows, then sleeps, and ends once it has been idle for a while.
 */
final class Team {
  private static final long SPIN_NANOS = 100_000;
  private static final long IDLE_NANOS = 5_000_000_000L;

  private final Helper[] helpers;
  private final AtomicInteger busy = new AtomicInteger();
  private volatile @Nullable IntConsumer task;
  private volatile @Nullable Thread waiting;
  private volatile boolean closed;

  Team(int threads) {
    helpers = new Helper[threads];
    Arrays.setAll(helpers, Helper::new);
  }

  /**
   * Runs a task here as number 0, and as numbers up to {@code threads - 1} on each helper that gets
   * to it before this thread is done. The task must not throw.
   *
   * @param here false to have a helper, whose stack is large, be number 0 as well
   */
  void run(int threads, boolean here, IntConsumer work) {
    task = work;
    try {
      for (int h = here ? 1 : 0; h < threads; h++) {
        helpers[h].offer();
      }
      if (here) {
        work.accept(0);
      } else {
        awaitHelpers();
      }
    } finally {
      for (int h = 0; h < threads; h++) {
        helpers[h].withdraw();
      }
      awaitHelpers();
      task = null;
    }
  }

  private void awaitHelpers() {
    for (long start = System.nanoTime(); busy.get() != 0; ) {

      if (System.nanoTime() - start < SPIN_NANOS) {
        Thread.onSpinWait();
      } else {
        waiting = Thread.currentThread();
        if (busy.get() != 0) {
          // The flag is the watchdog's to see, so an interrupted thread waits by spinning.
          if (Thread.currentThread().isInterrupted()) {
            Thread.onSpinWait();
          } else {
            LockSupport.park(this);
          }
        }
        waiting = null;
      }
    }
  }

  void close() {
    closed = true;
    for (Helper helper : helpers) {
      LockSupport.unpark(helper.thread);
    }
  }

  private final class Helper implements Runnable {
    private static final int ABSENT = 0;
    private static final int IDLE = 1;
    private static final int OFFERED = 2;
    private static final int WORKING = 3;

    private final int number;
    private final AtomicInteger state = new AtomicInteger(ABSENT);
    private volatile boolean asleep;
    volatile @Nullable Thread thread;

    Helper(int number) {
      this.number = number;
    }

    void offer() {
      busy.incrementAndGet();
      if (state.getAndSet(OFFERED) == ABSENT) {
        start();
      } else if (asleep) {
        LockSupport.unpark(thread);
      }
    }

    private void start() {
      try {
        thread =
            Thread.ofPlatform()
                .name("weft-worker-" + number)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .stackSize(16 << 20)
                .start(this);
      } catch (OutOfMemoryError noThread) {
        // A later offer must not wait for a thread that never began.
        state.set(ABSENT);
        busy.decrementAndGet();
        throw noThread;
      }
    }

    void withdraw() {
      if (state.compareAndSet(OFFERED, IDLE)) {
        busy.decrementAndGet();
      }
    }

    @Override
    public void run() {
      for (long idleSince = System.nanoTime(); ; ) {
        long idle = System.nanoTime() - idleSince;
        if (state.get() == OFFERED && state.compareAndSet(OFFERED, WORKING)) {
          work();
          idleSince = System.nanoTime();
        } else if (closed || idle > IDLE_NANOS) {
          if (state.compareAndSet(IDLE, ABSENT)) {
            return;
          }
        } else if (idle < SPIN_NANOS) {
          Thread.onSpinWait();
        } else {
          asleep = true;
          if (state.get() != OFFERED && !closed) {
            LockSupport.parkNanos(this, IDLE_NANOS);
          }
          asleep = false;
          // An offer that was withdrawn still shows that launches are coming.
          idleSince = System.nanoTime() - idleSince < IDLE_NANOS ? System.nanoTime() : idleSince;
        }
      }
    }

    private void work() {
      try {
        Objects.requireNonNull(task).accept(number);
      } finally {
        state.set(IDLE);
        if (busy.decrementAndGet() == 0) {
          LockSupport.unpark(waiting);
        }
      }
    }
  }
}
