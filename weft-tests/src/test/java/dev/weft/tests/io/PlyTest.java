package dev.weft.tests.io;

import static dev.weft.Axes.I;
import static dev.weft.tests.io.Samples.ramp;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.FileFormatException;
import dev.weft.io.Ply;
import dev.weft.io.PlyFile;
import dev.weft.math.DVec2;
import dev.weft.math.DVec3;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.io.Samples.Tag;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlyTest {
  private static final String TRIANGLE =
      """
      ply
      format ascii 1.0
      comment one triangle
      element vertex 3
      property float x
      property float y
      property float z
      element face 1
      property list uchar int vertex_indices
      end_header
      0.0 0.0 0.0
      1.0 0.0 0.0
      0.0 1e-1 nan
      3 0 1 2
      """;

  @TempDir Path folder;
  @AutoClose final Device host = Device.open("jvm");

  @OnEveryDevice
  void plyfileAndVtkReadOurs(Device device) throws Exception {
    Field<Vec3> positions = device.field(Vec3.class, 2, 2);
    positions.copyFrom(ramp(12));
    Field<Vec3> colours = device.field(Vec3.class, 2, 2);
    colours.set(1, 1, new Vec3(2, 0.2f, -1));
    Field<Tag> tags = device.field(Tag.class, 2, 2);
    tags.set(1, 1, new Tag(true, 0.1, 'A'));
    Field<IVec3> triangles = device.root().dynamic(I, 100).place(IVec3.class);
    triangles.append(new IVec3(0, 1, 2));
    triangles.append(new IVec3(2, 1, 3));
    Ply.of(positions)
        .withNormals(positions)
        .withColours(colours)
        .with("tag", tags)
        .withTriangles(triangles)
        .save(folder.resolve("mesh.ply"));

    Field<DVec2> alive = device.root().bitmasked(I, 9).place(DVec2.class).withOrigin(-4);
    alive.set(4, new DVec2(0.1, 2));
    alive.set(-4, new DVec2(3, 4));
    Field<Vec3> velocity = device.field(Vec3.class, 9);
    velocity.copyFrom(ramp(27));
    Ply.of(alive).with("v", velocity).save(folder.resolve("points.ply"));

    String script =
        """
        from plyfile import PlyData
        from vtkmodules.vtkIOPLY import vtkPLYReader
        mesh, points = PlyData.read("mesh.ply"), PlyData.read("points.ply")
        print(*mesh["vertex"].data.dtype.names)
        print(mesh["vertex"].data[3].tolist())
        print([face.tolist() for face in mesh["face"]["vertex_indices"]])
        print(*points["vertex"].data.dtype.names, points["vertex"].data.tolist())
        reader = vtkPLYReader(file_name="mesh.ply")
        reader.Update()
        mesh = reader.GetOutput()
        print(mesh.GetNumberOfPolys(), mesh.GetPoint(3), mesh.GetPointData().GetScalars().GetTuple(3))
        """;
    assertThat(Programs.python(folder, script))
        .containsExactly(
            "x y z nx ny nz red green blue tag_alive tag_weight tag_letter",
            "(9.0, 10.0, 11.0, 9.0, 10.0, 11.0, 255, 51, 0, 1, 0.1, 65)",
            "[[0, 1, 2], [2, 1, 3]]",
            "x y z v_0 v_1 v_2 [(3.0, 4.0, 0.0, 0.0, 1.0, 2.0), (0.1, 2.0, 0.0, 24.0, 25.0, 26.0)]",
            "2 (9.0, 10.0, 11.0) (255.0, 51.0, 0.0)");
  }

  @Test
  void readsTextAndBothByteOrders() throws Exception {
    Programs.python(
        folder,
        """
        from plyfile import PlyData, PlyElement
        names = "z f8, y f8, x f8, red u1, green u1, blue u1, nx f4, ny f4, nz f4, id i2, more O"
        vertices = np.array(
            [(n, 0.1, -n, 255, 51, n, 0, 1, 0, -300 * n, np.arange(n)) for n in range(4)],
            [tuple(name.split()) for name in names.split(", ")])
        faces = np.array([(7, [0, 1, 2, 3]), (8, [3, 2, 1])], [("id", "u4"), ("vertex_index", "O")])
        edges = np.array([(0, 1)], [("a", "i4"), ("b", "i4")])
        tables = dict(edge=edges, vertex=vertices, face=faces)
        elements = [PlyElement.describe(rows, name) for name, rows in tables.items()]
        PlyData(elements, text=True, comments=["a b"]).write("text.ply")
        PlyData(elements, byte_order="<").write("little.ply")
        # plyfile fails to swap the single numbers of an element that also has a list.
        flat = np.array([row[:-1] for row in vertices.tolist()], vertices.dtype.descr[:-1])
        elements[1] = PlyElement.describe(flat, "vertex")
        PlyData(elements, byte_order=">").write("big.ply")
        """);
    for (String name : List.of("text.ply", "little.ply", "big.ply")) {
      PlyFile file = PlyFile.read(folder.resolve(name));
      assertThat(file.properties()).hasSize(10).startsWith("z", "y", "x");
      assertThat(file.positions(host).get(3)).as(name).isEqualTo(new Vec3(-3, 0.1f, 3));
      assertThat(file.load(host, DVec3.class, "x", "y", "z").get(3))
          .isEqualTo(new DVec3(-3, 0.1, 3));
      assertThat(file.colours(host).get(0)).isEqualTo(new Vec3(1, 0.2f, 0));
      assertThat(file.normals(host).get(2)).isEqualTo(new Vec3(0, 1, 0));
      assertThat(file.load(host, Integer.class, "id").toInts())
          .containsExactly(0, -300, -600, -900);
      assertThat(file.triangles(host).toInts()).containsExactly(0, 1, 2, 0, 2, 3, 3, 2, 1);
    }
  }

  @OnCompiledDevices
  void aLargeMeshComesBack(Device device) throws IOException {
    int count = 100_001;
    Field<Vec3> positions = device.field(Vec3.class, count);
    positions.copyFrom(ramp(3 * count));
    Field<IVec3> triangles = device.field(IVec3.class, count - 2);
    triangles.forEach(n -> triangles.set(n, new IVec3(n, n + 1, n + 2)));
    Ply.of(positions).withTriangles(triangles).save(folder.resolve("large.ply"));
    PlyFile file = PlyFile.read(folder.resolve("large.ply"));
    assertThat(Arrays.mismatch(file.positions(device).toFloats(), ramp(3 * count))).isEqualTo(-1);
    assertThat(Arrays.mismatch(file.triangles(device).toInts(), triangles.toInts())).isEqualTo(-1);
  }

  private PlyFile read(String text) throws IOException {
    return PlyFile.read(Files.writeString(folder.resolve("text.ply"), text));
  }

  @Test
  void textMayBeSpacedAsEditorsLeaveIt() throws IOException {
    for (String text :
        List.of(
            TRIANGLE.replace("\n", " \r\n\r\n"),
            TRIANGLE.replace("\n", "\r"),
            TRIANGLE.replace(" nan", " -nan(ind)"),
            TRIANGLE.replace(" nan", " 1.#QNAN0"),
            TRIANGLE.replace(" ", " \t").strip())) {
      assertThat(read(text).positions(host).get(2)).isEqualTo(new Vec3(0, 0.1f, Float.NaN));
      assertThat(read(text).triangleCount()).isEqualTo(1);
    }
  }

  @Test
  void textMayStartWithAByteOrderMark() throws IOException {
    for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
      Path path = Files.writeString(folder.resolve("marked.ply"), "\uFEFF" + TRIANGLE, charset);
      assertThat(PlyFile.read(path).positions(host).get(2)).isEqualTo(new Vec3(0, 0.1f, Float.NaN));
    }
  }

  /** A file whose faces come before its vertices, which have three floats each. */
  private PlyFile mesh(String element, List<String> faces, String names, List<String> vertices)
      throws IOException {
    return read(
        "ply\nformat ascii 1.0\nelement %s %s\nproperty list int int vertex_indices\nelement vertex %s\n%send_header\n%s\n%s"
            .formatted(
                element,
                faces.size(),
                vertices.size(),
                names.replaceAll("(\\w+) ?", "property float $1\n"),
                String.join("\n", faces),
                String.join("\n", vertices)));
  }

  @Test
  void facesWithoutAreaArePassedOverAndStripsAreUnrolled() throws IOException {
    List<String> vertices = Collections.nCopies(5, "0 0 0");
    PlyFile faces = mesh("face", List.of("2 0 1", "3 2 3 4", "0", "1 4"), "x y z", vertices);
    assertThat(faces.triangles(host).toInts()).containsExactly(2, 3, 4);
    PlyFile strips = mesh("tristrips", List.of("9 0 1 2 3 -1 4 4 3 2"), "x y z", vertices);
    assertThat(strips.triangles(host).toInts()).containsExactly(0, 1, 2, 2, 1, 3, 3, 4, 2);
  }

  private float[] colours(String... rows) throws IOException {
    return mesh("face", List.of(), "red green blue", List.of(rows)).colours(host).toFloats();
  }

  @Test
  void floatColoursRunToOneOrTo255() throws IOException {
    assertThat(colours("0 0.5 1.01")).containsExactly(0, 0.5f, 1.01f);
    assertThat(colours("0 0 1", "255 51 127.5")).containsExactly(0, 0, 1 / 255f, 1, 0.2f, 0.5f);
    assertThatThrownBy(() -> colours("0 0 4000")).hasMessageContaining("its colours reach 4000");
  }

  @Test
  void theTrianglesOfAConcavePolygonCoverJustIt() throws IOException {
    var random = new Random(3);
    for (int corners = 4; corners < 60; corners++) {
      // A star on a grid, so that some corners are in line, in a slanted plane.
      List<Vec3> ring = new ArrayList<>();
      for (int n = 0; n < corners; n++) {
        double angle = 2 * Math.PI * n / corners;
        int radius = random.nextInt(1, 5) * 20;
        float x = (float) Math.rint(radius * Math.cos(angle));
        ring.add(new Vec3(x, (float) Math.rint(radius * Math.sin(angle)), 2 * x));
      }
      String face = IntStream.range(0, corners).mapToObj(n -> " " + n).collect(joining());
      List<String> rows = ring.stream().map(p -> p.x() + " " + p.y() + " " + p.z()).toList();
      PlyFile file = mesh("face", List.of("3 0 0 0", corners + face), "x y z", rows);
      float area = 0;
      for (int n = 0; n < corners; n++) {
        area += ring.get(n).cross(ring.get((n + 1) % corners)).z();
      }
      float covered = 0;
      for (IVec3 t : file.triangles(host).toList()) {
        Vec3 a = ring.get(t.x());
        covered += Math.abs(ring.get(t.y()).sub(a).cross(ring.get(t.z()).sub(a)).z());
      }
      assertThat(covered).as("%d corners", corners).isEqualTo(area);
      assertThat(file.triangleCount()).isEqualTo(corners - 1);
    }
  }

  private void assertRefused(String old, String edited, String cause) {
    assertThatThrownBy(() -> read(TRIANGLE.replace(old, edited)))
        .isInstanceOf(FileFormatException.class)
        .hasMessageContaining("text.ply: " + cause);
  }

  @Test
  void badFilesNameTheCause() throws IOException {
    assertRefused("ply\n", "solid\n", "it is not a PLY file");
    assertRefused("ascii", "utf8", "its format cannot be 'utf8 1.0'");
    assertRefused("float y", "real y", "PLY has no type called 'real'");
    assertRefused("vertex 3", "vertex -3", "its header cannot have the line 'element vertex -3'");
    assertRefused("vertex 3", "point 3", "it has no element called vertex");
    assertRefused("vertex 3", "vertex 2000000000", "it is truncated: its elements take at least");
    assertRefused("vertex_indices", "corners", "its faces have no list");
    assertRefused("1e-1", "0,1", "vertex 2: '0,1' is not a number");
    assertRefused(" nan", "", "vertex 2: it has fewer numbers");
    assertRefused(" nan", " 0 0", "vertex 2: it has more numbers");
    assertRefused("3 0 1 2", "3 0 1 3", "face 0: it has corner 3, but there are 3 vertices");
    assertRefused("3 0 1 2", "300 0 1 2", "face 0: '300' is not a value of type uint8");
    assertRefused("3 0 1 2", "3 0 1 2\n3 2 1 0", "it is too long");
    assertThatThrownBy(() -> read(TRIANGLE).normals(host))
        .hasMessageEndingWith("its vertices have no property 'nx', only '[x, y, z]'");
    assertThatThrownBy(() -> read(TRIANGLE).load(host, Integer.class, "x"))
        .hasMessageContaining("'x' holds float32, which could lose bits as int32");

    Path path = folder.resolve("binary.ply");
    Ply.of(host.field(Vec3.class, 1)).withTriangles(host.field(IVec3.class, 2)).save(path);
    byte[] whole = Files.readAllBytes(path);
    for (int length = 3; length < whole.length; length++) {
      Files.write(path, Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> PlyFile.read(path)).hasMessageContaining("truncated");
    }
  }

  @Test
  void badArgumentsNameTheCause() {
    Ply points = Ply.of(host.field(Vec3.class, 2));
    Field<IVec3> triangles = host.field(IVec3.class, 1);
    triangles.set(0, new IVec3(0, 1, 2));
    assertThatThrownBy(() -> points.withTriangles(triangles).save(folder.resolve("a.ply")))
        .hasMessage("A triangle has corner 2, but there are 2 vertices");
    assertThat(folder).isEmptyDirectory();
    assertThatThrownBy(() -> Ply.of(triangles)).hasMessageContaining("Positions must be one of");
    assertThatThrownBy(() -> points.with("m", host.field(Float.class, 3)))
        .hasMessageContaining("must have the shape");
    assertThatThrownBy(() -> points.with("z", host.field(Float.class, 2)))
        .hasMessage("There is already a property called 'z'");
    assertThatThrownBy(() -> points.with("a b", host.field(Float.class, 2)))
        .hasMessageContaining("'a b' cannot be a PLY property");
    assertThatThrownBy(() -> points.with("id", host.field(Long.class, 2)))
        .hasMessageContaining("'id' cannot be a PLY property");
    assertThatThrownBy(
            () -> Ply.of(host.root().pointer(I, 3).place(Vec3.class)).withTriangles(triangles))
        .hasMessageContaining("must be dense or one list");
  }
}
