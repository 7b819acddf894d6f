package dev.weft.internal.pipeline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import org.jspecify.annotations.Nullable;

/** Where Weft keeps what it can always make again: LLVM, unpacked, and compiled kernels. */
public final class CacheFolder {
  /** This process's own folder, if the user's among the temporary files cannot be trusted. */
  private static volatile @Nullable Path unshared;

  private CacheFolder() {}

  /**
   * {@code WEFT_CACHE}, or {@code weft} in the user's cache folder. If that cannot be written, as
   * in many containers, it is a private folder among the temporary files.
   */
  public static Path root() {
    Path named = variable("WEFT_CACHE");
    if (named != null) {
      return named;
    }
    Path usual = usual();
    try {
      return canWrite(usual) ? usual : temporary();
    } catch (IOException nowhere) {
      return usual;
    }
  }

  /**
   * Finds or makes a {@link CheckedFile}. One in a home that cannot be written, as an image of a
   * container may have, is used where it is.
   *
   * @param name its path inside the cache
   */
  public static Path ensure(Path name, Writing contents) throws IOException {
    if (variable("WEFT_CACHE") == null
        && usual().isAbsolute()
        && CheckedFile.isWhole(usual().resolve(name))) {
      return usual().resolve(name);
    }
    Path file = root().resolve(name);
    CheckedFile.ensure(file, contents);
    return file;
  }

  private static @Nullable Path variable(String name) {
    String value = System.getenv(name);
    return value == null || value.isBlank() ? null : Path.of(value);
  }

  private static Path usual() {
    Path shared = variable("XDG_CACHE_HOME");
    return (shared == null ? Path.of(System.getProperty("user.home"), ".cache") : shared)
        .resolve("weft");
  }

  /** A user who has no home has "?" for one. */
  private static boolean canWrite(Path folder) {
    try {
      return folder.isAbsolute() && Files.isWritable(Files.createDirectories(folder));
    } catch (IOException readOnly) {
      return false;
    }
  }

  /**
   * What lies in the cache is run as code, and anyone may make a folder among the temporary files.
   * So one that is there serves only if it is this user's alone. Otherwise each process has its
   * own.
   */
  private static Path temporary() throws IOException {
    Path known = unshared;
    if (known != null) {
      return known;
    }
    // Only its owner can enter such a folder.
    Path fresh = Files.createTempDirectory("weft-");
    UserPrincipal user = Files.getOwner(fresh);
    Path kept = fresh.resolveSibling("weft-cache-" + user.getName().replaceAll("\\W", "_"));
    try {
      return Files.move(fresh, kept);
    } catch (IOException taken) {
      if (isPrivate(kept, user)) {
        Files.delete(fresh);
        return kept;
      }
      unshared = fresh;
      return fresh;
    }
  }

  private static boolean isPrivate(Path folder, UserPrincipal user) throws IOException {
    return Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
        && Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(user)
        && (!folder.getFileSystem().supportedFileAttributeViews().contains("posix")
            || Files.getPosixFilePermissions(folder, LinkOption.NOFOLLOW_LINKS)
                .equals(PosixFilePermissions.fromString("rwx------")));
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
