package dev.weft.internal.storage.layout;

import java.util.List;

/**
 * How one node on a path picks its cell from an index of the path's last node.
 *
 * @param digits one for each of the node's axes, outermost first
 * @param whole one for each position of the node's own index, so with the nodes above it
 */
public record Level(NodeLayout node, List<Digit> digits, List<Digit> whole) {
  /**
   * A node's coordinate on one axis: {@code index[position] / below % size}.
   *
   * @param size zero for the top node, whose sizes are not part of the layout
   * @param first whether no node above uses the axis, so that the remainder changes nothing
   */
  public record Digit(int position, int below, int size, boolean first) {
    /** This coordinate of an index. */
    public int of(int[] index) {
      int scaled = below == 1 ? index[position] : index[position] / below;
      return first ? scaled : scaled % size;
    }
  }
}
