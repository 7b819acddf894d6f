package dev.weft.internal.lower;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Level;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.Walker;
import dev.weft.internal.storage.tree.Walker.Cell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds cells from the box that the loop is in, rather than from the top of the tree.
 *
 * <p>The loop's own cell needs no search. A cell at a constant distance from it, in any tree with
 * blocks of the same shape, is in one of a few blocks that are the same for all lanes, at a
 * constant distance from the loop's own number. So {@code x.get(i, j + 1)} in blocks of 8 by 8
 * becomes two contiguous accesses:
 *
 * <pre>j % 8 + 1 &lt; 8 ? block[n + 1] : lookUp(i0, j0 + 8)[n + 1 - 8]</pre>
 *
 * <p>An index that is clamped or wrapped is taken to be at such a distance, and the lanes in which
 * it is not search from the top.
 */
final class NeighbourBlocks {
  /** Each axis with an offset doubles the code of an access. */
  private static final int MOST_AXES = 3;

  private static final int CACHE_LINE = 64;

  /** A processor fetches about so many lines at once. */
  private static final int MOST_FACE_LINES = 32;

  private static final int MOST_FACE_CELLS = 1024;

  private final Builder b;
  private final EntryBox box;
  private final List<Value> loopIndex;
  private final IndexAnalysis indices = new IndexAnalysis();

  NeighbourBlocks(Builder b, EntryBox box, List<Value> loopIndex) {
    this.b = b;
    this.box = box;
    this.loopIndex = loopIndex;
  }

  /**
   * One access.
   *
   * @param trusted whether the loop's cells stay where its entries say, and are the walker's
   */
  record Request(
      Walker walker,
      FieldOp.Place place,
      boolean activating,
      boolean trusted,
      Function<Cell, List<Value>> action) {}

  /**
   * Builds an access by a shortcut if one applies, and otherwise by {@code general}.
   *
   * @param distances what {@link #distances} gave for the index
   */
  List<Value> access(
      Request request, List<Value> index, int[] distances, Supplier<List<Value>> general) {
    NodeLayout node = request.place().node();
    Traversal traversal = box.traversal();
    Value usual = Value.TRUE;
    for (int axis = 0; axis < distances.length; axis++) {
      // Where this is invariant, it is the difference of two origins.
      Polynomial apart = indices.difference(index.get(axis), loopIndex.get(axis));
      Value actual =
          indices.areInvariant(List.copyOf(apart.atoms()))
              ? apart.build(b, UnaryOperator.identity())
              : b.sub(index.get(axis), loopIndex.get(axis));
      usual = b.and(usual, b.equal(actual, Value.i32(distances[axis])));
    }
    long moved = Arrays.stream(distances).filter(distance -> distance != 0).count();
    if (request.trusted()
        && node == traversal.node()
        && node.kind() != NodeKind.DYNAMIC
        && moved == 0
        && usual.is(1)) {
      if (traversal.mode() == Traversal.Mode.MASKED) {
        return request.action().apply(Cell.at(node, box.position(), b.index(box.number())));
      } else if (traversal.boxLevels().isEmpty()) {
        return request.action().apply(Cell.at(node, box.position(), Value.i64(0)));
      }
    }
    if (!hasSameBlocks(node) || moved > MOST_AXES) {
      return general.get();
    }
    if (isBesideLoop(request)) {
      box.prefetch().accept(node);
    }
    return b.choose(
        usual, () -> cross(request, distances, 0, new int[distances.length], 0), general);
  }

  /**
   * Whether the loop's index leads to the loop's own block. A sibling with other axes may read the
   * same coordinates as another of the parent's cells.
   */
  private boolean isBesideLoop(Request request) {
    NodeLayout node = request.place().node();
    NodeLayout looped = box.traversal().node();
    return request.trusted()
        && node.parent() == looped.parent()
        && Arrays.equals(node.indexAxes(), looped.indexAxes());
  }

  private boolean hasSameBlocks(NodeLayout node) {
    List<Level> levels = box.traversal().boxLevels();
    if (box.traversal().node().kind() == NodeKind.DYNAMIC
        || levels.size() != 1
        || node.isTop()
        || (node.kind() != NodeKind.DENSE && node.kind() != NodeKind.BITMASKED)) {
      return false;
    }
    List<Level.Digit> own = levels.getFirst().digits();
    List<Level.Digit> other = node.path().getLast().digits();
    boolean same = own.size() == other.size();
    for (int d = 0; same && d < own.size(); d++) {
      same =
          own.get(d).position() == other.get(d).position()
              && own.get(d).size() == other.get(d).size();
    }
    return same;
  }

