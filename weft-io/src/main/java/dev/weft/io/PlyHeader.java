package dev.weft.io;

import static dev.weft.io.FileFormatException.quote;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The start of a PLY file.
 *
 * @param order of the bytes of its numbers; null if they are text
 * @param bytes its own length
 */
record PlyHeader(@Nullable ByteOrder order, List<Table> tables, long bytes) {
  private static final int MAX_BYTES = 1 << 20;

  /** The original names, which more readers know than those like int32. */
  private static final Map<Primitive, String> NAMES =
      Map.of(
          Primitive.INT8, "char",
          Primitive.UINT8, "uchar",
          Primitive.INT16, "short",
          Primitive.UINT16, "ushort",
          Primitive.INT32, "int",
          Primitive.UINT32, "uint",
          Primitive.FLOAT32, "float",
          Primitive.FLOAT64, "double");

  /** What the format calls an element: rows that have the same properties. */
  record Table(String name, long rows, List<Property> properties) {}

  /**
   * A number, or a list of numbers.
   *
   * @param length the type of a list's length; null for a single number
   */
  record Property(String name, Primitive type, @Nullable Primitive length) {}

  static String nameOf(Primitive type) {
    return Objects.requireNonNull(NAMES.get(type));
  }

  static PlyHeader read(InputStream input) throws IOException {
    input.mark(8);
    String start = new String(input.readNBytes(5), ISO_8859_1);
    input.reset();
    if (!start.matches("(?s)ply(\\s.?)?")) {
      throw new FileFormatException("it is not a PLY file");
    }
    // Old Macintosh programs end a line with a carriage return alone.
    var lines = new Lines(input, start.matches("ply\r\\S") ? '\r' : '\n');
    var _ = lines.next();
    String format = "";
    List<Table> tables = new ArrayList<>();
    for (String line = lines.next(); !line.equals("end_header"); line = lines.next()) {
      List<String> words = List.of(line.split("\\s+", -1));
      switch (words.getFirst()) {
        case "", "comment", "obj_info" -> {}
        case "format" -> format = String.join(" ", words.subList(1, words.size()));
        case "element" -> {
          if (words.size() != 3
              || !words.get(2).matches("\\d{1,18}")
              || tables.stream().anyMatch(table -> table.name.equals(words.get(1)))) {
            throw malformed(line);
          }
          tables.add(new Table(words.get(1), Long.parseLong(words.get(2)), new ArrayList<>()));
        }
        case "property" -> {
          if (tables.isEmpty()) {
            throw malformed(line);
          }
          tables.getLast().properties.add(property(words, line));
        }
        default -> throw malformed(line);
      }
    }
    return new PlyHeader(order(format), tables, lines.bytes);
  }

  private static @Nullable ByteOrder order(String format) throws FileFormatException {
    return switch (format) {
      case "ascii 1.0" -> null;
      case "binary_little_endian 1.0" -> ByteOrder.LITTLE_ENDIAN;
      case "binary_big_endian 1.0" -> ByteOrder.BIG_ENDIAN;
      default -> throw new FileFormatException("its format cannot be " + quote(format));
    };
  }

  private static Property property(List<String> words, String line) throws FileFormatException {
    if (words.size() == 3) {
      return new Property(words.get(2), type(words.get(1)), null);
    }
    if (words.size() != 5 || !words.get(1).equals("list") || type(words.get(2)).isFloat()) {
      throw malformed(line);
    }
    return new Property(words.get(4), type(words.get(3)), type(words.get(2)));
  }

  private static Primitive type(String name) throws FileFormatException {
    for (Primitive type : NAMES.keySet()) {
      if (name.equals(nameOf(type)) || name.equals(type.toString())) {
        return type;
      }
    }
    throw new FileFormatException("PLY has no type called " + quote(name));
  }

  private static FileFormatException malformed(String line) {
    return new FileFormatException("its header cannot have the line " + quote(line));
  }

  /** Reads no further than each line's end, since binary data follows the last. */
  private static final class Lines {
    private final InputStream input;
    private final char end;
    private long bytes;

    Lines(InputStream input, char end) {
      this.end = end;
      this.input = input;
    }

    String next() throws IOException {
      var line = new StringBuilder();
      for (int c = read(); c != end; c = read()) {
        line.append((char) c);
      }
      return line.toString().strip();
    }

    private int read() throws IOException {
      int c = input.read();
      if (c < 0) {
        throw new EOFException();
      }
      if (++bytes > MAX_BYTES) {
        throw new FileFormatException("its header is too large, or lacks end_header");
      }
      return c;
    }
  }
}
