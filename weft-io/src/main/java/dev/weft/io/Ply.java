package dev.weft.io;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weft.Field;
import dev.weft.Node;
import dev.weft.math.DVec2;
import dev.weft.math.DVec3;
import dev.weft.math.IVec3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.math.Vec4;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Points or a mesh, to be saved as a binary PLY file. Instances are immutable. {@link PlyFile}
 * reads such files.
 *
 * {@snippet :
 * Ply.of(positions).withColours(colours).with("speed", speed).withTriangles(faces).save(path);
 * }
 *
 * <p>The vertices are the active cells of the positions, so a list counts up to its length. The
 * other fields are read at the same distance from their origins.
 */
public final class Ply {
  /** A field, and the properties that its scalars become. */
  private record Attribute(Field<?> field, List<Column> properties, boolean colour) {}

  private final List<Attribute> attributes;

  /** The properties of a vertex. A position in the plane leaves z as zero. */
  private final Row vertex;

  private final @Nullable Field<IVec3> triangles;

  private Ply(List<Attribute> attributes, Row vertex, @Nullable Field<IVec3> triangles) {
    this.attributes = attributes;
    this.vertex = vertex;
    this.triangles = triangles;
  }

  /** Points at positions of type {@code Vec2}, {@code Vec3}, {@code DVec2} or {@code DVec3}. */
  public static Ply of(Field<?> positions) {
    requireType("Positions", positions, List.of(Vec2.class, Vec3.class, DVec2.class, DVec3.class));
    List<Column> scalars = FileElement.of(positions.type()).struct().columns();
    Primitive type = scalars.getFirst().type();
    Row vertex = Row.packed(List.of(property("x", type), property("y", type), property("z", type)));
    var attribute = new Attribute(positions, vertex.columns().subList(0, scalars.size()), false);
    return new Ply(List.of(attribute), vertex, null);
  }

  public Ply withNormals(Field<Vec3> normals) {
    Primitive type = Primitive.FLOAT32;
    return adding(
        normals, List.of(property("nx", type), property("ny", type), property("nz", type)), false);
  }

  /** Adds colours of type {@code Vec3} or {@code Vec4}, from 0 to 1, which are saved as bytes. */
  public Ply withColours(Field<?> colours) {
    requireType("Colours", colours, List.of(Vec3.class, Vec4.class));
    List<Column> properties =
        List.of("red", "green", "blue", "alpha").stream()
            .limit(colours.type().equals(Vec3.class) ? 3 : 4)
            .map(name -> property(name, Primitive.UINT8))
            .toList();
    return adding(colours, properties, true);
  }

  /**
   * Adds a property for each scalar of a field: {@code name} for a number, {@code name_0} and on
   * for a vector, and {@code name_member} for a record. PLY has no 64-bit integers.
   */
  public Ply with(String name, Field<?> values) {
    List<Column> properties = new ArrayList<>();
    for (Column scalar : FileElement.of(values.type()).struct().columns()) {
      String path = scalar.name().isEmpty() ? name : name + "." + scalar.name();
      String label = path.replace("]", "").replaceAll("[.\\[]+", "_");
      if (scalar.type() == Primitive.INT64 || !label.matches("\\p{Graph}+")) {
        throw new IllegalArgumentException(
            "%s cannot be a PLY property, which is not a long and has an ASCII name without spaces"
                .formatted(FileFormatException.quote(label)));
      }
      properties.add(
          property(label, scalar.type() == Primitive.BOOL ? Primitive.UINT8 : scalar.type()));
    }
    return adding(values, properties, false);
  }

  /**
   * Makes a mesh of the active cells of {@code corners}. These number the vertices from 0 in
   * row-major order, so the positions must be dense or one list.
   */
  public Ply withTriangles(Field<IVec3> corners) {
    requireDevice(corners);
    List<Node> sparse = NodePath.of(positions()).sparse();
    if (!sparse.isEmpty() && !(positions().isList() && positions().rank() == 1)) {
      throw new IllegalArgumentException(
          "The positions of a mesh must be dense or one list, unlike " + positions());
    }
    return new Ply(attributes, vertex, corners);
  }

  /**
   * Saves the fields as they are now.
   *
   * @throws IllegalArgumentException if a triangle has a corner that is not a vertex
   */
  public void save(Path path) throws IOException {
    Output.replace(
        positions().device(), path, 0, file -> positions().device().aside(() -> write(file)));
  }

  private Field<?> positions() {
    return attributes.getFirst().field;
  }

  private static Column property(String name, Primitive type) {
    return new Column(name, type, 0, ByteOrder.LITTLE_ENDIAN);
  }

  private static void requireType(String role, Field<?> field, List<Class<?>> types) {
    if (!types.contains(field.type())) {
      throw new IllegalArgumentException(
          "%s must be one of %s, not %s"
              .formatted(
                  role,
                  types.stream().map(Class::getSimpleName).toList(),
                  field.type().getSimpleName()));
    }
  }

