package dev.weft.internal.transform;

import dev.weft.internal.ir.Value;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How a launch's iterations are run on a thread with vector units.
 *
 * @param order the positions of the loop's index, outermost first; empty if the loop has entries
 * @param lanes the iterations in one vector, along the innermost axis
 * @param vectors how many vectors along that axis run in step, as a block
 * @param rows how many rows, along the next axis out, do
 * @param tileWidth how far along the innermost axis a tile of many such blocks reaches
 * @param innerLanes the iterations of an inner loop in one vector, where the launch has one lane
 * @param patchRows how many rows the lanes of one vector lie across, as a patch
 */
public record Schedule(
    List<Integer> order,
    int lanes,
    int vectors,
    int rows,
    int tileWidth,
    int innerLanes,
    boolean isDense,
    int patchRows) {
  /** The width of a tile that takes in whole rows. */
  static final int UNTILED = Integer.MAX_VALUE;

  /** If a block has several rows, the most rows in a tile. */
  public static final int TILE_HEIGHT = 64;

  /** One whose vectors lie along rows. */
  public Schedule(
      List<Integer> order,
      int lanes,
      int vectors,
      int rows,
      int tileWidth,
      int innerLanes,
      boolean isDense) {
    this(order, lanes, vectors, rows, tileWidth, innerLanes, isDense, 1);
  }

  /** Puts an index whose coordinates are in an order, outermost first, back in its own order. */
  public static List<Value> restore(List<Integer> order, List<Value> nested) {
    return IntStream.range(0, order.size())
        .mapToObj(position -> nested.get(order.indexOf(position)))
        .toList();
  }

  /** The same order and lanes, a vector at a time. */
  public Schedule withoutBlocks() {
    return inRows(1);
  }

  /** The same, with a vector of each of some rows at a time. */
  public Schedule inRows(int count) {
    return new Schedule(order, lanes, 1, count, UNTILED, innerLanes, isDense);
  }

  /** The same order and lanes, with each vector as square a patch as it can be. */
  public Schedule inPatches() {
    int height = 1 << (Integer.numberOfTrailingZeros(lanes) / 2);
    return new Schedule(order, lanes, 1, 1, UNTILED, innerLanes, isDense, height);
  }
}
