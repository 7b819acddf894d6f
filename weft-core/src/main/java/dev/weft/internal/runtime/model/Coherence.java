package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.Storage;
import java.util.function.Consumer;

/**
 * What the host must ask before it uses a tree of which each process may hold only a part. Indices
 * count from zero. Each method is called with the device's lock held.
 */
public interface Coherence {
  /** That of a device whose trees are whole. */
  Coherence NONE = new Coherence() {};

  /** Has every process hold a cell, or a list, so that all can read it or change it alike. */
  default void share(Storage tree, NodeLayout node, int[] at) {}

  /** Whether this process holds a cell that all are about to change, without a look, alike. */
  default boolean holds(Storage tree, NodeLayout node, int[] at, long[] leaves) {
    return true;
  }

  /** Has every process read every cell of a node, a band at a time. */
  default void read(Storage tree, NodeLayout node, Consumer<RowBand> reader) {
    reader.accept(RowBand.ALL);
  }

  /** Has each cell of a node changed by one process. */
  default void write(Storage tree, NodeLayout node, Consumer<RowBand> writer) {
    writer.accept(RowBand.ALL);
  }

  /** Has every process hold all of a tree from now on. */
  default void replicate(Storage tree) {}

  /** Gives each active cell's index, in one array that is reused. */
  default void forEachActive(Storage tree, Traversal cells, Consumer<int[]> action) {
    tree.active(cells).forEach(action);
  }

  default long countActive(Storage tree, Traversal cells) {
    return tree.active(cells).count();
  }

  /** Does to this process's part of a tree what every process does to its own. */
  default void changeParts(Storage tree, String what, Runnable change) {
    change.run();
  }

  /** Every process has just deactivated every cell of a tree. */
  default void cleared(Storage tree) {}

  /** A tree's memory is about to be freed. Processes need not agree on when. */
  default void freeing(Storage tree) {}
}
