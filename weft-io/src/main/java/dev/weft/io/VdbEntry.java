package dev.weft.io;

import static dev.weft.io.FileFormatException.count;
import static dev.weft.io.VdbLayout.INT;
import static dev.weft.io.VdbLayout.LONG;
import static dev.weft.io.VdbLayout.SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.InflaterInputStream;

/**
 * Where one grid lies in a NanoVDB file. A file is a series of segments, each of which describes
 * some grids and then holds them; or else a series of bare grids.
 *
 * @param stored its bytes in the file
 * @param bytes its bytes in memory
 */
record VdbEntry(String name, int codec, long start, long stored, long bytes) {
  static final long MOST_BYTES = 1L << 34;

  private static final int LONGEST_NAME = 1 << 16;
  private static final int PLAIN = 0;
  private static final int ZIP = 1;

  static List<VdbEntry> list(FileChannel file) throws IOException {
    List<VdbEntry> entries = new ArrayList<>();
    for (long at = 0; at < file.size(); ) {
      MemorySegment header = read(file, at, VdbLayout.FILE_HEADER);
      long kind = header.get(LONG, 0) - VdbLayout.MAGIC;
      if (kind != 0 && kind != 1L << 56 && kind != 2L << 56) {
        throw new FileFormatException(
            at > 0
                ? "it is too long: other data follows its grids"
                : header.get(LONG, 0) == 0x56444220
                    ? "it is an OpenVDB file; nanovdb_convert makes a NanoVDB file of it"
                    : "it is not a NanoVDB file");
      }
      at = kind == 1L << 56 ? bare(file, at, entries) : segment(file, at, header, entries);
    }
    return entries;
  }

  private static MemorySegment read(FileChannel file, long at, int bytes) throws IOException {
    MemorySegment target = MemorySegment.ofArray(new byte[bytes]);
    Source.of(file).from(at).read(target);
    return target;
  }

  private static void requireVersion(int version) throws FileFormatException {
    int major = version >>> VdbLayout.MAJOR_SHIFT;
    if (major != VdbLayout.MAJOR_VERSION) {
      throw new FileFormatException(
          "it has major version " + major + ", and Weft reads " + VdbLayout.MAJOR_VERSION);
    }
  }

  private static String name(MemorySegment bytes) {
    String text = UTF_8.decode(bytes.asByteBuffer()).toString();
    return text.substring(0, (text + '\0').indexOf('\0'));
  }

  /** These two give where what they have listed ends. */
  private static long bare(FileChannel file, long at, List<VdbEntry> entries) throws IOException {
    MemorySegment grid = read(file, at, VdbLayout.TREE);
    requireVersion(grid.get(INT, VdbLayout.GRID_VERSION));
    long bytes = grid.get(LONG, VdbLayout.GRID_BYTES);
    String name = name(grid.asSlice(VdbLayout.GRID_NAME, VdbLayout.NAME_ROOM));
    entries.add(new VdbEntry(name, PLAIN, at, bytes, bytes));
    return entries.getLast().end(file);
  }

  private static long segment(
      FileChannel file, long start, MemorySegment header, List<VdbEntry> entries)
      throws IOException {
    requireVersion(header.get(INT, 8));
    List<VdbEntry> described = new ArrayList<>();
    long at = start + VdbLayout.FILE_HEADER;
    for (int n = 0; n < Short.toUnsignedInt(header.get(SHORT, 12)); n++) {
      MemorySegment description = read(file, at, VdbLayout.DESCRIPTION);
      int length = description.get(INT, VdbLayout.DESCRIBED_NAME_BYTES);
      if (length < 0 || length > LONGEST_NAME) {
        throw new FileFormatException("it is damaged: a name has " + count(length) + " bytes");
      }
      String name = name(read(file, at + VdbLayout.DESCRIPTION, length));
      described.add(
          new VdbEntry(
              name, header.get(SHORT, 14), 0, description.get(LONG, 8), description.get(LONG, 0)));
      at += VdbLayout.DESCRIPTION + length;
    }
    for (VdbEntry each : described) {
      entries.add(new VdbEntry(each.name, each.codec, at, each.stored, each.bytes));
      at = entries.getLast().end(file);
    }
    return at;
  }

  private long end(FileChannel file) throws IOException {
    if (stored <= 0 || bytes < VdbLayout.ROOT || (codec == PLAIN && stored != bytes)) {
      throw new FileFormatException("it is damaged: the size of a grid makes no sense");
    }
    if (stored > file.size() - start) {
      throw new EOFException();
    }
    return start + stored;
  }

  /** The grid as it lies in memory, for as long as the arena is open. */
  MemorySegment contents(FileChannel file, Arena arena) throws IOException {
    if (bytes > MOST_BYTES) {
      throw new FileFormatException(
          "it has %s bytes, and the limit is %s".formatted(count(bytes), count(MOST_BYTES)));
    }
    if (codec == PLAIN) {
      return file.map(FileChannel.MapMode.READ_ONLY, start, bytes, arena);
    }
    if (codec != ZIP) {
      throw new FileFormatException(
          "it is compressed with %s; save it with ZIP or with none"
              .formatted(codec == 2 ? "Blosc" : "codec " + codec));
    }
    // The first pass keeps nothing, so a size that is not true allocates nothing.
    try (InputStream input = inflated(file)) {
      input.skipNBytes(bytes);
      if (input.read() >= 0) {
        throw new FileFormatException("it is damaged: it unpacks to more than its size");
      }
    }
    MemorySegment grid = arena.allocate(bytes);
    try (InputStream input = inflated(file)) {
      for (long done = 0; done < bytes; done += 1 << 20) {
        MemorySegment.copy(
            MemorySegment.ofArray(input.readNBytes(1 << 20)),
            0,
            grid,
            done,
            Math.min(bytes - done, 1 << 20));
      }
    }
    return grid;
  }

  /** The stream's own length comes before it. */
  private InputStream inflated(FileChannel file) throws IOException {
    InputStream shared =
        new BufferedInputStream(Channels.newInputStream(file.position(start + Long.BYTES))) {
          @Override
          public void close() {}
        };
    return new InflaterInputStream(shared);
  }
}
