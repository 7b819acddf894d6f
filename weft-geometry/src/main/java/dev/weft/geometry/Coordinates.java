package dev.weft.geometry;

import dev.weft.Domain;
import dev.weft.math.Vec3;
import java.io.Serializable;

/**
 * The range of the searches that compare squared distances of any size. A square that overflowed
 * would pass for a miss, so they refuse what lies beyond it.
 */
final class Coordinates {
  /** Distances squared, and sums of thousands of areas, are still floats. */
  static final float MOST = 1e17f;

  private static final String CAUSE =
      " has a coordinate beyond 1e17, where squared distances overflow floats: use larger units";

  /** Gives where the thing at an index is. It runs in a kernel. */
  interface Places extends Serializable {
    Vec3 of(int index);
  }

  private Coordinates() {}

  /** A place that is not finite finds nothing and is never found, which is no fault. */
  private static boolean isTooFar(Vec3 place) {
    return place.abs().maxComponent() > MOST && place.isFinite();
  }

  /** Checks the active cells of a build. Only an index reaches the host, as a tape requires. */
  static void requireInRange(String role, Domain things, Places places) {
    double bad = things.min(i -> isTooFar(places.of(i)) ? i : Double.POSITIVE_INFINITY);
    if (bad < Double.POSITIVE_INFINITY) {
      throw new IllegalArgumentException(role + " " + (int) bad + CAUSE);
    }
  }

  /** Checks the place of a query. From far away, one with a short reach rightly finds nothing. */
  static void requireInRange(Vec3 place, float reach) {
    if (reach > MOST && isTooFar(place)) {
      throw new IllegalArgumentException("The place of a search" + CAUSE);
    }
  }
}
