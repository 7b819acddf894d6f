package dev.weft.io;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** A channel that passes on only those pieces of what it is given that are not all zeros. */
final class NonZeros implements WritableByteChannel {
  /** Takes a piece, and its position among all the bytes. */
  interface Receiver {
    void accept(long position, MemorySegment piece) throws IOException;
  }

  private static final MemorySegment ZEROS = MemorySegment.ofArray(new long[1 << 15]);

  private final Receiver receiver;
  private long position;

  NonZeros(Receiver receiver) {
    this.receiver = receiver;
  }

  @Override
  public int write(ByteBuffer bytes) throws IOException {
    int count = (int) Math.min(bytes.remaining(), ZEROS.byteSize());
    MemorySegment piece = MemorySegment.ofBuffer(bytes).asSlice(0, count);
    if (piece.mismatch(ZEROS.asSlice(0, count)) >= 0) {
      receiver.accept(position, piece);
    }
    position += count;
    bytes.position(bytes.position() + count);
    return count;
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public void close() {}
}
