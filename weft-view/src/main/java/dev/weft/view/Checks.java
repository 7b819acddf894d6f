package dev.weft.view;

import dev.weft.Domain;

/** The checks of arguments that the canvas and the scene share. */
final class Checks {
  private Checks() {}

  static void rank(Domain domain, int rank, String method) {
    if (domain.rank() != rank) {
      throw new IllegalArgumentException(
          method + " needs rank " + rank + ", but " + domain + " has rank " + domain.rank());
    }
  }

  static void size(float size, String what) {
    if (!(size >= 0 && Float.isFinite(size))) {
      throw new IllegalArgumentException(what + " must be finite and not negative, not " + size);
    }
  }

  static Points pairs(Points ends) {
    if (ends.count() % 2 != 0) {
      throw new IllegalArgumentException(
          "lines needs two ends for each line, but there are " + ends.count());
    }
    return ends;
  }
}
