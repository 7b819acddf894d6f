package dev.weft;

import dev.weft.math.Index;
import java.util.Collection;
import java.util.List;

/**
 * One level of a layout tree: a box of cells in each cell of its parent.
 *
 * <p>A node's indices are the axes used on its path from the root, in axis order, and its size on
 * an axis is the product of the sizes on that path. In the methods that add a child, one size
 * serves all its axes. Each child of the root is its own tree, which is allocated at first use and
 * cannot be added to afterwards.
 */
public interface Node extends Domain, AutoCloseable {
  /** The method that made a node. The root counts as dense. */
  enum Kind {
    DENSE,
    BITMASKED,
    POINTER,
    HASH,
    DYNAMIC
  }

  /** Host only, as are {@link #axes} and {@link #sizes}. */
  Kind kind();

  /** The axes that this node itself divides, ascending. */
  Axes axes();

  /** How many cells this node has in each cell of its parent, on each of its {@link #axes}. */
  int[] sizes();

  /** A child whose cells are stored side by side, and are active when their ancestors are. */
  Node dense(Axes axes, int... sizes);

  default Node dense(Axes axes, Index sizes) {
    return dense(axes, sizes.toArray());
  }

  /** A child stored like a dense one, with a bit for each cell that says whether it is active. */
  Node bitmasked(Axes axes, int... sizes);

  default Node bitmasked(Axes axes, Index sizes) {
    return bitmasked(axes, sizes.toArray());
  }

  /** A child that stores eight bytes for each cell, and the contents of active cells only. */
  Node pointer(Axes axes, int... sizes);

  default Node pointer(Axes axes, Index sizes) {
    return pointer(axes, sizes.toArray());
  }

  /** A child that behaves as a pointer node, but costs memory and time for active cells only. */
  Node hash(Axes axes, int... sizes);

  default Node hash(Axes axes, Index sizes) {
    return hash(axes, sizes.toArray());
  }

  /** A list along one new, last axis. It has no children, and its memory follows its length. */
  Node dynamic(Axes axis, int maxLength);

  /** A new field with one value in each cell. The fields of one node are interleaved. */
  <T> Field<T> place(Class<T> type);

  /** A new field whose inactive cells read as {@code background}, and whose cells start from it. */
  <T> Field<T> place(Class<T> type, T background);

  /** A new field of packed values, which share words with the cell's other packed values. */
  <T> Field<T> place(Quant<T> type);

  /**
   * Views, from index zero, of the open fields at or below this node, other than those given. Of a
   * field that is given only by some {@link Field#member members}, it has the remaining members.
   * Host only.
   */
  List<Field<?>> fieldsExcept(Collection<? extends Field<?>> known);

  /** Activates a cell and its ancestors. */
  void activate(Index index);

  default void activate(int i) {
    activate(Index.of(i));
  }

  default void activate(int i, int j) {
    activate(Index.of(i, j));
  }

  default void activate(int i, int j, int k) {
    activate(Index.of(i, j, k));
  }

  default void activate(int i, int j, int k, int l) {
    activate(Index.of(i, j, k, l));
  }

  /**
   * Drops a cell and all below it; they read zero from now on. Its ancestors stay active.
   *
   * @throws IllegalArgumentException on a dense node or a list, whose cells cannot go one by one
   */
  void deactivate(Index index);

  default void deactivate(int i) {
    deactivate(Index.of(i));
  }

  default void deactivate(int i, int j) {
    deactivate(Index.of(i, j));
  }

  default void deactivate(int i, int j, int k) {
    deactivate(Index.of(i, j, k));
  }

  default void deactivate(int i, int j, int k, int l) {
    deactivate(Index.of(i, j, k, l));
  }

  /** Deactivates every sparse cell at or below this node. Host only. */
  void deactivateAll();

  /** Sets memory aside for this many active cells, so that activating them need not wait for it. */
  void reserve(long cells);

  /**
   * The node above. It has this node's origin scaled to its own cells, where that is a whole
   * number, and rounded down otherwise.
   *
   * @throws IllegalStateException on the root
   */
  Node parent();

  /** A view of this node whose indices start at {@code origin}. */
  Node withOrigin(int... origin);

  /** Closes this node and what is below it; on a view, only the view. Idempotent. */
  @Override
  void close();
}
