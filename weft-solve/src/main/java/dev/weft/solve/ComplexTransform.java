package dev.weft.solve;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The transform of one shape along all its axes, with its tables and the fields between its passes.
 */
final class ComplexTransform<C> {
  private final int[] shape;
  private final Holder holder;
  private final List<Pass<C>> passes = new ArrayList<>();

  /** How many of the passes are along the last axis. They come first. */
  private final int inRows;

  private final Map<Integer, Signal<C>> kept = new HashMap<>();

  ComplexTransform(Holder holder, Signal<C> like, int[] shape) {
    this.holder = holder;
    this.shape = shape;
    passes.addAll(Pass.of(holder, like, shape.length - 1, shape[shape.length - 1]));
    inRows = passes.size();
    for (int axis = shape.length - 2; axis >= 0; axis--) {
      passes.addAll(Pass.of(holder, like, axis, shape[axis]));
    }
  }

  /**
   * One of the fields that it keeps, of the type of another. Its own passes use those below two.
   */
  Signal<C> kept(int number, Signal<C> like) {
    return kept.computeIfAbsent(number, _ -> like.another(holder, shape));
  }

  /** The two may be one field. */
  void run(Signal<C> from, Signal<C> to, boolean isInverse) {
    Pass.Ends ends =
        isInverse
            ? Pass.Ends.inverse(Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b))
            : Pass.Ends.NONE;
    to.field()
        .device()
        .batch(
            () -> {
              try (var own = new Holder()) {
                // A batch takes a few rows at a time through their passes, and never stores these
                // fields.
                Passes.run(
                    passes,
                    from,
                    to,
                    ends,
                    number ->
                        (shape.length > 1 && number < inRows - 1)
                            ? to.another(own, shape)
                            : kept(number % 2, to));
              }
            });
  }
}
