package dev.weft.solve;

import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.math.Index;
import dev.weft.math.Maths;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Numbers the active cells of a field in row-major order, so that a stencil on it can be a matrix.
 */
final class CellNumbers<T> {
  private static final int MOST_PROBES = 4096;

  private final Field<T> model;
  private final Field<Integer> numbers;
  private final int count;

  CellNumbers(Holder holder, Field<T> model) {
    if (Arrays.stream(model.shape()).mapToDouble(size -> size).reduce(1, (a, b) -> a * b)
        >= 0x1p63) {
      throw new IllegalArgumentException("The cells of " + model + " are too many to number");
    }
    this.model = model;
    Field<Integer> own = holder.like(model, Integer.class);
    try (var briefly = new Holder()) {
      Field<Long> keys =
          Pattern.distinct(
              briefly, model.device(), list -> own.forEachIndex(at -> list.append(key(own, at))));
      own.forEachIndex(
          at -> own.set(at, 1 + Pattern.firstFrom(keys, 0, keys.size(0), key(own, at))));
      count = keys.size(0);
    }
    numbers = own;
  }

  private static long key(Domain cells, Index at) {
    long key = 0;
    for (int axis = 0; axis < at.rank(); axis++) {
      key = key * cells.size(axis) + (at.get(axis) - cells.origin(axis));
    }
    return key;
  }

  /** It is -1 for a cell that is inactive, or outside. */
  private int number(Index at) {
    return numbers.getOr(at, 0) - 1;
  }

  /** An operator on fields like the model, from one on its cells in order. */
  Operator<T> onGrid(Holder holder, Operator<T> flat) {
    Field<T> from = holder.own(model.device().field(model.type(), count));
    Field<T> to = holder.own(model.device().field(model.type(), count));
    return (in, out) -> {
      Field<T> source = aligned(in);
      Field<T> target = aligned(out);
      numbers.forEachIndex(at -> from.set(number(at), source.get(at)));
      flat.apply(from, to);
      target.forEachIndex(
          at -> {
            if (number(at) < 0) {
              throw new IllegalStateException(
                  "The cell " + at + " was inactive when the preconditioner was made");
            }
            target.set(at, to.get(number(at)));
          });
    };
  }

  private Field<T> aligned(Field<T> field) {
    return Matching.aligned("unknowns", field, "field that the preconditioner was made for", model);
  }

  /**
   * Cells that are a whole stencil apart cannot both reach one cell, so a single application finds
   * the columns of them all.
   */
  SparseMatrix<?, T> matrixOf(Operator<T> stencil, int radius) {
    if (radius < 0 || Math.pow(2.0 * radius + 1, model.rank()) > MOST_PROBES) {
      throw new IllegalArgumentException(
          "A stencil of rank " + model.rank() + " cannot be probed to a radius of " + radius);
    }
    try (var own = new Holder()) {
      Scalars<T> in = own.like(new Scalars<>(model));
      Scalars<T> out = own.like(in);
      int probes = (int) Math.pow(2 * radius + 1, model.rank()) * in.count();
      return Holder.building(
          holder -> {
            SparseMatrix<?, T> matrix =
                holder.own(
                    SparseMatrix.assemble(
                        model.device(),
                        EntryType.multiplying(model.type()),
                        count,
                        count,
                        to ->
                            IntStream.range(0, probes)
                                .forEach(probe -> probe(stencil, radius, probe, in, out, to))));
            verify(stencil, radius, onGrid(own, matrix), in, out, own.like(in));
            return matrix;
          });
    }
  }

  private void probe(
      Operator<T> stencil, int radius, int probe, Scalars<T> in, Scalars<T> out, Assembly<?> to) {
    int colour = probe / in.count();
    int lit = probe % in.count();
    in.update((at, part) -> (part == lit && nearest(at, colour, radius).equals(at)) ? 1 : 0);
    stencil.apply(in.field, out.field);
    numbers.forEachIndex(
        at -> {
          int column = number(nearest(at, colour, radius));
          for (int part = 0; part < out.count(); part++) {
            if (column >= 0 && out.get(at, part) != 0) {
              to.put(number(at), column, 0, 0);
              for (int other = 0; other < out.count(); other++) {
                if (other == lit) {
                  to.put(number(at), column, part * out.count() + other, out.get(at, part));
                }
              }
            }
          }
        });
  }

  /** The cell of a colour that lies within a radius of an index. */
  private static Index nearest(Index at, int colour, int radius) {
    int period = 2 * radius + 1;
    for (int axis = 0; axis < at.rank(); axis++) {
      at =
          at.shift(
              axis,
              Math.floorMod(colour % period - Math.floorMod(at.get(axis), period) + radius, period)
                  - radius);
      colour /= period;
    }
    return at;
  }

  private static <T> void verify(
      Operator<T> stencil,
      int radius,
      Operator<T> matrix,
      Scalars<T> in,
      Scalars<T> out,
      Scalars<T> again) {
    in.update((_, _) -> Maths.randomFloat() - 0.5);
    stencil.apply(in.field, out.field);
    matrix.apply(in.field, again.field);
    again.update((at, part) -> again.get(at, part) - out.get(at, part));
    if (!(again.dot(again) <= in.epsilon() * out.dot(out))) {
      throw new IllegalArgumentException(
          "The stencil reads further than " + radius + " cells, wraps round, or is not linear");
    }
  }
}
