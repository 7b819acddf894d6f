package dev.weft.io;

import static dev.weft.io.FileFormatException.count;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Device;
import dev.weft.Processes;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes files so that a reader sees the earlier contents or the new, and never a part. */
final class Output implements Closeable {
  /** Writes a file's contents. */
  interface Contents {
    void writeTo(FileSink file) throws IOException;
  }

  /** Asking for the free space is not worth its time for less. */
  private static final long LARGE = 1 << 26;

  private final FileSink file;
  private @Nullable Draft draft;

  private Output(boolean isShared) {
    file = new FileSink(isShared);
  }

  /**
   * Writes a file through a {@link Draft}, on the first of a device's processes that names it.
   *
   * @param least a lower bound on the size, so that a huge sparse field fills no disk
   */
  static void replace(Device device, Path path, double least, Contents contents)
      throws IOException {
    Processes processes = device.processes();
    try (var output = new Output(processes.count() > 1)) {
      boolean writes = isFirstToName(path, processes);
      processes.onEach(writes ? () -> output.begin(path, least) : () -> {});
      try {
        contents.writeTo(output.file);
        processes.onEach(writes ? output::commit : () -> {});
      } catch (IOException e) {
        String reason = e.getMessage() == null ? e.getClass().getSimpleName() : e.getMessage();
        throw new IOException(path + " was not written: " + reason, e);
      }
    }
  }

  /**
   * Processes name different files if each has made a temporary one, and will then read its own.
   */
  private static boolean isFirstToName(Path path, Processes processes) {
    if (processes.count() == 1) {
      return true;
    }
    long own =
        UUID.nameUUIDFromBytes(path.toAbsolutePath().toString().getBytes(UTF_8))
            .getLeastSignificantBits();
    return Arrays.stream(processes.fromAll(own), 0, processes.index())
        .noneMatch(other -> other == own);
  }

  private void begin(Path path, double least) throws IOException {
    draft = Draft.of(path);
    requireRoom(path, draft.path(), least);
    file.open(draft.path());
  }

  private void commit() throws IOException {
    file.finish();
    Objects.requireNonNull(draft).commit();
  }

  @Override
  public void close() throws IOException {
    Draft own = draft;
    try (own) {
      file.close();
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
