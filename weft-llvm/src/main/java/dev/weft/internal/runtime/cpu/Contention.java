package dev.weft.internal.runtime.cpu;

/**
 * Finds out whether a kernel with atomics is quicker on one thread than on many. Alone, its adds
 * are plain, and no cache line has to move. That matters only if iterations are short and alike, so
 * it is not for kernels with loops.
 */
final class Contention {
  /** After each trial, it waits for this many times as many launches as before, up to a limit. */
  private static final double PATIENCE = 4;

  private static final double LONGEST_WAIT = 256;

  /** One thread must be this much quicker, so that noise alone changes nothing. */
  private static final double MARGIN = 0.85;

  /** The time from start to end for each iteration, when that was last measured. */
  private double shared;

  private double alone = Double.POSITIVE_INFINITY;
  private double launchesToWait;
  private double iterationsSince;

  /** Takes note of a run that one thread had to itself, or that it shared. */
  void ran(int threads, long nanos, long iterations) {
    double each = (double) nanos / (double) iterations;
    alone = threads == 1 ? each : alone;
    shared = threads == 1 ? shared : each;
    iterationsSince += (double) iterations;
  }

  boolean favoursOneThread() {
    return alone < MARGIN * shared;
  }

  /** Whether a launch should start with a part that is shared and a part that is not. */
  boolean isDue(long iterations) {
    return iterationsSince >= launchesToWait * (double) iterations;
  }

  void postpone() {
    iterationsSince = 0;
    launchesToWait = Math.clamp(PATIENCE * launchesToWait, 1, LONGEST_WAIT);
  }
}
