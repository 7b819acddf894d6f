package dev.weft.solve;

/**
 * One solve. A method's own residual drifts from the true one, so this computes that afresh each
 * time that the method stops, and starts it again from there while that helps.
 */
final class Restarts<T> {
  /** A residual within this many roundings of {@code A x} is as small as can be had. */
  private static final double ROUNDINGS = 8;

  /** A start that leaves more than this part of the residual has stalled. */
  private static final double LEAST_PROGRESS = 0.5;

  private final String name;
  private final Krylov<T> method;
  private final Scalars<T> b;
  private final double size;

  Restarts(String name, Krylov<T> method, Scalars<T> b) {
    this.name = name;
    this.method = method;
    this.b = b;
    size = Math.sqrt(b.dot(b));
  }

  /** The length of the residual, over that of {@code b}. */
  private double residual() {
    Scalars<T> r = method.r;
    Scalars<T> right = b;
    method.apply(method.x, r);
    r.update((at, part) -> right.get(at, part) - r.get(at, part));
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
    return new Convergence(registers.iterations(), residual);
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
    for (Registers.Status status = Registers.Status.RUNNING; ; status = registers.status()) {
      double residual = residual();
      int done = registers.iterations();
      boolean hasStalled = status != Registers.Status.RUNNING && residual > LEAST_PROGRESS * before;
      if (status == Registers.Status.NOT_FINITE || !Double.isFinite(residual)) {
        throw new ConvergenceException(
            name,
            "met a NaN or an infinity",
            done,
            residual,
            "check the right-hand side, the first guess and the operator");
      } else if (residual <= tolerance || ((hasStalled || done >= most) && isRounding(residual))) {
        return new Convergence(done, residual);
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
      registers.restart(Math.pow(tolerance * size, 2));
      method.improve(most - done);
    }
  }

  /** Rounding errors are rough, so what the operator does to them shows how large it is. */
  private boolean isRounding(double residual) {
    Scalars<T> image = method.vector();
    method.apply(method.r, image);
    double norm = Math.sqrt(image.dot(image)) / (residual * size);
    return residual < 0.1
        && residual * size <= ROUNDINGS * b.epsilon() * norm * Math.sqrt(method.x.dot(method.x));
  }
}
