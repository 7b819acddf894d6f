package dev.weft.solve;

import dev.weft.Field;
import java.util.Objects;

/**
 * Limited-memory BFGS, for the floats and doubles of a field of any type and layout. It is
 * immutable.
 */
public final class Lbfgs {
  /** A function to minimise. */
  @FunctionalInterface
  public interface Objective<T> {
    /**
     * Returns its value at the field that is being minimised, and sets every cell of the gradient.
     */
    double evaluate(Field<T> gradient);
  }

  private final int memory;
  private final double tolerance;
  private final int iterations;
  private final boolean isFixed;

  private Lbfgs(int memory, double tolerance, int iterations, boolean isFixed) {
    if (memory < 1 || !(tolerance >= 0) || iterations < 0) {
      throw new IllegalArgumentException(
          "L-BFGS cannot keep %d steps, have a tolerance of %s and take %d iterations"
              .formatted(memory, tolerance, iterations));
    }
    this.memory = memory;
    this.tolerance = tolerance;
    this.iterations = iterations;
    this.isFixed = isFixed;
  }

  /** Takes how many steps it remembers, at two fields each. Ten is usual. */
  public static Lbfgs remembering(int steps) {
    return new Lbfgs(steps, 1e-5, 10_000, false);
  }

  /**
   * Sets the largest scalar of the gradient at which it ends. Without it that is 1e-5. It also ends
   * where rounding hides any further fall.
   */
  public Lbfgs tolerance(double largest) {
    return new Lbfgs(memory, largest, iterations, isFixed);
  }

  /** Sets the iterations after which it gives up and throws. Without it they are 10,000. */
  public Lbfgs mostIterations(int count) {
    return new Lbfgs(memory, tolerance, count, false);
  }

  /** Has it take at most this many iterations, and keep whatever they give. */
  public Lbfgs steps(int count) {
    return new Lbfgs(memory, tolerance, count, true);
  }

  /**
   * Moves the active cells of {@code x} to a minimum.
   *
   * @throws ConvergenceException if it finds none; {@code x} is then the lowest point that it
   *     accepted
   */
  public <T> Convergence minimise(Field<T> x, Objective<T> objective) {
    try (var holder = new Holder()) {
      var descent = new Descent<>(holder, new Scalars<>(x), objective, memory);
      for (int done = 0; ; done++) {
        double largest = descent.largestSlope();
        String trouble =
            !descent.isFinite()
                ? "met a NaN or an infinity"
                : done == iterations ? "has not converged" : null;
        Descent.Outcome outcome =
            (trouble == null && largest > tolerance) ? descent.step() : Descent.Outcome.STUCK;
        if (outcome == Descent.Outcome.MOVED) {
          continue;
        } else if (isFixed
            || outcome == Descent.Outcome.FLAT
            || (descent.isFinite() && largest <= tolerance)) {
          return new Convergence(done, largest);
        }
        throw new ConvergenceException(
            "L-BFGS",
            Objects.requireNonNullElse(trouble, "found no step downhill"),
            done,
            largest,
            "check that the objective is smooth and bounded below, and that its gradient is right");
      }
    }
  }
}
