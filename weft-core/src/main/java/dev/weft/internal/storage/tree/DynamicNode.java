package dev.weft.internal.storage.tree;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Segments;
import java.util.List;

/** A container is a list: its length, and a link to each of its {@link Segments}. */
public enum DynamicNode implements NodeStorage {
  KIND;

  @Override
  public void find(Cursor cursor, Level level, long container, int[] index, boolean activating) {
    element(cursor, level.node(), container, index[index.length - 1], activating);
  }

  @Override
  public Walker.Cell find(
      Walker walker, Level level, Value container, List<Value> index, boolean activating) {
    return element(walker, level.node(), container, index.getLast(), activating);
  }

  static int length(Storage storage, long list) {
    return (int) storage.read(list, Scalar.I32);
  }

  /**
   * Builds the length of a list. A loop over it usually follows, so the link to its first segment
   * is loaded here too, once; it is dead code if no element is read.
   */
  public static Value length(Walker walker, NodeLayout node, Value list) {
    var _ = firstSegment(walker, list);
    return walker.pooling.length(walker, node, list);
  }

  private static Value firstSegment(Walker walker, Value list) {
    return walker.pooling.link(walker, walker.b.add(list, Segments.LINKS));
  }

  static void element(Cursor cursor, NodeLayout node, long list, int element, boolean activating) {
    Storage storage = cursor.storage;
    int segment = Segments.of(element);
    long block = cursor.follow(segmentLink(list, segment), node.firstPool() + segment, activating);
    if (activating && length(storage, list) <= element) {
      storage.write(list, Scalar.I32, element + 1L);
      storage.noteChange();
    }
    cursor.moveTo(
        block, block == 0 ? 0 : element - Segments.start(segment), element < length(storage, list));
  }

  /** Builds the way to an element of a list. */
  public static Walker.Cell element(
      Walker walker, NodeLayout node, Value list, Value element, boolean activating) {
    Builder b = walker.b;
    Value run = b.shiftRight(element, Segments.FIRST_SHIFT);
    List<Value> found =
        b.choose(
            walker.isStable() && zerosCoverRun(walker, node) ? b.not(b.nonZero(run)) : Value.FALSE,
            () ->
                List.of(
                    firstSegment(walker, list),
                    b.add(firstSegment(walker, list), b.mul(b.index(element), node.cellBytes()))),
            () -> inAnySegment(walker, node, list, element, activating));
    Value inside = b.less(element, walker.load(Scalar.I32, list));
    if (activating) {
      b.when(b.not(inside), () -> walker.pooling.extend(walker, list, b.add(element, 1)));
      walker.confirmLater(() -> confirmLength(walker, list, element));
    }
    return new Walker.Cell(
        node,
        found.getLast(),
        Value.i64(0),
        inside,
        activating ? Value.TRUE : b.nonZero(found.getFirst()));
  }

  /** Whether a link of zero leads to as many cells as a first segment has. */
  private static boolean zerosCoverRun(Walker walker, NodeLayout node) {
    return Segments.FIRST * node.cellBytes() + 8 <= walker.tree.layout().topOffset();
  }

  /**
   * The link to an element's segment, and the element's position: that of zeros, if it has none.
   */
  private static List<Value> inAnySegment(
      Walker walker, NodeLayout node, Value list, Value element, boolean activating) {
    Builder b = walker.b;
    Value segment = segment(b, node, element);
    Value start = start(b, segment);
    Value pool = b.add(segment, node.firstPool());
    Value position = segmentLink(b, list, segment);
    Value found = walker.pooling.link(walker, position);
    Value link =
        activating
            ? walker.orAllocate(found, () -> walker.pooling.allocate(walker, pool, position))
            : found;
    if (!activating && zerosCoverRun(walker, node)) {
      // The elements of an aligned run then lie in a row, even if they have no segment.
      Value run = b.mul(b.shiftRight(element, Segments.FIRST_SHIFT), Segments.FIRST);
      start = b.select(b.nonZero(link), start, run);
    }
    Value own = b.add(link, b.mul(b.index(b.sub(element, start)), node.cellBytes()));
    return List.of(
        link,
        (activating || zerosCoverRun(walker, node)) ? own : b.select(b.nonZero(link), own, link));
  }

  /** The segment of a list that holds an element. */
  public static Value segment(Builder b, NodeLayout node, Value element) {
    Value zeros =
        b.unary(Op.Unary.LEADING_ZEROS, b.add(b.shiftRight(element, Segments.FIRST_SHIFT), 1));
    return node.poolCount() == 1 ? Value.i32(0) : b.sub(Value.i32(31), zeros);
  }

  private static long segmentLink(long list, int segment) {
    return list + Segments.LINKS + 8L * segment;
  }

  /** The position of the link to a segment of a list. */
  public static Value segmentLink(Builder b, Value list, Value segment) {
    return b.add(b.add(list, b.mul(b.index(segment), 8)), Segments.LINKS);
  }

