package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Segments;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.layout.TreeLayout;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one tree, as the host reaches it. Positions and links are byte offsets from the
 * tree's base. Where cells lie is the layout's affair; how blocks are found and made is a
 * subclass's.
 */
public abstract class Storage {
  /** Receives an active key of a hash node, as its own coordinates, and the key's link. */
  public interface KeyVisitor {
    void visit(int[] key, long link);
  }

  private final TreeLayout layout;
  private final int[] topSizes;
  private final long topCells;
  private final Ledger ledger;
  private final Map<NodeLayout, ActiveCells> listed = new HashMap<>();
  private final Map<NodeLayout, ActiveCells> outdated = new HashMap<>();

  protected Storage(TreeLayout layout, int[] topSizes, Ledger ledger) {
    this.layout = layout;
    this.topSizes = topSizes.clone();
    this.topCells = cells(layout, topSizes);
    this.ledger = ledger;
  }

  /** What a kernel takes as this tree's base. */
  public abstract long base();

  /** The tree's memory if the user can reach it too: because it was theirs, or has been lent. */
  public abstract @Nullable MemorySegment wrapped();

  /** A scalar's bits, sign-extended. */
  public abstract long read(long position, Scalar scalar);

  public abstract void write(long position, Scalar scalar, long bits);

  /** Some of the tree's bytes, until it is next used in any other way. */
  public abstract MemorySegment view(long position, long bytes, boolean writing);

  /** Copies all of a segment into the tree, or out of it. */
  public void copy(long position, MemorySegment outside, boolean inward) {
    MemorySegment inside = view(position, outside.byteSize(), inward);
    MemorySegment.copy(
        inward ? outside : inside, 0, inward ? inside : outside, 0, outside.byteSize());
  }

  /** The link that a stored word stands for. */
  protected abstract long decode(long word);

  /** Gives the empty link at a position a block of a pool, and returns it; zero without memory. */
  protected abstract long activate(int pool, long position);

  /** The link of an index's key in a container of a hash level, or zero. */
  protected abstract long find(Level level, long container, int[] index);

  /** Gives an inactive key a block, and returns its link; zero without memory. */
  protected abstract long activate(Level level, long container, int[] index);

  /** Deactivates an active key, and leaves its block to the caller. */
  protected abstract void vacate(Level level, long container, int[] index);

  /** Visits the active keys of a container of a hash node, in any order. */
  protected abstract void forEachKey(NodeLayout node, long container, KeyVisitor visitor);

  /** Forgets the keys of a container that is about to be zeroed, whose blocks are recycled. */
  protected abstract void releaseTable(NodeLayout node, long container);

  /** Frees a block that nothing links to any more. */
  protected abstract void recycle(int pool, long link);

  /** Grows a pool to hold this many blocks, or says that memory is exhausted. */
  protected abstract boolean reserve(int pool, long blocks);

  /** Records that some cell's activity has changed. */
  protected abstract void noteChange();

  /** Whether any cell's activity has changed since this was last asked. */
  protected abstract boolean takeChange();

  /** Deactivates every sparse cell at or below a node. */
  public abstract void deactivateAll(NodeLayout node);

  /** The bytes in a node's pools and tables. */
  public abstract long linkedBytes(NodeLayout node);

  /** Frees what is kept only for speed. */
  public void trim() {
    ledger.spares.release(this);
  }

  public abstract void free();

  /**
   * The size of a tree's top container.
   *
   * @throws ArithmeticException if it overflows
   */
  public static long topBytes(TreeLayout layout, int[] topSizes) {
    long bytes = layout.top().containerBytes(cells(layout, topSizes));
    // Positions must still fit when they are counted in bits.
    return Math.multiplyExact(Math.addExact(bytes, layout.topOffset()), 16) / 16
        - layout.topOffset();
  }

  /** The size of the top container. */
  public final long topBytes() {
    return layout.top().containerBytes(topCells);
  }

  private static long cells(TreeLayout layout, int[] topSizes) {
    long cells = 1;
    for (int size : topSizes) {
      cells *= size;
    }
    return layout.top().kind() == NodeKind.HASH ? 0 : cells;
  }

