package dev.weft.internal.storage.layout;

import dev.weft.Axes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A node as the user declared it. Its arrays of sizes have one entry for each axis number. */
public final class NodeSpec {
  private final @Nullable NodeSpec parent;
  private final NodeKind kind;
  private final int[] axes;

  /** This node's own size on each axis; zero where it does not use the axis. */
  private final int[] own = new int[Axes.MAX];

  /** The product of the sizes on the path; -1 where the path does not use the axis. */
  private final int[] total;

  private final int[] indexAxes;
  final List<NodeSpec> children = new ArrayList<>();
  final List<ElementType> fields = new ArrayList<>();

  /**
   * Checks a declaration. It does not add the node to its parent.
   *
   * @param parent null for the top of a tree
   */
  public NodeSpec(@Nullable NodeSpec parent, NodeKind kind, Axes named, int[] sizes) {
    this.parent = parent;
    this.kind = kind;
    int[] given = named.toArray();
    if (sizes.length != given.length && (sizes.length != 1 || given.length == 0)) {
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT,
              "A %s node on %d axes needs one size or %d, but got %s",
              kind,
              given.length,
              given.length,
              Arrays.toString(sizes)));
    }
    total = parent == null ? unusedAxes() : parent.total.clone();
    for (int a = 0; a < given.length; a++) {
      resize(given[a], sizes[sizes.length == 1 ? 0 : a]);
    }
    axes = given.clone();
    Arrays.sort(axes);
    indexAxes = usedAxes(total);
    checkCellCount();
    checkLists();
  }

  // Streams would be much of the cost of a small field, since this code is seldom compiled.
  private static int[] unusedAxes() {
    int[] total = new int[Axes.MAX];
    Arrays.fill(total, -1);
    return total;
  }

  private static int[] usedAxes(int[] total) {
    int[] used = new int[Axes.MAX];
    int count = 0;
    for (int axis = 0; axis < Axes.MAX; axis++) {
      if (total[axis] >= 0) {
        used[count++] = axis;
      }
    }
    return Arrays.copyOf(used, count);
  }

  private static int[] select(int[] byAxis, int[] axes) {
    int[] selected = new int[axes.length];
    for (int a = 0; a < axes.length; a++) {
      selected[a] = byAxis[axes[a]];
    }
    return selected;
  }

  private void resize(int axis, int size) {
    boolean mayBeEmpty = parent == null && kind == NodeKind.DENSE;
    if (size < 0 || (size == 0 && !mayBeEmpty)) {
      throw new IllegalArgumentException("A size must be positive, but is " + size);
    }
    long product = (long) size * Math.abs(total[axis]);
    if (product > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "The size on axis " + axis + " overflows: " + product + " is more than an int can index");
    }
    own[axis] = size;
    total[axis] = (int) product;
  }

  private void checkCellCount() {
    double cells = 1;
    for (int axis : axes) {
      cells *= own[axis];
    }
    double most = kind == NodeKind.DENSE && parent == null ? 0x1p56 : Integer.MAX_VALUE;
    if (kind != NodeKind.HASH && cells > most) {
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT,
              "The size overflows: one %s node can have %.0f cells, not %.0f; nest nodes or use hash",
              kind,
              most,
              cells));
    }
  }

  private void checkLists() {
    if (parent != null && parent.kind == NodeKind.DYNAMIC) {
      throw new IllegalArgumentException("A dynamic node is a leaf, so it cannot have children");
    }
    if (kind != NodeKind.DYNAMIC) {
      return;
    }
    if (axes.length != 1) {
      throw new IllegalArgumentException("A dynamic node has one axis, not " + axes.length);
    }
    if (parent != null && Arrays.stream(parent.indexAxes).anyMatch(axis -> axis >= axes[0])) {
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT,
              "A dynamic node needs a new, last axis, but its ancestors use %s and it is on %d",
              Arrays.toString(parent.indexAxes),
              axes[0]));
    }
  }

  /** Adds a child that was made with this node as its parent. */
  public void add(NodeSpec child) {
    children.add(child);
  }

  /** A copy of this node and those below it, with other sizes here and other fields. */
  NodeSpec copy(@Nullable NodeSpec above, int[] sizes, Function<NodeSpec, List<ElementType>> held) {
    var copy = new NodeSpec(above, kind, Axes.of(axes), sizes);
    copy.fields.addAll(held.apply(this));
    children.forEach(child -> copy.add(child.copy(copy, child.sizes(), held)));
    return copy;
  }

  /** Places a field, and returns its position among this node's. */
  public int place(ElementType type) {
    fields.add(type);
    return fields.size() - 1;
  }

  public @Nullable NodeSpec parent() {
    return parent;
  }

  /** Whether it and every node above it are dense. */
  public boolean isAlwaysActive() {
    return kind == NodeKind.DENSE && (parent == null || parent.isAlwaysActive());
  }

  public NodeKind kind() {
    return kind;
  }

  public List<NodeSpec> children() {
    return List.copyOf(children);
  }

  public List<ElementType> fields() {
    return List.copyOf(fields);
  }

  /** The axis numbers that this node divides, ascending. */
  public int[] axes() {
    return axes.clone();
  }

  /** This node's own size on each of {@link #axes}. */
  public int[] sizes() {
    return select(own, axes);
  }

  /** The axis number of each position in this node's index. */
  public int[] indexAxes() {
    return indexAxes.clone();
  }

  /** The size at each position of this node's index. */
  public int[] shape() {
    return select(total, indexAxes);
  }
}
