package dev.weft.internal.runtime.model;

import dev.weft.Domain;
import dev.weft.Field;
import dev.weft.math.Index;
import java.util.Arrays;

/** How a loop visits the active cells in a {@link Cutout}: by a loop that has at least those. */
sealed interface Cover extends AutoCloseable {
  /** A box of so few cells is looked through without counting the active ones. */
  int SMALL = 4096;

  Domain loop();

  boolean has(Index at);

  /** The cutout's own index for one of the loop. */
  default Index own(Index at) {
    return at;
  }

  @Override
  default void close() {}

  /** Kernels compile this too, and take only its first branch. */
  static Cover of(HostDomain whole, Cutout cutout) {
    if (!whole.isSparse() || !whole.isOnHost()) {
      return new Direct(whole, cutout);
    } else if (!isBoxCheaper(whole, cutout)) {
      return new Filtered(whole, cutout);
    }
    Domain box = cutout.box();
    Field<Boolean> flags = box.device().field(Boolean.class, box.shape());
    try {
      Field<Boolean> active = flags.withOrigin(Cutout.origin(box));
      ((HostDomain) box).forEachUncounted(at -> active.set(at, whole.isActive(cutout.toWhole(at))));
      return new Marked(box, active, flags);
    } catch (RuntimeException | Error e) {
      flags.close();
      throw e;
    }
  }

  /** Whether the box has fewer cells to ask than the whole has active ones to filter. */
  static boolean isBoxCheaper(HostDomain whole, Cutout cutout) {
    // The count may be too large for a long.
    double cells = Arrays.stream(cutout.box().shape()).asDoubleStream().reduce(1, (a, b) -> a * b);
    return cells <= SMALL || 4 * cells < whole.activeCount();
  }

  /** It asks of each cell when it comes to it. */
  record Direct(HostDomain whole, Cutout cutout) implements Cover {
    @Override
    public Domain loop() {
      return cutout.box();
    }

    @Override
    public boolean has(Index at) {
      return !whole.isSparse() || whole.isActive(cutout.toWhole(at));
    }
  }

  /** The loop may change which cells are active, so they are marked first. */
  record Marked(Domain loop, Field<Boolean> active, Field<Boolean> flags) implements Cover {
    @Override
    public boolean has(Index at) {
      return active.get(at);
    }

    @Override
    public void close() {
      flags.close();
    }
  }

  /** The loop is the whole's own. */
  record Filtered(Domain loop, Cutout cutout) implements Cover {
    @Override
    public boolean has(Index at) {
      return cutout.shows(at);
    }

    @Override
    public Index own(Index at) {
      return cutout.fromWhole(at);
    }
  }
}
