package dev.weft.tests.io;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.tests.io.Samples.ramp;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.RandomState;
import dev.weft.io.Npy;
import dev.weft.math.DVec2;
import dev.weft.math.IVec2;
import dev.weft.math.Mat2;
import dev.weft.math.Mat4;
import dev.weft.math.Vec3;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.io.Samples.Particle;
import dev.weft.tests.io.Samples.Phase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NpyTest {
  /** NumPy's own making of {@link Particle#number}. */
  private static final String PARTICLES =
      """
      def particles(count, order="<", align=False, reverse=False):
          tag = [("alive", "?"), ("weight", order + "f8"), ("letter", order + "u2")]
          members = [("kind", "i1"), ("position", order + "f4", (3,)), ("tag", tag),
                     ("strain", order + "f4", (2, 2)), ("phase", order + "i4")]
          rows = np.zeros(count, np.dtype(members[::-1] if reverse else members, align=align))
          for n, row in enumerate(rows):
              row["kind"], row["position"], row["phase"] = -n, (n, n + 0.5, -n), n % 3
              row["tag"], row["strain"] = (n % 2, n / 4, 40000 + n), ((n, 1), (2, 3))
          return rows
      """;

  @SuppressWarnings("UnicodeInCode")
  record Wave(float λ, short größe) {}

  @TempDir Path folder;

  private static List<Particle> particles(int count) {
    return IntStream.range(0, count).mapToObj(Particle::number).toList();
  }

  private <T> void save(Device device, String name, Class<T> type, List<T> values, int... shape)
      throws Exception {
    Field<T> field = device.field(type, shape);
    field.copyFrom(values);
    Npy.save(folder.resolve(name + ".npy"), field);
    Field<T> back = Npy.load(device, folder.resolve(name + ".npy"), type);
    assertThat(back.shape()).isEqualTo(shape);
    assertThat(back.toList()).isEqualTo(values);
  }

  @OnEveryDevice
  void numpyReadsEveryElementType(Device device) throws Exception {
    save(device, "bool", Boolean.class, List.of(true, false), 2);
    save(device, "byte", Byte.class, List.of((byte) -128, (byte) 127), 1, 2);
    save(device, "short", Short.class, List.of((short) -300), 1);
    save(device, "int", Integer.class, List.of(-7));
    save(device, "long", Long.class, List.of(Long.MIN_VALUE), 1);
    save(device, "float", Float.class, List.of(Float.NaN, -0f, Float.NEGATIVE_INFINITY), 3);
    save(device, "empty", Vec3.class, List.of(), 4, 0);
    save(device, "enum", Phase.class, List.of(Phase.GAS, Phase.SOLID), 2);
    save(device, "dvec", DVec2.class, List.of(new DVec2(0.1, 2)));
    save(device, "mat", Mat2.class, List.of(new Mat2(1, 2, 3, 4)), 1);
    save(device, "wave", Wave.class, List.of(new Wave(1.5f, (short) 2)), 1);
    save(device, "particles", Particle.class, particles(6), 2, 3);
    String script =
        """
        for name in "bool byte short int long float empty enum dvec mat wave".split():
            array = np.load(name + ".npy")
            print(array.dtype, array.shape, array.tolist())
        ours, theirs = np.load("particles.npy", mmap_mode="r"), particles(6).reshape(2, 3)
        print(ours.dtype == theirs.dtype, np.array_equal(ours, theirs))
        """;
    assertThat(Programs.python(folder, PARTICLES + script))
        .containsExactly(
            "bool (2,) [True, False]",
            "int8 (1, 2) [[-128, 127]]",
            "int16 (1,) [-300]",
            "int32 () -7",
            "int64 (1,) [-9223372036854775808]",
            "float32 (3,) [nan, -0.0, -inf]",
            "float32 (4, 0, 3) [[], [], [], []]",
            "int32 (2,) [2, 0]",
            "float64 (2,) [0.1, 2.0]",
            "float32 (1, 2, 2) [[[1.0, 2.0], [3.0, 4.0]]]",
            "[('λ', '<f4'), ('größe', '<i2')] (1,) [(1.5, 2)]",
            "True True");
  }

  @Test
  void readsEveryByteOrderAxisOrderAndVersion() throws Exception {
    String script =
        """
        for version in (1, 2, 3):
            for end, byte in (("little", "<"), ("big", ">")):
                for order in "CF":
                    array = np.arange(60, dtype=byte + "f4").reshape(5, 3, 2, 2).copy(order)
                    with open(f"{version}-{end}-{order}.npy", "wb") as file:
                        np.lib.format.write_array(file, array, (version, 0))
                    print(file.name)
        """;
    List<String> names = Programs.python(folder, script);
    assertThat(names).hasSize(12);
    try (Device device = Device.open("jvm")) {
      for (String name : names) {
        Field<Float> numbers = Npy.load(device, folder.resolve(name), Float.class);
        Field<Mat2> matrices = Npy.load(device, folder.resolve(name), Mat2.class);
        assertThat(numbers.shape()).containsExactly(5, 3, 2, 2);
        assertThat(matrices.shape()).containsExactly(5, 3);
        assertThat(numbers.toFloats()).as(name).isEqualTo(ramp(60));
        assertThat(matrices.toFloats()).as(name).isEqualTo(ramp(60));
      }
    }
  }

  @OnEveryDevice
  void readsArchivesRecordsAndNarrowerNumbers(Device device) throws Exception {
    String script =
        """
        arrays = dict(
            aligned=particles(6, align=True), big=particles(6, ">", reverse=True),
            fortran=np.asfortranarray(particles(6).reshape(2, 3)),
            vectors=np.asfortranarray(np.arange(24, dtype="f4").reshape(2, 4, 3)),
            single=np.float64(2.5), empty=np.zeros((0, 7, 3), "f4"),
            half=np.array([0.5, -65504], ">f2"), bytes=np.array([0, 255], "u1"),
            indices=np.array([[-2**31, 2**31 - 1]]), huge=np.array([2**63 - 1], "u8"),
            wave=np.array([(1.5, 2)], [("λ", "f4"), (("a title", "größe"), "i2")]))
        np.savez("plain.npz", **arrays)
        np.savez_compressed("small.npz", **arrays)
        """;
    Programs.python(
        folder, "import warnings; warnings.simplefilter('ignore')\n" + PARTICLES + script);
    for (Path path : List.of(folder.resolve("plain.npz"), folder.resolve("small.npz"))) {
      assertThat(Npy.names(path)).hasSize(11).startsWith("aligned", "big");
      for (String name : List.of("aligned", "big", "fortran")) {
        assertThat(Npy.load(device, path, name, Particle.class).toList()).isEqualTo(particles(6));
      }
      assertThat(Npy.load(device, path, "vectors", Vec3.class).toFloats()).isEqualTo(ramp(24));
      assertThat(Npy.load(device, path, "single", Double.class).get()).isEqualTo(2.5);
      assertThat(Npy.load(device, path, "empty", Vec3.class).shape()).containsExactly(0, 7);
      assertThat(Npy.load(device, path, "half", Float.class).toList())
          .containsExactly(0.5f, -65504f);
      assertThat(Npy.load(device, path, "bytes", Float.class).toList()).containsExactly(0f, 255f);
      assertThat(Npy.load(device, path, "indices", IVec2.class).get(0))
          .isEqualTo(new IVec2(Integer.MIN_VALUE, Integer.MAX_VALUE));
      assertThat(Npy.load(device, path, "huge", Long.class).get(0)).isEqualTo(Long.MAX_VALUE);
      Field<Wave> wave = device.field(Wave.class, 1);
      Npy.load(path, "wave", wave);
      assertThat(wave.get(0)).isEqualTo(new Wave(1.5f, (short) 2));
    }
  }

  /** Each field is larger than one part, and its parts do not divide it evenly. */
  @OnEveryDevice
  void largeFieldsOfAnyLayoutGoInParts(Device device) throws Exception {
    int scalars = 3 * 17_001 * 16;
    Field<Mat4> planar = device.field(Mat4.class, 3, 17_001).withOrigin(-1, 5);
    planar.copyFrom(ramp(scalars));
    Field<Mat4> tiled = device.root().dense(IJ, 1, 1889).dense(IJ, 3, 9).place(Mat4.class);
    device.seed(new RandomState(3, 4));
    long launches = device.stats().launches();

    Npy.save(folder.resolve("ours.npy"), planar);
    Npy.load(folder.resolve("ours.npy"), tiled);

    assertThat(Arrays.mismatch(tiled.toFloats(), ramp(scalars))).isEqualTo(-1);
    assertThat(device.randomState()).isEqualTo(new RandomState(3, 4));
    assertThat(device.stats().launches()).isEqualTo(launches);
    String script =
        """
        array = np.arange(3 * 17001 * 16, dtype="f4").reshape(3, 17001, 4, 4)
        print(np.array_equal(np.load("ours.npy"), array))
        np.save("theirs.npy", np.asfortranarray(array).astype(">f4"))
        """;
    assertThat(Programs.python(folder, script)).containsExactly("True");
    Field<Mat4> theirs = Npy.load(device, folder.resolve("theirs.npy"), Mat4.class);
    assertThat(Arrays.mismatch(theirs.toFloats(), ramp(scalars))).isEqualTo(-1);
  }

  @OnCompiledDevices
  void zerosActivateNothingAndOverwriteWhatIsActive(Device device) throws Exception {
    for (int side : new int[] {4, 80}) {
      Node blocks = device.root().pointer(IJ, side);
      Field<Float> sparse = blocks.dense(IJ, 8).place(Float.class);
      sparse.set(1, 1, 5f);
      Field<Float> dense = device.field(Float.class, sparse.shape());
      dense.set(8 * side - 1, 9, -0f);
      Npy.save(folder.resolve("dense.npy"), dense);

      Npy.load(folder.resolve("dense.npy"), sparse);
      Npy.save(folder.resolve("sparse.npy"), sparse);

      assertThat(blocks.activeIndices()).containsExactly(new IVec2(0, 0), new IVec2(side - 1, 1));
      assertThat(Files.mismatch(folder.resolve("dense.npy"), folder.resolve("sparse.npy")))
          .isEqualTo(-1);
    }
  }

  @OnEveryDevice
  void packedFieldsAndMembersAreSavedAsTheyRead(Device device) throws Exception {
    Field<Integer> bits = device.root().dense(I, 3).place(Quant.signed(3));
    bits.copyFrom(new int[] {-4, 0, 3});
    Field<Particle> particles = device.field(Particle.class, 2);
    particles.copyFrom(particles(2));
    Npy.save(folder.resolve("bits.npy"), bits);
    Npy.save(folder.resolve("member.npy"), particles.member(Particle::position));
    assertThat(Npy.load(device, folder.resolve("bits.npy"), Integer.class).toInts())
        .containsExactly(-4, 0, 3);
    assertThat(Npy.load(device, folder.resolve("member.npy"), Vec3.class).get(1))
        .isEqualTo(new Vec3(1, 1.5f, -1));
  }

  @OnCompiledDevices
  void theDeviceNeedsNoRoomForASecondCopy(DeviceName name) throws Exception {
    Path path = folder.resolve("large.npy");
    try (Device device = name.with("memory=24m").open()) {
      try (Field<Integer> field =
          device.root().dense(I, 5).dense(I, 1 << 20).place(Integer.class)) {
        field.forEach(i -> field.set(i, i));
        Npy.save(path, field);
      }
      Field<Integer> back = Npy.load(device, path, Integer.class);
      assertThat(back.sum(i -> back.get(i) == i ? 1 : 0)).isEqualTo(5 << 20);
      back.close();
      assertThat(device.stats().bytesInUse()).isZero();
    }
  }
}
