package dev.weft.solve;

import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Tape;
import dev.weft.math.Index;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An iterative method for {@code A x = b}, with its settings. It is immutable, and holds no memory
 * between solves.
 *
 * {@snippet :
 * Solver.conjugateGradients(a).preconditioner(multigrid).tolerance(1e-10).solve(b, x);
 * }
 */
public final class Solver<T> {
  private static final int USUAL_ITERATIONS = 10_000;
  private static final int LONGEST_CYCLE = 1000;

  private record Method<T>(
      String name,
      boolean isSymmetric,
      java.util.function.Function<Krylov.Problem<T>, Krylov<T>> make) {}

  /** A tolerance of NaN is the usual one for the type. */
  private record Limit(double tolerance, int iterations, boolean isFixed) {}

  private final Method<T> method;
  private final Operator<T> operator;
  private final @Nullable Operator<T> preconditioner;
  private final @Nullable Operator<T> transposed;
  private final Limit limit;

  private Solver(
      Method<T> method,
      Operator<T> operator,
      @Nullable Operator<T> preconditioner,
      @Nullable Operator<T> transposed,
      Limit limit) {
    this.method = method;
    this.operator = Objects.requireNonNull(operator);
    this.preconditioner = preconditioner;
    this.transposed = transposed;
    this.limit = limit;
  }

  private Solver(Method<T> method, Operator<T> operator) {
    this(
        method,
        operator,
        null,
        method.isSymmetric ? operator : null,
        new Limit(Double.NaN, USUAL_ITERATIONS, false));
    if (operator instanceof SparseMatrix<?, ?> matrix && matrix.rows() != matrix.columns()) {
      throw new IllegalArgumentException(matrix + " is not square");
    }
  }

  /** For an operator that is symmetric and definite, as its preconditioner must be. */
  public static <T> Solver<T> conjugateGradients(Operator<T> a) {
    return new Solver<>(new Method<T>("Conjugate gradients", true, ConjugateGradients::new), a);
  }

  /** For any operator, in little memory. Each iteration applies it twice. */
  public static <T> Solver<T> biCgStab(Operator<T> a) {
    return new Solver<>(new Method<T>("BiCGStab", false, BiCgStab::new), a);
  }

  /**
   * For any operator. It keeps a vector for each of {@code restart} iterations, and then starts
   * again.
   */
  public static <T> Solver<T> gmres(Operator<T> a, int restart) {
    if (restart < 1 || restart > LONGEST_CYCLE) {
      throw new IllegalArgumentException(
          "GMRES restarts after 1 to " + LONGEST_CYCLE + " iterations, not " + restart);
    }
    return new Solver<>(new Method<T>("GMRES", false, problem -> new Gmres<>(problem, restart)), a);
  }

  /** Takes a linear operator that is near the inverse, such as a {@link Preconditioner}. */
  public Solver<T> preconditioner(Operator<T> inverse) {
    return new Solver<>(method, operator, Objects.requireNonNull(inverse), transposed, limit);
  }

  /** Gives the operator's transpose, which a gradient needs unless it is symmetric or a matrix. */
  public Solver<T> transposed(Operator<T> transpose) {
    return new Solver<>(method, operator, preconditioner, Objects.requireNonNull(transpose), limit);
  }

  /**
   * Sets the length of {@code b - A x}, over that of {@code b}, at which a solve ends. Without it
   * that is 1e-5 for floats and 1e-10 for doubles. A solve also ends where rounding allows no less.
   */
  public Solver<T> tolerance(double relative) {
    if (!(relative >= 0 && relative < 1)) {
      throw new IllegalArgumentException("A tolerance is from 0 up to 1, not " + relative);
    }
    return with(new Limit(relative, limit.iterations, limit.isFixed));
  }

  /** Sets the iterations after which a solve gives up and throws. Without it they are 10,000. */
  public Solver<T> mostIterations(int count) {
    return with(new Limit(limit.tolerance, count, false));
  }

  /** Has a solve take this many iterations, or as many as it can, and keep whatever they give. */
  public Solver<T> steps(int count) {
    return with(new Limit(limit.tolerance, count, true));
  }

  private Solver<T> with(Limit changed) {
    if (changed.iterations < 0) {
      throw new IllegalArgumentException(
          "A solve cannot take " + changed.iterations + " iterations");
    }
    return new Solver<>(method, operator, preconditioner, transposed, changed);
  }

  /**
   * Solves, starting from the guess in {@code x}. The unknowns are the floats and doubles of the
   * cells that are active in either field, which may have any layout. It does not move the random
   * numbers.
   *
   * @throws ConvergenceException if it does not converge, breaks down or meets a NaN; {@code x} is
   *     then as it was
   */
  public Convergence solve(Field<T> b, Field<T> x) {
    Field<T> right = checked(b, x);
    return Matching.quietly(
        x.device(),
        () -> {
          try (var holder = new Holder()) {
            Scalars<T> unknowns = guess(holder, right, x);
            Convergence result = improve(right, unknowns);
            copy(unknowns.field, unknowns.field, x);
            return result;
          }
        });
  }

