package dev.weft.solve;

import org.jspecify.annotations.Nullable;

/** One solve's work vectors and scalars, and a method that improves its unknowns. */
abstract sealed class Krylov<T> permits ConjugateGradients, BiCgStab, Gmres {
  /** What a method is made from. */
  record Problem<T>(
      Holder holder, Operator<T> operator, @Nullable Operator<T> preconditioner, Scalars<T> x) {}

  final Registers registers;
  final Scalars<T> x;

  /** The residual. A method may change it in any way. */
  final Scalars<T> r;

  private final Problem<T> problem;

  /** Takes how many registers of its own it needs. */
  Krylov(Problem<T> problem, int slots) {
    this.problem = problem;
    x = problem.x;
    registers = new Registers(problem.holder, x.field.device(), slots);
    r = problem.holder.like(x);
  }

  /**
   * Starts from the true residual, and iterates until the registers say stop, or some number of
   * times.
   */
  abstract void improve(int most);

  final Scalars<T> vector() {
    return problem.holder.like(x);
  }

  final boolean isPreconditioned() {
    return problem.preconditioner != null;
  }

  final void apply(Scalars<T> in, Scalars<T> out) {
    problem.operator.apply(in.field, out.field);
  }

  /** A vector to {@link #precondition} another into: that one itself, if there is nothing to do. */
  final Scalars<T> preconditionedOf(Scalars<T> in) {
    return isPreconditioned() ? vector() : in;
  }

  final void precondition(Scalars<T> in, Scalars<T> out) {
    if (problem.preconditioner != null) {
      problem.preconditioner.apply(in.field, out.field);
    }
  }
}
