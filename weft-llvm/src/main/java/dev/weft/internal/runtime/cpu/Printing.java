package dev.weft.internal.runtime.cpu;

import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.runtime.model.DeviceLock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs a job that may print. The user's streams never run on a thread that is inside the kernel. A
 * short job's lines are printed when it is over. A long one runs on other threads, while the
 * launching thread prints without the device's lock.
 */
final class Printing {
  /** Starting a thread would be a noticeable part of a shorter job. */
  private static final long LONG_NANOS = 2_000_000;

  private static final long POLL_NANOS = 200_000;

  private final DeviceLock lock;
  private long lastNanos = Long.MAX_VALUE;

  /** There is one for each kernel. */
  Printing(DeviceLock lock) {
    this.lock = lock;
  }

  /**
   * Runs {@code kernel} and, unless that throws, {@code epilogue}, which has the device's lock.
   * What they throw is left in the job.
   */
  void run(Job job, Messages messages, Runnable kernel, Runnable epilogue) {
    boolean live = lastNanos > LONG_NANOS && lock.canRelease();
    var mailbox = new ReportQueue(live);
    job.mailbox = mailbox;
    if (!live) {
      lock.postpone(
          () -> {
            mailbox.deliver(messages::print);
            mailbox.rethrow();
          });
      if (timed(job, kernel)) {
        epilogue.run();
      }
      return;
    }
    CompletableFuture<Boolean> running = LargeStack.begin(() -> timed(job, kernel));
    var _ = running.whenComplete((_, _) -> mailbox.wake());
    Runnable finish =
        () -> {
          mailbox.noteAwaited();
          await(running, () -> {});
          var _ = running.join() && job.attempt(epilogue);
        };
    var _ =
        lock.released(
            finish,
            () -> {
              await(running, () -> mailbox.deliver(messages::print));
              return true;
            });
    mailbox.rethrow();
  }

  private boolean timed(Job job, Runnable kernel) {
    long start = System.nanoTime();
    boolean finished = job.attempt(kernel);
    lastNanos = System.nanoTime() - start;
    return finished;
  }

  /** Unlike a join, this leaves the interrupt flag set for the watchdog to see. */
  private static void await(CompletableFuture<?> running, Runnable meanwhile) {
    while (!running.isDone()) {
      meanwhile.run();
      LockSupport.parkNanos(POLL_NANOS);
    }
    meanwhile.run();
  }
}
