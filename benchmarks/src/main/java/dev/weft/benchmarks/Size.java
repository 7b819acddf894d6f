package dev.weft.benchmarks;

/** How much work a workload does. */
public enum Size {
  /** Enough to check results, even on the {@code jvm} device. */
  SMALL,
  /** Enough to time. */
  FULL;

  int pick(int small, int full) {
    return this == SMALL ? small : full;
  }
}
