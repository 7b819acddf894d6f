package dev.weft.solve;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.math.DComplex;
import dev.weft.math.Index;
import java.util.List;

/**
 * Bluestein's transform, for a length with a large prime factor: a convolution of a power of two.
 */
final class ChirpPass<C> implements Pass<C> {
  private final int axis;
  private final int length;
  private final int padded;
  private final Field<DComplex> chirp;
  private final Signal<C> filter;
  private final List<Pass<C>> passes;

  ChirpPass(Holder holder, Signal<C> like, int axis, int length) {
    Device device = like.field().device();
    this.axis = axis;
    this.length = length;
    int size = 2 * Integer.highestOneBit(2 * length - 2);
    padded = size;
    passes = Pass.of(holder, like, axis, size);
    Field<DComplex> roots = holder.own(device.field(DComplex.class, length));
    roots.forEach(k -> roots.set(k, Butterflies.root((long) k * k, 2L * length)));
    chirp = roots;
    filter = like.another(holder, size);
    try (var own = new Holder()) {
      Signal<C> wrapped = filter.another(own, size);
      wrapped.update(
          at -> roots.getOr(Math.min(at.get(0), size - at.get(0)), DComplex.ZERO).conjugate());
      Passes.run(Pass.of(own, like, 0, size), wrapped, filter, Ends.NONE, own);
    }
  }

  @Override
  public void run(Signal<C> from, Signal<C> to, Ends ends) {
    Device device = to.field().device();
    int[] shape = to.field().shape();
    shape[axis] = padded;
    try (var own = new Holder()) {
      Signal<C> wide = to.another(own, shape);
      wide.update(
          at -> {
            int k = at.get(device.constant(axis));
            return k < length ? ends.in(from.get(at)).mul(chirp.get(k)) : DComplex.ZERO;
          });
      Passes.run(passes, wide, wide, Ends.NONE, own);
      wide.update(at -> wide.get(at).mul(filter.get(Index.of(at.get(device.constant(axis))))));
      Passes.run(passes, wide, wide, Ends.inverse(padded), own);
      to.update(at -> ends.out(wide.get(at).mul(chirp.get(at.get(device.constant(axis))))));
    }
  }
}
