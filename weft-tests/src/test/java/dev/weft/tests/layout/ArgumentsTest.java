package dev.weft.tests.layout;

import static dev.weft.Axes.I;
import static dev.weft.Axes.IJ;
import static dev.weft.Axes.J;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.math.IVec2;
import dev.weft.math.Index;
import dev.weft.math.Vec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.util.List;
import java.util.stream.IntStream;

class ArgumentsTest {
  record Particle(Vec2 at, float mass) {}

  record Grid(Node blocks, Field<Float> mass, Field<Particle> bins) {
    static Grid of(Device device, int size, int origin) {
      Node blocks = device.root().pointer(I, size).withOrigin(origin);
      return new Grid(
          blocks,
          blocks.dense(I, 4).place(Float.class),
          blocks.dynamic(J, 50).place(Particle.class));
    }

    void insert(Particle particle) {
      Index cell = Index.of((int) particle.at().x());
      mass.add(cell, particle.mass());
      bins.append(mass.rescale(cell, blocks), particle);
    }
  }

  static final class Simulation {
    Grid grid;

    void scatter(int count) {
      grid.blocks().device().forEach(count, i -> grid.insert(new Particle(new Vec2(i % 8, 0), 2)));
    }
  }

  private static void square(Field<Integer> x) {
    x.forEach((i, j) -> x.set(i, j, x.get(i, j) * x.get(i, j)));
  }

  @OnEveryDevice
  void oneCompilationServesEveryTreeOfALayout(Device device, DeviceName name) {
    Simulation simulation = new Simulation();
    for (int size = 3; size < 7; size++) {
      simulation.grid = Grid.of(device, size, 2 - size);
      simulation.scatter(8 * size);
      assertThat(simulation.grid.mass().activeValues()).hasSize(8).containsOnly(2f * size);
      assertThat(simulation.grid.bins().length(1)).isEqualTo(4 * size);
    }
    assertThat(device.stats().compilations()).isEqualTo(name.isCompiled() ? 1 : 0);
    assertThat(device.stats().launches()).isEqualTo(4);
  }

  @OnEveryDevice
  void aKernelRunsUnchangedOnAnyLayout(Device device, DeviceName name) {
    Node root = device.root();
    List<Field<Integer>> layouts =
        List.of(
            device.field(Integer.class, 12, 10),
            root.dense(J, 10).dense(I, 12).place(Integer.class),
            root.dense(IJ, 3, 2).dense(IJ, 4, 5).place(Quant.unsigned(15)),
            root.hash(I, 4).pointer(J, 5).bitmasked(IJ, 3, 2).place(Integer.class),
            root.pointer(I, 12).dynamic(J, 10).place(Integer.class));
    for (Field<Integer> x : layouts) {
      x.copyFrom(IntStream.range(0, 120).toArray());
      square(x);
      assertThat(x.toInts()).isEqualTo(IntStream.range(0, 120).map(n -> n * n).toArray());
    }
    square(device.field(Integer.class, 7, 300).withOrigin(5, -5));
    assertThat(device.stats().compilations()).isEqualTo(name.isCompiled() ? layouts.size() : 0);
  }

  private static void bump(Field<Integer> a, Field<Integer> b) {
    a.forEach(
        i -> {
          a.set(i, 1);
          b.add(i, 10);
          a.set(i, a.get(i) * 2);
        });
  }

  @OnEveryDevice
  void twoArgumentsMayBeOneFieldOrViewsOfIt(Device device) {
    Field<Integer> x = device.field(Integer.class, 40);
    bump(x, device.field(Integer.class, 40));
    assertThat(x.toInts()).containsOnly(2);
    bump(x, x);
    assertThat(x.toInts()).containsOnly(22);
    Field<IVec2> pairs = device.field(IVec2.class, 40);
    bump(pairs.member(IVec2::x), pairs.member(IVec2::y));
    assertThat(pairs.toList()).containsOnly(new IVec2(2, 10));
    bump(pairs.member(IVec2::y), pairs.withOrigin(0).member(IVec2::y));
    assertThat(pairs.toList()).containsOnly(new IVec2(2, 22));
  }

  @OnEveryDevice
  void anIterationChoosesAmongFieldsOfOneLayout(Device device) {
    Field<Integer> even = device.root().pointer(I, 10).dense(I, 4).place(Integer.class);
    Field<Integer> odd = device.root().pointer(I, 20).dense(I, 4).place(Integer.class);
    Field<Integer> moved = odd.withOrigin(-40);
    device.forEach(40, i -> (i % 2 == 0 ? even : moved).set(i, i));
    assertThat(even.toInts()).startsWith(0, 0, 2, 0);
    assertThat(odd.activeValues()).hasSize(40).startsWith(0, 1, 0, 3);
    assertThat(odd.get(79)).isEqualTo(39);
  }

  @OnEveryDevice
  void aKernelWalksAListOfFields(Device device) {
    List<Field<Integer>> levels =
        List.of(device.field(Integer.class, 8), device.root().hash(I, 8).place(Integer.class));
    device.forEach(
        8,
        i -> {
          for (Field<Integer> level : levels) {
            level.add(i / 2, 1);
          }
        });
    assertThat(levels)
        .allSatisfy(x -> assertThat(x.toInts()).containsExactly(2, 2, 2, 2, 0, 0, 0, 0));
  }
}
