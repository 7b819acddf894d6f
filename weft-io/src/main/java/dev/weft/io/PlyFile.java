package dev.weft.io;

import static dev.weft.io.FileFormatException.count;
import static dev.weft.io.FileFormatException.naming;
import static dev.weft.io.FileFormatException.quote;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.PlyHeader.Property;
import dev.weft.io.PlyHeader.Table;
import dev.weft.math.DVec3;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * The vertices and faces of a PLY file, text or binary, which have been read and checked. Each
 * method that takes a device makes a new dense field of rank 1.
 *
 * {@snippet :
 * PlyFile bunny = PlyFile.read(path);
 * Field<Vec3> positions = bunny.positions(device);
 * Field<IVec3> triangles = bunny.triangles(device);
 * }
 */
public final class PlyFile {
  private final Path path;
  private final int vertexCount;
  private final Row vertex;
  private final MemorySegment vertices;
  private final PlyFaces faces = new PlyFaces();

  private PlyFile(Path path, Table table) throws FileFormatException {
    this.path = path;
    List<Column> columns = new ArrayList<>();
    for (Property property : table.properties()) {
      if (property.length() == null) {
        columns.add(new Column(property.name(), property.type(), 0, ByteOrder.nativeOrder()));
      }
    }
    vertex = Row.packed(columns);
    if (table.rows() > Integer.MAX_VALUE) {
      throw new FileFormatException("its " + count(table.rows()) + " vertices are too many");
    }
    vertexCount = (int) table.rows();
    try {
      vertices = Arena.ofAuto().allocate(table.rows() * vertex.bytes());
    } catch (OutOfMemoryError e) {
      throw new FileFormatException("its vertices do not fit in Java's memory; raise -Xmx", e);
    }
  }

  /** Reads a file. Elements other than vertices and faces are passed over. */
  public static PlyFile read(Path path) throws IOException {
    return naming(
        path,
        () -> {
          try (var input =
              new BufferedInputStream(Files.newInputStream(Source.requireFile(path)))) {
            input.mark(3);
            String start = HexFormat.of().formatHex(input.readNBytes(3));
            if (start.equals("efbbbf")) {
              return read(path, input, Files.size(path) - 3);
            }
            input.reset();
            if (start.startsWith("fffe") || start.startsWith("feff")) {
              // UTF-16, as Windows saves text.
              byte[] text = new String(input.readAllBytes(), UTF_16).getBytes(UTF_8);
              return read(path, new ByteArrayInputStream(text), text.length);
            }
            return read(path, input, Files.size(path));
          }
        });
  }

  private static PlyFile read(Path path, InputStream input, long bytes) throws IOException {
    PlyHeader header = PlyHeader.read(input);
    requireLength(header, bytes - header.bytes());
    var file =
        new PlyFile(
            path,
            header.tables().stream()
                .filter(table -> table.name().equals("vertex"))
                .findFirst()
                .orElseThrow(() -> new FileFormatException("it has no element called vertex")));
    var numbers = new PlyNumbers(input, header.order());
    for (Table table : header.tables()) {
      file.read(table, numbers);
    }
    if (numbers.hasMore()) {
      throw new FileFormatException("it is too long: data follows what the header declares");
    }
    file.faces.triangulate(file.places());
    return file;
  }

  /** The header's counts size an allocation, so they are first held against the file's length. */
  private static void requireLength(PlyHeader header, long present) throws FileFormatException {
    double least = 0;
    for (Table table : header.tables()) {
      for (Property property : table.properties()) {
        Primitive first = property.length() == null ? property.type() : property.length();
        least += (double) table.rows() * (header.order() == null ? 2 : first.bytes());
      }
    }
    // Text need not end with a line break.
    if (least > (double) present + (header.order() == null ? 1 : 0)) {
      throw new FileFormatException(
          "it is truncated: its elements take at least %s bytes, but %s follow the header"
              .formatted(count((long) least), count(present)));
    }
  }

  private void read(Table table, PlyNumbers numbers) throws IOException {
    boolean isVertex = table.name().equals("vertex");
    boolean isStrips = table.name().equals("tristrips");
    Property polygon =
        (isStrips || table.name().equals("face")) && table.rows() > 0 ? polygon(table) : null;
    for (long row = 0; row < table.rows() && !table.properties().isEmpty(); row++) {
      try {
        numbers.startRow();
        int column = 0;
        for (Property property : table.properties()) {
          if (property.length() != null) {
            long length = (long) numbers.next(property.length());
            readList(numbers, property.type(), length, property.equals(polygon), isStrips);
          } else if (isVertex) {
            store(row, vertex.columns().get(column++), numbers.next(property.type()));
          } else {
            var _ = numbers.next(property.type());
          }
        }
        numbers.endRow();
      } catch (FileFormatException e) {
        throw new FileFormatException(table.name() + " " + row + ": " + e.getMessage(), e);
      }
    }
  }

  private static Property polygon(Table faces) throws FileFormatException {
    return faces.properties().stream()
        .filter(property -> List.of("vertex_indices", "vertex_index").contains(property.name()))
        .filter(property -> property.length() != null && !property.type().isFloat())
        .findFirst()
        .orElseThrow(
            () -> new FileFormatException("its faces have no list of integer vertex_indices"));
  }

