package dev.weft.io;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.Index;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The state of one sparse node, as sorted rows of numbers. A row is the index of an active cell,
 * counted from zero. For a list that is not empty, it is the list's index and then its length.
 */
final class ActiveRows {
  private static final int MAX_NUMBERS = Integer.MAX_VALUE - 8;
  private static final int DIGIT = 11;
  private static final int ROWS_AT_ONCE = 1 << 14;
  private static final FileElement NUMBER = FileElement.of(Integer.class);

  private final int[] rows;
  private final int count;
  private final int width;

  private ActiveRows(int[] rows, int count, int width) {
    this.rows = rows;
    this.count = count;
    this.width = width;
  }

  int count() {
    return count;
  }

  int get(int row, int column) {
    return rows[row * width + column];
  }

  private void copy(int row, int[] target, int columns) {
    System.arraycopy(rows, row * width, target, 0, columns);
  }

  private static boolean isList(Node node) {
    return node.kind() == Node.Kind.DYNAMIC;
  }

  /** Reads a node on the way to a field, through which it reaches lists. */
  static ActiveRows of(Node node, Field<?> below) {
    Device device = node.device();
    Field<?> lists = Stage.fromZero(below);
    int width = node.rank();
    long count =
        isList(node)
            ? (long) node.parent().sumByIndex(list -> lists.length(list) > 0 ? 1 : 0)
            : node.activeCount();
    if (count * width > MAX_NUMBERS) {
      throw new IllegalArgumentException(
          "%s has %s active cells, too many to list: make its blocks larger"
              .formatted(node, FileFormatException.count(count)));
    }
    if (count * width == 0) {
      return new ActiveRows(new int[0], (int) count, width);
    }
    if (device.processes().count() > 1) {
      return listed(node);
    }
    try (Field<Integer> rows = device.field(Integer.class, (int) count, width);
        Field<Integer> next = device.field(Integer.class)) {
      if (isList(node)) {
        node.parent()
            .forEachIndex(
                list -> {
                  if (lists.length(list) > 0) {
                    rows.set(addRow(rows, next, list), list.rank(), lists.length(list));
                  }
                });
      } else {
        node.forEachIndex(cell -> addRow(rows, next, cell));
      }
      return new ActiveRows(sorted(rows.toInts(), node.shape(), isList(node)), (int) count, width);
    }
  }

  /** The same on the host, since processes cannot share a counter. */
  private static ActiveRows listed(Node node) {
    int width = node.rank();
    List<Index> cells = node.activeIndices();
    IntStream.Builder rows = IntStream.builder();
    for (int cell = 0; cell < cells.size(); cell++) {
      int[] row = cells.get(cell).toArray();
      if (!isList(node) || cell + 1 == cells.size() || cells.get(cell + 1).get(width - 1) == 0) {
        row[width - 1] += isList(node) ? 1 : 0;
        Arrays.stream(row).forEach(rows);
      }
    }
    int[] all = rows.build().toArray();
    return new ActiveRows(all, all.length / width, width);
  }

  private static int addRow(Field<Integer> rows, Field<Integer> next, Index index) {
    int row = next.at().getAndAdd(1);
    for (int axis = 0; axis < index.rank(); axis++) {
      rows.set(row, axis, index.get(axis));
    }
    return row;
  }

  /** A radix sort, since the rows of a bitmasked node can be too many to make objects of. */
  private static int[] sorted(int[] rows, int[] shape, boolean list) {
    int width = shape.length;
    int[] spare = new int[rows.length];
    for (int column = width - (list ? 2 : 1); column >= 0; column--) {
      for (int shift = 0; shift < 32 && (shape[column] - 1) >> shift != 0; shift += DIGIT) {
        int[] starts = new int[(1 << DIGIT) + 1];
        for (int at = 0; at < rows.length; at += width) {
          starts[digit(rows[at + column], shift) + 1] += width;
        }
        for (int digit = 1; digit < starts.length; digit++) {
          starts[digit] += starts[digit - 1];
        }
        for (int at = 0; at < rows.length; at += width) {
          int digit = digit(rows[at + column], shift);
          System.arraycopy(rows, at, spare, starts[digit], width);
          starts[digit] += width;
        }
        int[] done = spare;
        spare = rows;
        rows = done;
      }
    }
    return rows;
  }

  private static int digit(int number, int shift) {
    return (number >> shift) & ((1 << DIGIT) - 1);
  }

  void write(WritableByteChannel file) throws IOException {
    Output.write(file, NpyHeader.write(NUMBER, List.of((long) count, (long) width)));
    var conversion = new RowConversion(NUMBER.struct(), NUMBER.packed());
    for (long done = 0; done < rows.length; done += ROWS_AT_ONCE) {
      long numbers = Math.min(rows.length - done, ROWS_AT_ONCE);
      byte[] bytes = new byte[4 * (int) numbers];
      conversion.apply(
          MemorySegment.ofArray(rows).asSlice(4 * done), MemorySegment.ofArray(bytes), numbers);
      Output.write(file, bytes);
    }
  }

