package dev.weft.io;

import static dev.weft.io.FileFormatException.quote;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;

/** Wavefront's OBJ: its vertices and faces, from all objects and groups. */
final class Obj {
  private final TextLines text;
  private final List<Vec3> vertices;
  private final PlyFaces faces;

  // A face may come before its vertices, so only its highest corner can be checked, at the end.
  private int highest;
  private long lineOfHighest;

  private Obj(TextLines text, List<Vec3> vertices, PlyFaces faces) {
    this.text = text;
    this.vertices = vertices;
    this.faces = faces;
  }

  static void read(Path path, List<Vec3> vertices, PlyFaces faces) throws IOException {
    try (var text = new TextLines(path)) {
      new Obj(text, vertices, faces).statements();
    }
    faces.triangulate(n -> vertices.get(n).toDouble());
  }

  private void statements() throws IOException {
    boolean isBlank = true;
    do {
      String keyword = text.word();
      isBlank &= keyword.isEmpty();
      switch (keyword) {
        case "v" -> vertices.add(text.point());
        case "f", "fo" -> face();
        case "surf" -> throw text.fault("it has a free-form surface; export it as polygons");
        default -> {}
      }
    } while (text.nextLine());
    if (highest > vertices.size()) {
      throw new FileFormatException(
          "line %s: a face has corner %s, but there are %s vertices"
              .formatted(lineOfHighest, highest, vertices.size()));
    }
    if (vertices.isEmpty() && !isBlank) {
      throw new FileFormatException("it is not an OBJ mesh: no line starts with v");
    }
  }

  private void face() throws IOException {
    for (String word = text.word(); !word.isEmpty(); word = text.word()) {
      int number = corner(word);
      if (number == 0 || number < -vertices.size()) {
        throw text.fault(
            "a face has corner %s, but corners count from 1, or back from -1 to %s"
                .formatted(number, -vertices.size()));
      }
      if (number > highest) {
        highest = number;
        lineOfHighest = text.line();
      }
      faces.add(number < 0 ? vertices.size() + number : number - 1, false);
    }
    faces.end();
  }

  /** What follows a slash numbers a texture coordinate or a normal. */
  private int corner(String word) throws FileFormatException {
    int slash = word.indexOf('/');
    try {
      return Integer.parseInt(word, 0, slash < 0 ? word.length() : slash, 10);
    } catch (NumberFormatException e) {
      throw text.fault(quote(word) + " is not the number of a vertex");
    }
  }

  /** Each number has just the digits that give the same float back. */
  static void write(List<Vec3> vertices, List<IVec3> triangles, OutputStream out)
      throws IOException {
    line("# " + vertices.size() + " vertices, " + triangles.size() + " triangles", out);
    for (Vec3 v : vertices) {
      line("v " + v.x() + " " + v.y() + " " + v.z(), out);
    }
    for (IVec3 t : triangles) {
      line("f " + (t.x() + 1) + " " + (t.y() + 1) + " " + (t.z() + 1), out);
    }
  }

  private static void line(String text, OutputStream out) throws IOException {
    out.write((text + "\n").getBytes(US_ASCII));
  }
}
