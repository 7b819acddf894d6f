package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The entries of a {@link Traversal}: a snapshot of which cells of a node are active. */
public final class ActiveCells {
  private final Storage storage;
  private final Traversal traversal;
  private final int stride;
  private long[] words;
  private int length;
  private long count;

  /** How many loops on the host are going through this list now. */
  private int readers;

  private ActiveCells(Storage storage, Traversal traversal, @Nullable ActiveCells outdated) {
    this.storage = storage;
    this.traversal = traversal;
    this.stride = traversal.entryWords();
    words = outdated != null && outdated.readers == 0 ? outdated.words : new long[64];
  }

  /** Lists the cells, in the memory of an outdated list if that is free. */
  static ActiveCells list(Storage storage, Traversal traversal, @Nullable ActiveCells outdated) {
    var cells = new ActiveCells(storage, traversal, outdated);
    if (traversal.mode() == Traversal.Mode.MASKED) {
      Containers.of(storage, traversal.node(), cells::addMasks);
    } else {
      Containers.cells(
          storage, traversal.node(), traversal.anchor(), (at, index) -> cells.add(at, 0, 0, index));
    }
    return cells;
  }

  private void addMasks(long container, int[] index) {
    NodeLayout node = traversal.node();
    NodeStorage.of(node)
        .forEachMask(storage, node, container, (first, mask) -> add(container, mask, first, index));
  }

  private void add(long position, long mask, long first, int[] index) {
    if (length > words.length - stride) {
      if (length > Integer.MAX_VALUE / 2) {
        throw new IllegalStateException(
            String.format(
                Locale.ROOT,
                "A loop cannot list more than %,d blocks: make blocks larger",
                entries()));
      }
      words = Arrays.copyOf(words, (int) Math.min(2L * words.length, Integer.MAX_VALUE - 8));
    }
    words[length + Traversal.POSITION] = position;
    words[length + Traversal.MASK] = mask;
    words[length + Traversal.FIRST] = first;
    for (int axis = 0; axis < index.length; axis += 2) {
      words[length + Traversal.INDEX + axis / 2] =
          index[axis] | (axis + 1 < index.length ? (long) index[axis + 1] << 32 : 0);
    }
    length += stride;
    count += mask == 0 ? traversal.boxCells() : Long.bitCount(mask);
  }

  public int entries() {
    return length / stride;
  }

  /** How many cells are active. */
  public long count() {
    return count;
  }

  /** The entries, on the Java heap. */
  public MemorySegment contents() {
    return MemorySegment.ofArray(words).asSlice(0, 8L * length);
  }

  /** Gives each active cell's index, counted from zero, in one array that is reused. */
  public void forEach(Consumer<int[]> action) {
    readers++;
    try {
      visit(action);
    } finally {
      readers--;
    }
  }

  private void visit(Consumer<int[]> action) {
    List<Level> levels = traversal.boxLevels();
    int[] index = new int[traversal.node().rank()];
    for (int entry = 0; entry < length; entry += stride) {
      long mask = words[entry + Traversal.MASK];
      for (int cell = 0; cell < traversal.boxCells(); cell++) {
        if (mask != 0 && (mask >>> cell & 1) == 0) {
          continue;
        }
        for (int axis = 0; axis < index.length; axis++) {
          index[axis] = (int) (words[entry + Traversal.INDEX + axis / 2] >>> (axis % 2 * 32));
        }
        long number = words[entry + Traversal.FIRST] + cell;
        for (int level = levels.size() - 1; level >= 0; level--) {
          number = Containers.move(storage, levels.get(level), number, index, 1);
        }
        action.accept(index);
      }
    }
  }
}
