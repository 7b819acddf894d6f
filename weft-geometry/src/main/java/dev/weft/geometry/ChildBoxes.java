package dev.weft.geometry;

import dev.weft.Axes;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.geometry.WideTree.Fork;
import dev.weft.math.Vec3;
import java.util.List;

/**
 * All that a walk reads of each node of a {@link WideTree}, in one piece of memory. Each coordinate
 * of the children's boxes lies in a row, so that a lane loads it for all of them at once.
 */
final class ChildBoxes {
  /** It is as long as a row, so that no row crosses a cache line. */
  private record Head(Fork fork, Fork padding) {}

  private final Holdings holdings;
  private final Field<Head> heads;
  private final Field<Float> lowX;
  private final Field<Float> lowY;
  private final Field<Float> lowZ;
  private final Field<Float> highX;
  private final Field<Float> highY;
  private final Field<Float> highZ;

  ChildBoxes(Holdings holdings, int room) {
    this.holdings = holdings;
    Node nodes = holdings.cells(room);
    heads = holdings.keep(nodes.place(Head.class));
    lowX = row(nodes);
    lowY = row(nodes);
    lowZ = row(nodes);
    highX = row(nodes);
    highY = row(nodes);
    highZ = row(nodes);
  }

  private Field<Float> row(Node nodes) {
    return holdings.keep(nodes.dense(Axes.J, WideTree.FAN).place(Float.class));
  }

  /** As {@link Holdings#fit}. */
  ChildBoxes fit(int nodes) {
    if (nodes <= heads.size(0)) {
      return this;
    }
    var larger = new ChildBoxes(holdings, Holdings.roomFor(nodes, heads));
    List.of(heads, lowX, lowY, lowZ, highX, highY, highZ).forEach(holdings::drop);
    return larger;
  }

  Fork fork(int node) {
    return heads.get(node).fork;
  }

  void setFork(int node, Fork fork) {
    heads.set(node, new Head(fork, fork));
  }

  Aabb get(int node, int child) {
    return new Aabb(
        new Vec3(lowX.get(node, child), lowY.get(node, child), lowZ.get(node, child)),
        new Vec3(highX.get(node, child), highY.get(node, child), highZ.get(node, child)));
  }

  void set(int node, int child, Aabb box) {
    lowX.set(node, child, box.low().x());
    lowY.set(node, child, box.low().y());
    lowZ.set(node, child, box.low().z());
    highX.set(node, child, box.high().x());
    highY.set(node, child, box.high().y());
    highZ.set(node, child, box.high().z());
  }
}
