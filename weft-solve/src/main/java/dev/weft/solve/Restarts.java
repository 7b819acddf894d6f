package dev.weft.solve;

import org.jspecify.annotations.Nullable;

/**
 * One solve. A method's own residual drifts from the true one, so this computes that afresh each
 * time that the method stops, and starts it again from there while that helps.
 */
final class Restarts<T> {
  /** A residual within this many roundings of {@code A x} is as small as can be had. */
  private static final double ROUNDINGS = 8;

  /** A start that leaves more than this part of the residual has stalled. */
  private static final double LEAST_PROGRESS = 0.5;

  /** Rounding excuses no larger residual than these, of floats and of doubles. */
  private static final double ROUGHEST_FLOATS = 0.1;

  private static final double ROUGHEST_DOUBLES = 1e-4;

  /** Nor one whose last start moved the length of {@code x} by more than this part. */
  private static final double SETTLED = 0.01;

  /** A {@code b} whose length is further from one than this factor is scaled. */
  private static final double MODERATE = 1e9;

  private final String name;
  private final Krylov<T> method;
  private final Scalars<T> b;

  /** A power of two that {@code b} and {@code x} are taken times, to keep squares in range. */
  private final double scale;

  private final double size;
  private @Nullable Scalars<T> spare;

  Restarts(String name, Krylov<T> method, Scalars<T> b) {
    this.name = name;
    this.method = method;
    this.b = b;
    double length = Math.sqrt(b.dot(b));
    double largest = (length < 1 / MODERATE || length > MODERATE) ? b.largest() : 1;
    double factor =
        largest > 0 && Double.isFinite(largest)
            ? Math.scalb(1.0, -Math.max(Math.getExponent(largest), -1000))
            : 1;
    scale = factor;
    if (factor == 1) {
      size = length;
    } else {
      Scalars<T> r = method.r;
      r.update((at, part) -> factor * b.get(at, part));
      size = Math.sqrt(r.dot(r));
      multiply(factor);
    }
  }

  private void multiply(double factor) {
    Scalars<T> x = method.x;
    x.update((at, part) -> factor * x.get(at, part));
  }

  private Convergence end(double residual, boolean mustBeFinite) {
    int done = method.registers.iterations();
    if (scale != 1) {
      multiply(1 / scale);
      if (mustBeFinite && !Double.isFinite(method.x.largest())) {
        throw new ConvergenceException(
            name, "found a solution too large for its type", done, residual, "use other units");
      }
    }
    return new Convergence(done, residual);
  }

  /** The length of the residual, over that of {@code b}. */
  private double residual() {
    Scalars<T> r = method.r;
    Scalars<T> right = b;
    double factor = scale;
    method.apply(method.x, r);
    r.update((at, part) -> factor * right.get(at, part) - r.get(at, part));
    return Math.sqrt(r.dot(r)) / size;
  }

  /** Runs so many iterations, or fewer if it cannot go on. */
  Convergence exactly(int steps) {
    if (size == 0) {
      return zero();
    }
    Registers registers = method.registers;
    registers.restart(0);
    double residual = residual();
    while (registers.iterations() < steps && registers.isRunning()) {
      method.improve(steps - registers.iterations());
      residual = residual();
    }
    return end(residual, false);
  }

  private Convergence zero() {
    method.x.update((_, _) -> 0);
    return new Convergence(0, 0);
  }

  Convergence until(double tolerance, int most) {
    if (size == 0) {
      return zero();
    }
    Registers registers = method.registers;
    double before = Double.POSITIVE_INFINITY;
    double lengthBefore = 0;
    boolean wasRefined = false;
    for (Registers.Status status = Registers.Status.RUNNING; ; status = registers.status()) {
      double residual = residual();
      int done = registers.iterations();
      boolean hasConverged = status == Registers.Status.CONVERGED;
      boolean hasStalled =
          (hasConverged ? wasRefined : status != Registers.Status.RUNNING)
              && residual > LEAST_PROGRESS * before;
      boolean isLast = hasStalled || done >= most || (hasConverged && wasRefined);
      if (status == Registers.Status.NOT_FINITE || !Double.isFinite(residual)) {
        throw new ConvergenceException(
            name,
            "met a NaN or an infinity",
            done,
            residual,
            "check the right-hand side, the first guess and the operator");
      } else if (residual <= tolerance || (isLast && isRounding(residual, lengthBefore))) {
        return end(residual, true);
      } else if (hasStalled) {
        throw new ConvergenceException(
            name,
            status == Registers.Status.BROKEN ? "broke down" : "stalled",
            done,
            residual,
            "the operator may be singular, not linear, or not of the kind that the method needs");
      } else if (done >= most) {
        throw new ConvergenceException(
            name,
            "has not converged",
            done,
            residual,
            "allow more, use a preconditioner, or check that the method suits the operator");
      }
      before = residual;
      lengthBefore = Math.sqrt(method.x.dot(method.x));
      registers.restart(Math.pow(tolerance * size, 2));
      wasRefined = status != Registers.Status.RUNNING;
      if (wasRefined) {
        refine(most - done);
      } else {
        method.improve(most - done);
      }
    }
  }

  /**
   * Sums a correction apart from {@code x}, which would otherwise be rounded at every iteration.
   */
  private void refine(int most) {
    Scalars<T> x = method.x;
    Scalars<T> base = spare();
    base.assign(x);
    x.update((_, _) -> 0);
    method.improve(most);
    x.update((at, part) -> base.get(at, part) + x.get(at, part));
  }

  private Scalars<T> spare() {
    if (spare == null) {
      spare = method.vector();
    }
    return spare;
  }

  /**
   * Rounding errors are rough, so what the operator does to them shows how large it is. A singular
   * system's {@code x} can grow until they hide anything, but then it does not settle.
   */
  private boolean isRounding(double residual, double lengthBefore) {
    Scalars<T> image = spare();
    method.apply(method.r, image);
    double norm = Math.sqrt(image.dot(image)) / (residual * size);
    double length = Math.sqrt(method.x.dot(method.x));
    return residual < (b.hasFloats() ? ROUGHEST_FLOATS : ROUGHEST_DOUBLES)
        && Math.abs(length - lengthBefore) <= SETTLED * length
        && residual * size <= ROUNDINGS * b.epsilon() * norm * length;
  }
}
