package dev.weft.view;

import dev.weft.Domain;
import dev.weft.math.Index;
import dev.weft.math.Vec3;
import java.util.List;

/** The edges of boxes, as pairs of ends. */
final class BoxEdges {
  private static final int MOST = 1 << 18;

  private BoxEdges() {}

  static Points between(Vec3 from, Vec3 to, int rank, Vec3 colour) {
    Points ends = allocate(1, rank);
    var _ = addEdges(ends, 0, from, to, rank, Colours.pack(colour));
    return ends;
  }

  /** A box for each active cell, which reaches from its index to the next, times {@code size}. */
  static Points ofActiveCells(Domain node, int rank, Vec3 size, Vec3 colour) {
    Checks.rank(node, rank, "blocks");
    long count = node.activeCount();
    if (count > MOST) {
      throw new IllegalArgumentException(
          "blocks outlines at most %s cells, but %s has %s active; pass a node nearer the root"
              .formatted(MOST, node, count));
    }
    List<Index> cells = node.activeIndices();
    Points ends = allocate(cells.size(), rank);
    int rgb = Colours.pack(colour);
    int next = 0;
    for (Index cell : cells) {
      var corner = new Vec3(cell.get(0), cell.get(1), rank == 3 ? cell.get(2) : 0);
      next = addEdges(ends, next, corner.mul(size), corner.add(1).mul(size), rank, rgb);
    }
    return ends;
  }

  private static Points allocate(int boxes, int rank) {
    int ends = boxes * (rank == 2 ? 8 : 24);
    return new Points(new float[4 * ends], ends);
  }

  private static int addEdges(Points ends, int next, Vec3 from, Vec3 to, int rank, int colour) {
    for (int corner = 0; corner < 1 << rank; corner++) {
      var start =
          new Vec3(
              ((corner & 1) == 0 ? from : to).x(),
              ((corner & 2) == 0 ? from : to).y(),
              ((corner & 4) == 0 ? from : to).z());
      for (int axis = 0; axis < rank; axis++) {
        if ((corner >> axis & 1) == 0) {
          ends.set(next++, start, colour);
          ends.set(next++, start.with(axis, to.get(axis)), colour);
        }
      }
    }
    return next;
  }
}
