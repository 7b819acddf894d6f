package dev.weft.tests.io;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.K;
import static dev.weft.tests.io.Samples.stateOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.RandomState;
import dev.weft.io.Checkpoint;
import dev.weft.io.FileFormatException;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.tests.OnEveryDevice;
import dev.weft.tests.io.Samples.Particle;
import dev.weft.tests.io.Samples.Phase;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointFormatTest {
  /**
   * Version 1 of {@link #sample}. Never write it again: it stands for the files that users have.
   */
  private static final Path VERSION_1 =
      Path.of("src/test/resources/dev/weft/tests/io/checkpoint-v1.npz");

  private static final String MANIFEST = "weft/manifest.json";

  enum Reordered {
    LIQUID,
    SOLID,
    GAS
  }

  enum Grown {
    SOLID,
    LIQUID,
    GAS,
    PLASMA
  }

  @TempDir Path folder;
  @AutoClose final Device host = Device.open("jvm:memory=8m");

  /** Every kind of node, packing and element. */
  static Map<String, Field<?>> sample(Device device) {
    device.seed(new RandomState(-5, 12));
    Field<Phase> phase = device.field(Phase.class);
    Field<Particle> particles = device.field(Particle.class, 2);
    Node blocks = device.root().pointer(IJ, 4, 2);
    Field<Float> heat = blocks.dense(IJ, 2).place(Float.class).withOrigin(-4, 0);
    Field<Integer> bins = blocks.dynamic(K, 100).place(Quant.signed(9));
    Node cells = device.root().hash(I, 1 << 20).bitmasked(I, 4);
    Field<Vec2> exact = cells.place(Quant.fixed(32, 0.1f).each(Vec2.class));
    Field<Vec3> shared = cells.place(Quant.sharedExponent(Vec3.class, 5, 9));
    Field<Float> half = cells.place(Quant.half());
    Field<Integer> bit = cells.place(Quant.unsigned(1));
    phase.set(Phase.GAS);
    particles.copyFrom(List.of(Particle.number(1), Particle.number(2)));
    heat.set(-3, 2, 1.5f);
    heat.set(3, 1, 2.5f);
    bins.append(3, 0, -7);
    bins.append(3, 0, 0);
    blocks.activate(1, 1);
    exact.steps(1).set(4_000_001, 0x7654_3211);
    shared.set(2, new Vec3(1, -2, 0.25f));
    half.set(2, 0.1f);
    bit.set(3, 1);
    cells.parent().activate(77);
    return Map.of(
        "phase",
        phase,
        "particles",
        particles,
        "heat",
        heat,
        "bins",
        bins,
        "exact",
        exact,
        "shared",
        shared,
        "half",
        half,
        "bit",
        bit);
  }

  @OnEveryDevice
  void version1StillLoads(Device device) throws IOException {
    Checkpoint loaded = Checkpoint.load(device, VERSION_1, Particle.class, Phase.class);
    Map<String, Field<?>> expected = sample(host);
    assertThat(loaded.fields().keySet()).isEqualTo(expected.keySet());
    expected.forEach(
        (name, field) ->
            assertThat(stateOf(loaded.fields().get(name))).as(name).isEqualTo(stateOf(field)));
    assertThat(loaded.field("exact", Vec2.class).steps(1).get(4_000_001)).isEqualTo(0x7654_3211);
    assertThat(device.randomState()).isEqualTo(new RandomState(-5, 12));
  }

  @Test
  void numpyFindsWhatTheManualSays() throws Exception {
    Checkpoint.save(folder.resolve("state.npz"), sample(host));
    String script =
        """
        import json
        file = np.load("state.npz")
        manifest = json.loads(file["weft/manifest.json"])
        print(manifest["version"], manifest["random"])
        print(manifest["fields"]["heat"], manifest["nodes"][0])
        print(file["phase"], manifest["fields"]["phase"]["enums"])
        print(file["particles"]["position"].tolist())
        print(file["weft/active/0"].tolist(), file["heat"].tolist())
        print(file["weft/active/1"].tolist(), file["bins"].tolist())
        print(file["weft/steps/exact/1"].tolist(), manifest["fields"]["exact"]["packing"])
        """;
    assertThat(Programs.python(folder, script))
        .containsExactly(
            "1 {'seed': -5, 'launches': 12}",
            "{'type': 'Float', 'node': 4, 'origin': [-4, 0], 'enums': {}} "
                + "{'parent': -1, 'kind': 'pointer', 'axes': [0, 1], 'sizes': [4, 2]}",
            "2 {'': ['SOLID', 'LIQUID', 'GAS']}",
            "[[1.0, 1.5, -1.0], [2.0, 2.5, -2.0]]",
            "[[0, 1], [1, 1], [3, 0]] "
                + "[[[0.0, 0.0], [1.5, 0.0]], [[0.0, 0.0], [0.0, 0.0]], [[0.0, 0.0], [0.0, 2.5]]]",
            "[[3, 0, 2]] [-7, 0]",
            "[[0], [0], [1985229329]] ['fixed', 32, 0.10000000149011612]");
  }

  private static void assertDiffers(String name, Field<?> field, String message) {
    assertThatThrownBy(() -> Checkpoint.restore(VERSION_1, Map.of(name, field)))
        .isInstanceOf(FileFormatException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aFieldThatCannotHoldTheStateIsRefused() throws IOException {
    Field<Float> dense = host.field(Float.class, 8, 4);
    assertDiffers("cold", dense, "it has no field 'cold', only '[bins, bit,");
    assertDiffers("heat", dense, "the origin of 'heat' differs: the file has (-4, 0), and");
    assertDiffers(
        "heat",
        dense.withOrigin(-4, 0),
        "the file has sparse blocks of (2, 2) on axes (0, 1), and the field has no sparse nodes");
    assertDiffers("particles", dense, "the file has (2,), and the field has (8, 4)");
    assertDiffers("particles", host.field(Float.class, 2), "holds records");
    assertDiffers("phase", host.root().place(Quant.signed(3)), "the packing of 'phase' differs");
    assertDiffers("phase", host.field(Reordered.class), "but now has [LIQUID, SOLID, GAS]");
    assertThatThrownBy(() -> Checkpoint.load(host, VERSION_1, Phase.class))
        .hasMessageEndingWith("a field of 'Particle': pass that class to Checkpoint.load");

    Field<Grown> grown = host.field(Grown.class);
    Field<Float> hashed = host.root().hash(IJ, 4, 2).dense(IJ, 2).place(Float.class);
    Checkpoint.restore(VERSION_1, Map.of("phase", grown, "heat", hashed.withOrigin(-4, 0)));
    assertThat(grown.get()).isEqualTo(Grown.GAS);
    assertThat(hashed.get(1, 2)).isEqualTo(1.5f);
  }

  @Test
  void fieldsThatWereSavedApartCannotShareActivity() throws IOException {
    Path path = folder.resolve("apart.npz");
    Field<Float> a = host.root().pointer(I, 4).place(Float.class);
    Field<Float> b = host.root().pointer(I, 4).place(Float.class);
    Checkpoint.save(path, Map.of("a", a, "b", b));
    Node both = host.root().pointer(I, 4);
    var together = Map.of("a", both.place(Float.class), "b", both.place(Float.class));
    assertThatThrownBy(() -> Checkpoint.restore(path, together))
        .hasMessageContaining("'b' shares a sparse node with another field");
  }

  @Test
  void badArgumentsAreNamed() {
    Path path = folder.resolve("never.npz");
    Field<Float> field = host.field(Float.class);
    assertThatThrownBy(() -> Checkpoint.save(path, Map.of())).hasMessageContaining("at least one");
    assertThatThrownBy(() -> Checkpoint.save(path, Map.of("../a", field)))
        .hasMessageContaining("'../a' cannot name a field");
    try (Device other = Device.open("jvm")) {
      assertThatThrownBy(
              () -> Checkpoint.save(path, Map.of("a", field, "b", other.field(Float.class))))
          .hasMessageContaining("on one device");
    }
    assertThat(path).doesNotExist();
  }

  /** Replaces text in one member of the sample, or removes the member. */
  private void assertEditRefused(String member, String old, String edited, String cause)
      throws IOException {
    Path path = folder.resolve("edited.npz");
    Files.copy(VERSION_1, path, StandardCopyOption.REPLACE_EXISTING);
    try (FileSystem zip = FileSystems.newFileSystem(path)) {
      String text = Files.readString(zip.getPath(member), ISO_8859_1);
      Files.delete(zip.getPath(member));
      if (old != null) {
        Files.writeString(zip.getPath(member), text.replace(old, edited), ISO_8859_1);
      }
    }
    assertThatThrownBy(() -> Checkpoint.load(host, path, Particle.class, Phase.class))
        .isInstanceOf(FileFormatException.class)
        .hasMessageContaining(cause);
    assertThat(host.stats().bytesInUse()).isZero();
    assertThat(host.randomState()).isEqualTo(new RandomState(0, 0));
  }

  @Test
  void anArchiveThatContradictsItselfIsRefused() throws IOException {
    assertEditRefused(MANIFEST, null, null, "it is not a checkpoint");
    assertEditRefused("heat.npy", null, null, "array 'heat': there is no such array");
    assertEditRefused(MANIFEST, "\"version\": 1", "\"version\": 3", "it has version 3");
    assertEditRefused(MANIFEST, "\"sizes\": [2]", "\"sizes\": [2000000000]", "needs (2000000000,)");
    assertEditRefused(MANIFEST, "[4, 2]", "[4, -2]", "A size must be positive");
    assertEditRefused(MANIFEST, "[4, 2]", "[3, 2]", "row 2 is outside the shape (3, 2)");
    assertEditRefused(MANIFEST, "[100]", "[1]", "row 0 is outside the shape (4, 2, 1)");
    assertEditRefused(MANIFEST, "\"node\": 4", "\"node\": 40", "node 40, which is not declared");
    assertEditRefused(MANIFEST, "\"hash\"", "\"tree\"", "a node's kind cannot be 'tree'");
    assertEditRefused(MANIFEST, "\"signed\", 9", "\"signed\", 99", "Integer cannot be packed as");
    assertEditRefused("weft/active/0.npy", "\3\0\0\0", "\0\0\0\0", "row 2 is out of order");
  }

  @Test
  void damageAnywhereIsRefusedAndChangesNothing() throws IOException {
    byte[] whole = Files.readAllBytes(VERSION_1);
    Path path = folder.resolve("damaged.npz");
    Map<String, Field<?>> fields = sample(host);
    List<?> saved = fields.values().stream().map(Samples::stateOf).toList();
    var random = new Random(8);
    int refused = 0;
    for (int trial = 0; trial < 300; trial++) {
      fields.get("heat").parent().activate(0, 0);
      List<?> before = fields.values().stream().map(Samples::stateOf).toList();
      byte[] damaged = whole.clone();
      int at = random.nextInt(whole.length);
      damaged[at] = (byte) (damaged[at] ^ (1 << random.nextInt(8)));
      Files.write(path, trial % 10 == 0 ? Arrays.copyOf(whole, at) : damaged);
      List<?> expected = saved;
      try {
        Checkpoint.restore(path, fields);
      } catch (FileFormatException e) {
        expected = before;
        refused++;
      }
      assertThat(fields.values().stream().map(Samples::stateOf).toList()).isEqualTo(expected);
    }
    // The rest hit bytes that mean nothing, such as a member's time.
    assertThat(refused).isGreaterThan(150);
  }
}
