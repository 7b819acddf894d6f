package dev.weft.internal.runtime.model;

import dev.weft.internal.analysis.AccessKind;

/** Sees what the host, which includes kernels on {@code jvm}, does to single cells. */
public interface AccessObserver {
  /**
   * Takes a cell's index from zero, and the leaves that are read, stored or folded in.
   *
   * @param kind as if no {@link HostCell} were used
   */
  void saw(HostField<?> field, int[] index, AccessKind kind, long[] leaves);
}
