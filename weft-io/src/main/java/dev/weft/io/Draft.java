package dev.weft.io;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;

/**
 * A hidden file that takes another's place once it is whole. Whatever stops the writing, a power
 * cut included, the earlier file stays. Every save of Weft's goes through one.
 *
 * {@snippet :
 * try (Draft draft = Draft.of(path)) {
 *   Files.writeString(draft.path(), report);
 *   draft.commit();
 * }
 * }
 */
public final class Draft implements Closeable {
  private final Path target;
  private final DraftLock lock;

  private Draft(Path target, DraftLock lock) {
    this.target = target;
    this.lock = lock;
  }

  /**
   * Starts an empty draft beside a file, or beside what it links to. It also deletes the drafts
   * that killed processes have left in that folder.
   */
  public static Draft of(Path path) throws IOException {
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
    DraftLock.sweep(folder);
    var draft = new Draft(target, DraftLock.take(folder));
    try {
      Files.createFile(draft.path());
      var permissions = Files.getFileAttributeView(draft.path(), PosixFileAttributeView.class);
      if (permissions != null && Files.exists(target)) {
        permissions.setPermissions(Files.getPosixFilePermissions(target));
      }
      return draft;
    } catch (IOException e) {
      draft.close();
      throw e;
    }
  }

  /** Where to write. */
  public Path path() {
    return lock.draft();
  }

  /** Has the draft deleted if the JVM exits before it is committed, as it does on Ctrl-C. */
  public void discardOnExit() {
    lock.deleteOnExit();
  }

  /** Puts the draft, which must have been written and closed, in its target's place. */
  public void commit() throws IOException {
    // A rename may reach the disk before the contents, and a power cut would then leave neither.
    if (Files.exists(target)) {
      // A pending interrupt would close the channel, and lose a draft that is whole.
      boolean interrupted = Thread.interrupted();
      try (FileChannel file = FileChannel.open(path(), WRITE)) {
        file.force(true);
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
    Files.move(path(), target, ATOMIC_MOVE);
  }

  /** Deletes the draft, unless it has been committed. */
  @Override
  public void close() throws IOException {
    lock.close();
  }
}
