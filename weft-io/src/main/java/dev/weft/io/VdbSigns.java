package dev.weft.io;

import java.util.BitSet;

/**
 * Tells which of a node's empty entries are inside a level set. The surface lies within the active
 * voxels, so an empty entry is on the same side as the one before it along any axis.
 */
final class VdbSigns {
  interface Filler {
    void fill(int entry, boolean inside);
  }

  private final int side;
  private final BitSet known = new BitSet();

  /** Whether each entry is inside at its first voxel, and at its last. */
  private final BitSet starts = new BitSet();

  private final BitSet ends = new BitSet();

  VdbSigns(int side) {
    this.side = side;
  }

  void know(int entry, boolean startsInside, boolean endsInside) {
    known.set(entry);
    starts.set(entry, startsInside);
    ends.set(entry, endsInside);
  }

  /** Gives each other entry its side. At least one must be known. */
  void flood(Filler filler) {
    int first = known.nextSetBit(0);
    for (int entry = 0; entry < side * side * side; entry++) {
      if (!known.get(entry)) {
        int step = entry % side != 0 ? 1 : entry % (side * side) != 0 ? side : side * side;
        boolean inside = entry < first ? starts.get(first) : ends.get(entry - step);
        know(entry, inside, inside);
        filler.fill(entry, inside);
      }
    }
  }

  boolean startsInside() {
    return starts.get(0);
  }

  boolean endsInside() {
    return ends.get(side * side * side - 1);
  }
}
