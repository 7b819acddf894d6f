package dev.weft.internal.pipeline;

import dev.weft.internal.runtime.model.Options;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Compiled kernels on disk, named by a digest of all that they were compiled from. An entry is the
 * object and then its checksum. Processes may share the folder, and anything in it may be deleted
 * at any time.
 */
public final class DiskCache {
  /** Past this many entries, the older half is deleted. */
  private static final int MOST_ENTRIES = 4096;

  public static final DiskCache NONE = new DiskCache(null);

  private final @Nullable Path folder;

  private DiskCache(@Nullable Path folder) {
    this.folder = folder;
  }

  /** The cache that a device's option {@code cache} asks for, which may keep nothing. */
  public static DiskCache of(Options options) {
    String named = options.text("cache", "");
    return new DiskCache(
        named.equals("off")
            ? null
            : named.isEmpty() ? CacheFolder.root().resolve("kernels") : Path.of(named));
  }

  /** The key for what is compiled from these texts. */
  public static String key(String... texts) {
    try {
      byte[] digest =
          MessageDigest.getInstance("SHA-256")
              .digest(String.join("\n", texts).getBytes(StandardCharsets.UTF_8));
      return HexFormat.of().formatHex(digest, 0, 20);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }

  /**
   * The entry for a key. One that is missing or damaged is compiled, and stored if that is
   * possible.
   */
  public byte[] get(String key, Supplier<byte[]> compile) {
    if (folder == null) {
      return compile.get();
    }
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
      CacheFolder.publish(file, part -> Files.write(part, seal(key, object)));
      if (key.endsWith("0")) {
        trim(folder);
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

  private static void trim(Path folder) {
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
