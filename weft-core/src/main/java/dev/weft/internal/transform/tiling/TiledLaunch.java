package dev.weft.internal.transform.tiling;

import dev.weft.internal.analysis.Footprint;
import dev.weft.internal.analysis.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A launch as the {@link Tiler} sees it.
 *
 * @param fields the number, in the sequence, of the field of each of the footprint's uses
 * @param order the positions of its index, outermost first
 * @param lanes the iterations that run side by side
 * @param measuredNanos the least that an iteration has been seen to take, or zero
 * @param chunks null if its iterations can be cut anywhere
 */
public record TiledLaunch(
    Footprint footprint,
    List<Integer> fields,
    List<Integer> order,
    int lanes,
    long iterations,
    double measuredNanos,
    @Nullable Chunks chunks) {
  private static final double NANOS_PER_OPERATION = 0.1;

  /**
   * The only pieces that a launch can run in: those of a reduction, or runs of sparse blocks.
   *
   * @param cuts the number of the first iteration of each, and then the count of all
   * @param spans where each lies on the loop's {@code axis}
   */
  public record Chunks(List<Long> cuts, int axis, List<Span> spans) {}

  /** A guess at the time of some of its iterations. */
  public double nanos(long count) {
    return (double) count
        * Math.max(footprint.operations() * NANOS_PER_OPERATION / lanes, measuredNanos);
  }

  public double nanos() {
    return nanos(iterations);
  }

  /** About how much of a field there is to pass through a cache. */
  double bytes(Footprint.Use use) {
    double cells = use.shape().stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b);
    return (use.node().isAlwaysActive() ? cells : Math.min(cells, (double) iterations))
        * use.bits()
        / 8;
  }
}
