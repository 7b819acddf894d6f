package dev.weft.internal.memory;

import dev.weft.internal.layout.Level;
import dev.weft.internal.layout.NodeKind;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Segments;
import dev.weft.internal.layout.Traversal;
import dev.weft.internal.layout.TreeLayout;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The memory of one tree. */
public final class Storage {
  private final TreeLayout layout;
  private final int[] topSizes;
  private final long topCells;
  private final Ledger ledger;
  private final long base;
  private final @Nullable MemorySegment wrapped;
  private final Map<NodeLayout, ActiveCells> listed = new HashMap<>();
  private final Map<NodeLayout, ActiveCells> outdated = new HashMap<>();
  private @Nullable Storage[] shadows = {};

  private Storage(
      TreeLayout layout,
      int[] topSizes,
      Ledger ledger,
      long base,
      @Nullable MemorySegment wrapped) {
    this.layout = layout;
    this.topSizes = topSizes.clone();
    this.topCells = cells(layout, topSizes);
    this.ledger = ledger;
    this.base = base;
    this.wrapped = wrapped;
  }

  /** A zeroed tree, or null if memory is exhausted. */
  public static @Nullable Storage allocate(TreeLayout layout, int[] topSizes, Ledger ledger) {
    long header = Header.bytes(layout.pools());
    long charge = header + topBytes(layout, topSizes);
    ledger.expect(layout.pools() == 0 ? charge : Long.MAX_VALUE);
    long start = Heap.claim(ledger.address(), charge + layout.topOffset(), charge);
    if (start == 0) {
      return null;
    }
    Raw.set(start + header + Header.LEDGER, ledger.address());
    var storage = new Storage(layout, topSizes, ledger, start + header, null);
    layout.nodes().forEach(storage::createPools);
    return storage;
  }

  /** A dense tree over the caller's memory. It has no header. */
  public static Storage wrap(TreeLayout layout, int[] sizes, Ledger ledger, MemorySegment memory) {
    return new Storage(layout, sizes, ledger, memory.address(), memory);
  }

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

  private static long cells(TreeLayout layout, int[] topSizes) {
    long cells = 1;
    for (int size : topSizes) {
      cells *= size;
    }
    return layout.top().kind() == NodeKind.HASH ? 0 : cells;
  }

  private void createPools(NodeLayout node) {
    for (int p = 0; p < node.poolCount(); p++) {
      boolean list = node.kind() == NodeKind.DYNAMIC;
      long cells = list ? Segments.length(p, (int) cells(node)) : 1;
      double most = capacity(node) / (list ? (double) cells(node) : 1);
      Pools.create(pool(node.firstPool() + p), cells * node.cellBytes(), (long) most);
    }
  }

  /** How many cells a node has in all. */
  public double capacity(NodeLayout node) {
    double cells = 1;
    for (Level level : node.path()) {
      for (int d = 0; d < level.digits().size(); d++) {
        cells *= size(level, d);
      }
    }
    return cells;
  }

  public TreeLayout layout() {
    return layout;
  }

  public Ledger ledger() {
    return ledger;
  }

  /** The address that positions and links count from. */
  public long base() {
    return base;
  }

  public int topSize(int axis) {
    return topSizes[axis];
  }

  /** The caller's memory, if this tree is wrapped around it. */
  public @Nullable MemorySegment wrapped() {
    return wrapped;
  }

  /** The cells in one container of a node. */
  public long cells(NodeLayout node) {
    return node.isTop() ? topCells : node.cells();
  }

  /** A level's size on one of its digits. */
  int size(Level level, int digit) {
    return level.node().isTop() ? topSizes[digit] : level.digits().get(digit).size();
  }

  long pool(int number) {
    return base + Header.pool(number);
  }

  /** The size of the top container. */
  public long topBytes() {
    return layout.top().containerBytes(topCells);
  }

  /** The memory that this tree holds, shadows apart. */
  public long bytes() {
    return topBytes() + (wrapped == null ? Raw.get(base + Header.BYTES) : 0);
  }

  /** About how much memory this tree would hold with every cell active. */
  public double fullBytes() {
    double bytes = (double) topBytes();
    for (NodeLayout node : layout.nodes()) {
      bytes += node.poolCount() > 0 ? capacity(node) * (double) node.cellBytes() : 0;
    }
    return bytes;
  }

  /** The active cells of a node as they are now. The list is kept until activity changes. */
  public ActiveCells active(Traversal traversal) {
    if (wrapped == null && Raw.get(base + Header.CHANGED) != 0) {
      Raw.set(base + Header.CHANGED, 0);
      outdated.putAll(listed);
      listed.clear();
    }
    ActiveCells cells = listed.get(traversal.node());
    if (cells == null) {
      cells = ActiveCells.list(this, traversal, outdated.remove(traversal.node()));
      listed.put(traversal.node(), cells);
    }
    return cells;
  }

  /**
   * Sets blocks aside for this many active cells of a node, supposing that they lie close together
   * and that lists are equally long.
   */
  public void reserve(NodeLayout node, long cells) {
    double needed = (double) cells;
    for (NodeLayout at = node; at != null; at = at.parent()) {
      NodeLayout above = at.parent();
      double containers = above == null ? 1 : capacity(above);
      boolean list = at.kind() == NodeKind.DYNAMIC;
      double each = list ? Segments.FIRST : capacity(at) / containers;
      double used = Math.min(Math.ceil(needed / each), containers);
      for (int p = 0; p < at.poolCount() && (!list || Segments.start(p) < needed / used); p++) {
        if (!Pools.reserve(base, pool(at.firstPool() + p), (long) (list ? used : needed))) {
          throw ledger.exhausted(String.format(Locale.ROOT, "%,d cells", cells));
        }
      }
      needed = used;
    }
  }

  /**
   * A tree of the same layout, in which one thread gathers its adds, or null if memory is
   * exhausted. It is kept, and freed with this tree.
   */
  public @Nullable Storage shadow(int number) {
    if (number >= shadows.length) {
      shadows = Arrays.copyOf(shadows, number + 1);
    }
    if (shadows[number] == null) {
      shadows[number] = allocate(layout, topSizes, ledger);
    }
    return shadows[number];
  }

  /** The memory that the device would have left without this tree's shadows. */
  public double roomForShadows() {
    double room = ledger.room();
    for (Storage shadow : shadows) {
      room += shadow == null ? 0 : (double) shadow.bytes();
    }
    return room;
  }

  /** Frees the shadows, which hold nothing between launches. */
  public void freeShadows() {
    for (Storage shadow : shadows) {
      if (shadow != null) {
        shadow.free();
      }
    }
    shadows = new Storage[0];
  }

  public void free() {
    freeShadows();
    if (wrapped != null) {
      return;
    }
    for (long next = Raw.get(base + Header.ALLOCATIONS); next != 0; ) {
      long allocation = next;
      next = Raw.get(allocation + Heap.NEXT);
      Heap.refund(ledger.address(), allocation);
    }
    if (Raw.get(base + Header.LOG) != 0) {
      Heap.refund(ledger.address(), Raw.get(base + Header.LOG));
    }
    Heap.refund(ledger.address(), base - Header.bytes(layout.pools()));
  }
}
