package dev.weft.internal.runtime.cpu;

import dev.weft.internal.storage.layout.Handles;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings a launch's reports to the thread that made it. Printing runs the user's streams, which may
 * need a lock that the launching thread holds.
 */
final class ReportQueue {
  /** A kernel that is this many reports ahead waits, so that they cannot fill the heap. */
  private static final int CAPACITY = 1024;

  private static final long PATIENCE_MILLIS = 10;

  private final Thread owner = Thread.currentThread();
  private final Queue<long[]> waiting = new ConcurrentLinkedQueue<>();
  private final Semaphore room = new Semaphore(CAPACITY);
  private final boolean live;
  private volatile boolean awaited;
  private volatile @Nullable Throwable failure;

  /** Takes whether reports are delivered while the kernel runs. */
  ReportQueue(boolean live) {
    this.live = live;
  }

  /** Takes a report from any thread, or throws what the receiver has thrown. */
  void post(long[] report) throws InterruptedException {
    while (live && failure == null && !room.tryAcquire(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
      if (awaited) {
        room.release(Math.max(waiting.size(), 1));
      }
    }
    rethrow();
    waiting.add(report);
    if (live) {
      wake();
    }
  }

  void wake() {
    LockSupport.unpark(owner);
  }

  /**
   * Says that a thread waits for the kernel's end. The receiver may be waiting for that thread, so
   * from now on the kernel goes on when the receiver stalls.
   */
  void noteAwaited() {
    awaited = true;
  }

  /** Hands on the reports that are waiting, unless the receiver has thrown. */
  void deliver(Consumer<long[]> receiver) {
    try {
      for (long[] report; failure == null && (report = waiting.poll()) != null; ) {
        room.release();
        receiver.accept(report);
      }
    } catch (Throwable e) {
      failure = e;
    }
  }

  /** Throws what the receiver has thrown, if anything. */
  void rethrow() {
    Throwable thrown = failure;
    if (thrown != null) {
      throw Handles.unchecked(thrown);
    }
  }
}
