package dev.weft.internal.pipeline;

import dev.weft.internal.front.bytecode.FileTimes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.zip.CRC32C;

/**
 * A large file in the cache whose damage would kill the process, as a native library's does.
 *
 * <p>It is on the disk before it gets its name, and only then is a seal written beside it. The seal
 * has two lines: the file's checksum, and a fingerprint that is quick to take. The whole file is
 * read only when its fingerprint has changed, as it does when the folder is copied.
 */
public final class CheckedFile {
  private static final int BLOCK_BYTES = 64 << 10;

  /** A draft of this age belongs to a process that was killed. */
  private static final Duration ABANDONED = Duration.ofHours(1);

  private CheckedFile() {}

  /** Makes the file, unless it is there and whole. */
  public static void ensure(Path file, CacheFolder.Writing contents) throws IOException {
    if (isWhole(file)) {
      return;
    }
    try {
      CacheFolder.publish(
          file,
          part -> {
            deleteDrafts(file);
            contents.write(part);
            try (FileChannel written = FileChannel.open(part, StandardOpenOption.WRITE)) {
              written.force(true);
            }
          });
    } catch (IOException e) {
      // Windows does not replace a library that another process has just made and loaded.
      if (!isWhole(file)) {
        throw e;
      }
    }
    seal(file, checksum(file, 0));
  }

  static boolean isWhole(Path file) {
    String[] seal;
    try {
      seal = Files.readString(sealOf(file), StandardCharsets.ISO_8859_1).split("\n", -1);
      if (seal.length == 2 && seal[1].equals(fingerprint(file))) {
        return true;
      } else if (!seal[0].equals(checksum(file, 0))) {
        return false;
      }
    } catch (IOException missing) {
      return false;
    }
    try {
      seal(file, seal[0]);
    } catch (IOException readOnly) {
      // The file is good all the same, and is read through again next time.
    }
    return true;
  }

  private static Path sealOf(Path file) {
    return file.resolveSibling(file.getFileName() + ".seal");
  }

  private static void seal(Path file, String checksum) throws IOException {
    CacheFolder.publish(
        sealOf(file), part -> Files.writeString(part, checksum + "\n" + fingerprint(file)));
  }

  private static String fingerprint(Path file) throws IOException {
    long size = Files.size(file);
    return size
        + " "
        + FileTimes.changed(file)
        + " "
        + checksum(file, Math.max(size - BLOCK_BYTES, 0));
  }

  /** The checksum from a position to the end. */
  private static String checksum(Path file, long from) throws IOException {
    var checksum = new CRC32C();
    try (FileChannel in = FileChannel.open(file)) {
      in.position(from);
      for (ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES); in.read(block.clear()) >= 0; ) {
        checksum.update(block.flip());
      }
    }
    return Long.toHexString(checksum.getValue());
  }

  private static void deleteDrafts(Path file) throws IOException {
    long before = Instant.now().minus(ABANDONED).toEpochMilli();
    try (DirectoryStream<Path> drafts =
        Files.newDirectoryStream(file.toAbsolutePath().getParent(), "*.part")) {
      for (Path draft : drafts) {
        var _ = draft.toFile().lastModified() < before && draft.toFile().delete();
      }
    }
  }
}
