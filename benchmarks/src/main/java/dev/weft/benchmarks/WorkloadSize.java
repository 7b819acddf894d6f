package dev.weft.benchmarks;

/**
 * How much work a workload does.
 *
 * @param small whether to start from the tiny inputs
 * @param scale how many times the usual number of cells or particles to use
 */
public record WorkloadSize(boolean small, int scale) {
  /** Beyond this, inputs outgrow Java's arrays. */
  private static final int MAX_SCALE = 100;

  /** Enough to check results, even on the {@code jvm} device. */
  public static final WorkloadSize SMALL = new WorkloadSize(true, 1);

  /** Enough to time. */
  public static final WorkloadSize FULL = new WorkloadSize(false, 1);

  public WorkloadSize {
    if (scale < 1 || scale > MAX_SCALE) {
      throw new IllegalArgumentException("the scale must be from 1 to " + MAX_SCALE);
    }
  }

  /** A number that the scale leaves alone. */
  int pick(int ifSmall, int ifFull) {
    return small ? ifSmall : ifFull;
  }

  /** A number of particles, or of cells in a row. */
  int count(int ifSmall, int ifFull) {
    return pick(ifSmall, ifFull) * scale;
  }

  /** The side of a grid whose cells in use fill a surface. */
  int side(int ifSmall, int ifFull) {
    return side(ifSmall, ifFull, 2, 1);
  }

  /** The side, in whole blocks, of a grid whose cells in use fill so many dimensions. */
  int side(int ifSmall, int ifFull, int dimensions, int block) {
    double exact = pick(ifSmall, ifFull) * Math.pow(scale, 1.0 / dimensions);
    return block * (int) Math.round(exact / block);
  }
}
