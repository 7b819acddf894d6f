package dev.weft.internal.memory;

import dev.weft.internal.layout.Level;
import dev.weft.internal.layout.NodeKind;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Segments;
import dev.weft.internal.layout.Slot;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** The host's way to one cell of a node. Its indices count from zero and are in bounds. */
public final class Cursor {
  private final Storage storage;
  private final NodeLayout node;
  private final long base;
  private final long[] key = new long[4];

  /** The cell is number {@code number} of the cells that start at {@code cells}. */
  private long cells;

  private long number;
  private boolean active;

  public Cursor(Storage storage, NodeLayout node) {
    this.storage = storage;
    this.node = node;
    this.base = storage.base();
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
      Raw.set(word, Raw.get(word) & ~(1L << own));
      Recycling.release(storage, node, cell);
      Raw.zero(base + cell, node.cellBytes());
    } else {
      if (node.kind() == NodeKind.POINTER) {
        Raw.set(base + container + 8 * number(level, index), 0);
      } else {
        packKey(level, index);
        Hashes.vacate(base, container, node.keyWords(), key[0], key[1], key[2], key[3]);
      }
      Recycling.releaseBlock(storage, node, node.firstPool(), cell);
    }
    Header.noteChange(base);
  }

  /** The length of a list. The last coordinate of the index is ignored, as in the next two. */
  public int length(int[] index) {
    return Raw.acquireInt(base + container(index, false));
  }

  /** Moves to a new last cell of a list and returns its number, or returns -1 if it is full. */
  public int append(int[] index) {
    long container = container(index, true);
    int length = Raw.acquireInt(base + container);
    if (length == storage.cells(node)) {
      return -1;
    }
    element(container, length, true);
    return length;
  }

  public void clearList(int[] index) {
    long container = container(index, false);
    if (Raw.acquireInt(base + container) != 0) {
      Recycling.releaseContainer(storage, node, container);
      Raw.zero(base + container, node.containerBytes(0));
      Header.noteChange(base);
    }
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
        if (activating && (Raw.get(word) >>> number & 1) == 0) {
          Raw.set(word, Raw.get(word) | 1L << number);
          Header.noteChange(base);
        }
        active &= (Raw.get(word) >>> number & 1) != 0;
      }
      case POINTER -> follow(container + 8 * number, at.firstPool(), activating);
      case HASH -> {
        packKey(level, index);
        int words = at.keyWords();
        cells = Hashes.find(base, container, words, key[0], key[1], key[2], key[3]);
        if (cells == 0 && activating) {
          long pool = Header.pool(at.firstPool());
          cells =
              got(Hashes.activate(base, pool, container, words, key[0], key[1], key[2], key[3]));
          // No kernel is reading a table that this outgrew, so it can go at once.
          Recycling.sweep(storage);
        }
        active &= cells != 0;
      }
      case DYNAMIC -> element(container, (int) number, activating);
    }
  }

  private void follow(long offset, int pool, boolean activating) {
    cells = Raw.get(base + offset);
    if (cells == 0 && activating) {
      cells = got(Pools.activate(base, Header.pool(pool), offset));
    }
    number = 0;
    active &= cells != 0;
  }

  private void element(long container, int element, boolean activating) {
    boolean above = active;
    int segment = Segments.of(element);
    follow(container + Segments.LINKS + 8L * segment, node.firstPool() + segment, activating);
    number = cells == 0 ? 0 : element - Segments.start(segment);
    if (activating) {
      Lists.extend(base, container, element + 1);
    }
    active = above && element < Raw.acquireInt(base + container);
  }

  private long got(long link) {
    if (link == 0) {
      throw storage.ledger().exhausted("activating a cell");
    }
    return link;
  }

  private long maskWord(NodeLayout at, long container, long cell) {
    return base + container + at.maskOffset(storage.cells(at)) + (cell >>> 6) * 8;
  }

  private long number(Level level, int[] index) {
    long cell = 0;
    for (int d = 0; d < level.digits().size(); d++) {
      cell = cell * storage.size(level, d) + coordinate(level.digits().get(d), index);
    }
    return cell;
  }

  private void packKey(Level level, int[] index) {
    Arrays.fill(key, 0);
    for (int d = 0; d < level.digits().size(); d++) {
      key[d / 2] |= (long) coordinate(level.digits().get(d), index) << (d % 2 * 32);
    }
  }

  private static int coordinate(Level.Digit digit, int[] index) {
    int scaled =
        digit.below() == 1 ? index[digit.position()] : index[digit.position()] / digit.below();
    return digit.first() ? scaled : scaled % digit.size();
  }

  /** A slot of the current cell: sign-extended, or zero-extended if it is packed. */
  public long read(Slot slot) {
    if (slot.isPacked()) {
      long bit = bit(slot);
      return Bits.read(base + (bit >> 6) * 8, bit & 63, slot.packedBits());
    }
    MemorySegment wrapped = storage.wrapped();
    return wrapped == null
        ? Raw.load(Raw.ALL, base + position(slot), slot.scalar())
        : Raw.load(wrapped, position(slot), slot.scalar());
  }

  /** Writes a slot of the current cell, which must be active. */
  public void write(Slot slot, long bits) {
    MemorySegment wrapped = storage.wrapped();
    if (slot.isPacked()) {
      Bits.update(base, bit(slot), slot.packedBits(), Bits.SET, bits, 0);
    } else if (wrapped == null) {
      Raw.store(Raw.ALL, base + position(slot), slot.scalar(), bits);
    } else {
      Raw.store(wrapped, position(slot), slot.scalar(), bits);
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
