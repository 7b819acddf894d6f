package dev.weft.internal.storage.tree;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Segments;
import dev.weft.internal.storage.layout.TreeLayout;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * Copies some {@link TreeRows} of a tree to a stream of bytes, or from one into another tree of the
 * same shape. One walk does both. Cells that lie partly in the rows are active afterwards exactly
 * where the source's are, and nothing changes that need not, so lists of active cells are kept.
 */
public final class RowTransfer {
  /** The stream. */
  public interface Wire {
    /** Its next bytes, to fill or to read. They last until the next call, and may be changed. */
    MemorySegment next(long bytes);
  }

  /** In place of a coordinate: all below here is copied. */
  private static final long WHOLE = -1;

  private final TreeRows rows;
  private final Storage storage;
  private final int from;
  private final int to;
  private final Wire wire;
  private final boolean inward;

  private RowTransfer(TreeRows rows, int from, int to, Wire wire, boolean inward) {
    this.rows = rows;
    storage = rows.storage;
    this.from = from;
    this.to = to;
    this.wire = wire;
    this.inward = inward;
  }

  /**
   * Copies the rows from one up to another.
   *
   * @throws IllegalStateException if memory is exhausted, which leaves those rows partly copied
   */
  public static void copy(TreeRows rows, int from, int to, Wire wire, boolean inward) {
    TreeLayout layout = rows.storage.layout();
    new RowTransfer(rows, from, to, wire, inward)
        .container(layout.top(), layout.topOffset(), rows.axis() < 0 ? WHOLE : 0);
  }

