package dev.weft.internal.cpu;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Brings a launch's reports to the thread that made it. Printing runs the user's {@code toString}
 * and streams, which may need a lock that the launching thread holds, such as the device's.
 */
final class Mailbox {
  /** A helper that is this many reports ahead waits, so that they cannot fill the heap. */
  private static final int CAPACITY = 1024;

  private final Thread owner = Thread.currentThread();
  private final BlockingQueue<long[]> waiting = new ArrayBlockingQueue<>(CAPACITY);
  private final Consumer<long[]> receiver;

  /** The receiver runs on this thread only, and must not throw. */
  Mailbox(Consumer<long[]> receiver) {
    this.receiver = receiver;
  }

  /** Takes a report from any thread. */
  void post(long[] report) throws InterruptedException {
    if (owner.equals(Thread.currentThread())) {
      deliver();
      receiver.accept(report);
    } else {
      waiting.put(report);
      LockSupport.unpark(owner);
    }
  }

  /** Hands on the reports that are waiting, if this is the owner's thread. */
  void deliver() {
    if (!owner.equals(Thread.currentThread())) {
      return;
    }
    for (long[] report = waiting.poll(); report != null; report = waiting.poll()) {
      receiver.accept(report);
    }
  }
}
