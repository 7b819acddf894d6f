package dev.weft.tests.io;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.J;
import static dev.weft.Axes.K;
import static dev.weft.math.Maths.randomFloat;
import static dev.weft.math.Maths.randomInt;
import static dev.weft.tests.io.Samples.stateOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.io.Checkpoint;
import dev.weft.math.Index;
import dev.weft.math.Vec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointTest {
  @TempDir Path folder;

  /** A random walk whose every step depends on activity, lists, packed sums and random numbers. */
  record Walk(
      Field<Integer> step, Field<Vec2> x, Node blocks, Field<Float> trail, Field<Integer> log) {
    static Walk on(Device device) {
      Node blocks = device.root().hash(IJ, 64).withOrigin(-32, -32);
      return new Walk(
          device.field(Integer.class),
          device.field(Vec2.class, 50),
          blocks,
          blocks.bitmasked(IJ, 4).place(Quant.fixed(32, 64)),
          device.root().pointer(I, 50).dynamic(J, 100).place(Integer.class));
    }

    Map<String, Field<?>> state() {
      return Map.of("step", step, "x", x, "trail", trail, "log", log);
    }

    void runUntil(int end) {
      for (; step.get() < end; step.add(1)) {
        x.forEach(
            p -> {
              Vec2 at = x.get(p);
              float pace = trail.isActive(at.floorToInt()) ? 4 : 1;
              x.set(p, at.add(new Vec2(randomFloat(), randomFloat()).sub(0.5f).mul(pace)));
              if (randomInt(3) == 0) {
                log.append(p, log.length(p) + step.get());
              }
            });
        x.forEach(p -> trail.add(x.get(p).floorToInt(), 1 + 0x1p-23f));
        blocks.deactivate(step.get() % 3 - 1, 0);
      }
    }

    public static void main(String[] arguments) throws IOException {
      try (Device device = Device.open(arguments[0])) {
        Walk walk = on(device);
        Checkpoint.restore(Path.of(arguments[1]), walk.state());
        walk.runUntil(20);
        Checkpoint.save(Path.of(arguments[1]), walk.state());
      }
    }
  }

  @OnEveryDevice
  void aRunResumedInANewProcessEndsAsTheUnbrokenOneDoes(DeviceName name) throws Exception {
    Path resumed = folder.resolve("resumed.npz");
    try (Device device = Device.open("jvm")) {
      device.seed(7);
      Walk first = Walk.on(device);
      first.runUntil(10);
      Checkpoint.save(resumed, first.state());
    }
    Programs.finish(Programs.java(Walk.class, name.text(), resumed));

    try (Device device = Device.open("jvm");
        Device other = Device.open("jvm")) {
      device.seed(7);
      Walk unbroken = Walk.on(device);
      unbroken.runUntil(20);
      Checkpoint ended = Checkpoint.load(other, resumed);
      unbroken
          .state()
          .forEach(
              (key, field) ->
                  assertThat(stateOf(ended.fields().get(key))).isEqualTo(stateOf(field)));
      assertThat(ended.field("trail", Float.class).steps(0).activeValues())
          .isEqualTo(unbroken.trail.steps(0).activeValues())
          .as("some sums have more digits than a float")
          .anyMatch(steps -> (int) (float) steps != steps);
      assertThat(other.randomState()).isEqualTo(device.randomState());
      Checkpoint.save(folder.resolve("unbroken.npz"), unbroken.state());
      assertThat(Files.mismatch(resumed, folder.resolve("unbroken.npz"))).isEqualTo(-1);
    }
  }

  /** A tree of any kinds of node, with a field in each, and maybe a list at a leaf. */
  private record Tree(Map<String, Field<Integer>> fields, List<Node> nodes) {
    static Tree random(Device device, long seed) {
      var random = new Random(seed);
      var tree = new Tree(new TreeMap<>(), new ArrayList<>());
      for (int n = 0; n < 4; n++) {
        Node parent = n == 0 ? device.root() : tree.nodes.get(random.nextInt(n));
        Axes axes = Axes.of(IntStream.range(0, 3).filter(_ -> random.nextInt(5) < 2).toArray());
        int[] sizes = random.ints(axes.count(), 1, 4).toArray();
        Node node =
            switch (random.nextInt(n == 3 ? 7 : 4)) {
              case 0 -> parent.dense(axes, sizes);
              case 1 -> parent.bitmasked(axes, sizes);
              case 2 -> parent.pointer(axes, sizes);
              case 3 -> parent.hash(axes, sizes);
              default -> parent.dynamic(Axes.L, 40);
            };
        Field<Integer> field =
            random.nextBoolean() ? node.place(Integer.class) : node.place(Quant.signed(5));
        tree.nodes.add(node);
        tree.fields.put("f" + n, field.withOrigin(random.ints(node.rank(), -3, 3).toArray()));
      }
      return tree;
    }

    Tree stir(long seed) {
      var random = new Random(seed);
      for (int n = 0; n < 12; n++) {
        int which = random.nextInt(nodes.size());
        Node node = nodes.get(which);
        Index at = Index.of(IntStream.of(node.shape()).map(random::nextInt).toArray());
        boolean droppable = node.kind() != Node.Kind.DENSE && node.kind() != Node.Kind.DYNAMIC;
        if (droppable && random.nextInt(3) == 0) {
          node.deactivate(at);
        } else {
          fields.get("f" + which).withOrigin(new int[node.rank()]).set(at, random.nextInt(3));
        }
      }
      return this;
    }
  }

  private static List<List<Object>> states(Map<String, ? extends Field<?>> fields) {
    return fields.values().stream().map(Samples::stateOf).toList();
  }

  @OnEveryDevice
  void randomTreesComeBackAsTheyWere(Device device, DeviceName name) throws IOException {
    Path path = folder.resolve("tree.npz");
    // Each layout needs kernels of its own, so a compiled device gets few.
    for (int seed = 0; seed < (name.isCompiled() ? 2 : 150); seed++) {
      Tree saved = Tree.random(device, seed).stir(seed);
      Checkpoint.save(path, saved.fields);
      Tree used = Tree.random(device, seed).stir(seed + 1000);
      Checkpoint.restore(path, used.fields);
      assertThat(states(used.fields)).as("seed %d", seed).isEqualTo(states(saved.fields));
      try (Checkpoint made = Checkpoint.load(device, path)) {
        assertThat(states(made.fields())).as("seed %d", seed).isEqualTo(states(saved.fields));
      }
    }
  }

  @OnCompiledDevices
  void manyCellsOfAVastFieldGoInPartsAndIntoAnotherLayout(Device device) throws IOException {
    int count = 100_000;
    Field<Long> saved = device.root().hash(IJ, 1 << 29).dense(IJ, 2).place(Long.class);
    Field<Long> back = device.root().hash(IJ, 1 << 29).dense(J, 2).dense(I, 2).place(Long.class);
    device.forEach(count, n -> saved.set(randomInt(1 << 30), randomInt(1 << 30), n + 1L));
    back.set(5, 5, 5L);
    Checkpoint.save(folder.resolve("vast.npz"), Map.of("f", saved));
    Checkpoint.restore(folder.resolve("vast.npz"), Map.of("f", back));
    assertThat(back.activeCount()).isEqualTo(saved.activeCount()).isEqualTo(4L * count);
    assertThat(saved.sumByIndex(at -> saved.get(at).equals(back.get(at)) ? 0 : 1)).isZero();
  }

  @OnEveryDevice
  void aFieldThatIsLeftOutKeepsTheCellsThatStayActive(Device device) throws IOException {
    Node blocks = device.root().pointer(IJ, 4);
    Field<Integer> saved = blocks.dynamic(K, 8).place(Integer.class);
    Field<Float> other = blocks.place(Float.class);
    saved.append(1, 1, 10);
    other.set(1, 1, 2f);
    Checkpoint.save(folder.resolve("part.npz"), Map.of("saved", saved));
    saved.append(1, 1, 11);
    other.set(3, 3, 0f);
    Checkpoint.restore(folder.resolve("part.npz"), Map.of("saved", saved));
    assertThat(saved.activeValues()).containsExactly(10);
    assertThat(other.activeValues()).containsExactly(2f);
  }

  @OnEveryDevice
  void aRestoreThatWouldEraseAnotherFieldIsRefused(Device device) throws IOException {
    Path path = folder.resolve("part.npz");
    Node list = device.root().dynamic(I, 100);
    Field<Vec2> points = list.place(Vec2.class).named("points");
    Field<Integer> ids = list.place(Integer.class).named("ids");
    Map<String, Field<?>> state = Map.of("x", points.member(Vec2::x));
    points.append(new Vec2(1, 2));
    Checkpoint.save(path, state);
    points.set(0, new Vec2(3, 4));
    points.set(40, new Vec2(5, 6));
    ids.set(0, 7);
    assertThatThrownBy(() -> Checkpoint.restore(path, state))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("points.y of shape (100) is not being restored");
    points.set(40, new Vec2(5, 0));
    ids.set(20, 8);
    assertThatThrownBy(() -> Checkpoint.restore(path, state)).hasMessageStartingWith("ids");
    assertThat(points.get(0)).isEqualTo(new Vec2(3, 4));
    ids.set(20, 0);
    Checkpoint.restore(path, state);
    assertThat(points.activeValues()).containsExactly(new Vec2(1, 4));
    assertThat(ids.activeValues()).containsExactly(7);
  }

  @Test
  void inRandomTreesARestoreSparesOtherFieldsOrIsRefused() throws IOException {
    Path path = folder.resolve("tree.npz");
    int refused = 0;
    try (Device device = Device.open("jvm")) {
      for (int seed = 0; seed < 200; seed++) {
        String name = "f" + seed % 4;
        Tree saved = Tree.random(device, seed).stir(seed);
        Checkpoint.save(path, Map.of(name, saved.fields.get(name)));
        Tree used = Tree.random(device, seed).stir(seed + 1000);
        List<List<Object>> before = states(used.fields);
        Field<Integer> target = used.fields.remove(name);
        List<Integer> others =
            used.fields.values().stream().flatMap(f -> f.toList().stream()).toList();
        try {
          Checkpoint.restore(path, Map.of(name, target));
          assertThat(stateOf(target))
              .as("seed %d", seed)
              .isEqualTo(stateOf(saved.fields.get(name)));
          assertThat(used.fields.values().stream().flatMap(f -> f.toList().stream()))
              .as("seed %d", seed)
              .isEqualTo(others);
        } catch (IllegalArgumentException e) {
          refused++;
          used.fields.put(name, target);
          assertThat(states(used.fields)).as("seed %d", seed).isEqualTo(before);
        }
      }
    }
    assertThat(refused).isBetween(10, 190);
  }

  @Test
  void aDeviceWithTooLittleMemoryKeepsItsState() throws IOException {
    try (Device roomy = Device.open("cpu");
        Device small = Device.open("cpu:memory=1m")) {
      Field<Float> saved = roomy.root().pointer(I, 512).dense(I, 1024).place(Float.class);
      roomy.forEach(511, n -> saved.set(1024 * (n + 1), 1f));
      Checkpoint.save(folder.resolve("large.npz"), Map.of("f", saved));
      Field<Float> target = small.root().pointer(I, 512).dense(I, 1024).place(Float.class);
      target.set(0, 7f);
      assertThatThrownBy(() -> Checkpoint.restore(folder.resolve("large.npz"), Map.of("f", target)))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("memory");
      assertThat(target.activeCount()).isEqualTo(1024);
      assertThat(target.get(0)).isEqualTo(7f);
    }
  }

  @Test
  void closingALoadedCheckpointFreesItsFields() throws IOException {
    try (Device device = Device.open("jvm");
        Device other = Device.open("jvm")) {
      Walk walk = Walk.on(device);
      walk.runUntil(2);
      Checkpoint.save(folder.resolve("walk.npz"), walk.state());
      Checkpoint loaded = Checkpoint.load(other, folder.resolve("walk.npz"));
      assertThat(other.stats().bytesInUse()).isPositive();
      loaded.close();
      assertThat(other.stats().bytesInUse()).isZero();
    }
  }
}