  /** Checks that the fields fit the system, and gives {@code b} with the indices of {@code x}. */
  private Field<T> checked(Field<T> b, Field<T> x) {
    Field<T> right = Matching.aligned("right-hand side", b, "unknowns", x);
    if (operator instanceof SparseMatrix<?, T> matrix) {
      var _ = matrix.vector("multiplies", x, matrix.columns());
    }
    return right;
  }

  /** Turns a {@link #guess} into the solution, in place. */
  private Convergence improve(Field<T> b, Scalars<T> unknowns) {
    try (var holder = new Holder()) {
      Convergence[] result = new Convergence[1];
      b.device().batch(() -> result[0] = run(holder, new Scalars<>(b), unknowns));
      return result[0];
    }
  }

  /** A copy of {@code x} in which every unknown is active, and other cells read zero. */
  private Scalars<T> guess(Holder holder, Field<T> b, Field<T> x) {
    Scalars<T> unknowns = holder.like(new Scalars<>(x));
    if (operator instanceof SparseMatrix<?, T> matrix) {
      Node node = unknowns.field.parent();
      int first = x.origin(0);
      x.device().forEach(matrix.rows(), row -> node.activate(Index.of(first + row)));
    } else {
      Holder.activate(unknowns.field, b);
    }
    copy(unknowns.field, x, unknowns.field);
    return unknowns;
  }

  /** Copies the cells that are active in one of the two, whatever their backgrounds. */
  private static <T> void copy(Field<T> cells, Field<T> from, Field<T> to) {
    cells.forEachIndex(at -> to.copyCell(at, from, at));
  }

  private Convergence run(Holder holder, Scalars<T> b, Scalars<T> x) {
    Operator<T> product =
        operator instanceof SparseMatrix<?, T> matrix
            ? Diagonals.whenUseful(matrix, method.isSymmetric, holder)
            : operator;
    var restarts =
        new Restarts<>(
            method.name,
            method.make.apply(new Krylov.Problem<>(holder, product, preconditioner, x)),
            b);
    double usual = x.hasFloats() ? 1e-5 : 1e-10;
    return limit.isFixed
        ? restarts.exactly(limit.iterations)
        : restarts.until(Double.isNaN(limit.tolerance) ? usual : limit.tolerance, limit.iterations);
  }

  /**
   * The same under a tape, which then has the gradient by {@code b} and by all that the operator
   * reads, a matrix's values included. It keeps no iterations, and solves the transposed system in
   * {@code backward}.
   */
  public Convergence solve(Tape tape, Field<T> b, Field<T> x) {
    if (transposed == null && !(operator instanceof SparseMatrix)) {
      throw new IllegalStateException(
          "The gradient of "
              + method.name
              + " needs the operator's transpose: give it to transposed");
    }
    Field<T> right = checked(b, x);
    return Matching.quietly(
        x.device(),
        () -> {
          try (var holder = new Holder()) {
            // x is written last, since it may be b, or something that the operator reads.
            Scalars<T> solved = tape.constant(() -> guess(holder, right, x));
            Convergence result = tape.constant(() -> improve(right, solved));
            // Where x solves the system, a change d in b - A x moves it by the inverse times d.
            Scalars<T> gap = holder.like(solved);
            var given = new Scalars<>(right);
            operator.apply(solved.field, gap.field);
            // A matrix keeps its values in fields, whose changes the tape sees.
            Response response =
                operator instanceof SparseMatrix
                    ? null
                    : tape.constant(() -> Response.of(solved, gap, result.residual()));
            gap.update((at, part) -> given.get(at, part) - gap.get(at, part));
            tape.custom(
                () -> depend(x, solved, gap),
                rule -> {
                  if (response != null) {
                    response.requireAgain(operator, rule.before(solved.field));
                  }
                  adjoint(rule, x, gap.field);
                });
            return result;
          }
        });
  }

  /** Sets {@code x}, and reads all that its gradient goes to, or needs as it is now. */
  private void depend(Field<T> x, Scalars<T> solved, Scalars<T> gap) {
    try (var holder = new Holder()) {
      if (operator instanceof SparseMatrix) {
        operator.apply(gap.field, holder.like(gap).field);
      } else {
        holder.like(gap).assign(gap);
      }
    }
    copy(solved.field, solved.field, x);
  }

  private void adjoint(Tape.Rule rule, Field<T> x, Field<T> gap) {
    try (var holder = new Holder()) {
      Solver<T> back =
          operator instanceof SparseMatrix<?, T> matrix
              ? adjoint(holder, rule, matrix)
              : new Solver<>(method, Objects.requireNonNull(transposed), null, null, limit);
      var _ = back.solve(rule.gradientAfter(x), rule.gradientBefore(gap));
    }
  }

  /** The matrix may have been assembled again since, and its preconditioner closed. */
  private <E> Solver<T> adjoint(Holder holder, Tape.Rule rule, SparseMatrix<E, T> matrix) {
    rule.zeroGradient(matrix.values());
    SparseMatrix<E, T> then =
        matrix.with(
            rule.before(matrix.rowStarts()),
            rule.before(matrix.columnIndices()),
            rule.before(matrix.values()));
    SparseMatrix<E, T> turned = method.isSymmetric ? then : holder.own(then.transpose());
    Operator<T> inverse =
        preconditioner instanceof Preconditioner<T> kind ? holder.own(kind.renewed(turned)) : null;
    return new Solver<>(method, turned, inverse, null, limit);
  }
}
