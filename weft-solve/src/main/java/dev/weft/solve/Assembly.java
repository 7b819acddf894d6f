package dev.weft.solve;

/**
 * Takes the entries of a {@link SparseMatrix} that is being assembled, in kernels or on the host.
 */
public abstract sealed class Assembly<E> permits Pattern.Marker, SparseMatrix.Adder {
  final int rows;
  final int columns;

  Assembly(int rows, int columns) {
    this.rows = rows;
    this.columns = columns;
  }

  /**
   * Adds to an entry. Any number of iterations may add to one.
   *
   * @throws IndexOutOfBoundsException if the matrix has no such row or column
   */
  public final void add(int row, int column, E value) {
    if (row < 0 || row >= rows || column < 0 || column >= columns) {
      throw new IndexOutOfBoundsException(
          "A matrix of " + rows + " x " + columns + " has no entry (" + row + ", " + column + ")");
    }
    put(row, column, value);
  }

  abstract void put(int row, int column, E value);

  /**
   * The same for one scalar of an entry, which must be within the matrix. Its first scalar must get
   * an add.
   */
  abstract void put(int row, int column, int part, double value);
}
