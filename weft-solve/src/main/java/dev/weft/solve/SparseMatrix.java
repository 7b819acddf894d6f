package dev.weft.solve;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.Index;
import java.io.Serializable;
import java.util.function.Consumer;

/**
 * A matrix in compressed rows, on a device. Its entries are numbers or small blocks of type {@code
 * E}, and it multiplies fields of rank 1 that hold {@code T}. Rows and columns count entries.
 *
 * {@snippet :
 * var a = SparseMatrix.assemble(device, EntryType.DOUBLE, n, n, to -> device.forEach(n - 1, i -> {
 *   to.add(i, i, 1.0);
 *   to.add(i, i + 1, -1.0);
 * }));
 * }
 */
public final class SparseMatrix<E, T> implements Operator<T>, AutoCloseable {
  final EntryType<E, T> type;
  final Pattern pattern;
  final Scalars<E> entries;
  private final Holder holder;

  /** Adds to the entries that a matrix has. */
  static final class Adder<E> extends Assembly<E> {
    private final SparseMatrix<E, ?> matrix;

    private Adder(SparseMatrix<E, ?> matrix) {
      super(matrix.rows(), matrix.columns());
      this.matrix = matrix;
    }

    private Index place(int row, int column) {
      int place = matrix.pattern.find(row, column);
      if (place < 0) {
        throw new IllegalStateException(
            "The entry ("
                + row
                + ", "
                + column
                + ") was not added when the matrix was first assembled");
      }
      return Index.of(place);
    }

    @Override
    void put(int row, int column, E value) {
      matrix.entries.field.add(place(row, column), value);
    }

    @Override
    void put(int row, int column, int part, double value) {
      matrix.entries.add(place(row, column), part, value);
    }
  }

  private SparseMatrix(EntryType<E, T> type, Pattern pattern, Field<E> values, Holder holder) {
    this.type = type;
    this.pattern = pattern;
    this.holder = holder;
    entries = new Scalars<>(values);
  }

