package dev.weft.tests.io;

import static dev.weft.Axes.I;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec3;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.FileFormatException;
import dev.weft.io.MeshFile;
import dev.weft.math.IVec3;
import dev.weft.math.Vec3;
import dev.weft.tests.OnEveryDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeshFileTest {
  private static final List<Vec3> SQUARE =
      List.of(vec3(0, 0, 0), vec3(1, 0, 0), vec3(1, 0.1f, 0), vec3(0, 0.1f, 0));
  private static final List<IVec3> HALVES = List.of(ivec3(0, 1, 2), ivec3(0, 2, 3));

  private static final String OBJ =
      """
      # Größe: 1 \\
      mtllib C:\\models\\a b.mtl
      o square
      v 0 0 0
      v 1.0 +0 0 1.0
      vt 0.5 0.5
      vn 0 0 1

      g top
      usemtl f
      s off
      v 1 1e-1 0 0.5 0.5 0.5 # with a colour
      f 1/1/1 -2//1 \\
        -1/1 4
      l 1 2
      v 0 .1 0
      """;

  private static final String STL =
      """
      solid vertex 1
        facet normal -1.#IND00 nan 1
          outer loop
            vertex 0 0 0
            vertex 1.000000e+000 0 0
            vertex 1 0.1 0
          endloop
        endfacet
      endsolid vertex 1
      solid
        facet normal 0 0 1
          outer loop
            vertex -0.0 0 0
            vertex 1 0.1 0
            vertex 0 0.1 0
          endloop
        endfacet
      endsolid
      """;

  @TempDir Path folder;
  @AutoClose final Device host = Device.open("jvm");

  private MeshFile read(String name, byte[] bytes) throws IOException {
    return MeshFile.read(Files.write(folder.resolve(name), bytes));
  }

  private void assertSquare(MeshFile file) {
    assertThat(file.positions(host).toList()).isEqualTo(SQUARE);
    assertThat(file.triangles(host).toList()).isEqualTo(HALVES);
  }

  private byte[] binary(Device device, String name) throws IOException {
    Field<Vec3> positions = device.root().dynamic(I, 9).place(Vec3.class);
    Field<IVec3> triangles = device.root().bitmasked(I, 9).place(IVec3.class);
    SQUARE.forEach(positions::append);
    triangles.set(2, HALVES.getFirst());
    triangles.set(7, HALVES.getLast());
    MeshFile.save(folder.resolve(name), positions, triangles);
    return Files.readAllBytes(folder.resolve(name));
  }

  @OnEveryDevice
  void whatIsSavedComesBack(Device device) throws IOException {
    for (String name : List.of("mesh.obj", "MESH.STL")) {
      assertSquare(read(name, binary(device, name)));
      MeshFile.save(
          folder.resolve(name), device.field(Vec3.class, 0), device.field(IVec3.class, 0));
      assertThat(MeshFile.read(folder.resolve(name)).triangles(device).toList()).isEmpty();
    }
  }

  @Test
  void anObjKeepsEveryFloat() throws IOException {
    List<Vec3> odd =
        List.of(
            vec3(Float.NaN, -0f, Float.MIN_VALUE), vec3(1 / 3f, Float.NEGATIVE_INFINITY, 3e38f));
    Field<Vec3> positions = host.field(Vec3.class, 2);
    positions.copyFrom(odd);
    MeshFile.save(folder.resolve("a.obj"), positions, host.field(IVec3.class, 0));
    assertThat(MeshFile.read(folder.resolve("a.obj")).positions(host).toList()).isEqualTo(odd);
    assertThat(read("c.obj", "v -nan inf -INF".getBytes(UTF_8)).positions(host).get(0))
        .isEqualTo(vec3(Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY));
  }

  @ParameterizedTest
  @CsvSource({
    "NaN, -nan(ind) nan(ind) nan(snan) -nan NAN nan(0x7fc00000) NaNQ",
    "NaN, 1.#QNAN -1.#IND -1.#IND00 1.#QNAN0 1.#SNAN -1.#IND00e+000 1.#R",
    "Infinity, 1.#INF 1.#INF00 1.#INF00E+000 1.#J +inf INFINITY",
    "-Infinity, -1.#INF -1.#INF00 -inf"
  })
  void whatCRuntimesPrintIsANumber(float value, String spellings) throws IOException {
    for (String word : spellings.split(" ", -1)) {
      for (var sample :
          Map.of(
                  "a.obj",
                  "v @ 2 @ # @\nv 0 0 1.#comment\nv 0 1 1.# f 1\nf 1 2 3",
                  "a.stl",
                  "solid facet normal @ @ @ outer loop vertex @ 2 @ vertex 0 0 1 vertex 0 1 1"
                      + " endloop endfacet endsolid")
              .entrySet()) {
        MeshFile file = read(sample.getKey(), sample.getValue().replace("@", word).getBytes(UTF_8));
        assertThat(file.positions(host).toList())
            .as(word)
            .containsExactly(vec3(value, 2, value), vec3(0, 0, 1), vec3(0, 1, 1));
      }
    }
  }

  @Test
  void aTextStlMayBeOneLineWhateverItsName() throws IOException {
    for (String name :
        List.of("", "my solid", "C:\\parts\\#2", "facet normal map", "x".repeat(999))) {
      String text = STL.replace("solid vertex 1", "solid").replace("solid", "solid " + name);
      for (String variant :
          List.of(
              text,
              text.replace('\n', ' '),
              text.replace('\n', ' ').replace("end", "end "),
              text.replaceAll("normal -?\\d.*", "").replace('\n', ' '),
              text.replaceFirst("\n", " color 1 0 0 1").replace('\n', ' '))) {
        assertSquare(read("a.stl", variant.getBytes(UTF_8)));
      }
    }
    assertThat(read("a.stl", "solid a endsolid a".getBytes(UTF_8)).positions(host).toList())
        .isEmpty();
    String cut = STL.substring(0, STL.lastIndexOf("endsolid")).replace('\n', ' ');
    assertThatThrownBy(() -> read("a.stl", cut.getBytes(UTF_8))).hasMessageContaining("truncated");
  }

  @Test
  void textReadsAlikeHoweverItWasSaved() throws IOException {
    for (var sample : Map.of("a.obj", OBJ, "a.stl", STL).entrySet()) {
      String name = sample.getKey();
      String text = sample.getValue();
      for (String variant :
          List.of(
              text,
              "\uFEFF" + text.replace("\n", "\r\n"),
              text.replace('\n', '\r').strip(),
              text.replace(' ', '\t') + "\u001A")) {
        assertSquare(read(name, variant.getBytes(UTF_8)));
      }
      assertSquare(read(name, text.getBytes(UTF_16)));
      assertSquare(read(name, ("\uFEFF" + text).getBytes(UTF_16LE)));
    }
    assertSquare(read("a.stl", STL.toUpperCase(Locale.ROOT).getBytes(UTF_8)));
    String joined = STL.replace("\n      ", " ").replace("1\n    outer", "1 outer");
    assertSquare(
        read("a.stl", joined.replace("end", "end ").replace("-1.#IND00", "0").getBytes(UTF_8)));
  }

  @Test
  void aBinaryStlMayStartWithSolidAndEndWithPadding() throws IOException {
    byte[] bytes = binary(host, "a.stl");
    Arrays.fill(bytes, 0, 80, (byte) ' ');
    System.arraycopy("solid part".getBytes(UTF_8), 0, bytes, 0, 10);
    assertSquare(read("a.stl", bytes));
    assertSquare(read("a.stl", Arrays.copyOf(bytes, bytes.length + 2)));
    assertThatThrownBy(() -> read("a.stl", Arrays.copyOf(bytes, bytes.length - 1)))
        .hasMessageEndingWith(
            "a.stl: it is truncated: it declares 2 triangles, but has room for 1");
    bytes[82] = 100;
    assertThatThrownBy(() -> read("a.stl", bytes)).hasMessageContaining("6,553,602 triangles");
    Arrays.fill(bytes, 80, 84, (byte) 0);
    assertThatThrownBy(() -> read("a.stl", bytes)).hasMessageContaining("it is too long");
  }

  @Test
  void aConcavePolygonKeepsItsArea() throws IOException {
    String dart = "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4";
    assertThat(read("a.obj", dart.getBytes(UTF_8)).triangles(host).toList())
        .hasSize(2)
        .allMatch(t -> Arrays.stream(t.toArray()).filter(corner -> corner % 2 == 1).count() == 2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a.obj | v 0 0 0~v 1,5 0 0         | line 2: '1,5' is not a number; save it with decimal points
          a.obj | v 0 0                     | line 1: a vertex has fewer than three numbers
          a.obj | v 0 0 0~f 1 1 2000000000~ | line 2: a face has corner 2000000000, but there are 1 vertices
          a.obj | v 0 0 0~f 0 1 1           | line 2: a face has corner 0, but corners count from 1
          a.obj | v 0 0 0~f -2 1 1          | line 2: a face has corner -2
          a.obj | v 0 0 0~f 1 1 99999999999 | line 2: '99999999999' is not the number of a vertex
          a.obj | v 0 0 0~surf 0 1 0 1 1    | line 2: it has a free-form surface
          a.obj | <html>                    | it is not an OBJ mesh
          a.obj | ""                        | it is empty
          a.stl | <html>                    | line 1: '<html>' is no word of STL
          a.stl | solid~vertex 0 0 0~       | it is truncated
          a.stl | vertex 0 0 0~endloop      | line 2: a facet has fewer than three vertices
          """)
  void badFilesNameTheCause(String name, String text, String message) {
    assertThatThrownBy(() -> read(name, text.replace('~', '\n').getBytes(UTF_8)))
        .isInstanceOf(FileFormatException.class)
        .hasMessageContaining(name + ": " + message);
  }

  @Test
  void aTextStlThatIsCutBetweenFacetsIsTruncated() {
    String cut = STL.substring(0, STL.indexOf("endsolid"));
    assertThatThrownBy(() -> read("a.stl", cut.getBytes(UTF_8))).hasMessageContaining("truncated");
  }

  @Test
  void aBadMeshLeavesTheEarlierFile() throws IOException {
    byte[] earlier = binary(host, "a.stl");
    Field<IVec3> triangles = host.field(IVec3.class, 1);
    assertThatThrownBy(
            () -> MeshFile.save(folder.resolve("a.stl"), host.field(Vec3.class, 0), triangles))
        .hasMessage("A triangle has the corners (0, 0, 0) among 0 vertices");
    assertThatThrownBy(
            () ->
                MeshFile.save(
                    folder.resolve("a.stl"), host.field(Vec3.class, 3).withOrigin(-1), triangles))
        .hasMessageContaining("starts at -1");
    assertThat(folder.resolve("a.stl")).hasBinaryContent(earlier);
    assertThatThrownBy(() -> MeshFile.read(Path.of("a.ply")))
        .hasMessageContaining("must end in .obj or .stl");
  }
}