  /** The cells in one container of a node. */
  public final long cells(NodeLayout node) {
    return node.isTop() ? topCells : node.cells();
  }

  /** How many cells a node has in all. */
  public final double capacity(NodeLayout node) {
    double cells = 1;
    for (Level level : node.path()) {
      for (int d = 0; d < level.digits().size(); d++) {
        cells *= size(level, d);
      }
    }
    return cells;
  }

  /** The bytes that the cells in a block of a pool take. */
  protected final long blockBytes(int pool) {
    NodeLayout node = layout.ownerOfPool(pool);
    boolean list = node.kind() == NodeKind.DYNAMIC;
    return node.cellBytes()
        * (list ? Segments.length(pool - node.firstPool(), (int) cells(node)) : 1);
  }

  /** How many blocks of a pool can be linked at once. */
  protected final long mostBlocks(int pool) {
    NodeLayout node = layout.ownerOfPool(pool);
    return (long) (capacity(node) / (node.kind() == NodeKind.DYNAMIC ? (double) cells(node) : 1));
  }

  public final TreeLayout layout() {
    return layout;
  }

  public final Ledger ledger() {
    return ledger;
  }

  public final int topSize(int axis) {
    return topSizes[axis];
  }

  /** The caller must not change them. */
  public final int[] topSizes() {
    return topSizes;
  }

  /** A level's size on one of its digits. */
  public final int size(Level level, int digit) {
    return level.node().isTop() ? topSizes[digit] : level.digits().get(digit).size();
  }

  /** The size at each position of the index of a node, of any tree with this layout. */
  public final int[] shape(NodeLayout node) {
    int[] shape = new int[node.rank()];
    Arrays.fill(shape, 1);
    for (Level level : node.path()) {
      for (int d = 0; d < level.digits().size(); d++) {
        shape[level.digits().get(d).position()] *= size(level, d);
      }
    }
    return shape;
  }

  /** The link at a position. */
  protected final long link(long position) {
    return decode(read(position, Scalar.I64));
  }

  /** Visits parts of a pointer node's container, outside which all its links are zero. */
  void forEachLinked(NodeLayout node, long container, Touched.Visitor visitor) {
    visitor.visit(container, 8 * cells(node));
  }

  /** The number, in its container, of the cell of an index. */
  final long number(Level level, int[] index) {
    long cell = 0;
    for (int d = 0; d < level.digits().size(); d++) {
      cell = cell * size(level, d) + level.digits().get(d).of(index);
    }
    return cell;
  }

  public final void zero(long position, long bytes) {
    view(position, bytes, true).fill((byte) 0);
  }

  /** The active cells of a node as they are now. The list is kept until activity changes. */
  public final ActiveCells active(Traversal traversal) {
    return active(traversal, ActiveCells.Helpers.NONE);
  }

  /** The same, with help if the list must be made. */
  public final ActiveCells active(Traversal traversal, ActiveCells.Helpers helpers) {
    if (takeChange()) {
      outdated.putAll(listed);
      listed.clear();
    }
    ActiveCells cells = listed.get(traversal.node());
    if (cells == null) {
      cells = ActiveCells.list(this, traversal, outdated.remove(traversal.node()), helpers);
      listed.put(traversal.node(), cells);
    }
    return cells;
  }

  /**
   * Sets blocks aside for this many active cells of a node, supposing that they lie close together
   * and that lists are equally long.
   */
  public final void reserve(NodeLayout node, long cells) {
    double needed = (double) cells;
    for (NodeLayout at = node; at != null; at = at.parent()) {
      NodeLayout above = at.parent();
      double containers = above == null ? 1 : capacity(above);
      boolean list = at.kind() == NodeKind.DYNAMIC;
      double each = list ? Segments.FIRST : capacity(at) / containers;
      double used = Math.min(Math.ceil(needed / each), containers);
      for (int p = 0; p < at.poolCount() && (!list || Segments.start(p) < needed / used); p++) {
        if (!reserve(at.firstPool() + p, (long) (list ? used : needed))) {
          throw ledger.exhausted(String.format(Locale.ROOT, "%,d cells", cells));
        }
      }
      needed = used;
    }
  }
}