  /**
   * Makes a matrix from host code whose kernels add its entries. That code runs twice, with the
   * same random numbers: once to find the pattern, and once for the values. So it should change
   * nothing else.
   */
  public static <E, T> SparseMatrix<E, T> assemble(
      Device device, EntryType<E, T> type, int rows, int columns, Consumer<Assembly<E>> entries) {
    if (Math.min(rows, columns) < 0 || Math.max(rows, columns) == Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "A matrix cannot have " + rows + " x " + columns + " entries");
    }
    return Holder.building(
        holder -> {
          Pattern pattern =
              Matching.quietly(device, () -> Pattern.of(holder, device, rows, columns, entries));
          Field<E> values = holder.own(device.field(type.entry, pattern.indices().size(0)));
          var matrix =
              new SparseMatrix<>(type, pattern, values.named("the matrix's values"), holder);
          entries.accept(new Adder<>(matrix));
          return matrix;
        });
  }

  /**
   * Gives it new values, in the pattern that it has. The code runs once.
   *
   * @throws IllegalStateException if it adds to an entry that the matrix lacks
   */
  public void reassemble(Consumer<Assembly<E>> assemble) {
    Matching.quietly(device(), this::clear);
    assemble.accept(new Adder<>(this));
  }

  private SparseMatrix<E, T> clear() {
    entries.update((_, _) -> 0);
    return this;
  }

  /** The same pattern with other values. It owns neither. */
  SparseMatrix<E, T> with(Field<Integer> starts, Field<Integer> indices, Field<E> values) {
    return new SparseMatrix<>(
        type, new Pattern(rows(), columns(), starts, indices), values, new Holder());
  }

  public Device device() {
    return entries.field.device();
  }

  public int rows() {
    return pattern.rows();
  }

  public int columns() {
    return pattern.columns();
  }

  /**
   * Where each row's entries start among the {@link #values}, and then their count. Do not change
   * it.
   */
  public Field<Integer> rowStarts() {
    return pattern.starts();
  }

  /** The column of each of the {@link #values}, ascending within a row. Do not change it. */
  public Field<Integer> columnIndices() {
    return pattern.indices();
  }

  /** The entries, row by row. They can be changed, and watched by a tape. */
  public Field<E> values() {
    return entries.field;
  }

  /**
   * Sets {@code out} to this matrix times {@code in}, which may be the same field, summing in
   * doubles.
   */
  @Override
  public void apply(Field<T> in, Field<T> out) {
    Field<T> x = vector("multiplies", in, columns());
    if (!Matching.mayOverlap(x, vector("gives", out, rows()))) {
      applyApart(in, out);
      return;
    }
    try (Field<T> copy = device().field(type.vector, columns())) {
      new Scalars<>(copy).assign(new Scalars<>(x));
      applyApart(copy, out);
    }
  }

  /** The same for two fields that are known to be distinct. */
  void applyApart(Field<T> in, Field<T> out) {
    var x = new Scalars<>(vector("multiplies", in, columns()));
    var y = new Scalars<>(vector("gives", out, rows()));
    multiply(x, y, (at, part, product) -> product);
  }

  /** What a scalar of a row's product is to be stored as. It runs in a kernel. */
  interface Finish extends Serializable {
    double of(Index row, int part, double product);
  }

  void multiply(Scalars<T> x, Scalars<T> y, Finish finish) {
    device()
        .forEach(
            rows(),
            row -> {
              int size = x.count();
              double[] sums = new double[size];
              int end = pattern.starts().get(row + 1);
              for (int k = pattern.starts().get(row); k < end; k++) {
                Index column = Index.of(pattern.indices().get(k));
                for (int r = 0; r < size; r++) {
                  for (int c = 0; c < size; c++) {
                    sums[r] += entries.get(Index.of(k), r * size + c) * x.get(column, c);
                  }
                }
              }
              for (int r = 0; r < size; r++) {
                y.set(Index.of(row), r, finish.of(Index.of(row), r, sums[r]));
              }
            });
  }

  /** A field as a view from zero, if it can stand on one side of the matrix. */
  Field<T> vector(String verb, Field<T> field, int length) {
    if (field.rank() != 1
        || field.size(0) != length
        || field.type() != type.vector
        || !field.device().equals(device())) {
      throw new IllegalArgumentException(
          "%s %s %d values of %s on its own device, unlike %s"
              .formatted(this, verb, length, type.vector.getSimpleName(), field));
    }
    return field.withOrigin(0);
  }

  /** The side of a block. In a kernel, it is a constant. */
  int side() {
    int count = entries.count();
    return count == 1 ? 1 : count == 4 ? 2 : count == 9 ? 3 : 4;
  }

  /** What to do with an entry. It runs in a kernel. */
  interface Visitor extends Serializable {
    void visit(int row, int column, Index place);
  }

  /** Launches a loop over the rows. */
  void forEachEntry(Visitor visitor) {
    device().forEach(rows(), row -> visitRow(row, visitor));
  }

  void visitRow(int row, Visitor visitor) {
    int end = pattern.starts().get(row + 1);
    for (int k = pattern.starts().get(row); k < end; k++) {
      visitor.visit(row, pattern.indices().get(k), Index.of(k));
    }
  }

  /** A new matrix, whose blocks are transposed too. */
  public SparseMatrix<E, T> transpose() {
    return derived(
        columns(),
        rows(),
        to ->
            forEachEntry(
                (row, column, place) -> {
                  for (int part = 0; part < entries.count(); part++) {
                    to.put(
                        column,
                        row,
                        part % side() * side() + part / side(),
                        entries.get(place, part));
                  }
                }));
  }

  /** A new matrix: this one times another. */
  public SparseMatrix<E, T> times(SparseMatrix<E, T> other) {
    if (columns() != other.rows() || !device().equals(other.device())) {
      throw new IllegalArgumentException(
          this
              + " cannot multiply "
              + other
              + ", which needs "
              + columns()
              + " rows and the same device");
    }
    return derived(
        rows(),
        other.columns(),
        to ->
            forEachEntry(
                (row, middle, left) ->
                    other.visitRow(
                        middle,
                        (_, column, right) -> {
                          int size = side();
                          for (int part = 0; part < entries.count(); part++) {
                            double sum = 0;
                            for (int m = 0; m < size; m++) {
                              sum +=
                                  entries.get(left, part / size * size + m)
                                      * other.entries.get(right, m * size + part % size);
                            }
                            to.put(row, column, part, sum);
                          }
                        })));
  }

  SparseMatrix<E, T> derived(int rows, int columns, Consumer<Assembly<E>> assemble) {
    return Matching.quietly(device(), () -> assemble(device(), type, rows, columns, assemble));
  }

  /** Frees its fields. Idempotent. */
  @Override
  public void close() {
    holder.close();
  }

  @Override
  public String toString() {
    return "A matrix of " + rows() + " x " + columns() + " " + type;
  }
}
