package dev.weft.solve;

import dev.weft.Field;

/** A linear map between fields, such as a stencil or a {@link SparseMatrix}. */
@FunctionalInterface
public interface Operator<T> {
  /**
   * Sets every active cell of {@code out} from {@code in}, and activates no others. It is called on
   * the host, and launches kernels. A solver passes two different fields of its own, which have the
   * layout, origin and active cells of the unknowns.
   */
  void apply(Field<T> in, Field<T> out);
}