  /** Reads and checks the rows of a node. Memory grows only as far as they prove to be valid. */
  static ActiveRows read(Source source, Node node) throws IOException {
    var array = new NpyArray(source, NUMBER);
    int width = node.rank();
    long count = array.shape().isEmpty() ? 0 : array.shape().getFirst();
    array.requireShape(List.of(count, (long) width), node);
    if (count > (width == 0 ? 1 : MAX_NUMBERS / width) || array.isColumnMajor()) {
      throw new FileFormatException("it has too many rows, or is not in row-major order");
    }
    array.check();
    int[] shape = node.shape();
    var activity = new ActiveRows(new int[0], 0, width);
    byte[] bytes = new byte[4 * ROWS_AT_ONCE * width];
    try (NpyArray.Reader reader = array.reader(ROWS_AT_ONCE * width)) {
      while (activity.count < count) {
        int done = activity.count;
        int more = (int) Math.min(count - done, ROWS_AT_ONCE);
        int[] rows = activity.rows;
        if (rows.length < (done + more) * width) {
          rows = Arrays.copyOf(rows, (int) Math.min(2L * (done + more), count) * width);
        }
        reader.next(more * width, MemorySegment.ofArray(bytes));
        MemorySegment.copy(
            MemorySegment.ofArray(bytes),
            0,
            MemorySegment.ofArray(rows),
            4L * done * width,
            4L * more * width);
        activity = new ActiveRows(rows, done + more, width);
        for (int row = done; row < activity.count; row++) {
          activity.check(row, shape, isList(node));
        }
      }
    }
    return activity;
  }

  private void check(int row, int[] shape, boolean list) throws FileFormatException {
    int keys = list ? width - 1 : width;
    for (int column = 0; column < width; column++) {
      int last = get(row, column) - (column < keys ? 0 : 1);
      if (last < 0 || last >= shape[column]) {
        throw new FileFormatException(
            "row " + row + " is outside the shape " + NodePath.tuple(shape));
      }
    }
    if (row > 0 && compare(row - 1, this, row, keys) >= 0) {
      throw new FileFormatException("row " + row + " is out of order");
    }
  }

  private int compare(int row, ActiveRows other, int otherRow, int keys) {
    int at = row * width;
    int otherAt = otherRow * width;
    return Arrays.compare(rows, at, at + keys, other.rows, otherAt, otherAt + keys);
  }

  /** The cells of these lists, one list after another. */
  Cells listCells() {
    return tailsPast(new ActiveRows(new int[0], 0, width));
  }

  /** The index of a row's cell, or of its list. */
  Index key(int row, Node node) {
    int[] key = new int[isList(node) ? width - 1 : width];
    copy(row, key, key.length);
    return Index.of(key);
  }

  /** The row that has a {@link #key}, or -1. */
  int find(Index key) {
    var wanted = new ActiveRows(key.toArray(), 1, key.rank());
    for (int low = 0, high = count - 1; low <= high; ) {
      int middle = (low + high) >>> 1;
      int order = compare(middle, wanted, 0, key.rank());
      if (order == 0) {
        return middle;
      }
      low = order < 0 ? middle + 1 : low;
      high = order < 0 ? high : middle - 1;
    }
    return -1;
  }

  private int lengthOf(Index list) {
    int row = find(list);
    return row < 0 ? 0 : get(row, width - 1);
  }

  /** The rows whose cells another activity lacks, or whose lists are shorter there. */
  ActiveRows without(ActiveRows other, Node node) {
    boolean list = isList(node);
    int keys = list ? width - 1 : width;
    IntStream.Builder kept = IntStream.builder();
    int found = 0;
    for (int row = 0, theirs = 0; row < count; row++) {
      while (theirs < other.count && compare(row, other, theirs, keys) > 0) {
        theirs++;
      }
      boolean shared = theirs < other.count && compare(row, other, theirs, keys) == 0;
      if (!shared || (list && get(row, keys) > other.get(theirs, keys))) {
        Arrays.stream(rows, row * width, (row + 1) * width).forEach(kept);
        found++;
      }
    }
    return new ActiveRows(kept.build().toArray(), found, width);
  }

  /** The cells of these lists that lie past their lengths in another activity, which are less. */
  Cells tailsPast(ActiveRows shorter) {
    int last = width - 1;
    BoxList.Placement placement =
        (list, from, size) -> {
          copy(list, from, last);
          from[last] = shorter.lengthOf(Index.of(Arrays.copyOf(from, last)));
          size[last] = get(list, last) - from[last];
        };
    long cells = 0;
    int[] size = new int[width];
    for (int list = 0; list < count; list++) {
      placement.place(list, new int[width], size);
      cells += size[last];
    }
    return new BoxList(width, count, cells, placement);
  }

  /** Gives a node at least this activity, and the memory for it. */
  void activate(Node node) throws IOException {
    Cells cells =
        isList(node)
            ? listCells()
            : new BoxList(width, count, count, (row, at, _) -> copy(row, at, width));
    cells.inParts(
        node.device(),
        cells.capacity(4 * width),
        part -> part.forEach((cell, _) -> node.activate(cell)));
  }

  /**
   * Takes from a node what this activity lacks among some rows. Like {@link #dropOthers}, it
   * launches nothing and needs no device memory, so neither a shortage nor an interrupt stops it.
   */
  void drop(ActiveRows stale, Node node, Field<?> below) {
    Field<?> lists = Stage.fromZero(below);
    for (int row = 0; row < stale.count; row++) {
      limit(stale.key(row, node), node, lists);
    }
  }

  /** Takes from a node all that this activity lacks. */
  void dropOthers(Node node, Field<?> below) {
    Field<?> lists = Stage.fromZero(below);
    (isList(node) ? node.parent() : node).activeIndices().forEach(key -> limit(key, node, lists));
  }

  private void limit(Index key, Node node, Field<?> lists) {
    if (isList(node)) {
      lists.truncate(key, lengthOf(key));
    } else if (find(key) < 0) {
      node.deactivate(key);
    }
  }
}
