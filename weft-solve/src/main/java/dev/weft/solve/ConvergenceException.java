package dev.weft.solve;

import java.util.Locale;

/** An iterative method has not reached its tolerance. */
public final class ConvergenceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int iterations;
  private final double residual;

  ConvergenceException(
      String method, String trouble, int iterations, double residual, String remedy) {
    super(
        String.format(
            Locale.ROOT,
            "%s %s after %,d iterations, with a residual of %.3g: %s",
            method,
            trouble,
            iterations,
            residual,
            remedy));
    this.iterations = iterations;
    this.residual = residual;
  }

  /** How far it came. */
  public Convergence convergence() {
    return new Convergence(iterations, residual);
  }
}
