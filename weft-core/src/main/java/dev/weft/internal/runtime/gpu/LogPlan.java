package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.MessageFormat;
import dev.weft.internal.lower.simt.Role;

/**
 * How a launch that may print makes sure that its reports fit the log, without a copy of the trees
 * that it writes.
 *
 * @param room how many reports the log has to have room for at the start
 * @param slice how many iterations may run before the host empties the log
 * @param restarts whether it starts again if the log runs short, which takes a {@link Backup}
 */
record LogPlan(long room, long slice, boolean restarts) {
  /** The words that a log is given before anything has been printed. */
  private static final long WORDS = 1 << 24;

  /** A copy of so few bytes costs no more than a dispatch. */
  private static final long TRIFLE = 64 << 10;

  static final LogPlan SILENT = new LogPlan(0, Long.MAX_VALUE, false);
  private static final LogPlan RESTARTING = new LogPlan(0, Long.MAX_VALUE, true);

  /**
   * The plan for a launch of at most so many iterations.
   *
   * @param writtenBytes those of the trees that it writes on the device
   */
  static LogPlan of(GpuKernel kernel, MessageFormat format, long iterations, long writtenBytes) {
    int each = kernel.preparations.mostReports();
    long most = WORDS / format.words();
    if (each == 0) {
      return SILENT;
    } else if (kernel.role == Role.ALLOCATING || writtenBytes == 0) {
      return RESTARTING;
    } else if (each > 0 && iterations <= most / each) {
      return new LogPlan(iterations * each, Long.MAX_VALUE, false);
    } else if (kernel.preparations.isTraced() || writtenBytes <= TRIFLE) {
      return RESTARTING;
    }
    // A probe's promises are for the whole launch, and the host does not know a list's length.
    boolean slices = each > 0 && kernel.traversal == null && kernel.probe == null;
    return new LogPlan(most, slices ? Math.max(most / each, 1) : Long.MAX_VALUE, false);
  }
}
