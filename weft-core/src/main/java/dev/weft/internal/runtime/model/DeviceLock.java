package dev.weft.internal.runtime.model;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A device's lock, with the rules for the user's code that a launch runs, such as a stream, a
 * {@code toString} or a static initialiser. That code may use the device, or wait for a thread that
 * does. So a launch lets go of the lock round it where it can, and otherwise puts off printing and
 * freeing until it is over.
 */
public final class DeviceLock {
  private final ReentrantLock lock = new ReentrantLock();

  // These two describe the thread that holds the lock.
  private int launches;
  private @Nullable List<Runnable> postponed;

  /** Waits for a kernel that is running while its thread has let go of the lock. */
  private @Nullable Runnable unfinished;

  DeviceLock() {}

  /** Takes the lock. No kernel is running on the host when it returns. */
  void lock() {
    lock.lock();
    awaitKernel();
  }

  /**
   * The same, unless this thread is interrupted while it waits for another. It stays interrupted.
   */
  void lockInterruptibly() {
    try {
      if (!lock.tryLock()) {
        lock.lockInterruptibly();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException(
          "This thread was interrupted while it waited for another to finish with the device");
    }
    awaitKernel();
  }

  private void awaitKernel() {
    Runnable finish = unfinished;
    if (finish != null) {
      unfinished = null;
      finish.run();
    }
  }

  void unlock() {
    if (postponed != null && lock.getHoldCount() == 1) {
      unlockAndCatchUp();
    } else {
      lock.unlock();
    }
  }

  /** Marks the start of a launch, with the lock held. */
  void beginLaunch() {
    launches++;
  }

  /** Marks its end, unlocks, and does what it has put off. */
  void endLaunch() {
    launches--;
    unlockAndCatchUp();
  }

  /** Whether this thread, which holds the lock, is inside a launch. */
  boolean isLaunching() {
    return launches > 0;
  }

  /** Puts work off until the launch is over, or else until this thread lets go of the lock. */
  public void postpone(Runnable work) {
    if (postponed == null) {
      postponed = new ArrayList<>();
    }
    postponed.add(work);
  }

  private void unlockAndCatchUp() {
    List<Runnable> due = postponed;
    postponed = null;
    lock.unlock();
    if (due != null) {
      runAll(due);
    }
  }

  /** A stream that throws must not keep memory from being freed. */
  private static void runAll(List<Runnable> due) {
    for (int next = 0; next < due.size(); next++) {
      try {
        due.get(next).run();
      } catch (RuntimeException | Error e) {
        runAll(due.subList(next + 1, due.size()));
        throw e;
      }
    }
  }

  /** Whether this thread holds the lock only once, so that no larger operation is half done. */
  public boolean canRelease() {
    return lock.getHoldCount() == 1;
  }

  /**
   * Runs the user's code without the lock, if {@link #canRelease}. The device may have been closed
   * by the time that this returns.
   *
   * @param finish waits for a kernel that is still running, and must not throw. Whichever thread
   *     takes the lock next runs it.
   */
  public <T extends @Nullable Object> T released(@Nullable Runnable finish, Supplier<T> work) {
    int ownLaunches = launches;
    List<Runnable> ownPostponed = postponed;
    launches = 0;
    postponed = null;
    unfinished = finish;
    lock.unlock();
    try {
      return work.get();
    } finally {
      lock();
      launches = ownLaunches;
      postponed = ownPostponed;
    }
  }
}
