package dev.weft.internal.runtime.tape;

import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.transform.autodiff.Bulk;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Finds the gradients that came out as NaN although they exist. Where a root is taken of zero, the
 * backward pass makes an infinity, and only further on does it show whether the root's operand has
 * any derivative: the infinity may meet a zero factor, or its own negative, launches later.
 *
 * <p>So the pass is made twice more, with zero and with a large number for each infinite slope. A
 * gradient that is the same in both does not depend on those slopes. Any other stays a NaN.
 */
final class Cancellation {
  /** Large enough for the order of adds not to matter, and small enough to square as a float. */
  private static final float STEEP = 0x1p32f;

  /** The floats of one watched field. */
  record Watched(Track track, BitSet parts) {}

  private Cancellation() {}

  /**
   * Replaces the NaNs that it can in some gradients.
   *
   * @param pass makes a backward pass with a stand-in for infinite slopes, into new trees
   */
  static void resolve(
      Store store,
      List<Watched> watched,
      Map<Track, Tree> gradients,
      Function<Float, Map<Track, Tree>> pass) {
    List<Watched> spoilt = spoilt(store, watched, gradients);
    if (spoilt.isEmpty()) {
      return;
    }
    Map<Track, Tree> flat = pass.apply(0f);
    Map<Track, Tree> steep = pass.apply(STEEP);
    for (Watched field : spoilt) {
      Tree found = field.track.in(flat);
      double largest = store.run(Bulk.LARGEST, found, found, field.parts, 0);
      var _ = store.run(Bulk.KEEP_NEAR, found, field.track.in(steep), field.parts, STEEP * largest);
      var _ = store.run(Bulk.REPLACE_NAN, field.track.in(gradients), found, field.parts);
    }
    List.of(flat, steep).forEach(trees -> trees.values().forEach(store::giveBack));
  }

  /** The fields whose gradients have a NaN. */
  static List<Watched> spoilt(Store store, List<Watched> watched, Map<Track, Tree> gradients) {
    return watched.stream()
        .filter(
            field -> {
              Tree gradient = field.track.in(gradients);
              return store.run(Bulk.FIND_NAN, gradient, gradient, field.parts);
            })
        .toList();
  }
}
