package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.PoolHeader;
import dev.weft.internal.lower.simt.Sketch;
import java.util.ArrayList;
import java.util.List;

/** What the pools and tables of a tree have run short of in a launch. */
record Shortages(GpuStorage tree, List<Shortage> all) {
  /**
   * One pool's.
   *
   * @param what the bits of {@link PoolHeader#SHORT}
   */
  record Shortage(int pool, int what, long missing) {}

  /** Reads them, and takes them out of the tree's headers. */
  static Shortages take(GpuStorage tree) {
    List<Shortage> all = new ArrayList<>();
    for (int pool = 0; pool < tree.pools().size(); pool++) {
      long header = PoolHeader.of(pool);
      int what = tree.word(header + PoolHeader.SHORT);
      if (what != 0) {
        all.add(
            new Shortage(
                pool, what, Sketch.estimate(r -> tree.word(header + PoolHeader.SKETCH + 4L * r))));
        tree.zero(header + PoolHeader.SHORT, PoolHeader.BYTES - PoolHeader.SHORT);
      }
    }
    return new Shortages(tree, all);
  }

  /** Grows what was short, or says that memory is exhausted. */
  boolean relieve() {
    for (Shortage shortage : all) {
      Table table = tree.tableOf(tree.layout().ownerOfPool(shortage.pool()));
      if (table != null
          && (shortage.what() & PoolHeader.NO_KEY) != 0
          && !table.grow(shortage.missing())) {
        return false;
      }
      if ((shortage.what() & PoolHeader.NO_BLOCK) != 0
          && !tree.pools().get(shortage.pool()).grow(shortage.missing())) {
        return false;
      }
    }
    return true;
  }
}
