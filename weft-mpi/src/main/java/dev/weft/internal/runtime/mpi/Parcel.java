package dev.weft.internal.runtime.mpi;

import dev.weft.internal.storage.tree.Libc;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.storage.tree.RowTransfer;
import java.lang.foreign.MemorySegment;

/** A buffer in native memory that grows as it is filled. Its first word is its length. */
final class Parcel implements RowTransfer.Wire {
  static final int HEADER = Long.BYTES;

  /** A larger one is freed after use. */
  private static final long KEPT = 16 << 20;

  private long address;
  private long capacity;
  private long position = HEADER;

  /** Makes room for so many bytes, keeps those that it has, and gives its address. */
  long reserve(long bytes) {
    if (bytes > capacity) {
      long larger = Math.max(bytes, capacity + capacity / 2);
      long moved = Libc.calloc(1, larger);
      if (moved == 0) {
        throw new OutOfMemoryError("No memory for a message of " + bytes + " bytes");
      }
      MemorySegment.copy(Raw.ALL, address, Raw.ALL, moved, capacity);
      Libc.free(address);
      address = moved;
      capacity = larger;
    }
    return address;
  }

  @Override
  public MemorySegment next(long bytes) {
    MemorySegment piece = Raw.ALL.asSlice(reserve(position + bytes) + position, bytes);
    position += bytes;
    return piece;
  }

  /** Records what has been written as its length, and gives that. */
  long seal() {
    Raw.set(reserve(HEADER), position);
    return position;
  }

  /** The length that a sender has recorded. */
  long length() {
    return Raw.get(address);
  }

  void rewind() {
    position = HEADER;
  }

  /** Readies it for another message. */
  void reset() {
    rewind();
    if (capacity > KEPT) {
      free();
    }
  }

  void free() {
    Libc.free(address);
    address = 0;
    capacity = 0;
  }
}
