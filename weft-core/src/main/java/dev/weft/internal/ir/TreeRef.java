package dev.weft.internal.ir;

import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.TreeLayout;

/**
 * A tree that a kernel uses. Different ones are different memory, unless both are wrapped. Its
 * arguments, from {@code firstArgument}, are those named here and then the top node's sizes.
 */
public final class TreeRef {
  /** The address that positions count from. */
  public static final int BASE = 0;

  public static final int SIZES = 1;

  private final int id;
  private final TreeLayout layout;
  private final int firstArgument;
  private final boolean wrapped;

  public TreeRef(int id, TreeLayout layout, int firstArgument, boolean wrapped) {
    this.id = id;
    this.layout = layout;
    this.firstArgument = firstArgument;
    this.wrapped = wrapped;
  }

  /** How many arguments a tree of this layout takes. */
  public static int argumentCount(TreeLayout layout) {
    return SIZES + layout.top().rank();
  }

  public int id() {
    return id;
  }

  public TreeLayout layout() {
    return layout;
  }

  public int firstArgument() {
    return firstArgument;
  }

  /** Whether it lies in the user's memory, which other wrapped trees may share. */
  public boolean isWrapped() {
    return wrapped;
  }

  /** Fills in a launch's arguments for a tree of this layout. */
  public void fill(long[] words, long base, int[] topSizes) {
    words[firstArgument + BASE] = base;
    for (int axis = 0; axis < topSizes.length; axis++) {
      words[firstArgument + SIZES + axis] = topSizes[axis];
    }
  }

  public Value argument(Builder b, int which) {
    return b.argument(firstArgument + which, which == BASE ? Scalar.I64 : Scalar.I32);
  }

  /** A level's own size on one of its digits. */
  public Value size(Builder b, Level level, int digit) {
    return level.node().isTop()
        ? argument(b, SIZES + digit)
        : Value.i32(level.digits().get(digit).size());
  }

  /** A node's size at one position of its index. */
  public Value size(Builder b, NodeLayout node, int position) {
    return size(node, position).build(b);
  }

  /** The same, for the host as well. */
  public Size size(NodeLayout node, int position) {
    for (Level level : node.path()) {
      for (int d = 0; d < level.digits().size(); d++) {
        Level.Digit digit = level.digits().get(d);
        if (digit.position() == position) {
          return level.node().isTop()
              ? new Size(firstArgument + SIZES + d, digit.below())
              : new Size(-1, digit.size() * digit.below());
        }
      }
    }
    throw new IllegalArgumentException(node + " has no position " + position);
  }

  @Override
  public String toString() {
    return "tree" + id;
  }
}
