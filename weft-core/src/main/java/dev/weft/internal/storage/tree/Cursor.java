package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Slot;
import java.util.List;

/** The host's way to one cell of a node. Its indices count from zero and are in bounds. */
public final class Cursor {
  final Storage storage;
  private final NodeLayout node;

  /** The cell is number {@code number} of the cells that start at {@code cells}. */
  private long cells;

  private long number;
  private boolean active;

  public Cursor(Storage storage, NodeLayout node) {
    this.storage = storage;
    this.node = node;
  }

  /** Moves to a cell, which reads zero if it is inactive, and says whether it is active. */
  public boolean seek(int[] index) {
    step(node.path().getLast(), container(index, false), index, false);
    return active;
  }

  /** Moves to a cell and activates it. */
  public void activate(int[] index) {
    step(node.path().getLast(), container(index, true), index, true);
  }

  /**
   * Deactivates a cell of a bitmasked, pointer or hash node. It allocates nothing, so it works when
   * memory is exhausted.
   */
  public void deactivate(int[] index) {
    if (!seek(index)) {
      return;
    }
    long cell = cells + number * node.cellBytes();
    NodeStorage.of(node)
        .remove(storage, node.path().getLast(), container(index, false), index, cell);
    storage.noteChange();
  }

  /** The length of a list. The last coordinate of the index is ignored, as in the next two. */
  public int length(int[] index) {
    return DynamicNode.length(storage, container(index, false));
  }

  /** Moves to a new last cell of a list and returns its number, or returns -1 if it is full. */
  public int append(int[] index) {
    long container = container(index, true);
    int length = DynamicNode.length(storage, container);
    if (length == storage.cells(node)) {
      return -1;
    }
    DynamicNode.element(this, node, container, length, true);
    return length;
  }

  public void clearList(int[] index) {
    long container = container(index, false);
    if (DynamicNode.length(storage, container) != 0) {
      DynamicNode.KIND.remove(storage, node.path().getLast(), container, index, 0);
      storage.noteChange();
    }
  }

  /** Shortens a list that is longer than {@code length}. It allocates nothing. */
  public void truncate(int[] index, int length) {
    DynamicNode.truncate(storage, node, container(index, false), length);
    storage.noteChange();
  }

  /** The position of the container that holds a cell. */
  private long container(int[] index, boolean activating) {
    List<Level> path = node.path();
    long container = storage.layout().topOffset();
    active = true;
    for (int depth = 0; depth + 1 < path.size(); depth++) {
      step(path.get(depth), container, index, activating);
      long cell = cells + number * path.get(depth).node().cellBytes();
      container = cell + path.get(depth + 1).node().offset();
    }
    return container;
  }

  private void step(Level level, long container, int[] index, boolean activating) {
    NodeStorage.of(level.node()).find(this, level, container, index, activating);
  }

  /** Goes one level down, to a cell that is active if it and those above it are. */
  void moveTo(long start, long cell, boolean isActive) {
    cells = start;
    number = cell;
    active &= isActive;
  }

  /** The link at a position, which is given a block of a pool first if it is activating. */
  long follow(long position, int pool, boolean activating) {
    long block = storage.link(position);
    return block == 0 && activating ? got(storage.activate(pool, position)) : block;
  }

  long got(long link) {
    if (link == 0) {
      throw storage.ledger().exhausted("activating a cell");
    }
    return link;
  }

  private long word(long position) {
    return storage.read(position, Scalar.I64);
  }

  /** A slot of the current cell: sign-extended, or zero-extended if it is packed. */
  public long read(Slot slot) {
    if (!slot.isPacked()) {
      return storage.read(position(slot), slot.scalar());
    }
    long first = (bit(slot) >> 6) * 8;
    int shift = (int) bit(slot) & 63;
    long above = shift + slot.packedBits() > 64 ? word(first + 8) << -shift : 0;
    return (word(first) >>> shift | above) & (-1L >>> -slot.packedBits());
  }

  /** Writes a slot of the current cell, which must be active. */
  public void write(Slot slot, long bits) {
    if (!slot.isPacked()) {
      storage.write(position(slot), slot.scalar(), bits);
      return;
    }
    long first = (bit(slot) >> 6) * 8;
    int shift = (int) bit(slot) & 63;
    long flipped = (read(slot) ^ bits) & (-1L >>> -slot.packedBits());
    storage.write(first, Scalar.I64, word(first) ^ flipped << shift);
    if (shift + slot.packedBits() > 64) {
      storage.write(first + 8, Scalar.I64, word(first + 8) ^ flipped >>> -shift);
    }
  }

  /** The position of a slot, which is not packed, of the current cell. */
  public long position(Slot slot) {
    long plane =
        node.isPlanar() ? NodeLayout.planeCells(storage.cells(node)) * slot.planeOffset() : 0;
    return cells + plane + slot.offset() - slot.planeOffset() + number * stride(slot);
  }

  /** The distance from a slot, which is not packed, to that of the container's next cell. */
  public long stride(Slot slot) {
    return node.isPlanar() ? slot.planeBytes() : node.cellBytes();
  }

  private long bit(Slot slot) {
    return 8 * (cells + number * node.cellBytes()) + number * node.cellBits() + slot.offset();
  }
}
