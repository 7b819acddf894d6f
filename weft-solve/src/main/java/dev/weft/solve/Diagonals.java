package dev.weft.solve;

import dev.weft.Field;
import dev.weft.Kernel;
import dev.weft.math.Index;
import java.io.Serializable;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * A square matrix whose entries lie on a few diagonals, as those from a grid do, stored by those.
 * Its product reads no indices and gathers nothing, and adds the same terms in the same order.
 */
final class Diagonals<E, T> implements Operator<T> {
  /** A stencil of 3 x 3 x 3 has 27. */
  private static final int MOST = 32;

  /** The rows that are looked at to find the diagonals. */
  private static final int SAMPLES = 13;

  /** With more zeros than this on its diagonals, compressed rows are as small. */
  private static final double MOST_FILL = 1.5;

  /** A smaller matrix stays in the cache, and its solve is over before this could be compiled. */
  private static final int FEWEST_ENTRIES = 1 << 17;

  /** Making it takes about as long as so many products. */
  private static final int PRODUCTS = 4;

  private final SparseMatrix<E, T> matrix;

  /** The column less the row on each diagonal, ascending. */
  private final int[] offsets;

  /** How many of the first are not stored, since they mirror the last. */
  private final int mirrored;

  /** By the stored diagonal and the row. */
  private final Scalars<E> stored;

  private Diagonals(SparseMatrix<E, T> matrix, int[] offsets, int mirrored, Holder holder) {
    this.matrix = matrix;
    this.offsets = offsets;
    this.mirrored = mirrored;
    stored =
        new Scalars<>(
            holder.own(
                matrix
                    .device()
                    .field(matrix.type.entry, offsets.length - mirrored, matrix.rows())));
  }

  /**
   * An operator for one solve, in which the matrix does not change. It turns to diagonals, where it
   * can, once it has been used a few times.
   */
  static <E, T> Operator<T> whenUseful(
      SparseMatrix<E, T> matrix, boolean isSymmetric, Holder holder) {
    if (matrix.values().size(0) < FEWEST_ENTRIES || matrix.device().isDifferentiating()) {
      return matrix::applyApart;
    }
    return new Operator<>() {
      private Operator<T> best = matrix::applyApart;
      private int products;

      @Override
      public void apply(Field<T> in, Field<T> out) {
        if (++products == PRODUCTS) {
          best = of(matrix, isSymmetric, holder);
        }
        best.apply(in, out);
      }
    };
  }

  /** The matrix's own product, if diagonals do not suit it or find no room. */
  static <E, T> Operator<T> of(SparseMatrix<E, T> matrix, boolean isSymmetric, Holder holder) {
    int[] offsets = sampledOffsets(matrix);
    if (offsets.length > MOST
        || (double) offsets.length * matrix.rows() > MOST_FILL * matrix.values().size(0)) {
      return matrix::applyApart;
    }
    boolean mirrors =
        isSymmetric
            && IntStream.range(0, offsets.length)
                .allMatch(d -> offsets[d] == -offsets[offsets.length - 1 - d]);
    Diagonals<E, T> diagonals;
    try {
      diagonals = new Diagonals<>(matrix, offsets, mirrors ? offsets.length / 2 : 0, holder);
    } catch (IllegalStateException noRoom) {
      return matrix::applyApart;
    }
    diagonals.fill();
    if (diagonals.equalsMatrix()) {
      return diagonals;
    }
    diagonals.stored.field.close();
    return matrix::applyApart;
  }

  private static int[] sampledOffsets(SparseMatrix<?, ?> matrix) {
    SortedSet<Integer> offsets = new TreeSet<>();
    for (int sample = 1; sample <= SAMPLES; sample++) {
      // Steps of the golden ratio do not keep to a grid's edge.
      int row = (int) (sample * 0.6180339887 % 1 * matrix.rows());
      int end = matrix.rowStarts().get(row + 1);
      for (int k = matrix.rowStarts().get(row); k < end && offsets.size() <= MOST; k++) {
        offsets.add(matrix.columnIndices().get(k) - row);
      }
    }
    return offsets.stream().mapToInt(Integer::intValue).toArray();
  }

  // The rest of these methods run in kernels, or launch them.

  private int count() {
    return matrix.device().constant(offsets.length);
  }

  private int firstStored() {
    return matrix.device().constant(mirrored);
  }

  /**
   * Goes along a row's diagonals and its entries together, and counts the entries that are on none.
   */
  private int alongRow(int row, Meeting meeting) {
    int place = matrix.rowStarts().get(row);
    int end = matrix.rowStarts().get(row + 1);
    for (int d = 0; d < count(); d++) {
      boolean meets = place < end && matrix.columnIndices().get(place) - row == offsets[d];
      for (int part = 0; part < stored.count(); part++) {
        meeting.at(d, part, meets ? matrix.entries.get(Index.of(place), part) : 0);
      }
      place += meets ? 1 : 0;
    }
    return end - place;
  }

  private interface Meeting extends Serializable {
    void at(int diagonal, int part, double value);
  }

  private void fill() {
    matrix
        .device()
        .forEach(
            matrix.rows(),
            row ->
                alongRow(
                    row,
                    (d, part, value) -> {
                      if (d >= firstStored()) {
                        stored.set(Index.of(d - firstStored(), row), part, value);
                      }
                    }));
  }

  /** The samples may have missed a diagonal, and the matrix may not be symmetric after all. */
  private boolean equalsMatrix() {
    Kernel.Term1 differences =
        row -> {
          int[] wrong = {0};
          int left =
              alongRow(
                  row,
                  (d, part, value) ->
                      wrong[0] +=
                          (d < firstStored()
                                  && row + offsets[d] >= 0
                                  && get(d, row, row + offsets[d], part) != value)
                              ? 1
                              : 0);
          return left + wrong[0];
        };
    return matrix.device().range(matrix.rows()).max(differences) == 0;
  }

  private double get(int diagonal, int row, int column, int part) {
    int side = matrix.side();
    return diagonal >= firstStored()
        ? stored.get(Index.of(diagonal - firstStored(), row), part)
        : stored.get(
            Index.of(count() - 1 - diagonal - firstStored(), column),
            part % side * side + part / side);
  }

  @Override
  public void apply(Field<T> in, Field<T> out) {
    var x = new Scalars<>(in.withOrigin(0));
    var y = new Scalars<>(out.withOrigin(0));
    matrix
        .device()
        .forEach(
            matrix.rows(),
            row -> {
              int size = x.count();
              double[] sums = new double[size];
              for (int d = 0; d < count(); d++) {
                int column = row + offsets[d];
                if (column >= 0 && column < matrix.rows()) {
                  for (int part = 0; part < size * size; part++) {
                    sums[part / size] +=
                        get(d, row, column, part) * x.get(Index.of(column), part % size);
                  }
                }
              }
              for (int r = 0; r < size; r++) {
                y.set(Index.of(row), r, sums[r]);
              }
            });
  }
}