  /**
   * Branches, axis by axis, on whether the cell lies in the nearer or the further of two blocks.
   */
  private List<Value> cross(Request request, int[] distance, int axis, int[] block, int shift) {
    if (axis == distance.length) {
      return inBlock(request, distance, block, shift);
    }
    int size = 1;
    int stride = 1;
    for (Level.Digit digit : box.traversal().boxLevels().getFirst().digits()) {
      size = digit.position() == axis ? digit.size() : size;
      stride *= digit.position() > axis ? digit.size() : 1;
    }
    int rest = Math.floorMod(distance[axis], size);
    int[] nearer = block.clone();
    int[] further = block.clone();
    nearer[axis] = distance[axis] - rest;
    further[axis] = nearer[axis] + size;
    int nearerShift = shift + rest * stride;
    int furtherShift = shift + (rest - size) * stride;
    Value stays = rest == 0 ? Value.TRUE : b.less(box.local().get(axis), Value.i32(size - rest));
    return b.choose(
        stays,
        () -> cross(request, distance, axis + 1, nearer, nearerShift),
        () -> cross(request, distance, axis + 1, further, furtherShift));
  }

  private List<Value> inBlock(Request request, int[] distance, int[] block, int shift) {
    NodeLayout node = request.place().node();
    boolean own = isBesideLoop(request);
    List<Value> start = new ArrayList<>();
    for (int axis = 0; axis < block.length; axis++) {
      own &= block[axis] == 0;
      start.add(b.add(box.start().get(axis), block[axis]));
    }
    Walker walker = request.walker();

    Cell parent =
        own
            ? Cell.at(
                node, b.add(box.position(), -EntryBox.pastParent(box.traversal())), Value.i64(0))
            : lookUp(request, start);
    Value container = b.add(parent.position(b), node.offset());
    if (!own && isFoundOnce(request) && box.traversal().mode() != Traversal.Mode.MASKED) {
      prefetchFace(request, container, distance, block);
    }
    Cell cell =
        walker.inContainer(
            node, container, b.index(b.add(box.number(), shift)), request.activating());
    return request.action().apply(cell.within(b, parent));
  }

  /**
   * Asks, before the box's loop, for the cells of another block that an access will reach. The loop
   * would otherwise wait for their lines one after another.
   */
  private void prefetchFace(Request request, Value container, int[] distance, int[] block) {
    NodeLayout node = request.place().node();
    List<Long> cells = List.of(0L);
    for (Level.Digit digit : box.traversal().boxLevels().getFirst().digits()) {
      long moved = (long) distance[digit.position()] - block[digit.position()];
      long from = Math.max(moved, 0);
      long to = Math.min(moved, 0) + digit.size();
      if (node.kind() != NodeKind.DENSE || cells.size() * (to - from) > MOST_FACE_CELLS) {
        return;
      }
      List<Long> longer = new ArrayList<>();
      for (long cell : cells) {
        for (long at = from; at < to; at++) {
          longer.add(cell * digit.size() + at);
        }
      }
      cells = longer;
    }
    Set<Long> lines = new TreeSet<>();
    for (long cell : cells) {
      lines.add(cell * node.cellBytes() & -CACHE_LINE);
      lines.add(((cell + 1) * node.cellBytes() - 1) & -CACHE_LINE);
    }
    if (lines.size() <= MOST_FACE_LINES) {
      for (long line : lines) {
        var _ =
            b.speculatively(
                () -> b.emit(new Op.Prefetch(line), List.of(request.walker().base(), container)));
      }
    }
  }

  private static boolean isFoundOnce(Request request) {
    Walker walker = request.walker();
    return !request.activating() && walker.isStable() && walker.pooling.findsWithoutBranches();
  }

  /** The cell that holds a block. If the tree keeps its blocks, that is found once for the box. */
  private Cell lookUp(Request request, List<Value> start) {
    Walker walker = request.walker();
    NodeLayout node = request.place().node();
    int depth = node.path().size() - 2;
    if (!isFoundOnce(request)) {
      return walker.cell(node, start, depth, request.activating());
    }
    // A block outside the shape has no cell that passes its check, so any other will do.
    List<Value> inside = new ArrayList<>();
    for (int axis = 0; axis < start.size(); axis++) {
      Value last = b.add(walker.tree.size(b, node, axis), -1);
      inside.add(
          b.binary(Op.Binary.MAX, b.binary(Op.Binary.MIN, start.get(axis), last), Value.i32(0)));
    }
    return b.speculatively(() -> walker.cell(node, inside, depth, false));
  }

  /**
   * How far an index usually is from the loop's on each axis, where no clamp or wrap changes it and
   * origins are alike; null if that is not constant.
   */
  int @Nullable [] distances(List<Value> index) {
    if (index.size() != loopIndex.size()) {
      return null;
    }
    int[] distances = new int[index.size()];
    for (int axis = 0; axis < distances.length; axis++) {
      Polynomial distance =
          indices.awayFromEdges(index.get(axis)).minus(indices.awayFromEdges(loopIndex.get(axis)));
      if (!distance.atoms().stream().allMatch(indices::isInvariant)) {
        return null;
      }
      distances[axis] = (int) distance.constant();
    }
    return distances;
  }
}
