package dev.weft.internal.pipeline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Where Weft keeps what it can always make again: LLVM, unpacked, and compiled kernels. */
public final class CacheFolder {
  private CacheFolder() {}

  /** {@code WEFT_CACHE}, or {@code weft} in the user's cache folder. */
  public static Path root() {
    String named = System.getenv("WEFT_CACHE");
    if (named != null && !named.isBlank()) {
      return Path.of(named);
    }
    String shared = System.getenv("XDG_CACHE_HOME");
    return (shared == null || shared.isBlank()
            ? Path.of(System.getProperty("user.home"), ".cache")
            : Path.of(shared))
        .resolve("weft");
  }

  /** Makes a file. */
  public interface Writing {
    void write(Path file) throws IOException;
  }

  /** Writes a file so that no other process ever sees a part of it. */
  public static void publish(Path file, Writing contents) throws IOException {
    Path folder = Files.createDirectories(file.toAbsolutePath().getParent());
    Path part =
        folder.resolve(
            file.getFileName()
                + "."
                + ProcessHandle.current().pid()
                + "."
                + System.nanoTime()
                + ".part");
    try {
      contents.write(part);
      Files.move(part, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(part);
    }
  }
}
