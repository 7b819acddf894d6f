package dev.weft.io;

import static dev.weft.io.FileFormatException.count;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** Writes files so that a reader sees the earlier contents or the new, and never a part. */
final class Output {
  /** Writes a file's contents. */
  interface Contents {
    void writeTo(FileChannel file) throws IOException;
  }

  /** Asking for the free space is not worth its time for less. */
  private static final long LARGE = 1 << 26;

  private Output() {}

  /**
   * Writes a file through a {@link Draft}.
   *
   * @param least a lower bound on the size, so that a huge sparse field fills no disk
   */
  static void replace(Path path, double least, Contents contents) throws IOException {
    try (Draft draft = Draft.of(path)) {
      requireRoom(path, draft.path(), least);
      try {
        try (FileChannel file = FileChannel.open(draft.path(), WRITE)) {
          contents.writeTo(file);
        }
        draft.commit();
      } catch (IOException e) {
        String reason = e.getMessage() == null ? e.getClass().getSimpleName() : e.getMessage();
        throw new IOException(path + " was not written: " + reason, e);
      }
    }
  }

  private static void requireRoom(Path path, Path draft, double least) throws IOException {
    // Some file systems do not know their space, and say zero.
    long free = least < LARGE ? 0 : draft.toFile().getUsableSpace();
    if (free > 0 && least > (double) free) {
      throw new FileSystemException(
          path.toString(),
          null,
          "it would take at least %s bytes, but the disk has %s free"
              .formatted(count((long) least), count(free)));
    }
  }

  static void write(WritableByteChannel file, MemorySegment bytes) throws IOException {
    for (ByteBuffer buffer = bytes.asByteBuffer(); buffer.hasRemaining(); ) {
      file.write(buffer);
    }
  }

  static void write(WritableByteChannel file, byte[] bytes) throws IOException {
    write(file, MemorySegment.ofArray(bytes));
  }
}
