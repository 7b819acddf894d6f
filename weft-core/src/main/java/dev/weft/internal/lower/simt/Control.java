package dev.weft.internal.lower.simt;

/** The positions in the buffer through which a device's kernels talk to the host. */
public final class Control {
  /** Locks for what a device cannot change atomically. An address picks one by its hash. */
  static final int LOCKS = 0;

  static final int LOCK_COUNT = 1024;

  /** The cache of {@link Compensation}. */
  static final int FRACTIONS = 4 * LOCK_COUNT;

  /** The {@link Totals} of a reduction. */
  public static final int TOTALS = FRACTIONS + Compensation.BYTES;

  /** The serial of the dispatch that halted the device, or zero. No later one does anything. */
  public static final int HALT = TOTALS + Totals.BYTES;

  /** Not zero if the driver cut a loop short. */
  public static final int CUT = HALT + 4;

  /** How many reports were made, whether or not the log had room. */
  public static final int REPORTS = HALT + 8;

  /** The message that a kernel stopped with. The log's messages follow it. */
  public static final int MESSAGE = HALT + 12;

  private Control() {}
}
