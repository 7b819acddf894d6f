package dev.weft.solve;

import dev.weft.Device;
import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.math.DComplex;
import dev.weft.math.Index;

/**
 * The transform of real numbers. If rows have an even length, each pair of numbers is taken as a
 * complex one, and the spectra of the even and the odd ones are told apart by their symmetry.
 */
final class RealTransform<C> {
  /** The number of the field that holds the complex signal, after the transform's own. */
  private static final int PACKED = 2;

  private final ComplexTransform<C> complex;

  private final int length;
  private final Field<DComplex> roots;

  /** Takes a transform whose rows have this length if that is odd, and otherwise half of it. */
  RealTransform(Holder holder, Device device, ComplexTransform<C> complex, int length) {
    this.complex = complex;
    this.length = length;

    Field<DComplex> table = holder.own(device.field(DComplex.class, length / 2 + 1));
    table.forEach(k -> table.set(k, Butterflies.root(k, length)));
    roots = table;
  }

  private static int column(Index at) {
    return at.get(at.rank() - 1);
  }

  private static Index inColumn(Index at, int column) {
    return at.with(at.rank() - 1, column);
  }

  /** The cell in a column whose other frequencies are the opposite ones. */
  private static Index mirrored(Signal<?> signal, Index at, int column) {
    for (int axis = 0; axis < at.rank() - 1; axis++) {
      at = at.with(axis, at.get(axis) == 0 ? 0 : signal.field().size(axis) - at.get(axis));
    }
    return inColumn(at, column);
  }

  void forward(Scalars<?> signal, Signal<C> spectrum) {
    Signal<C> z = complex.kept(PACKED, spectrum);
    int half = length / 2;
    if (length % 2 == 1) {
      z.update(at -> new DComplex(signal.get(at, 0), 0));
      complex.run(z, z, false);
      spectrum.update(z::get);
      return;
    }
    z.update(
        at ->
            new DComplex(
                signal.get(inColumn(at, 2 * column(at)), 0),
                signal.get(inColumn(at, 2 * column(at) + 1), 0)));
    complex.run(z, z, false);
    spectrum.update(
        at -> {
          int k = column(at);
          DComplex own = z.get(inColumn(at, k == half ? 0 : k));
          DComplex other = z.get(mirrored(z, at, k == 0 ? 0 : half - k)).conjugate();
          return own.add(other).sub(own.sub(other).mul(DComplex.I).mul(roots.get(k))).mul(0.5);
        });
  }

  /**
   * A cell of a spectrum. In the columns that are their own mirror images, only the symmetric part.
   */
  private DComplex symmetric(Signal<C> spectrum, Index at) {
    int k = column(at);
    return (k == 0 || 2 * k == length)
        ? spectrum.get(at).add(spectrum.get(mirrored(spectrum, at, k)).conjugate()).mul(0.5)
        : spectrum.get(at);
  }

  void inverse(Signal<C> spectrum, Scalars<?> signal) {
    Signal<C> z = complex.kept(PACKED, spectrum);
    int half = length / 2;
    Domain all = signal.field.device().range(signal.field.shape());
    if (length % 2 == 1) {
      z.update(
          at ->
              column(at) <= half
                  ? spectrum.get(at)
                  : spectrum.get(mirrored(spectrum, at, length - column(at))).conjugate());
      complex.run(z, z, true);
      all.forEachIndex(at -> signal.set(at, 0, z.get(at).re()));
      return;
    }
    z.update(
        at -> {
          DComplex own = symmetric(spectrum, at);
          DComplex other =
              symmetric(spectrum, mirrored(spectrum, at, half - column(at))).conjugate();
          return own.add(other)
              .add(own.sub(other).mul(DComplex.I).mul(roots.get(column(at)).conjugate()))
              .mul(0.5);
        });
    complex.run(z, z, true);
    z.field()
        .forEachIndex(
            at -> {
              signal.set(inColumn(at, 2 * column(at)), 0, z.get(at).re());
              signal.set(inColumn(at, 2 * column(at) + 1), 0, z.get(at).im());
            });
  }
}
