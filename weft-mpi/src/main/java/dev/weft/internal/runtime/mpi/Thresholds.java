package dev.weft.internal.runtime.mpi;

import dev.weft.internal.runtime.model.Options;
import java.util.List;

/**
 * The sizes at which a device changes its ways.
 *
 * @param small a dense tree with fewer bytes is whole on every process
 * @param gathered the most bytes of others' that one process takes for a launch that is not split
 * @param eager whether halos overlap and deepen however little work there is, as tests want
 */
record Thresholds(long small, long gathered, boolean eager) {
  private enum Split {
    TUNED,
    EAGER
  }

  static Thresholds of(Options options) {
    boolean eager = options.choice("split", List.of(Split.values())) == Split.EAGER;
    return new Thresholds(eager ? 0 : 256 << 10, options.bytes("gather", 256 << 20), eager);
  }
}
