package dev.weft.internal.memory;

import dev.weft.internal.layout.NodeKind;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.layout.Segments;

/** Returns the memory of deactivated cells to their pools, between launches. */
final class Recycling {
  private Recycling() {}

  /** Zeroes a container whose links have been released, but not what is zero already. */
  static void zero(Storage storage, NodeLayout node, long container) {
    long cells = storage.cells(node);
    if (node.kind() != NodeKind.BITMASKED) {
      storage.zero(container, node.containerBytes(cells));
      return;
    }
    for (long first = 0; first < cells; first += 64) {
      long word = container + node.maskOffset(cells) + first / 8;
      long mask = storage.read(word, Scalar.I64);
      if (mask != 0) {
        int low = Long.numberOfTrailingZeros(mask);
        int high = 64 - Long.numberOfLeadingZeros(mask);
        storage.zero(container + (first + low) * node.cellBytes(), (high - low) * node.cellBytes());
        storage.write(word, Scalar.I64, 0);
      }
    }
  }

  /** Recycles everything that a cell links to. It leaves the cell itself as it is. */
  static void release(Storage storage, NodeLayout node, long cell) {
    for (NodeLayout child : node.children()) {
      if (child.hasLinks()) {
        releaseContainer(storage, child, cell + child.offset());
      }
    }
  }

  /** As {@link #release}, for a container. */
  static void releaseContainer(Storage storage, NodeLayout node, long container) {
    switch (node.kind()) {
      case DENSE, BITMASKED -> {
        for (long cell = 0; cell < storage.cells(node); cell++) {
          release(storage, node, container + cell * node.cellBytes());
        }
      }
      case POINTER -> {
        for (long cell = 0; cell < storage.cells(node); cell++) {
          releaseBlock(storage, node, node.firstPool(), storage.link(container + 8 * cell));
        }
      }
      case HASH -> {
        storage.forEachKey(
            node, container, (_, link) -> releaseBlock(storage, node, node.firstPool(), link));
        storage.releaseTable(node, container);
      }
      case DYNAMIC -> {
        for (int s = 0; s < node.poolCount(); s++) {
          releaseBlock(
              storage,
              node,
              node.firstPool() + s,
              storage.link(container + Segments.LINKS + 8L * s));
        }
      }
    }
  }

  /** Recycles a block that nothing links to any more, and all that it links to. */
  static void releaseBlock(Storage storage, NodeLayout node, int pool, long link) {
    if (link != 0) {
      release(storage, node, link);
      storage.recycle(pool, link);
    }
  }
}