  /** Makes whole slabs what they are in a new tree. */
  static void clear(TreeRows rows, int from, int to) {
    copy(rows, from, to, bytes -> MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]), true);
  }

  /**
   * The cells of a container that are copied.
   *
   * @param start the coordinate of the container's first cell, or {@link #WHOLE}
   * @param each how many cells in a row share a coordinate
   */
  private record Cells(
      NodeLayout node, long container, long first, long end, long start, long each) {
    long coordinate(long cell) {
      return start == WHOLE ? WHOLE : start + cell / each;
    }
  }

  /** Takes the coordinate of the parent's cell. */
  private void container(NodeLayout node, long container, long parent) {
    Level level = rows.shapes[node.id()].level();
    int digit = rows.shapes[node.id()].digit();
    long cells = storage.cells(node);
    if (node.kind() == NodeKind.DYNAMIC) {
      list(node, container);
    } else if (parent == WHOLE || digit < 0) {
      cells(new Cells(node, container, 0, cells, parent, Long.MAX_VALUE));
    } else if (digit > 0) {
      cells(new Cells(node, container, 0, cells, WHOLE, 1));
    } else {
      int size = storage.size(level, 0);
      long start = parent * size;
      long each = node.kind() == NodeKind.HASH ? 1 : cells / Math.max(size, 1);
      long first = Math.clamp(rows.firstCell(node, from) - start, 0, size);
      long end = Math.clamp(rows.endCell(node, to) - start, first, size);
      cells(new Cells(node, container, first * each, end * each, start, each));
    }
  }

  private void cells(Cells some) {
    NodeLayout node = some.node;
    switch (node.kind()) {
      case DENSE -> inPlace(some);
      case BITMASKED -> {
        long masks = some.container + node.maskOffset(storage.cells(node));
        bits(masks, some.first, some.end, true);
        inPlace(some);
      }
      case POINTER -> pointers(some);
      case HASH -> keys(some);
      case DYNAMIC -> throw new IllegalStateException("A list is copied whole");
    }
  }

  private void inPlace(Cells some) {
    NodeLayout node = some.node;
    if (some.first == some.end) {
      return;
    } else if (node.cellBits() != 0) {
      bits(some.container, some.first * node.cellBits(), some.end * node.cellBits(), false);
    } else if (isFlat(node, some.coordinate(some.first), some.coordinate(some.end - 1))) {
      boolean masks = hasMasks(node);
      rows.forEachRun(
          node, some.container, some.first, some.end, (at, bytes) -> bytes(at, bytes, masks));
    } else {
      for (long cell = some.first; cell < some.end; cell++) {
        cell(node, some.container + cell * node.cellBytes(), some.coordinate(cell));
      }
    }
  }

  /** Whether all the bytes of the cells at some coordinates are wanted, and none is a link. */
  private boolean isFlat(NodeLayout node, long first, long last) {
    return node.children().isEmpty()
        || (!rows.shapes[node.id()].linksBelow()
            && (first == WHOLE
                || (from <= rows.firstRow(node, first) && rows.endRow(node, last + 1) <= to)));
  }

  private boolean hasMasks(NodeLayout node) {
    return rows.shapes[node.id()].masksBelow();
  }

  private void cell(NodeLayout node, long cell, long coordinate) {
    if (isFlat(node, coordinate, coordinate)) {
      bytes(cell, node.cellBytes(), hasMasks(node));
      return;
    }
    bytes(cell, node.children().getFirst().offset(), false);
    for (NodeLayout child : node.children()) {
      container(child, cell + child.offset(), coordinate);
    }
  }

  private void pointers(Cells some) {
    NodeLayout node = some.node;
    LongStream.Builder linked = LongStream.builder();
    WordScan.forEachNonZero(
        storage,
        some.container + 8 * some.first,
        some.end - some.first,
        (number, _) -> linked.add(some.first + number));
    long[] own = linked.build().toArray();
    long[] wanted = numbers(own);
    for (long cell : own) {
      if (inward && Arrays.binarySearch(wanted, cell) < 0) {
        long position = some.container + 8 * cell;
        long link = storage.link(position);
        storage.write(position, Scalar.I64, 0);
        Recycling.releaseBlock(storage, node, node.firstPool(), link);
        storage.noteChange();
      }
    }
    var cursor = new Cursor(storage, node);
    for (long cell : wanted) {
      long block = cursor.follow(some.container + 8 * cell, node.firstPool(), inward);
      cell(node, block, some.coordinate(cell));
    }
  }

  /** Cells are counted by the first coordinate of their keys here. */
  private void keys(Cells some) {
    NodeLayout node = some.node;
    Level level = node.path().getLast();
    int rank = level.digits().size();
    boolean all = some.start == WHOLE || some.each == Long.MAX_VALUE;
    List<long[]> own = new ArrayList<>();
    storage.forEachKey(
        node,
        some.container,
        (key, _) -> {
          if (all || (some.first <= key[0] && key[0] < some.end)) {
            own.add(Arrays.stream(key).asLongStream().toArray());
          }
        });
    long[] flat = numbers(own.stream().flatMapToLong(Arrays::stream).toArray());
    Set<long[]> wanted = new TreeSet<>(Arrays::compare);
    for (int at = 0; at < flat.length; at += rank) {
      wanted.add(Arrays.copyOfRange(flat, at, at + rank));
    }
    for (long[] key : own) {
      if (!wanted.contains(key)) {
        int[] index = index(level, key);
        long link = storage.find(level, some.container, index);
        HashNode.KIND.remove(storage, level, some.container, index, link);
        storage.noteChange();
      }
    }
    var cursor = new Cursor(storage, node);
    for (long[] key : wanted) {
      int[] index = index(level, key);
      long link = storage.find(level, some.container, index);
      link = link != 0 ? link : cursor.got(storage.activate(level, some.container, index));
      cell(node, link, some.coordinate(key[0]));
    }
  }

  private static int[] index(Level level, long[] key) {
    int[] index = new int[level.node().rank()];
    for (int d = 0; d < key.length; d++) {
      index[level.digits().get(d).position()] = (int) key[d];
    }
    return index;
  }

  private void list(NodeLayout node, long list) {
    int own = DynamicNode.length(storage, list);
    int length = number(own);
    if (length < own) {
      DynamicNode.truncate(storage, node, list, length);
      storage.noteChange();
    }
    var cursor = new Cursor(storage, node);
    for (int segment = 0; length > 0 && segment <= Segments.of(length - 1); segment++) {
      long position = list + Segments.LINKS + 8L * segment;
      // A list that was lengthened by a write far along it lacks the segments in between.
      boolean present = number(storage.link(position) == 0 ? 0 : 1) != 0;
      long block = cursor.follow(position, node.firstPool() + segment, inward && present);
      int cells = Segments.length(segment, length);
      if (inward && Segments.start(segment) + cells > DynamicNode.length(storage, list)) {
        storage.write(list, Scalar.I32, (long) Segments.start(segment) + cells);
        storage.noteChange();
      }
      if (present) {
        bytes(block, cells * node.cellBytes(), false);
      } else if (block != 0) {
        storage.zero(block, cells * node.cellBytes());
      }
    }
  }

  /** The source's number. */
  private int number(int own) {
    MemorySegment word = wire.next(Integer.BYTES);
    if (!inward) {
      word.set(JAVA_INT_UNALIGNED, 0, own);
    }
    return word.get(JAVA_INT_UNALIGNED, 0);
  }

  /** The source's numbers. */
  private long[] numbers(long[] own) {
    int length = number(own.length);
    long[] numbers = inward ? new long[length] : own;
    MemorySegment there = wire.next(8L * length);
    if (inward) {
      MemorySegment.copy(there, JAVA_LONG_UNALIGNED, 0, numbers, 0, length);
    } else {
      MemorySegment.copy(own, 0, there, JAVA_LONG_UNALIGNED, 0, length);
    }
    return numbers;
  }

  private void bytes(long position, long count, boolean holdsMasks) {
    if (count > 0) {
      move(position, wire.next(count), holdsMasks);
    }
  }

  /** Copies some bits, and leaves the others in their words. */
  private void bits(long position, long first, long end, boolean areMasks) {
    if (first == end) {
      return;
    }
    long start = position + 8 * (first >>> 6);
    long last = 8 * (((end - 1) >>> 6) - (first >>> 6));
    MemorySegment words = wire.next(last + 8);
    if (inward) {
      keep(words, start, 0, ~(-1L << first));
      keep(words, start, last, -2L << (end - 1));
    }
    move(start, words, areMasks);
  }

  private void keep(MemorySegment words, long start, long offset, long mask) {
    long theirs = words.get(JAVA_LONG_UNALIGNED, offset) & ~mask;
    words.set(
        JAVA_LONG_UNALIGNED, offset, theirs | (storage.read(start + offset, Scalar.I64) & mask));
  }

  private void move(long position, MemorySegment outside, boolean holdsMasks) {
    if (inward
        && holdsMasks
        && storage.view(position, outside.byteSize(), false).mismatch(outside) >= 0) {
      storage.noteChange();
    }
    storage.copy(position, outside, inward);
  }
}
