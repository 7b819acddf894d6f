package dev.weft.solve;

import dev.weft.Device;
import dev.weft.math.Index;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One step of Stockham's transform, which needs no reordering at its end. Before it, an axis holds
 * {@code stride} interleaved problems of length {@code radix * rest}; after it, {@code radix} times
 * as many of length {@code rest}.
 */
final class StockhamPass<C> implements Pass<C> {
  private final int axis;
  private final int radix;
  private final int stride;
  private final int rest;

  /** By the output of a butterfly, and its place. */
  private final Signal<C> roots;

  StockhamPass(Holder holder, Signal<C> like, int axis, int radix, int stride, int rest) {
    this.axis = axis;
    this.radix = radix;
    this.stride = stride;
    this.rest = rest;
    roots = like.another(holder, radix, rest);
    roots.update(at -> Butterflies.root((long) at.get(0) * at.get(1), (long) radix * rest));
  }

  @Override
  public void run(Signal<C> from, Signal<C> to, Ends ends) {
    Device device = to.field().device();
    Precision<C> numbers = to.precision();
    int scales = ends.equals(Ends.NONE) ? 0 : 1;
    // The axis becomes two, or one where the other would have a single value.
    boolean splits = stride > 1 && rest > 1;
    List<Integer> shape = new ArrayList<>(Arrays.stream(to.field().shape()).boxed().toList());
    shape.set(axis, rest > 1 ? rest : stride);
    if (splits) {
      shape.add(axis + 1, stride);
    }
    int form = splits ? 2 : rest > 1 ? 1 : 0;
    device
        .range(shape.stream().mapToInt(Integer::intValue).toArray())
        .forEachIndex(
            at -> {
              int along = device.constant(axis);
              int size = device.constant(radix);
              boolean isLast = device.constant(form) == 0;
              boolean isFirst = device.constant(form) == 1;
              int p = isLast ? 0 : at.get(along);
              int q = isLast ? at.get(along) : isFirst ? 0 : at.get(along + 1);
              int step = isFirst ? 1 : stride;
              Index cell = (isLast || isFirst) ? at : without(at, along + 1);
              boolean isScaled = device.constant(scales) == 1;
              C[] x = Butterflies.array(size);
              for (int j = 0; j < size; j++) {
                C z = from.field().get(cell.with(along, q + step * p + step * rest * j));
                x[j] = isScaled ? numbers.scale(z, 1, ends.imaginaryIn()) : z;
              }
              C[] y = Butterflies.transform(numbers, x);
              for (int k = 0; k < size; k++) {
                C z = (isLast || k == 0) ? y[k] : numbers.mul(y[k], roots.field().get(k, p));
                to.field()
                    .set(
                        cell.with(along, q + step * (size * p + k)),
                        isScaled ? numbers.scale(z, ends.realOut(), ends.imaginaryOut()) : z);
              }
            });
  }

  private static Index without(Index at, int axis) {
    int[] rest = new int[at.rank() - 1];
    for (int a = 0; a < rest.length; a++) {
      rest[a] = at.get(a < axis ? a : a + 1);
    }
    return Index.of(rest);
  }
}
