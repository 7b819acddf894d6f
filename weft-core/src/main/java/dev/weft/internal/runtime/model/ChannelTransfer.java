package dev.weft.internal.runtime.model;

import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Raw;
import dev.weft.internal.storage.tree.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Copies between a channel and a field's own memory, with no buffer between them. */
final class ChannelTransfer {
  /** A channel's read or write. */
  interface Channel {
    int transfer(ByteBuffer bytes) throws IOException;
  }

  /** A GPU's memory is seen through a copy on the host, which this keeps small. */
  private static final long PIECE = 1 << 24;

  private ChannelTransfer() {}

  /** Returns false, and does nothing, unless the field's memory is row-major C structs. */
  static boolean copy(HostField<?> field, boolean inward, Channel channel) throws IOException {
    field.enter();
    try {
      Transfer.Run run = Transfer.runOf(field, inward);
      // A recorder must see a change whole, which one that a channel can cut short is not.
      if (run == null || (inward && field.isRecorded()) || field.device().isInStep()) {
        return false;
      }
      if (inward) {
        field.requireWritable();
      }
      field.reading();
      Storage storage = field.tree().storage();
      for (long done = 0; done < run.bytes(); done += PIECE) {
        field.requireOpen();
        long position = run.position() + done;
        long length = Math.min(PIECE, run.bytes() - done);
        // The arena ends the buffer's life, in case the channel keeps it.
        try (Arena arena = Arena.ofConfined()) {
          if (storage instanceof NativeStorage) {
            MemorySegment piece = storage.view(position, length, inward);
            boolean own = piece.scope().equals(Raw.ALL.scope());
            transfer(field, channel, own ? piece.reinterpret(arena, null) : piece);
            continue;
          }
          // A view of a GPU's memory would not outlast a launch that the channel made.
          MemorySegment piece = arena.allocate(length, 8);
          if (!inward) {
            storage.copy(position, piece, false);
          }
          transfer(field, channel, piece);
          field.requireOpen();
          if (inward) {
            storage.copy(position, piece, true);
          }
        }
      }
      return true;
    } finally {
      field.leave();
    }
  }

  private static void transfer(HostField<?> field, Channel channel, MemorySegment piece)
      throws IOException {
    for (ByteBuffer bytes = piece.asByteBuffer(); bytes.hasRemaining(); ) {
      if (channel.transfer(bytes) < 0) {
        throw new EOFException("The channel ended before " + field + " was full");
      }
    }
  }
}
