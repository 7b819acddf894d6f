package dev.weft.internal.memory;

import dev.weft.internal.layout.Level;
import dev.weft.internal.layout.NodeKind;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.layout.Segments;
import dev.weft.internal.layout.Slot;
import java.util.List;

/** The host's way to one cell of a node. Its indices count from zero and are in bounds. */
public final class Cursor {
  private final Storage storage;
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
    long container = container(index, false);
    Level level = node.path().getLast();
    if (node.kind() == NodeKind.BITMASKED) {
      long own = number(level, index);
      long word = maskWord(node, container, own);
      storage.write(word, Scalar.I64, word(word) & ~(1L << own));
      Recycling.release(storage, node, cell);
      storage.zero(cell, node.cellBytes());
    } else {
      if (node.kind() == NodeKind.POINTER) {
        storage.write(container + 8 * number(level, index), Scalar.I64, 0);
      } else {
        storage.vacate(level, container, index);
      }
      Recycling.releaseBlock(storage, node, node.firstPool(), cell);
    }
    storage.noteChange();
  }

  /** The length of a list. The last coordinate of the index is ignored, as in the next two. */
  public int length(int[] index) {
    return lengthAt(container(index, false));
  }

  /** Moves to a new last cell of a list and returns its number, or returns -1 if it is full. */
  public int append(int[] index) {
    long container = container(index, true);
    int length = lengthAt(container);
    if (length == storage.cells(node)) {
      return -1;
    }
    element(container, length, true);
    return length;
  }

  public void clearList(int[] index) {
    long container = container(index, false);
    if (lengthAt(container) != 0) {
      Recycling.releaseContainer(storage, node, container);
      storage.zero(container, node.containerBytes(0));
      storage.noteChange();
    }
  }

  /** Shortens a list that is longer than {@code length}. It allocates nothing. */
  public void truncate(int[] index, int length) {
    long container = container(index, false);
    int before = lengthAt(container);
    for (int segment = Segments.of(length); segment <= Segments.of(before - 1); segment++) {
      long position = container + Segments.LINKS + 8L * segment;
      long link = storage.link(position);
      int start = Segments.start(segment);
      if (start >= length) {
        storage.write(position, Scalar.I64, 0);
        Recycling.releaseBlock(storage, node, node.firstPool() + segment, link);
      } else if (link != 0) {
        // Cells past the length must read zero, also when the list grows over them again.
        int end = Segments.length(segment, before);
        storage.zero(
            link + (length - start) * node.cellBytes(),
            (end - (length - start)) * node.cellBytes());
      }
    }
    storage.write(container, Scalar.I32, length);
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
    NodeLayout at = level.node();
    cells = container;
    number = at.kind() == NodeKind.HASH ? 0 : number(level, index);
    switch (at.kind()) {
      case DENSE -> {}
      case BITMASKED -> {
        long word = maskWord(at, container, number);
        if (activating && (word(word) >>> number & 1) == 0) {
          storage.write(word, Scalar.I64, word(word) | 1L << number);
          storage.noteChange();
        }
        active &= (word(word) >>> number & 1) != 0;
      }
      case POINTER -> follow(container + 8 * number, at.firstPool(), activating);
      case HASH -> {
        cells = storage.find(level, container, index);
        if (cells == 0 && activating) {
          cells = got(storage.activate(level, container, index));
        }
        active &= cells != 0;
      }
      case DYNAMIC -> element(container, (int) number, activating);
    }
  }

  private void follow(long offset, int pool, boolean activating) {
    cells = storage.link(offset);
    if (cells == 0 && activating) {
      cells = got(storage.activate(pool, offset));
    }
    number = 0;
    active &= cells != 0;
  }

  private void element(long container, int element, boolean activating) {
    boolean above = active;
    int segment = Segments.of(element);
    follow(container + Segments.LINKS + 8L * segment, node.firstPool() + segment, activating);
    number = cells == 0 ? 0 : element - Segments.start(segment);
    if (activating && lengthAt(container) <= element) {
      storage.write(container, Scalar.I32, element + 1L);
      storage.noteChange();
    }
    active = above && element < lengthAt(container);
  }

  private long got(long link) {
    if (link == 0) {
      throw storage.ledger().exhausted("activating a cell");
    }
    return link;
  }

  private long maskWord(NodeLayout at, long container, long cell) {
    return container + at.maskOffset(storage.cells(at)) + (cell >>> 6) * 8;
  }

  private long number(Level level, int[] index) {
    long cell = 0;
    for (int d = 0; d < level.digits().size(); d++) {
      cell = cell * storage.size(level, d) + level.digits().get(d).of(index);
    }
    return cell;
  }

  private long word(long position) {
    return storage.read(position, Scalar.I64);
  }

  private int lengthAt(long container) {
    return (int) storage.read(container, Scalar.I32);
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
