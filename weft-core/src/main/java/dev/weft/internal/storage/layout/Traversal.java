package dev.weft.internal.storage.layout;

import dev.weft.Axes;
import java.util.List;

/**
 * How a loop covers the active cells of a node. Unless it is a plain range, the host lists
 * <em>entries</em>, and the loop runs over {@code boxCells} cells for each.
 *
 * <p>An entry is a few 64-bit words: a position in the tree, a mask, the number of the mask's first
 * cell, and then the index at which the box starts, as 32-bit coordinates.
 *
 * @param anchor the depth, in the node's path, of the node whose cells or containers are listed
 */
public record Traversal(NodeLayout node, Mode mode, int anchor, int boxCells) {
  public static final int POSITION = 0;
  public static final int MASK = 1;
  public static final int FIRST = 2;
  public static final int INDEX = 3;
  public static final int MOST_ENTRY_WORDS = INDEX + Axes.MAX / 2;

  /** The kinds of traversal. */
  public enum Mode {
    /** Every index, in row-major order. There are no entries. */
    RANGE,
    /** An entry is an active cell of the anchor; the box is the dense nodes below it. */
    BLOCKS,
    /** An entry is 64 cells of a container of the node, and a mask of the active ones. */
    MASKED
  }

  static Traversal of(NodeLayout node) {
    List<Level> path = node.path();
    if (node.kind() == NodeKind.BITMASKED || node.kind() == NodeKind.DYNAMIC) {
      return new Traversal(node, Mode.MASKED, path.size() - 1, 64);
    }
    int anchor = Math.max(node.lastSparseDepth(), 0);
    while (cellsBelow(path, anchor) > Integer.MAX_VALUE) {
      anchor++;
    }
    int box = (int) cellsBelow(path, anchor);
    boolean tiled =
        path.stream().flatMap(level -> level.digits().stream()).anyMatch(digit -> !digit.first());
    return node.isAlwaysActive() && !(tiled && box >= 16)
        ? new Traversal(node, Mode.RANGE, 0, 1)
        : new Traversal(node, Mode.BLOCKS, anchor, box);
  }

  private static double cellsBelow(List<Level> path, int depth) {
    double cells = 1;
    for (Level level : path.subList(depth + 1, path.size())) {
      cells *= (double) level.node().cells();
    }
    return cells;
  }

  /** The levels whose cells make up a box, in memory order. */
  public List<Level> boxLevels() {
    List<Level> path = node.path();
    return path.subList(mode == Mode.MASKED ? anchor : anchor + 1, path.size());
  }

  public int entryWords() {
    return INDEX + (node.rank() + 1) / 2;
  }
}