  /**
   * Makes a list reach an element again. The atomic orders the write before the look at the length.
   */
  public static void confirmLength(Walker walker, Value list, Value element) {
    walker.pooling.fence(walker);
    walker.b.effect(new Op.Atomic(Op.Binary.OR, 0), walker.base, list, Value.i32(0));
    walker.pooling.extend(walker, list, walker.b.add(element, 1));
  }

  @Override
  public void forEachCell(Containers walk, Level level, long container) {
    throw new IllegalStateException("A list's cells are not walked one by one");
  }

  @Override
  public void forEachMask(Storage storage, NodeLayout node, long container, MaskVisitor visitor) {
    long cells = length(storage, container);
    for (long first = 0; first < cells; first += 64) {
      visitor.visit(first, -1L >>> Math.max(first + 64 - cells, 0));
    }
  }

  @Override
  public void remove(Storage storage, Level level, long container, int[] index, long cell) {
    release(storage, level.node(), container);
    zero(storage, level.node(), container);
  }

  /** A list keeps its first segment, since most lists are short and are soon filled again. */
  @Override
  public void remove(Deactivation removal, NodeLayout node, Value container, List<Value> index) {
    Builder b = removal.b;
    Walker walker = removal.walker;
    if (!index.getLast().is(0)) {
      truncate(removal, node, container, index.getLast());
      return;
    }
    b.when(
        b.nonZero(walker.load(Scalar.I32, container)),
        () -> {
          Value length =
              b.value(new Op.Atomic(Op.Binary.AND, 0), walker.base, container, Value.i32(0));
          walker.pooling.fence(walker);
          Value first = firstSegment(walker, container);
          Value used = b.index(b.binary(Op.Binary.MIN, length, Value.i32(Segments.FIRST)));
          b.when(b.nonZero(first), () -> removal.zero(first, b.mul(used, node.cellBytes())));
          walker.pooling.noteChange(walker);
          b.when(
              b.less(Value.i32(Segments.FIRST), length),
              () -> dropSegments(removal, node, container, 1));
        });
  }

  /** Builds the shortening of a list. It keeps its segments, with zeros past the length. */
  private static void truncate(Deactivation removal, NodeLayout node, Value list, Value length) {
    Builder b = removal.b;
    Walker walker = removal.walker;
    b.when(
        b.less(length, walker.load(Scalar.I32, list)),
        () -> {
          Value before = b.value(new Op.Atomic(Op.Binary.MIN, 0), walker.base, list, length);
          walker.pooling.fence(walker);
          walker.pooling.noteChange(walker);
          b.count(
              segment(b, node, length),
              b.add(segment(b, node, b.binary(Op.Binary.MAX, b.add(before, -1), length)), 1),
              segment -> {
                Value start = b.index(start(b, segment));
                Value from = b.binary(Op.Binary.MAX, b.sub(b.index(length), start), Value.i64(0));
                Value to =
                    b.binary(
                        Op.Binary.MIN, b.sub(b.index(before), start), b.add(start, Segments.FIRST));
                Value link = walker.pooling.link(walker, segmentLink(b, list, segment));
                b.when(
                    b.and(b.nonZero(link), b.less(from, to)),
                    () ->
                        removal.zero(
                            b.add(link, b.mul(from, node.cellBytes())),
                            b.mul(b.sub(to, from), node.cellBytes())));
              });
        });
  }

  private static Value start(Builder b, Value segment) {
    return b.add(
        b.binary(Op.Binary.SHIFT_LEFT, Value.i32(Segments.FIRST), segment), -Segments.FIRST);
  }

  /** Shortens a list that is longer than {@code length}. It allocates nothing. */
  static void truncate(Storage storage, NodeLayout node, long list, int length) {
    int before = length(storage, list);
    for (int segment = Segments.of(length); segment <= Segments.of(before - 1); segment++) {
      long link = storage.link(segmentLink(list, segment));
      int start = Segments.start(segment);
      if (start >= length) {
        storage.write(segmentLink(list, segment), Scalar.I64, 0);
        Recycling.releaseBlock(storage, node, node.firstPool() + segment, link);
      } else if (link != 0) {
        // Cells past the length must read zero, also when the list grows over them again.
        int end = Segments.length(segment, before);
        storage.zero(
            link + (length - start) * node.cellBytes(),
            (end - (length - start)) * node.cellBytes());
      }
    }
    storage.write(list, Scalar.I32, length);
  }

  @Override
  public void release(Storage storage, NodeLayout node, long container) {
    for (int s = 0; s < node.poolCount(); s++) {
      Recycling.releaseBlock(
          storage, node, node.firstPool() + s, storage.link(segmentLink(container, s)));
    }
  }

  @Override
  public void clear(Deactivation removal, NodeLayout node, Value container) {
    removal.zero(container, Value.i64(Segments.LINKS));
    dropSegments(removal, node, container, 0);
  }

  private static void dropSegments(Deactivation removal, NodeLayout node, Value list, int first) {
    Builder b = removal.b;
    b.count(
        Value.i32(first),
        Value.i32(node.poolCount()),
        segment -> removal.drop(segmentLink(b, list, segment), b.add(segment, node.firstPool())));
  }
}
