package dev.weft.io;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Keeps bytes for a short while: the first few in memory, and the rest in temporary files. Those
 * are mapped, so reading them needs no channel that an interrupt could close, and takes no memory
 * unless it happens.
 */
final class Spool implements AutoCloseable {
  /** Writes the bytes. */
  interface Contents {
    void writeTo(WritableByteChannel channel) throws IOException;
  }

  private final Arena arena = Arena.ofConfined();
  private long memoryLeft = 1 << 24;

  /** The result is valid until this is closed. */
  MemorySegment keep(long bytes, Contents contents) throws IOException {
    if (bytes <= memoryLeft) {
      memoryLeft -= bytes;
      MemorySegment kept = arena.allocate(bytes);
      contents.writeTo(
          new NonZeros((at, piece) -> MemorySegment.copy(piece, 0, kept, at, piece.byteSize())));
      return kept;
    }
    Path folder = Path.of(System.getProperty("java.io.tmpdir"));
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile(folder, "weft-", ".undo"), READ, WRITE, DELETE_ON_CLOSE)) {
      contents.writeTo(new NonZeros((at, piece) -> Output.write(file.position(at), piece)));
      return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
    } catch (IOException e) {
      throw new IOException(
          "The values that the load would replace cannot be kept in %s, which java.io.tmpdir names: %s"
              .formatted(folder, e),
          e);
    }
  }

  @Override
  public void close() {
    arena.close();
  }
}
