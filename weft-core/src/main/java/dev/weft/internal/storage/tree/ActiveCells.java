package dev.weft.internal.storage.tree;

import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The entries of a {@link Traversal}: a snapshot of which cells of a node are active. */
public final class ActiveCells {
  private static final int MOST_WORDS = Integer.MAX_VALUE - 8;
  private static final int ENTRIES_FOR_A_THREAD = 2048;

  /** Threads that can list parts of a tree. */
  public interface Helpers {
    Helpers NONE =
        new Helpers() {
          @Override
          public int threads() {
            return 1;
          }

          @Override
          public void forEach(int count, IntConsumer work) {
            IntStream.range(0, count).forEach(work);
          }
        };

    int threads();

    /** Does the work for each number below a count, and throws what any of it threw. */
    void forEach(int count, IntConsumer work);
  }

  private final Storage storage;
  private final Traversal traversal;
  private final int stride;
  private long[] words;
  private int length;
  private long count;

  /** What each thread listed, which is kept for its memory. */
  private ActiveCells[] pieces = {};

  /** How many loops on the host are going through this list now. */
  private int readers;

  private ActiveCells(Storage storage, Traversal traversal, @Nullable ActiveCells outdated) {
    this.storage = storage;
    this.traversal = traversal;
    this.stride = traversal.entryWords();
    words = outdated != null && outdated.readers == 0 ? outdated.words : new long[64];
  }

  /** Lists the cells, in the memory of an outdated list if that is free. */
  static ActiveCells list(
      Storage storage, Traversal traversal, @Nullable ActiveCells outdated, Helpers helpers) {
    var cells = new ActiveCells(storage, traversal, outdated);
    // The list before tells whether there is work enough to share.
    int parts =
        outdated == null
            ? 1
            : Math.min(outdated.entries() / ENTRIES_FOR_A_THREAD, helpers.threads());
    long[] top = parts > 1 ? cells.walk().topCells() : null;
    if (outdated == null || top == null) {
      cells.walk().walkAll();
      return cells;
    }
    cells.pieces = Arrays.copyOf(outdated.pieces, parts);
    ActiveCells[] pieces = cells.pieces;
    Arrays.setAll(pieces, p -> p == 0 ? cells : new ActiveCells(storage, traversal, pieces[p]));
    helpers.forEach(parts, p -> pieces[p].walk().walkSome(top, p, parts));
    Arrays.stream(pieces).skip(1).forEach(cells::append);
    return cells;
  }

  private Containers walk() {
    boolean masked = traversal.mode() == Traversal.Mode.MASKED;
    return new Containers(
        storage,
        traversal.node(),
        traversal.anchor(),
        !masked,
        masked ? this::addMasks : (at, index) -> add(at, 0, 0, index));
  }

  private void append(ActiveCells more) {
    makeRoom(more.length);
    System.arraycopy(more.words, 0, words, length, more.length);
    length += more.length;
    count += more.count;
  }

  private void makeRoom(int more) {
    if (more > words.length - length) {
      if (more > MOST_WORDS - length) {
        throw new IllegalStateException(
            String.format(
                Locale.ROOT,
                "A loop cannot list more than %,d blocks: make blocks larger",
                MOST_WORDS / stride));
      }
      words = Arrays.copyOf(words, Math.clamp(2L * words.length, length + more, MOST_WORDS));
    }
  }

  private void addMasks(long container, int[] index) {
    NodeLayout node = traversal.node();
    NodeStorage.of(node)
        .forEachMask(storage, node, container, (first, mask) -> add(container, mask, first, index));
  }

  private void add(long position, long mask, long first, int[] index) {
    makeRoom(stride);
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

  public Traversal traversal() {
    return traversal;
  }

  /** Where an entry's box starts, at one position of the index. */
  public int start(int entry, int position) {
    return (int) (words[entry * stride + Traversal.INDEX + position / 2] >>> (position % 2 * 32));
  }

  /** How far the box of any entry can reach from there. */
  public long boxExtent(int position) {
    long extent = 1;
    for (Level level : traversal.boxLevels()) {
      for (int d = 0; d < level.digits().size(); d++) {
        extent *= level.digits().get(d).position() == position ? storage.size(level, d) : 1;
      }
    }
    return extent;
  }

  /**
   * Counts the cells in groups, each of which lies in one cell of the top node, and gives each
   * count with a coordinate there at some position. For a position of -1, that is zero.
   */
  public void countAlong(int position, ObjIntConsumer<Long> sink) {
    if (position >= 0 && traversal.mode() == Traversal.Mode.MASKED && traversal.anchor() == 0) {
      forEach(index -> sink.accept(1L, index[position]));
      return;
    }
    for (int entry = 0; entry < entries(); entry++) {
      long mask = words[entry * stride + Traversal.MASK];
      sink.accept(
          (long) (mask == 0 ? traversal.boxCells() : Long.bitCount(mask)),
          position < 0 ? 0 : start(entry, position));
    }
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
          index[axis] = start(entry / stride, axis);
        }
        long number = words[entry + Traversal.FIRST] + cell;
        for (int level = levels.size() - 1; level >= 0; level--) {
          number = move(levels.get(level), number, index);
        }
        action.accept(index);
      }
    }
  }

  /** Adds the coordinates of a level's cell to an index, and gives what is left of the number. */
  private long move(Level level, long number, int[] index) {
    for (int d = level.digits().size() - 1; d >= 0; d--) {
      Level.Digit digit = level.digits().get(d);
      int size = storage.size(level, d);
      index[digit.position()] += (int) (number % size) * digit.below();
      number /= size;
    }
    return number;
  }
}
