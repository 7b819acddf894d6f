package dev.weft.internal.front.bytecode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;

/** When files were changed. */
public final class FileTimes {
  private FileTimes() {}

  /**
   * When a file was last written or moved. On Unix this is the time that tools cannot set back, as
   * copying and unpacking do to the time of modification.
   */
  public static FileTime changed(Path file) throws IOException {
    return file.getFileSystem().supportedFileAttributeViews().contains("unix")
        ? (FileTime) Files.getAttribute(file, "unix:ctime")
        : Files.getLastModifiedTime(file);
  }
}
