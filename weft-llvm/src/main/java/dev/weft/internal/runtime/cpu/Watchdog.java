package dev.weft.internal.runtime.cpu;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Notices when a launching thread is interrupted, which that thread cannot do while it runs machine
 * code. Its own thread ends when launches stop coming.
 */
final class Watchdog {
  private static final long PERIOD_NANOS = 20_000_000;
  private static final int IDLE_PERIODS = 10;

  private final Runnable stop;
  private @Nullable Thread watched;
  private boolean running;
  private int idle;

  /** It runs {@code stop} between {@link #watch} and {@link #release} only. */
  Watchdog(Runnable stop) {
    this.stop = stop;
  }

  synchronized void watch(Thread launcher) {
    watched = launcher;
    idle = 0;
    if (!running) {
      Thread.ofPlatform()
          .name("weft-watchdog")
          .daemon()
          .inheritInheritableThreadLocals(false)
          .start(this::patrol);
      running = true;
    }
  }

  synchronized void release() {
    watched = null;
  }

  private void patrol() {
    do {
      LockSupport.parkNanos(PERIOD_NANOS);
    } while (look());
  }

  private synchronized boolean look() {
    if (watched != null && watched.isInterrupted()) {
      stop.run();
    }
    running = watched != null || ++idle < IDLE_PERIODS;
    return running;
  }
}
