package dev.weft;

import dev.weft.internal.intrinsic.PhaseLoop;

/**
 * One group of a {@link Device#forEachGroup}. Its body runs once, and the iterations of its phases
 * share the arrays that the body has made.
 */
public final class Group {
  private final int index;

  Group(int index) {
    this.index = index;
  }

  /** Which group this is, counted from zero. */
  public int index() {
    return index;
  }

  /**
   * Runs a <em>phase</em>: a parallel loop from zero up to {@code n}, which may be any number. What
   * follows sees all that the phase has written. Inside a phase, this is a plain loop.
   */
  public void forEach(int n, Kernel.Body1 body) {
    PhaseLoop.run(n, body::run);
  }
}
