package dev.weft.solve;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One cycle of Saad and Schultz's method, preconditioned on the right, with modified Gram-Schmidt.
 */
final class Gmres<T> extends Krylov<T> {
  private static final int SQUARED = Registers.OWN;
  private static final int SCALE = SQUARED + 1;

  /** How many columns of the triangle count. */
  private static final int COLUMNS = SQUARED + 2;

  private static final int ARRAYS = SQUARED + 3;

  private final int length;
  private final List<Scalars<T>> basis = new ArrayList<>();
  private final @Nullable Scalars<T> z;

  Gmres(Problem<T> problem, int length) {
    super(problem, ARRAYS - SQUARED + (length + 3) * (length + 1));
    this.length = length;
    z = isPreconditioned() ? vector() : null;
  }

  private int cosine(int k) {
    return ARRAYS + k;
  }

  private int sine(int k) {
    return cosine(k) + length + 1;
  }

  /** The right-hand side of the least squares problem, and then its solution. */
  private int right(int k) {
    return sine(k) + length + 1;
  }

  private int entry(int row, int column) {
    return right(row) + (column + 1) * (length + 1);
  }

  @Override
  void improve(int most) {
    Registers s = registers;
    s.dot(SQUARED, r, r);
    s.compute(
        () -> {
          s.set(COLUMNS, 0);
          s.set(right(0), Math.sqrt(s.get(SQUARED)));
          s.set(SCALE, s.divide(1, s.get(right(0))));
        });
    int launched = 0;
    while (launched < Math.min(most, length) && s.goesOn(launched)) {
      extend(launched++);
    }
    int columns = launched;
    s.compute(() -> substitute(columns));
    r.update((_, _) -> 0);
    for (int k = 0; k < columns; k++) {
      s.addTo(r, right(k), basis.get(k));
    }
    s.addTo(x, Registers.ONE, preconditioned(r));
  }

  private Scalars<T> preconditioned(Scalars<T> in) {
    Scalars<T> out = z == null ? in : z;
    precondition(in, out);
    return out;
  }

  /** Makes the next vector of the basis from the residual, which then holds the one after. */
  private void extend(int column) {
    Registers s = registers;
    if (column == basis.size()) {
      basis.add(vector());
    }
    Scalars<T> rest = r;
    basis.get(column).update((at, part) -> s.get(SCALE) * rest.get(at, part));
    apply(preconditioned(basis.get(column)), rest);
    for (int row = 0; row <= column; row++) {
      Scalars<T> earlier = basis.get(row);
      int slot = entry(row, column);
      s.dot(slot, rest, earlier);
      rest.update((at, part) -> rest.get(at, part) - s.get(slot) * earlier.get(at, part));
    }
    s.dot(SQUARED, rest, rest);
    s.compute(() -> rotate(column));
  }

  /** In a kernel: keeps the Hessenberg matrix triangular by Givens rotations. */
  private void rotate(int column) {
    Registers s = registers;
    for (int row = 0; row < column; row++) {
      double upper = s.get(entry(row, column));
      double lower = s.get(entry(row + 1, column));
      s.set(entry(row, column), s.get(cosine(row)) * upper + s.get(sine(row)) * lower);
      s.set(entry(row + 1, column), s.get(cosine(row)) * lower - s.get(sine(row)) * upper);
    }
    double below = Math.sqrt(s.get(SQUARED));
    double diagonal = s.get(entry(column, column));
    double norm = Math.sqrt(diagonal * diagonal + s.get(SQUARED));
    s.set(cosine(column), s.divide(diagonal, norm));
    s.set(sine(column), s.divide(below, norm));
    if (s.isRunning()) {
      double left = -s.get(sine(column)) * s.get(right(column));
      s.set(entry(column, column), norm);
      s.set(right(column), s.get(cosine(column)) * s.get(right(column)));
      s.set(right(column + 1), left);
      s.set(COLUMNS, column + 1);
      s.count(left * left);
    }
    s.set(SCALE, s.divide(1, below));
  }

  /**
   * In a kernel: solves the triangle. The columns that were launched but do not count get zeros.
   */
  private void substitute(int launched) {
    Registers s = registers;
    int columns = (int) s.get(COLUMNS);
    for (int row = launched - 1; row >= 0; row--) {
      double sum = s.get(right(row));
      for (int column = row + 1; column < columns; column++) {
        sum -= s.get(entry(row, column)) * s.get(right(column));
      }
      s.set(right(row), row < columns ? sum / s.get(entry(row, row)) : 0);
    }
  }
}
