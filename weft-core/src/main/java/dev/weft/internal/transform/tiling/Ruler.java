package dev.weft.internal.transform.tiling;

import dev.weft.internal.analysis.Footprint;
import dev.weft.internal.analysis.Span;
import dev.weft.internal.storage.layout.Level;
import java.util.List;

/**
 * Cuts one axis of a field or a loop into <em>units</em>, which dependences are tracked by.
 *
 * @param axis its position in the index, or -1 if there is none, and so a single unit
 * @param grain the coordinates in a unit
 */
record Ruler(int axis, int size, int grain) {
  static final Ruler NONE = new Ruler(-1, 1, 1);

  /** A shorter axis is not worth cutting. */
  static final int SHORTEST = 16;

  private static final int MOST_UNITS = 1 << 14;

  /** Along the innermost axis there are about this many units, of one cache line up to a limit. */
  private static final int UNITS_IN_A_ROW = 256;

  private static final int COARSEST = 2048;
  private static final int LINE_BITS = 512;

  /** That of a field in the first or second dimension of tiles: its long axes, outermost first. */
  static Ruler of(Footprint.Use use, int dimension) {
    List<Integer> order =
        use.node().path().stream()
            .flatMap(level -> level.digits().stream())
            .map(Level.Digit::position)
            .distinct()
            .toList();
    List<Integer> axes = order.stream().filter(axis -> use.shape().get(axis) >= SHORTEST).toList();
    if (dimension >= axes.size()) {
      return NONE;
    }
    int axis = axes.get(dimension);
    return of(axis, use.shape().get(axis), axis == order.getLast() ? leastGrain(use) : 1);
  }

  /** The cells in a cache line, as a power of two. */
  static int leastGrain(Footprint.Use use) {
    return Math.max(Integer.highestOneBit(LINE_BITS / use.bits()), SHORTEST);
  }

  /** Takes a least grain of one for an axis that is not the innermost. */
  static Ruler of(int axis, int size, int least) {
    int grain =
        least == 1
            ? 1
            : Math.max(Math.min(Integer.highestOneBit(size / UNITS_IN_A_ROW), COARSEST), least);
    while (size / grain > MOST_UNITS) {
      grain *= 2;
    }
    return new Ruler(axis, size, grain);
  }

  int units() {
    return Math.ceilDiv(size, grain);
  }

  /** The first coordinate of a unit, or the size for that after the last. */
  int start(int unit) {
    return (int) Math.min((long) unit * grain, size);
  }

  Span span(int unit) {
    return new Span(start(unit), start(unit + 1) - 1);
  }
}
