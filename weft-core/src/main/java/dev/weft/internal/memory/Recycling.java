package dev.weft.internal.memory;

import dev.weft.internal.layout.NodeKind;
import dev.weft.internal.layout.NodeLayout;
import dev.weft.internal.layout.Segments;

/** Returns the memory of deactivated cells to their pools, between launches. */
public final class Recycling {
  private Recycling() {}

  /** Recycles what the last launch dropped or outgrew. */
  public static void sweep(Storage storage) {
    if (storage.layout().pools() == 0) {
      return;
    }
    long base = storage.base();
    long log = Raw.get(base + Header.LOG);
    for (long entry = 0; entry < Raw.get(base + Header.LOG_LENGTH); entry++) {
      long link = Raw.get(log + 16 * entry);
      int tag = (int) Raw.get(log + 16 * entry + 8);
      if (tag < 0) {
        releaseTable(storage, storage.layout().nodes().get(~tag), link);
      } else {
        releaseBlock(storage, storage.layout().ownerOfPool(tag), tag, link);
      }
    }
    Raw.set(base + Header.LOG_LENGTH, 0);
    for (long next = Raw.get(base + Header.OUTGROWN); next != 0; ) {
      long table = next;
      next = Raw.get(table + Heap.CHAIN);
      Heap.free(base, table);
    }
    Raw.set(base + Header.OUTGROWN, 0);
  }

  /** Deactivates every sparse cell at or below a node. */
  public static void deactivateAll(Storage storage, NodeLayout node) {
    if (node.kind() == NodeKind.DENSE) {
      node.children().forEach(child -> deactivateAll(storage, child));
      return;
    }
    // Every block of these pools goes, so only tables have to be found one by one.
    boolean tables = hasTables(node);
    Containers.of(
        storage,
        node,
        (container, _) -> {
          if (tables) {
            releaseContainer(storage, node, container);
          }
          zero(storage, node, container);
        });
    emptyPools(storage, node);
    Header.noteChange(storage.base());
  }

  private static boolean hasTables(NodeLayout node) {
    return node.kind() == NodeKind.HASH || node.children().stream().anyMatch(Recycling::hasTables);
  }

  private static void emptyPools(Storage storage, NodeLayout node) {
    for (int p = 0; p < node.poolCount(); p++) {
      Pools.empty(storage.pool(node.firstPool() + p));
    }
    node.children().forEach(child -> emptyPools(storage, child));
  }

  private static void zero(Storage storage, NodeLayout node, long container) {
    long start = storage.base() + container;
    long cells = storage.cells(node);
    if (node.kind() != NodeKind.BITMASKED) {
      Raw.zero(start, node.containerBytes(cells));
      return;
    }
    for (long first = 0; first < cells; first += 64) {
      long word = start + node.maskOffset(cells) + first / 8;
      long mask = Raw.get(word);
      if (mask != 0) {
        int low = Long.numberOfTrailingZeros(mask);
        int high = 64 - Long.numberOfLeadingZeros(mask);
        Raw.zero(start + (first + low) * node.cellBytes(), (high - low) * node.cellBytes());
        Raw.set(word, 0);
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
    long start = storage.base() + container;
    switch (node.kind()) {
      case DENSE, BITMASKED -> {
        for (long cell = 0; cell < storage.cells(node); cell++) {
          release(storage, node, container + cell * node.cellBytes());
        }
      }
      case POINTER -> {
        for (long cell = 0; cell < storage.cells(node); cell++) {
          releaseBlock(storage, node, node.firstPool(), Raw.get(start + 8 * cell));
        }
      }
      case HASH -> releaseTable(storage, node, Raw.get(start));
      case DYNAMIC -> {
        for (int s = 0; s < node.poolCount(); s++) {
          releaseBlock(
              storage, node, node.firstPool() + s, Raw.get(start + Segments.LINKS + 8L * s));
        }
      }
    }
  }

  /** Recycles a block that nothing links to any more, and all that it links to. */
  static void releaseBlock(Storage storage, NodeLayout node, int pool, long link) {
    if (link != 0) {
      release(storage, node, link);
      Pools.recycle(storage.base(), storage.pool(pool), link);
    }
  }

  private static void releaseTable(Storage storage, NodeLayout node, long link) {
    if (link == 0) {
      return;
    }
    long table = storage.base() + link;
    for (long number = 0; number < Hashes.capacity(table); number++) {
      long entry = Hashes.entry(table, node.keyWords(), number);
      releaseBlock(storage, node, node.firstPool(), Hashes.link(entry));
    }
    Heap.free(storage.base(), table);
  }

  /** The bytes in a node's pools and tables. */
  public static long linkedBytes(Storage storage, NodeLayout node) {
    long[] bytes = {0};
    for (int p = 0; p < node.poolCount(); p++) {
      bytes[0] += Pools.bytes(storage.pool(node.firstPool() + p));
    }
    if (node.kind() == NodeKind.HASH) {
      Containers.of(
          storage,
          node,
          (container, _) -> {
            long link = Raw.get(storage.base() + container);
            bytes[0] += link == 0 ? 0 : Hashes.bytes(storage.base() + link, node.keyWords());
          });
    }
    return bytes[0];
  }
}
