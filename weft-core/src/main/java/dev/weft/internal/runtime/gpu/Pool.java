package dev.weft.internal.runtime.gpu;

import dev.weft.internal.lower.simt.PoolHeader;
import dev.weft.internal.lower.simt.Scrambling;
import dev.weft.internal.storage.layout.Struct;
import java.util.ArrayList;
import java.util.List;

/**
 * The host's side of a pool on a GPU: it grows the pool, and takes blocks as {@link Claims} does.
 */
final class Pool {
  private static final long SMALLEST_CHUNK = 4096;

  /** A pool doubles up to this size, and then grows by a quarter. */
  private static final long DOUBLING_BYTES = 1 << 20;

  /** With so few blocks, the tries find even the last free one. */
  private static final int FEW = 8;

  private record Chunk(int first, long position) {}

  private final GpuStorage tree;
  private final long header;
  private final long stride;
  private final long mostBlocks;
  private final List<Chunk> chunks = new ArrayList<>();
  private int capacity;

  Pool(GpuStorage tree, int number, long blockBytes, long mostBlocks) {
    this.tree = tree;
    header = PoolHeader.of(number);
    // Whole cache lines keep accesses aligned, where the padding is at most an eighth.
    stride = Struct.align(blockBytes - PoolHeader.OWNER, blockBytes >= 512 ? 64 : 8);
    this.mostBlocks = mostBlocks;
  }

  long header() {
    return header;
  }

  int capacity() {
    return capacity;
  }

  long stride() {
    return stride;
  }

  long bytes() {
    return capacity * stride;
  }

  /** Gives the empty link at a position a block, and returns it; zero if memory is exhausted. */
  long claim(long position) {
    int hash = Scrambling.absorb(0, (int) (position / 8));
    do {
      for (int attempt = 0; attempt < PoolHeader.TRIES && capacity > 0; attempt++) {
        long block = block(Scrambling.block(hash, attempt, capacity));
        if (tree.word(block + PoolHeader.OWNER) == 0) {
          tree.setWord(block + PoolHeader.OWNER, position / 8);
          tree.setWord(position, block / 8);
          return block;
        }
      }
    } while (grow(1));
    return 0;
  }

  private long block(int number) {
    int chunk = chunks.size() - 1;
    while (number < chunks.get(chunk).first()) {
      chunk--;
    }
    return chunks.get(chunk).position()
        + PoolHeader.CHUNK_BYTES
        + (number - chunks.get(chunk).first()) * stride;
  }

  /** The capacity at which so many blocks can be claimed. */
  private static long roomy(long blocks) {
    long bounded = Math.min(blocks, Integer.MAX_VALUE);
    return bounded + (bounded > FEW ? bounded / 3 : 0);
  }

  boolean reserve(long blocks) {
    return roomy(blocks) <= capacity || add(roomy(blocks) - capacity);
  }

  /** Grows for about so many more blocks, or for fewer if memory is short; false if for none. */
  boolean grow(long missing) {
    long least =
        Math.max(bytes() < DOUBLING_BYTES ? capacity : capacity / 4, SMALLEST_CHUNK / stride);
    long more = Math.max(roomy(missing), least);
    more = capacity < roomy(mostBlocks) ? Math.min(more, roomy(mostBlocks) - capacity) : more;
    while (!add(more)) {
      more /= 2;
      if (more <= capacity / 64) {
        return false;
      }
    }
    return true;
  }

  private boolean add(long blocks) {
    boolean possible = blocks <= Integer.MAX_VALUE - capacity && blocks < PoolHeader.REACH / stride;
    long position = possible ? tree.extend(PoolHeader.CHUNK_BYTES + blocks * stride) : 0;
    if (position == 0) {
      return false;
    }
    tree.setWord(position + PoolHeader.CHUNK_FIRST, capacity);
    tree.setWord(
        position + PoolHeader.CHUNK_BEFORE, chunks.isEmpty() ? 0 : chunks.getLast().position() / 8);
    chunks.add(new Chunk(capacity, position));
    capacity += (int) blocks;
    tree.setWord(header + PoolHeader.CAPACITY, capacity);
    tree.setWord(header + PoolHeader.NEWEST, position / 8);
    tree.setWord(header + PoolHeader.STRIDE, stride / 8);
    return true;
  }
}
