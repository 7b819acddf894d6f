package dev.weft.tests.io;

import static dev.weft.Axes.IJK;
import static dev.weft.math.Maths.dvec3;
import static dev.weft.math.Maths.ivec3;
import static dev.weft.math.Maths.vec3;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.io.FileFormatException;
import dev.weft.io.NanoVdb;
import dev.weft.math.DVec3;
import dev.weft.math.IVec3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.tests.OnEveryDevice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NanoVdbTest {
  /** Where the grid of a file starts, if its name has one letter. */
  private static final int GRID = 16 + 176 + 2;

  @TempDir Path folder;
  @AutoClose final Device host = Device.open("jvm");

  private Path path() {
    return folder.resolve("a.nvdb");
  }

  /** Runs a shell script, in which {@code py} is a Python that has imported OpenVDB as vdb. */
  private List<String> tools(String script) throws Exception {
    String start = "py() { /usr/bin/python3 -c \"import pyopenvdb as vdb\n$1\"; }\n";
    assumeTrue(
        shell(start + "command -v nanovdb_convert && py pass").waitFor() == 0,
        "OpenVDB's tools are missing: Debian's libnanovdb-tools and python3-openvdb");
    return Programs.finish(shell(start + script));
  }

  private Process shell(String script) throws IOException {
    var shell = new ProcessBuilder("sh", "-ec", script);
    return shell.directory(folder.toFile()).redirectErrorStream(true).start();
  }

  /** Cells on both sides of zero, in several nodes of every level. */
  private static <T> Field<T> scattered(Device device, Class<T> type, Function<IVec3, T> value) {
    Field<T> field =
        device.root().hash(IJK, 4000).bitmasked(IJK, 5).place(type).withOrigin(-9999, -9001, -77);
    var random = new Random(1);
    for (int n = 0; n < 450; n++) {
      IVec3 cell = ivec3(random.nextInt(-140, 140), random.nextInt(-9, 9), random.nextInt(-9, 30));
      cell = n < 3 ? cell.add(ivec3(-5000 + 5000 * n, 9000, 0)) : cell;
      field.set(cell, value.apply(cell));
    }
    return field;
  }

  private static <T> void assertHolds(Device device, Path path, String name, Field<T> expected)
      throws IOException {
    try (NanoVdb.Grid<T> grid = NanoVdb.load(device, path, name, expected.type())) {
      assertThat(grid.field().activeIndices()).isEqualTo(expected.activeIndices());
      assertThat(grid.field().activeValues()).isEqualTo(expected.activeValues());
    }
  }

  @OnEveryDevice
  void activeCellsComeBack(Device device) throws IOException {
    Field<DVec3> wind = scattered(device, DVec3.class, at -> at.toDouble().div(7));
    NanoVdb.of("wind", wind).withSpacing(0.25).save(path());
    assertHolds(device, path(), "wind", wind);
  }

  @Test
  void denseAndEmptyFieldsAndWhatIsKeptBeside() throws IOException {
    Field<Float> dense = host.field(Float.class, 9, 2, 3).withOrigin(-4, 7, 0);
    dense.copyFrom(Samples.ramp(54));
    Field<Long> empty = host.root().pointer(IJK, 2).place(Long.class);
    NanoVdb.ofLevelSet("é", dense, 3).with("", empty).withSpacing(0.25).save(path());
    long bytes = host.stats().bytesInUse();
    assertThat(NanoVdb.names(path())).containsExactly("é", "");
    assertHolds(host, path(), "é", dense);
    assertHolds(host, path(), "", empty);
    assertThat(host.stats().bytesInUse()).isEqualTo(bytes);
    NanoVdb.Grid<Float> grid = NanoVdb.load(host, path(), "é", Float.class);
    assertThat(grid.background()).isEqualTo(3);
    assertThat(grid.transform().transformPoint(dvec3(4, 8, 2))).isEqualTo(dvec3(1, 2, 0.5));
  }

  @Test
  void gridsSurviveATripThroughOpenVdb() throws Exception {
    List<Field<?>> fields =
        List.of(
            scattered(host, Float.class, at -> at.x() / 3f),
            scattered(host, Double.class, at -> at.y() / 3.0),
            scattered(host, Integer.class, IVec3::sum),
            scattered(host, Long.class, at -> (long) at.z() << 40),
            scattered(host, Vec3.class, IVec3::toFloat));
    NanoVdb all = NanoVdb.of("Float", fields.getFirst());
    for (Field<?> field : fields.subList(1, fields.size())) {
      all = all.with(field.type().getSimpleName(), field);
    }
    all.save(path());
    assertThat(
            tools(
                """
                nanovdb_validate a.nvdb
                nanovdb_convert a.nvdb b.vdb
                nanovdb_convert --zip b.vdb c.nvdb
                nanovdb_convert --grid Vec3 a.nvdb d.vdb
                py "print([grid.name for grid in vdb.readAll('d.vdb')[0]])"
                """))
        .containsExactly("['Vec3']");
    for (Field<?> field : fields) {
      assertHolds(host, folder.resolve("c.nvdb"), field.type().getSimpleName(), field);
    }
  }

  @Test
  void aFieldsBackgroundFillsTheEmptySpaceOfEveryLevel() throws Exception {
    Field<Float> fog = host.root().hash(IJK, 99).bitmasked(IJK, 4).place(Float.class, 3f);
    fog.set(1, 1, 1, 7f);
    NanoVdb.of("fog", fog).save(path());
    assertThat(NanoVdb.load(host, path(), "fog", Float.class).background()).isEqualTo(3);
    assertThat(
            tools(
                """
                nanovdb_convert a.nvdb b.vdb
                py "
                get = vdb.read('b.vdb', 'fog').getConstAccessor().getValue
                print([get((at, 1, 1)) for at in (1, 2, 20, 200, 9000)])"
                """))
        .containsExactly("[7.0, 3.0, 3.0, 3.0, 3.0]");
  }

  @Test
  void boxesAndExtremesAreThoseThatNanoVdbComputes() throws Exception {
    NanoVdb.of("a", scattered(host, Float.class, at -> at.sum() / 3f))
        .withSpacing(0.5)
        .save(path());
    tools("nanovdb_convert a.nvdb b.vdb; nanovdb_convert --stats extrema b.vdb c.nvdb");
    byte[] ours = Files.readAllBytes(path());
    byte[] theirs = Files.readAllBytes(folder.resolve("c.nvdb"));
    // The descriptions up to their versions; then all from the transform to the root's tiles.
    assertThat(Arrays.copyOfRange(ours, 16, 188)).isEqualTo(Arrays.copyOfRange(theirs, 16, 188));
    for (int[] part : new int[][] {{296, 640}, {672, 776}}) {
      assertThat(Arrays.copyOfRange(ours, GRID + part[0], GRID + part[1]))
          .isEqualTo(Arrays.copyOfRange(theirs, GRID + part[0], GRID + part[1]));
    }
  }

  @Test
  void aLevelSetIsNegativeThroughoutItsInside() throws Exception {

    try (Device cpu = Device.open("cpu")) {
      Field<Float> ball =
          cpu.root()
              .pointer(IJK, 40)
              .bitmasked(IJK, 8)
              .place(Float.class)
              .withOrigin(-99, -99, -99);

      cpu.range(ivec3(-99, -99, -99), ivec3(221, 221, 221))
          .forEach3(
              at -> {
                float distance = at.toFloat().distance(vec3(64, 64, 64)) - 130;
                if (Math.abs(distance) < 1.5f) {
                  ball.set(at, distance / 2);
                }
              });
      NanoVdb.ofLevelSet("ball", ball, 0.75f).withSpacing(0.5).save(path());
    }
    assertThat(
            tools(
                """
                nanovdb_convert a.nvdb b.vdb
                py "
                import itertools, math
                ball = vdb.read('b.vdb', 'ball')
                print(ball.gridClass, ball.background, ball.transform.voxelSize())
                get = ball.getConstAccessor().getValue
                cells = itertools.product(range(-90, 220, 11), repeat=3)
                exact = lambda at: max(-0.75, min(0.75, math.dist(at, [64] * 3) / 2 - 65))
                print(max(abs(get(at) - exact(at)) for at in cells) < 1e-4)"
                """))
        .containsExactly("level set 0.75 (0.5, 0.5, 0.5)", "True");
  }

  @Test
  void readsTilesTransformsAndQuantisedValues() throws Exception {
    tools(
        """
        py "
        fog = vdb.FloatGrid(0.25)
        fog.name = 'fog'
        fog.transform = vdb.createLinearTransform(
            [[0, 2, 0, 0], [-3, 0, 0, 0], [0, 0, 1, 0], [10, 20, 30, 1]])
        fog.fill((-16, 0, 8), (-1, 7, 15), 7)
        for n in range(20): fog.getAccessor().setValueOn((n, 1, -2), n * n / 100)
        vdb.write('fog.vdb', fog)
        fog.fill((4096, 0, 0), (8191, 4095, 4095), 1)
        vdb.write('vast.vdb', fog)"
        for kind in zip fp4 fp8 fp16 fpN blosc; do nanovdb_convert --$kind fog.vdb $kind.nvdb; done
        nanovdb_convert vast.vdb vast.nvdb
        """);
    for (String kind : List.of("zip", "fp4", "fp8", "fp16", "fpN")) {
      var grid = NanoVdb.load(host, folder.resolve(kind + ".nvdb"), "fog", Float.class);
      assertThat(grid.background()).isEqualTo(0.25f);
      assertThat(grid.transform().transformPoint(dvec3(1, 1, 1))).isEqualTo(dvec3(7, 22, 31));
      assertThat(grid.field().activeCount()).isEqualTo(2 * 512 + 20);
      assertThat(grid.field().get(-9, 7, 8)).isEqualTo(7);
      float error = kind.equals("zip") ? 0 : kind.matches("fp[4N]") ? 0.12f : 0.007f;
      for (int n = 0; n < 20; n++) {
        assertThat(grid.field().get(n, 1, -2)).as(kind).isCloseTo(n * n / 100f, within(error));
      }
    }
    assertRefused("vast.nvdb", "fog", "more than 2,147,483,648 voxels");
    assertRefused("blosc.nvdb", "fog", "compressed with Blosc; save it with ZIP or with none");
    assertRefused("fog.vdb", "fog", "it is an OpenVDB file");
    Files.copy(folder.resolve("zip.nvdb"), path());
    change(bytes -> bytes.putLong(16, 1L << 33));
    assertRefused("a.nvdb", "fog", "truncated");
    change(bytes -> bytes.putLong(16, 1L << 40));
    assertRefused("a.nvdb", "fog", "the limit is 17,179,869,184");
  }

  private void assertRefused(String file, String name, String message) {
    long bytes = host.stats().bytesInUse();
    assertThatThrownBy(() -> NanoVdb.load(host, folder.resolve(file), name, Float.class))
        .isInstanceOf(FileFormatException.class)
        .hasMessageContainingAll(file, message);
    assertThat(host.stats().bytesInUse()).isEqualTo(bytes);
  }

  private void change(Consumer<ByteBuffer> edit) throws IOException {
    byte[] bytes = Files.readAllBytes(path());
    edit.accept(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN));
    Files.write(path(), bytes);
  }

  private byte[] small() throws IOException {
    NanoVdb.of("a", host.field(Float.class, 2, 2, 2)).save(path());
    return Files.readAllBytes(path());
  }

  @Test
  void laterReleasesMarkFilesAndBareGridsApart() throws IOException {
    byte[] whole = small();
    change(bytes -> bytes.put(7, (byte) '2').put(GRID + 7, (byte) '1'));
    assertThat(NanoVdb.load(host, path(), "a", Float.class).field().activeCount()).isEqualTo(8);
    Files.write(path(), Arrays.copyOfRange(Files.readAllBytes(path()), GRID, whole.length));
    assertThat(NanoVdb.load(host, path(), "a", Float.class).field().activeCount()).isEqualTo(8);
  }

  @Test
  void badFilesNameTheCause() throws IOException {
    byte[] whole = small();
    assertRefused("a.nvdb", "b", "it has no grid called 'b', only '[a]'");
    assertThatThrownBy(() -> NanoVdb.load(host, path(), "a", Vec3.class))
        .hasMessageContaining("it holds Float, not Vec3");
    change(bytes -> bytes.putLong(GRID + 736 + 64 + 8, 1L << 50));
    assertRefused("a.nvdb", "a", "its nodes do not fit in it");
    change(bytes -> bytes.putInt(GRID + 636, 19));
    assertRefused("a.nvdb", "a", "it holds NanoVDB's type 19");
    change(bytes -> bytes.putInt(8, 29 << 21));
    assertRefused("a.nvdb", "a", "it has major version 29");
    change(bytes -> bytes.put(0, (byte) 0));
    assertRefused("a.nvdb", "a", "it is not a NanoVDB file");
    for (int length : new int[] {5, 100, GRID + 700, whole.length - 1}) {
      Files.write(path(), Arrays.copyOf(whole, length));
      assertRefused("a.nvdb", "a", "truncated");
    }
  }

  @Test
  void damageToAnyHeaderIsRefusedOrHarmless() throws IOException {
    byte[] whole = small();
    var random = new Random(2);
    for (int at = 0; at < GRID + 832; at += at > GRID + 40 && at < GRID + 630 ? 100 : 5) {
      byte[] damaged = whole.clone();
      damaged[at] ^= (byte) (1 << random.nextInt(8));
      Files.write(path(), damaged);
      try (var grid = NanoVdb.load(host, path(), "a", Float.class)) {
        assertThat(grid.field().activeCount()).isIn(0L, 8L);
      } catch (FileFormatException e) {
        assertThat(e).hasMessageContaining("a.nvdb: ");
      }
    }
  }

  @Test
  void badArguments() {
    Field<Float> grid = host.field(Float.class, 1, 1, 1);
    assertThatThrownBy(() -> NanoVdb.of("a", host.field(Vec2.class, 1, 1, 1)))
        .hasMessageContaining("[Float, Double, Integer, Long, Vec3, DVec3], not Vec2");
    assertThatThrownBy(() -> NanoVdb.of("a", host.field(Float.class, 1)))
        .hasMessageContaining("rank 3");
    assertThatThrownBy(() -> NanoVdb.of("é".repeat(128), grid)).hasMessageContaining("255 bytes");
    assertThatThrownBy(() -> NanoVdb.of("a", grid).with("a", grid))
        .hasMessage("There is already a grid called 'a'");
    assertThatThrownBy(() -> NanoVdb.of("a", grid).withSpacing(0)).hasMessageContaining("spacing");
    assertThatThrownBy(() -> NanoVdb.ofLevelSet("a", grid, -1)).hasMessageContaining("width");
  }
}
