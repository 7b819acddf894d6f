package dev.weft.io;

import static dev.weft.io.FileFormatException.count;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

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
   * Writes beside the file and then renames.
   *
   * @param least a lower bound on the size, so that a huge sparse field fills no disk
   */
  static void replace(Path path, double least, Contents contents) throws IOException {
    Path target = Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
    Path folder = target.getParent();
    if (folder == null || (Files.exists(target) && !Files.isRegularFile(target))) {
      throw new FileSystemException(path.toString(), null, "it is not a regular file");
    }
    if (!Files.isDirectory(folder)) {
      throw new NoSuchFileException(path.toString(), null, "its folder does not exist");
    }
    // A rename would ignore the file's own protection.
    if (!Files.isWritable(folder) || (Files.exists(target) && !Files.isWritable(target))) {
      throw new AccessDeniedException(path.toString(), null, "it or its folder is read-only");
    }
    requireRoom(path, folder, least);
    Path draft = folder.resolve(".weft-" + UUID.randomUUID() + ".tmp");
    try {
      try (FileChannel file = FileChannel.open(draft, CREATE_NEW, WRITE)) {
        var permissions = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
        if (permissions != null && Files.exists(target)) {
          permissions.setPermissions(Files.getPosixFilePermissions(target));
        }
        contents.writeTo(file);
      }
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      String reason = e.getMessage() == null ? e.getClass().getSimpleName() : e.getMessage();
      throw new IOException(path + " was not written: " + reason, e);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void requireRoom(Path path, Path folder, double least) throws IOException {
    // Some file systems do not know their space, and say zero.
    long free = least < LARGE ? 0 : folder.toFile().getUsableSpace();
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
