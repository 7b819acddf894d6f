package dev.weft.solve;

import dev.weft.Device;
import dev.weft.Field;

/**
 * An operator that is near another's inverse, for {@link Solver#preconditioner}. It is symmetric if
 * that one is. It keeps its own copy of what it needs, so it serves on, less well, when the matrix
 * has changed. One thread uses it at a time.
 */
public final class Preconditioner<T> implements Operator<T>, AutoCloseable {
  private final boolean isMultigrid;
  private final Operator<T> inverse;
  private final Holder holder;

  private Preconditioner(boolean isMultigrid, Operator<T> inverse, Holder holder) {
    this.isMultigrid = isMultigrid;
    this.inverse = inverse;
    this.holder = holder;
  }

  /**
   * Divides by the diagonal.
   *
   * @throws IllegalArgumentException if the matrix is not square, or has a zero there
   */
  public static <T> Preconditioner<T> jacobi(SparseMatrix<?, T> a) {
    return of(false, a.device(), holder -> inverse(false, holder, a));
  }

  /** One cycle of algebraic multigrid, by smoothed aggregation. It suits elliptic problems. */
  public static <T> Preconditioner<T> multigrid(SparseMatrix<?, T> a) {
    return of(true, a.device(), holder -> inverse(true, holder, a));
  }

  /**
   * The same for a stencil over the active cells of fields like {@code unknowns}, of any layout.
   * Its matrix is found by applying it {@code (2 radius + 1) ^ rank} times for each scalar of a
   * cell.
   *
   * @param radius how far it reads from a cell along any axis
   * @throws IllegalArgumentException if it reads further, or is not linear
   */
  public static <T> Preconditioner<T> jacobi(Operator<T> stencil, Field<T> unknowns, int radius) {
    return ofStencil(false, stencil, unknowns, radius);
  }

  /** As {@link #jacobi(Operator, Field, int)}, for {@link #multigrid(SparseMatrix)}. */
  public static <T> Preconditioner<T> multigrid(
      Operator<T> stencil, Field<T> unknowns, int radius) {
    return ofStencil(true, stencil, unknowns, radius);
  }

  private static <T> Preconditioner<T> ofStencil(
      boolean isMultigrid, Operator<T> stencil, Field<T> unknowns, int radius) {
    return of(
        isMultigrid,
        unknowns.device(),
        holder -> {
          var cells = new CellNumbers<>(holder, unknowns);
          try (SparseMatrix<?, T> a = cells.matrixOf(stencil, radius)) {
            return cells.onGrid(holder, inverse(isMultigrid, holder, a));
          }
        });
  }

  private static <T> Preconditioner<T> of(
      boolean isMultigrid, Device device, java.util.function.Function<Holder, Operator<T>> make) {
    return Matching.quietly(
        device,
        () ->
            Holder.building(
                holder -> new Preconditioner<>(isMultigrid, make.apply(holder), holder)));
  }

  private static <E, T> Operator<T> inverse(
      boolean isMultigrid, Holder holder, SparseMatrix<E, T> a) {
    if (a.rows() != a.columns()) {
      throw new IllegalArgumentException(a + " is not square");
    }
    Operator<T> inner =
        isMultigrid ? Multigrid.of(holder, a) : jacobi(Multigrid.inverseDiagonal(holder, a));
    int rows = a.rows();
    return (in, out) -> inner.apply(a.vector("multiplies", in, rows), a.vector("gives", out, rows));
  }

  private static <T> Operator<T> jacobi(Scalars<T> inverses) {
    return (in, out) -> {
      var given = new Scalars<>(in);
      new Scalars<>(out).update((at, part) -> inverses.get(at, part) * given.get(at, part));
    };
  }

  /** One of the same kind for another matrix. */
  Preconditioner<T> renewed(SparseMatrix<?, T> a) {
    return isMultigrid ? multigrid(a) : jacobi(a);
  }

  @Override
  public void apply(Field<T> in, Field<T> out) {
    inverse.apply(in, out);
  }

  /** Frees its fields. Idempotent. */
  @Override
  public void close() {
    holder.close();
  }
}
