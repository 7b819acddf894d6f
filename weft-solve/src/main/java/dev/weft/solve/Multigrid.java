package dev.weft.solve;

import dev.weft.Field;
import dev.weft.math.Index;
import org.jspecify.annotations.Nullable;

/** One level of a V-cycle, with a damped Jacobi sweep on the way down and another on the way up. */
final class Multigrid<E, T> {
  /** The coarsest level has no more rows than this, unless its rows are coupled to none. */
  private static final int COARSEST = 2;

  private static final int COARSEST_SWEEPS = 4;

  /** Over the largest eigenvalue, this damps the upper two thirds of the spectrum best. */
  private static final double DAMPING = 1.5;

  /** The same for the smoothing of the prolongation. */
  private static final double SMOOTHING = 4.0 / 3;

  private record Coarser<E, T>(
      SparseMatrix<E, T> up,
      SparseMatrix<E, T> down,
      Scalars<T> b,
      Scalars<T> x,
      Multigrid<E, T> level) {}

  private final SparseMatrix<E, T> a;
  private final Scalars<T> inverses;

  /** No eigenvalue of the matrix, with each row divided by its diagonal, is larger. */
  private final double bound;

  private final Scalars<T> guess;
  private final @Nullable Coarser<E, T> coarser;

  static <E, T> Operator<T> of(Holder holder, SparseMatrix<E, T> a) {
    Field<Integer> starts = copy(holder, a.rowStarts());
    var finest =
        new Multigrid<>(
            holder,
            a.with(starts, copy(holder, a.columnIndices()), copy(holder, a.values())),
            inverseDiagonal(holder, a));
    return (in, out) -> finest.cycle(new Scalars<>(in), new Scalars<>(out));
  }

  private static <V> Field<V> copy(Holder holder, Field<V> field) {
    Field<V> copy = holder.like(field, field.type());
    copy.copyFrom(field);
    return copy;
  }

  private Multigrid(Holder holder, SparseMatrix<E, T> a, Scalars<T> inverses) {
    this.a = a;
    this.inverses = inverses;
    bound = bound(a, inverses);
    guess = holder.like(inverses);
    coarser = a.rows() > COARSEST ? coarsen(holder) : null;
  }

  private static <T> Scalars<T> vector(Holder holder, SparseMatrix<?, T> a) {
    return new Scalars<>(holder.own(a.device().field(a.type.vector, a.rows())));
  }

  /** Throws if one is infinite. */
  static <E, T> Scalars<T> inverseDiagonal(Holder holder, SparseMatrix<E, T> a) {
    Scalars<T> inverses = inverseOrZero(holder, a);
    double bad =
        inverses.field.minByIndex(
            at -> {
              boolean isGood = true;
              for (int part = 0; part < inverses.count(); part++) {
                isGood &= inverses.get(at, part) != 0;
              }
              return isGood ? Double.POSITIVE_INFINITY : at.get(0);
            });
    if (bad < Double.POSITIVE_INFINITY) {
      throw new IllegalArgumentException(
          "A preconditioner divides by the diagonal, which in row "
              + (int) bad
              + " is zero or not finite");
    }
    return inverses;
  }

  /** A coarse level of a singular matrix may have a zero there, and then corrects nothing. */
  private static <E, T> Scalars<T> inverseOrZero(Holder holder, SparseMatrix<E, T> a) {
    Scalars<T> inverses = vector(holder, a);
    inverses.update(
        (at, part) -> {
          int place = a.pattern.find(at.get(0), at.get(0));
          double inverse =
              place < 0 ? 0 : 1 / a.entries.get(Index.of(place), part * (a.side() + 1));
          return Double.isFinite(inverse) ? inverse : 0;
        });
    return inverses;
  }

  /** Gershgorin's. */
  private static <E, T> double bound(SparseMatrix<E, T> a, Scalars<T> inverses) {
    return inverses.field.maxByIndex(
        at -> {
          double[] sums = new double[inverses.count()];
          a.visitRow(
              at.get(0),
              (_, _, place) -> {
                for (int part = 0; part < a.entries.count(); part++) {
                  sums[part / a.side()] += Math.abs(a.entries.get(place, part));
                }
              });
          double most = 1;
          for (int part = 0; part < sums.length; part++) {
            most = Math.max(most, sums[part] * Math.abs(inverses.get(at, part)));
          }
          return most;
        });
  }

  private @Nullable Coarser<E, T> coarsen(Holder holder) {
    try (var own = new Holder()) {
      Aggregates clumps =
          Aggregates.find(
              a.rowStarts().toInts(), a.columnIndices().toInts(), sizes(own, a.entries));
      if (clumps.count() < COARSEST) {
        return null;
      }
      Field<Integer> clump = own.own(a.device().field(Integer.class, a.rows()));
      clump.copyFrom(clumps.of());
      SparseMatrix<E, T> up =
          holder.own(prolongation(a, clump, clumps.count(), inverses, SMOOTHING / bound));
      SparseMatrix<E, T> down = holder.own(up.transpose());
      SparseMatrix<E, T> coarse = holder.own(down.times(own.own(a.times(up))));
      return new Coarser<>(
          up,
          down,
          vector(holder, coarse),
          vector(holder, coarse),
          new Multigrid<>(holder, coarse, inverseOrZero(holder, coarse)));
    }
  }

  private static <E> float[] sizes(Holder holder, Scalars<E> entries) {
    Field<Float> sizes = holder.like(entries.field, Float.class);
    sizes.forEachIndex(at -> sizes.set(at, (float) Math.sqrt(entries.dot(at, entries))));
    return sizes.toFloats();
  }

  /** Each clump's own rows, after a sweep with this weight. */
  private static <E, T> SparseMatrix<E, T> prolongation(
      SparseMatrix<E, T> a, Field<Integer> clump, int clumps, Scalars<T> inverses, double weight) {
    return a.derived(
        a.rows(),
        clumps,
        to ->
            a.forEachEntry(
                (row, column, place) -> {
                  if (clump.get(column) >= 0) {
                    for (int part = 0; part < a.entries.count(); part++) {
                      double identity = (row == column && part % (a.side() + 1) == 0) ? 1 : 0;
                      to.put(
                          row,
                          clump.get(column),
                          part,
                          identity
                              - weight
                                  * inverses.get(Index.of(row), part / a.side())
                                  * a.entries.get(place, part));
                    }
                  }
                }));
  }

  private void cycle(Scalars<T> b, Scalars<T> x) {
    Scalars<T> first = guess;
    Scalars<T> by = inverses;
    double weight = DAMPING / bound;
    first.update((at, part) -> weight * by.get(at, part) * b.get(at, part));
    if (coarser != null) {
      a.multiply(first, x, (at, part, product) -> b.get(at, part) - product);
      coarser.down.multiply(x, coarser.b, (_, _, product) -> product);
      coarser.level.cycle(coarser.b, coarser.x);
      coarser.up.multiply(coarser.x, first, (at, part, product) -> first.get(at, part) + product);
    } else {
      for (int sweep = 0; sweep < COARSEST_SWEEPS; sweep += 2) {
        sweep(b, first, x);
        sweep(b, x, first);
      }
    }
    sweep(b, first, x);
  }

  private void sweep(Scalars<T> b, Scalars<T> from, Scalars<T> to) {
    Scalars<T> by = inverses;
    double weight = DAMPING / bound;
    a.multiply(
        from,
        to,
        (at, part, product) ->
            from.get(at, part) + weight * by.get(at, part) * (b.get(at, part) - product));
  }
}