  private void store(long row, Column column, double value) {
    if (column.type().isFloat()) {
      column.setNumber(vertices, row * vertex.bytes(), value);
    } else {
      column.setBits(vertices, row * vertex.bytes(), (long) value);
    }
  }

  private void readList(
      PlyNumbers numbers, Primitive type, long length, boolean isCorners, boolean isStrips)
      throws IOException {
    if (length < 0) {
      throw new FileFormatException("it cannot have " + length + " items");
    }
    for (long n = 0; n < length; n++) {
      double item = numbers.next(type);
      if (!isCorners) {
        continue;
      }
      if (isStrips && item == -1) {
        faces.end();
      } else if (item < 0 || item >= vertexCount) {
        throw new FileFormatException(
            "it has corner %s, but there are %s vertices".formatted((long) item, vertexCount));
      } else {
        faces.add((int) item, isStrips);
      }
    }
    if (isCorners) {
      faces.end();
    }
  }

  /** Where each vertex lies. A coordinate that the file lacks is zero. */
  private IntFunction<DVec3> places() {
    int[] axes = Stream.of("x", "y", "z").mapToInt(properties()::indexOf).toArray();
    return n -> new DVec3(number(n, axes[0]), number(n, axes[1]), number(n, axes[2]));
  }

  private double number(long row, int column) {
    return column < 0 ? 0 : vertex.columns().get(column).number(vertices, row * vertex.bytes());
  }

  public int vertexCount() {
    return vertexCount;
  }

  public int triangleCount() {
    return faces.triangleCount();
  }

  /** The names of the numbers that each vertex has. */
  public List<String> properties() {
    return vertex.names();
  }

  /** The properties x, y and z. Doubles are rounded; {@link #load} can keep them. */
  public Field<Vec3> positions(Device device) throws IOException {
    return load(device, Vec3.class, "x", "y", "z");
  }

  /** The properties nx, ny and nz. */
  public Field<Vec3> normals(Device device) throws IOException {
    return load(device, Vec3.class, "nx", "ny", "nz");
  }

  /**
   * The properties red, green and blue, scaled to run from 0 to 1. Floats are taken to run to 255
   * if any of them is 2 or more.
   */
  public Field<Vec3> colours(Device device) throws IOException {
    List<Column> channels = naming(path, () -> columns("red", "green", "blue"));
    double fullFloat = naming(path, () -> fullFloat(channels));
    Row struct = FileElement.of(Vec3.class).struct();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment structs = arena.allocate((long) vertexCount * struct.bytes());
      for (int c = 0; c < 3; c++) {
        Primitive type = channels.get(c).type();
        // Wider integers than these hold bytes in practice.
        double full = type.isFloat() ? fullFloat : type == Primitive.UINT16 ? 65_535 : 255;
        for (long n = 0; n < vertexCount; n++) {
          double value = channels.get(c).number(vertices, n * vertex.bytes());
          struct.columns().get(c).setNumber(structs, n * struct.bytes(), value / full);
        }
      }
      return field(device, Vec3.class, vertexCount, structs);
    }
  }

  /** Programs write float colours from 0 to 1, with some overshoot, or else from 0 to 255. */
  private double fullFloat(List<Column> channels) throws FileFormatException {
    double most = 0;
    for (Column channel : channels) {
      for (long n = 0; n < vertexCount && channel.type().isFloat(); n++) {
        double value = channel.number(vertices, n * vertex.bytes());
        most = value > most ? value : most;
      }
    }
    if (most >= 256) {
      throw new FileFormatException(
          "its colours reach "
              + most
              + ", so their scale is unknown: use load, which scales nothing");
    }
    return most < 2 ? 1 : 255;
  }

  /** The faces, whose corners number the vertices. Polygons and strips become triangles. */
  public Field<IVec3> triangles(Device device) {
    return field(device, IVec3.class, triangleCount(), faces.corners());
  }

  /**
   * Any properties of the vertices, one for each scalar of the type, in order. Numbers are rounded
   * to fit a float, but an integer must fit as it is.
   */
  public <T> Field<T> load(Device device, Class<T> type, String... properties) throws IOException {
    Row struct = FileElement.of(type).struct();
    if (properties.length != struct.columns().size()) {
      throw new IllegalArgumentException(
          "%s takes %s properties, not %s"
              .formatted(type.getSimpleName(), struct.columns().size(), properties.length));
    }
    return naming(
        path,
        () -> {
          var conversion = new RowConversion(vertex.only(columns(properties)), struct);
          conversion.requireFit(true);
          try (Arena arena = Arena.ofConfined()) {
            MemorySegment structs = arena.allocate((long) vertexCount * struct.bytes());
            conversion.apply(vertices, structs, vertexCount);
            return field(device, type, vertexCount, structs);
          }
        });
  }

  private List<Column> columns(String... names) throws FileFormatException {
    List<Column> columns = new ArrayList<>();
    for (String name : names) {
      if (!properties().contains(name)) {
        throw new FileFormatException(
            "its vertices have no property '%s', only %s".formatted(name, quote(properties())));
      }
      columns.add(vertex.columns().get(properties().indexOf(name)));
    }
    return columns;
  }

  private static <T> Field<T> field(
      Device device, Class<T> type, int count, MemorySegment structs) {
    Field<T> field = device.field(type, count);
    field.copyFrom(structs);
    return field;
  }
}
