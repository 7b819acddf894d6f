package dev.weft.internal.lower;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.tree.Walker;
import dev.weft.internal.transform.BlockStencil;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The links to the blocks at the corners of a {@link BlockStencil}, looked up once, from which each
 * access picks its own. The corners are moved inside the shape and nothing is activated, so this is
 * safe whichever of the accesses then run or fault.
 */
final class Corners {
  private final Builder b;
  private final NodeLayout node;
  private final BlockStencil footprint;
  private final List<Value> low = new ArrayList<>();
  private final List<Value> high = new ArrayList<>();

  /** In the order in which the first axis with a span changes most slowly. */
  private final List<Value> links;

  /** Looks the blocks up, given how the footprint's values have been lowered. */
  Corners(Walker walker, NodeLayout node, BlockStencil footprint, UnaryOperator<Value> lowered) {
    this.b = walker.b;
    this.node = node;
    this.footprint = footprint;
    for (int axis = 0; axis < node.rank(); axis++) {
      Value last = b.add(walker.tree.size(b, node, axis), -1);
      Value first = b.add(footprint.centre(axis).build(b, lowered), footprint.least(axis));
      low.add(b.binary(Binary.MIN, b.binary(Binary.MAX, first, Value.i32(0)), last));
      high.add(
          b.add(
              low.getLast(),
              b.binary(Binary.MIN, b.sub(last, low.getLast()), Value.i32(footprint.span(axis)))));
    }
    links = lookUp(walker, List.of());
  }

  /** Along an axis, the further blocks are looked up only if they are others. */
  private List<Value> lookUp(Walker walker, List<Value> leading) {
    int axis = leading.size();
    if (axis == node.rank()) {
      return List.of(walker.cell(node, leading, node.path().size() - 2, false).cells());
    }
    List<Value> nearer = lookUp(walker, with(leading, low.get(axis)));
    if (footprint.span(axis) == 0) {
      return nearer;
    }
    List<Value> all = new ArrayList<>(nearer);
    all.addAll(
        b.choose(
            isInLow(axis, high.get(axis)),
            () -> nearer,
            () -> lookUp(walker, with(leading, high.get(axis)))));
    return all;
  }

  private static List<Value> with(List<Value> leading, Value next) {
    return Stream.concat(leading.stream(), Stream.of(next)).toList();
  }

  private Value isInLow(int axis, Value coordinate) {
    Value size = Value.i32(BlockStencil.blockSize(node, axis));
    return b.equal(
        b.binary(Binary.UNSIGNED_DIV, coordinate, size),
        b.binary(Binary.UNSIGNED_DIV, low.get(axis), size));
  }

  /** The link, as it was, to the block of a checked index of the footprint. */
  Value link(List<Value> index) {
    List<Value> left = links;
    for (int axis = 0; axis < index.size(); axis++) {
      if (footprint.span(axis) > 0) {
        Value inLow = isInLow(axis, index.get(axis));
        List<Value> chosen = new ArrayList<>();
        for (int corner = 0; corner < left.size() / 2; corner++) {
          chosen.add(b.select(inLow, left.get(corner), left.get(left.size() / 2 + corner)));
        }
        left = chosen;
      }
    }
    return left.getFirst();
  }

  /** Whether these links can be used where code is being built now. */
  boolean areVisible() {
    return links.stream().allMatch(Builder::isVisible);
  }
}
