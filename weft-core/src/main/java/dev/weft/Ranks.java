package dev.weft;

/** The check of the methods that work at one rank only. Kernels compile it too. */
final class Ranks {
  private Ranks() {}

  static void require(Domain domain, int rank, String what) {
    if (domain.rank() != rank) {
      throw new IllegalArgumentException(what + " needs rank " + rank + ", not " + domain.rank());
    }
  }
}
