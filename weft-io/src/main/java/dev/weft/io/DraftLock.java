package dev.weft.io;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The proof that a draft's writer is alive. The draft {@code .weft-ID.tmp} exists only while {@code
 * .weft-ID.lock} does, and the writer holds the system's lock on that, which ends with its process.
 *
 * <p>A POSIX process loses such a lock when it closes any channel to the file. That is why the lock
 * is not on the draft itself, and why a process never probes its own locks.
 */
final class DraftLock implements Closeable {
  private static final Pattern NAME = Pattern.compile("(\\.weft-[0-9a-f-]+)\\.(tmp|lock)");

  /** How the names of this process's drafts start. The time tells a reused number apart. */
  private static final String OWN =
      ".weft-"
          + ProcessHandle.current().pid()
          + "-"
          + ProcessHandle.current().info().startInstant().orElse(Instant.EPOCH).toEpochMilli()
          + "-";

  /** Listing a large folder at every save would take time quadratic in its files. */
  private static final int FILES_PER_SAVE = 1000;

  private static final Map<Path, Integer> SAVES_UNTIL_SWEEP = new ConcurrentHashMap<>();

  private final Path draft;
  private final Path file;
  private final FileChannel channel;

  private DraftLock(Path folder, String stem, FileChannel channel) {
    draft = folder.resolve(stem + ".tmp");
    file = folder.resolve(stem + ".lock");
    this.channel = channel;
  }

  /** Claims a new name for a draft. */
  static DraftLock take(Path folder) throws IOException {
    while (true) {
      String stem = OWN + UUID.randomUUID();
      FileChannel channel = FileChannel.open(folder.resolve(stem + ".lock"), CREATE_NEW, WRITE);
      var lock = new DraftLock(folder, stem, channel);
      if (lock.hold()) {
        return lock;
      }
      lock.close();
    }
  }

  /** False if another process's sweep found the new file before it was locked. */
  private boolean hold() {
    try {
      return channel.tryLock() != null && Files.exists(file);
    } catch (IOException noLocks) {
      // Some network file systems have none. A sweep then fails in the same way, and spares it.
      return true;
    }
  }

  /** Deletes the drafts in a folder whose writers are dead. */
  static void sweep(Path folder) {
    if (SAVES_UNTIL_SWEEP.computeIfPresent(folder, (_, left) -> left > 1 ? left - 1 : null)
        != null) {
      return;
    }
    int files = 0;
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      for (Path entry : entries) {
        files++;
        Matcher name = NAME.matcher(String.valueOf(entry.getFileName()));
        if (name.matches()
            && !name.group().startsWith(OWN)
            && Files.isRegularFile(entry, NOFOLLOW_LINKS)) {
          deleteIfDead(folder, name.group(1));
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      spare(folder, e);
    }
    if (files > FILES_PER_SAVE) {
      SAVES_UNTIL_SWEEP.put(folder, files / FILES_PER_SAVE);
    }
  }

  /** One thread at a time, since closing its channel would drop another's lock. */
  private static synchronized void deleteIfDead(Path folder, String stem) {
    Path file = folder.resolve(stem + ".lock");
    try {
      if (Files.notExists(file)) {
        Files.deleteIfExists(folder.resolve(stem + ".tmp"));
        return;
      }
      try (FileChannel channel = FileChannel.open(file, WRITE, NOFOLLOW_LINKS)) {
        if (channel.tryLock() != null) {
          new DraftLock(folder, stem, channel).close();
        }
      }
    } catch (IOException | OverlappingFileLockException e) {
      spare(file, e);
    }
  }

  /** What cannot be tidied, such as another user's draft, is no reason for a save to fail. */
  private static void spare(Path path, Exception reason) {
    System.getLogger("dev.weft.io").log(Level.DEBUG, "Cannot tidy " + path, reason);
  }

  Path draft() {
    return draft;
  }

  void deleteOnExit() {
    // They go in the reverse order.
    file.toFile().deleteOnExit();
    draft.toFile().deleteOnExit();
  }

  /** Deletes the draft, if it is still there, and gives up its name. */
  @Override
  public void close() throws IOException {
    try (channel) {
      Files.deleteIfExists(draft);
      Files.deleteIfExists(file);
    }
  }
}