  private void requireDevice(Field<?> field) {
    if (!field.device().equals(positions().device())) {
      throw new IllegalArgumentException(field + " must be on the device of the positions");
    }
  }

  private Ply adding(Field<?> field, List<Column> properties, boolean colour) {
    requireDevice(field);
    if (!Arrays.equals(field.shape(), positions().shape())) {
      throw new IllegalArgumentException(field + " must have the shape of " + positions());
    }
    List<Column> all = new ArrayList<>(vertex.columns());
    for (Column property : properties) {
      if (all.stream().anyMatch(other -> other.name().equals(property.name()))) {
        throw new IllegalArgumentException(
            "There is already a property called '" + property.name() + "'");
      }
      all.add(property);
    }
    Row wider = Row.packed(all);
    List<Attribute> more = new ArrayList<>(attributes);
    more.add(
        new Attribute(field, wider.columns().subList(vertex.columns().size(), all.size()), colour));
    return new Ply(more, wider, triangles);
  }

  private static Cells activeCells(Field<?> field) {
    NodePath branch = NodePath.of(field);
    Node last = branch.sparse().isEmpty() ? null : branch.sparse().getLast();
    return branch
        .contents(last == null ? Map.of() : Map.of(last, ActiveRows.of(last, field)))
        .cells();
  }

  private void write(FileSink file) throws IOException {
    Cells points = activeCells(positions());
    Cells faces = triangles == null ? null : activeCells(triangles);
    var header = new StringBuilder("ply\nformat binary_little_endian 1.0\n");
    header.append("element vertex ").append(points.count()).append('\n');
    for (Column property : vertex.columns()) {
      header.append("property " + PlyHeader.nameOf(property.type()) + " " + property.name() + "\n");
    }
    if (faces != null) {
      header.append("element face " + faces.count() + "\nproperty list uchar int vertex_indices\n");
    }
    Output.write(file, (header + "end_header\n").getBytes(US_ASCII));
    writeVertices(points, file);
    if (triangles != null && faces != null) {
      writeTriangles(triangles, faces, points.count(), file);
    }
  }

  private void writeVertices(Cells points, FileSink file) throws IOException {
    int capacity = points.capacity(vertex.bytes());
    List<Stage<?>> stages = new ArrayList<>();
    try (Arena arena = Arena.ofConfined()) {
      attributes.forEach(attribute -> stages.add(new Stage<>(attribute.field, capacity)));
      MemorySegment rows = arena.allocate((long) capacity * vertex.bytes());
      points.inParts(
          positions().device(),
          capacity,
          part -> {
            for (int a = 0; a < stages.size(); a++) {
              stages.get(a).read(part);
              convert(attributes.get(a), stages.get(a).structs(), rows, part.count());
            }
            Output.write(file, rows.asSlice(0, (long) part.count() * vertex.bytes()));
          });
    } finally {
      stages.forEach(Stage::close);
    }
  }

  private void convert(Attribute attribute, MemorySegment structs, MemorySegment rows, int count)
      throws FileFormatException {
    Row struct = FileElement.of(attribute.field.type()).struct();
    if (!attribute.colour) {
      new RowConversion(struct, vertex.only(attribute.properties)).apply(structs, rows, count);
      return;
    }
    for (int c = 0; c < attribute.properties.size(); c++) {
      for (long n = 0; n < count; n++) {
        double channel = struct.columns().get(c).number(structs, n * struct.bytes());
        attribute.properties.get(c).setBits(rows, n * vertex.bytes(), Images.toByte(channel));
      }
    }
  }

  private static void writeTriangles(
      Field<IVec3> triangles, Cells faces, long vertices, FileSink file) throws IOException {
    Row struct = FileElement.of(IVec3.class).struct();
    List<Column> list = new ArrayList<>(struct.columns());
    list.addFirst(property("length", Primitive.UINT8));
    Row face = Row.packed(list);
    int capacity = faces.capacity(face.bytes());
    MemorySegment rows = MemorySegment.ofArray(new byte[capacity * face.bytes()]);
    try (Stage<?> stage = new Stage<>(triangles, capacity)) {
      faces.inParts(
          triangles.device(),
          capacity,
          part -> {
            stage.read(part);
            for (long n = 0; n < part.count(); n++) {
              face.columns().getFirst().setBits(rows, n * face.bytes(), 3);
              for (int c = 0; c < 3; c++) {
                long corner = struct.columns().get(c).bits(stage.structs(), n * struct.bytes());
                if (corner < 0 || corner >= vertices) {
                  throw new IllegalArgumentException(
                      "A triangle has corner %s, but there are %s vertices"
                          .formatted(corner, vertices));
                }
                face.columns().get(c + 1).setBits(rows, n * face.bytes(), corner);
              }
            }
            Output.write(file, rows.asSlice(0, (long) part.count() * face.bytes()));
          });
    }
  }
}
