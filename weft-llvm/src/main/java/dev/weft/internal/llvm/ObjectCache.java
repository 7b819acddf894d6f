package dev.weft.internal.llvm;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * Object files on disk, named by a digest of all that they were compiled from. An entry is the
 * object and then its checksum. Processes may share the folder, and anything in it may be deleted
 * at any time.
 */
final class ObjectCache {
  /** Past this many entries, the older half is deleted. */
  private static final int MOST_ENTRIES = 4096;

  private final Path folder;

  ObjectCache(Path folder) {
    this.folder = folder;
  }

  /**
   * The entry for a key. One that is missing or damaged is compiled, and stored if that is
   * possible.
   */
  byte[] get(String key, Supplier<byte[]> compile) {
    Path file = folder.resolve(key + ".o");
    try {
      byte[] entry = Files.readAllBytes(file);
      byte[] object = Arrays.copyOf(entry, Math.max(entry.length - Long.BYTES, 0));
      if (Arrays.equals(entry, seal(key, object))) {
        return object;
      }
    } catch (IOException missing) {
      // It is compiled below.
    }
    byte[] object = compile.get();
    try {
      CacheFolder.publish(file, new ByteArrayInputStream(seal(key, object)));
      if (key.endsWith("0")) {
        trim();
      }
    } catch (IOException unwritable) {
      // The kernel runs all the same, and is compiled again next time.
    }
    return object;
  }

  private static byte[] seal(String key, byte[] object) {
    var checksum = new CRC32C();
    checksum.update(key.getBytes(StandardCharsets.US_ASCII));
    checksum.update(object);
    return ByteBuffer.allocate(object.length + Long.BYTES)
        .put(object)
        .putLong(checksum.getValue())
        .array();
  }

  private void trim() {
    File[] entries = folder.toFile().listFiles();
    if (entries != null && entries.length > MOST_ENTRIES) {
      Map<File, Long> times =
          Arrays.stream(entries).collect(Collectors.toMap(entry -> entry, File::lastModified));
      times.entrySet().stream()
          .sorted(Comparator.comparing(Map.Entry::getValue))
          .limit(entries.length / 2)
          .forEach(entry -> entry.getKey().delete());
    }
  }
}
