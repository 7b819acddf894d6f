package dev.weft.io;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** An open .npz file, which is a zip archive of .npy files. */
final class Archive implements Closeable {
  static final String SUFFIX = ".npy";

  private final ZipFile zip;
  private final byte[] transit = new byte[1 << 16];

  Archive(Path path) throws IOException {
    try (InputStream start = Files.newInputStream(Source.requireFile(path))) {
      if (start.read() != 'P') {
        throw new FileFormatException("it is not a .npz archive");
      }
    }
    zip = new ZipFile(path.toFile());
  }

  /** The names of the arrays, as NumPy gives them. */
  List<String> names() {
    return zip.stream()
        .map(ZipEntry::getName)
        .filter(name -> name.endsWith(SUFFIX))
        .map(name -> name.substring(0, name.length() - SUFFIX.length()))
        .toList();
  }

  boolean has(String member) {
    return zip.getEntry(member) != null;
  }

  Source array(String name) throws FileFormatException {
    if (!has(name + SUFFIX)) {
      throw new FileFormatException(
          "there is no such array among " + FileFormatException.quote(String.join(", ", names())));
    }
    return member(name + SUFFIX);
  }

  /** A member that the archive {@link #has}. */
  Source member(String name) {
    ZipEntry entry = zip.getEntry(name);
    return new Source() {
      @Override
      public long size() {
        return entry.getSize();
      }

      @Override
      public Input from(long position) throws IOException {
        // Closing the archive closes its streams.
        InputStream stream = zip.getInputStream(entry);
        stream.skipNBytes(position);
        return target -> {
          for (long done = 0; done < target.byteSize(); ) {
            int count = readSome(stream, target.byteSize() - done);
            MemorySegment.copy(transit, 0, target, JAVA_BYTE, done, count);
            done += count;
          }
        };
      }

      // ZipFile does not check this itself.
      @Override
      public void verify() throws IOException {
        var checksum = new CRC32();
        try (InputStream stream = zip.getInputStream(entry)) {
          for (long done = 0; done < size(); ) {
            int count = readSome(stream, size() - done);
            checksum.update(transit, 0, count);
            done += count;
          }
        }
        if (checksum.getValue() != entry.getCrc()) {
          throw new FileFormatException("it is damaged: its checksum is wrong");
        }
      }
    };
  }

  private int readSome(InputStream stream, long most) throws IOException {
    int count = stream.read(transit, 0, (int) Math.min(most, transit.length));
    if (count < 0) {
      throw new EOFException();
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }
}
