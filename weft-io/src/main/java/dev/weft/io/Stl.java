package dev.weft.io;

import static dev.weft.io.FileFormatException.count;
import static dev.weft.io.FileFormatException.quote;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** STL, in binary and in text. It repeats each corner, so equal ones are read as one vertex. */
final class Stl {
  /** Eighty bytes of any text, and the number of triangles. */
  private static final int HEADER = 84;

  /** A normal, three corners and two spare bytes. */
  private static final int FACET = 50;

  /** Round coordinates differ only in their high bits, which {@code Vec3}'s own hash would lose. */
  private record Corner(Vec3 place) {
    @Override
    public int hashCode() {
      long hash = 0;
      for (int axis = 0; axis < 3; axis++) {
        hash = (hash + Float.floatToIntBits(place.get(axis))) * 0x9E3779B97F4A7C15L;
      }
      return (int) (hash >>> 32);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Corner(Vec3 at) && at.equals(place);
    }
  }

  private final Map<Corner, Integer> numbers = new HashMap<>();
  private final List<Vec3> vertices;
  private final PlyFaces faces;

  private Stl(List<Vec3> vertices, PlyFaces faces) {
    this.vertices = vertices;
    this.faces = faces;
  }

  /** Many programs start a binary file with "solid" too, so that word does not tell text apart. */
  static void read(Path path, List<Vec3> vertices, PlyFaces faces) throws IOException {
    var stl = new Stl(vertices, faces);
    try (var input = new DataInputStream(new BufferedInputStream(Files.newInputStream(path)))) {
      byte[] header = input.readNBytes(HEADER);
      long present = Files.size(path) - HEADER;
      long declared =
          present < 0 ? 0 : Integer.toUnsignedLong(little(header).getInt(HEADER - Integer.BYTES));
      if (present != declared * FACET && isText(header)) {
        try (var text = new TextLines(path)) {
          stl.readText(text);
        }
        faces.triangulate(n -> vertices.get(n).toDouble());
      } else {
        stl.readBinary(input, declared, present);
      }
    }
  }

  private static ByteBuffer little(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
  }

  /**
   * Text has no zero byte unless it is UTF-16, and the top byte of a count nearly always is one.
   */
  private static boolean isText(byte[] header) {
    return header[header.length - 1] != 0 || (header[0] & 0xFE) == 0xFE;
  }

  private void readBinary(DataInputStream input, long declared, long present) throws IOException {
    // A few bytes of padding may follow, but not another triangle.
    if (present < 0 || present / FACET != declared) {
      throw new FileFormatException(
          "it is %s: it declares %s triangles, but has room for %s"
              .formatted(
                  present < declared * FACET ? "truncated" : "too long",
                  count(declared),
                  count(Math.max(present, 0) / FACET)));
    }
    ByteBuffer facet = ByteBuffer.allocate(FACET).order(LITTLE_ENDIAN);
    for (long n = 0; n < declared; n++) {
      input.readFully(facet.array());
      for (int at = 12; at < 48; at += 12) {
        add(new Vec3(facet.getFloat(at), facet.getFloat(at + 4), facet.getFloat(at + 8)));
      }
      faces.end();
    }
  }

  /** A file may hold several solids. Their names and their normals are passed over. */
  private void readText(TextLines text) throws IOException {
    boolean hasEnded = false;
    int corners = 0;
    do {
      for (String word = text.word(); !word.isEmpty(); word = text.word()) {
        // Some programs write "end solid" and its kin as two words.
        String keyword =
            (word.equalsIgnoreCase("end") ? word + text.word() : word).toLowerCase(Locale.ROOT);
        hasEnded = keyword.equals("endsolid");
        switch (keyword) {
          case "vertex" -> {
            add(text.point());
            corners++;
          }
          case "endloop", "endfacet" -> {
            if (corners == 1 || corners == 2) {
              throw text.fault("a facet has fewer than three vertices");
            }
            faces.end();
            corners = 0;
          }
          case "normal" -> text.skipWords(3);
          case "solid", "endsolid", "color" -> hasEnded = skipName(text, hasEnded);
          case "facet", "outer", "loop" -> {}
          default -> throw text.fault(quote(word) + " is no word of STL");
        }
      }
    } while (text.nextLine());
    if (!hasEnded || corners > 0) {
      throw new EOFException();
    }
  }

  /**
   * Passes over free text, to the end of the line or into a facet that starts on it. One keyword
   * alone may be part of a name. Returns whether the last solid has then ended.
   */
  private static boolean skipName(TextLines text, boolean hadEnded) throws IOException {
    boolean hasEnded = hadEnded;
    String first = "";
    String second = "";
    for (String word = text.freeWord(); !word.isEmpty(); word = text.freeWord()) {
      String third = word.toLowerCase(Locale.ROOT);
      if (first.equals("facet") && second.equals("normal") && FloatText.isNumber(word)) {
        text.skipWords(2);
        return false;
      } else if (first.equals("facet") && second.equals("outer") && third.equals("loop")) {
        return false;
      }
      hasEnded |= third.equals("endsolid") || (second.equals("end") && third.equals("solid"));
      first = second;
      second = third;
    }
    return hasEnded;
  }

  private void add(Vec3 corner) throws FileFormatException {
    // Adding zero makes a negative zero positive.
    int number = numbers.computeIfAbsent(new Corner(corner.add(0)), _ -> vertices.size());
    if (number == vertices.size()) {
      vertices.add(corner);
    }
    faces.add(number, false);
  }

  static void write(List<Vec3> vertices, List<IVec3> triangles, OutputStream out)
      throws IOException {
    byte[] header = Arrays.copyOf("Binary STL from Weft".getBytes(US_ASCII), HEADER);
    little(header).putInt(HEADER - Integer.BYTES, triangles.size());
    out.write(header);
    ByteBuffer facet = ByteBuffer.allocate(FACET).order(LITTLE_ENDIAN);
    for (IVec3 t : triangles) {
      Vec3 a = vertices.get(t.x());
      Vec3 b = vertices.get(t.y());
      Vec3 c = vertices.get(t.z());
      Vec3 normal = b.sub(a).toDouble().cross(c.sub(a).toDouble()).normalize().toFloat();
      facet.clear();
      for (Vec3 v : List.of(normal.isFinite() ? normal : Vec3.ZERO, a, b, c)) {
        facet.putFloat(v.x()).putFloat(v.y()).putFloat(v.z());
      }
      out.write(facet.array());
    }
  }
}
