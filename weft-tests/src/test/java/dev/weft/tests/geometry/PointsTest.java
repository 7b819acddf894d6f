package dev.weft.tests.geometry;

import static dev.weft.Axes.I;
import static dev.weft.math.Maths.vec2;
import static dev.weft.math.Maths.vec3;
import static dev.weft.tests.geometry.Shapes.cloud;
import static dev.weft.tests.geometry.Shapes.field;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.geometry.NearestPoints;
import dev.weft.geometry.Neighbours;
import dev.weft.math.DVec3;
import dev.weft.math.Vec2;
import dev.weft.math.Vec3;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnEveryDevice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@link Neighbours} and {@link NearestPoints} against a search of all pairs. */
class PointsTest {
  @AutoClose static final SharedDevices DEVICES = new SharedDevices();

  private static final int K = 5;
  private static final float RADIUS = 0.25f;

  /** The sum of squares of the indices tells one set of points from another. */
  record Seen(int count, long squares, Vec3 offsets) {
    static final Seen NONE = new Seen(0, 0, Vec3.ZERO);

    Seen plus(int index, Vec3 offset) {
      return new Seen(count + 1, squares + (long) index * index, offsets.add(offset));
    }
  }

  @AutoClose final Device host = Device.open("jvm");

  /** On a lattice of 1/64, where floats are exact and many pairs are just a radius apart. */
  private static List<Vec3> lattice(long seed, int count, float reach) {
    return cloud(seed, count, reach).stream().map(p -> p.mul(64).floor().div(64)).toList();
  }

  private static List<List<Vec3>> awkwardClouds() {
    List<Vec3> mixed = new ArrayList<>(lattice(1, 300, 0.6f));
    mixed.addAll(Collections.nCopies(20, mixed.getFirst()));
    mixed.addAll(List.of(vec3(Float.NaN, 0, 0), vec3(0, Float.POSITIVE_INFINITY, 0)));
    mixed.addAll(List.of(vec3(0x1p40f, 0, 0), vec3(0x1p40f, RADIUS, 0), vec3(-0x1p40f)));
    lattice(2, 60, 0.3f).forEach(p -> mixed.add(p.add(vec3(4096, -65_536, 1024))));
    Collections.shuffle(mixed, new Random(3));
    return List.of(
        mixed,
        List.of(),
        List.of(Vec3.ONE),
        Collections.nCopies(9, Vec3.ZERO),
        List.of(vec3(Float.NaN), vec3(Float.NaN)));
  }

  private static Vec3 offset(Vec3 from, Vec3 to, Vec3 period) {
    DVec3 offset = to.toDouble().sub(from.toDouble());
    for (int axis = 0; axis < 3; axis++) {
      if (period.get(axis) > 0) {
        offset = offset.with(axis, Math.IEEEremainder(offset.get(axis), period.get(axis)));
      }
    }
    return offset.toFloat();
  }

  private static Seen seenByAllPairs(List<Vec3> points, Vec3 place, Vec3 period) {
    Seen seen = Seen.NONE;
    for (int j = 0; j < points.size(); j++) {
      Vec3 offset = offset(place, points.get(j), period);
      seen = offset.lengthSquared() <= RADIUS * RADIUS ? seen.plus(j, offset) : seen;
    }
    return seen;
  }

  private static <V> Vec3 lift(V point) {
    return point instanceof Vec2 flat ? vec3(flat.x(), flat.y(), 0) : (Vec3) point;
  }

  /** A period of zeros asks for the unbounded kind. */
  private static <V> void check(Field<V> x, V period) {
    List<Vec3> points = x.toList().stream().map(PointsTest::lift).toList();
    Vec3 sides = lift(period);
    boolean repeats = !sides.equals(Vec3.ZERO);
    Field<Seen> seen = x.device().field(Seen.class, points.size());
    Field<Seen> alone = x.device().field(Seen.class, points.size());
    Neighbours.Folder<V, Seen> noting = (total, j, offset) -> total.plus(j, lift(offset));
    try (var near = repeats ? Neighbours.periodic(x, RADIUS, period) : Neighbours.of(x, RADIUS)) {
      near.forEach((i, around) -> seen.set(i, around.fold(Seen.NONE, noting)));
      x.forEach(i -> alone.set(i, near.around(x.get(i)).fold(Seen.NONE, noting)));
    }
    assertThat(points.stream().map(p -> seenByAllPairs(points, p, sides)).toList())
        .isEqualTo(seen.toList())
        .isEqualTo(alone.toList());

    Field<Integer> found = x.device().field(Integer.class, points.size(), K);
    Field<Float> squares = x.device().field(Float.class, points.size(), K);
    squares.fill(-1f);
    try (var tree = repeats ? NearestPoints.periodic(x, period) : NearestPoints.of(x)) {
      tree.forEach(
          i ->
              tree.nearest(
                  x.get(i),
                  K,
                  (rank, j, d) -> {
                    found.set(i, rank, j);
                    squares.set(i, rank, lift(d).lengthSquared());
                  }));
    }
    checkNearest(points, sides, found.toInts(), squares.toFloats());
  }

  private static void checkNearest(List<Vec3> points, Vec3 period, int[] found, float[] squares) {
    for (int i = 0; i < points.size(); i++) {
      Vec3 place = points.get(i);
      List<Float> all = points.stream().map(p -> offset(place, p, period).lengthSquared()).toList();
      List<Float> least = all.stream().filter(Float::isFinite).sorted().limit(K).toList();
      List<Integer> cells = IntStream.range(K * i, K * (i + 1)).boxed().toList();
      List<Integer> used = cells.stream().filter(at -> squares[at] >= 0).toList();
      assertThat(used.stream().map(at -> squares[at]).toList()).isEqualTo(least);
      assertThat(used.stream().map(at -> all.get(found[at])).toList()).isEqualTo(least);
      assertThat(used.stream().map(at -> found[at])).doesNotHaveDuplicates();
    }
  }

  private static Field<Vec2> flat(Device device, List<Vec3> points) {
    return field(device, Vec2.class, points.stream().map(Vec3::xy).toList());
  }

  @OnEveryDevice
  void unboundedSpaceWithAwkwardPoints(DeviceName name) {
    Device device = DEVICES.get(name);
    awkwardClouds().forEach(points -> check(field(device, Vec3.class, points), Vec3.ZERO));
  }

  @OnEveryDevice
  void aPeriodicPlaneWithAwkwardPoints(DeviceName name) {
    Device device = DEVICES.get(name);
    awkwardClouds().forEach(points -> check(flat(device, points), vec2(0.625f, 1.125f)));
  }

  @Test
  void randomPeriodsAndSizes() {
    var random = new Random(4);
    for (int round = 0; round < 40; round++) {
      List<Vec3> points = lattice(round, random.nextInt(150), 0.2f + 2 * random.nextFloat());
      Vec3 period = Vec3.ZERO;
      for (int axis = 0; axis < 3 && round % 4 != 0; axis++) {
        period = period.with(axis, random.nextInt(4) == 0 ? 0 : random.nextInt(33, 200) / 64f);
      }
      check(field(host, Vec3.class, points), period);
      check(flat(host, points), period.xy());
    }
  }

  @OnEveryDevice
  void periodicOffsetsAreRoundedOnceWhereverThePointsLie(DeviceName name) {
    Device device = DEVICES.get(name);
    Vec3 period = vec3(1000.1f, 77.7f, 3.3f);
    List<Vec3> points = new ArrayList<>();
    for (float periods : new float[] {0, 1, -1, 0.5f, -0.5f, 7, -2.5f}) {
      cloud(points.size(), 12, 0.1f).forEach(p -> points.add(p.add(period.mul(periods))));
    }
    Field<Vec3> x = field(device, Vec3.class, points);
    Field<Vec3> within = device.field(Vec3.class, points.size(), points.size());
    Field<Vec3> nearest = device.field(Vec3.class, points.size(), points.size());
    try (var near = Neighbours.periodic(x, RADIUS, period);
        var tree = NearestPoints.periodic(x, period)) {
      near.forEach((i, around) -> around.forEach((j, offset) -> within.set(i, j, offset)));
      tree.forEach(i -> tree.nearest(x.get(i), K, (_, j, offset) -> nearest.set(i, j, offset)));
    }
    List<Vec3> expectedWithin = new ArrayList<>();
    List<Vec3> expectedNearest = new ArrayList<>();
    for (Vec3 place : points) {
      List<Vec3> all = points.stream().map(p -> offset(place, p, period)).toList();
      float last = all.stream().map(Vec3::lengthSquared).sorted().toList().get(K - 1);
      for (Vec3 offset : all) {
        expectedWithin.add(offset.lengthSquared() <= RADIUS * RADIUS ? offset : Vec3.ZERO);
        expectedNearest.add(offset.lengthSquared() <= last ? offset : Vec3.ZERO);
      }
    }
    assertThat(within.toList()).isEqualTo(expectedWithin);
    assertThat(nearest.toList()).isEqualTo(expectedNearest);
  }

  @Test
  void aLongLineWrapsRoundTheTable() {
    // The cells outnumber the buckets, so rows meet the table's end and share buckets.
    List<Vec3> line =
        IntStream.range(0, 700).mapToObj(n -> vec3(n * 0.5f - n % 2 * RADIUS, 0, 0)).toList();
    check(field(host, Vec3.class, line), Vec3.ZERO);
  }

  @Test
  void pairsAtTheRadiusAreFoundWhereverRoundingPutsTheirCells() {
    var random = new Random(5);
    for (int round = 0; round < 30; round++) {
      float radius = random.nextFloat(0.01f, 3);
      List<Vec2> points = new ArrayList<>();
      for (int power = 0; power < 22; power++) {
        float edge = radius * (1 << power);
        Stream.of(Math.nextDown(edge), edge, Math.nextUp(edge))
            .forEach(at -> points.addAll(List.of(vec2(at, 0), vec2(at + radius, 0))));
      }
      Neighbours<Vec2> near = Neighbours.of(field(host, Vec2.class, points), radius);
      for (Vec2 p : points) {
        assertThat(near.around(p).count())
            .isEqualTo(
                points.stream().filter(q -> q.distanceSquared(p) <= radius * radius).count());
      }
    }
  }

  @OnEveryDevice
  void aListIsReadAgainAtEachRebuild(DeviceName name) {
    Device device = DEVICES.get(name);
    Field<Vec3> x = device.root().dynamic(I, 1 << 20).place(Vec3.class);
    Field<Vec3> places = field(device, Vec3.class, lattice(6, 50, 1));
    Field<Integer> counts = device.field(Integer.class, 50);
    Neighbours<Vec3> near = Neighbours.of(x, RADIUS);
    for (int length : new int[] {5000, 40, 0, 1500}) {
      List<Vec3> points = lattice(length, length, 1);
      Field<Vec3> source = field(device, Vec3.class, points);
      x.clearList();
      source.forEach(i -> x.set(i, source.get(i)));
      near.rebuild();
      x.clearList();
      counts.forEach(i -> counts.set(i, near.around(places.get(i)).count()));
      assertThat(counts.toList())
          .isEqualTo(
              places.toList().stream()
                  .map(p -> seenByAllPairs(points, p, Vec3.ZERO).count)
                  .toList());
    }
  }

  @Test
  void viewsKeepTheirIndicesAndInactiveCellsAreLeftOut() {
    record Particle(float mass, Vec2 place) {}
    Field<Particle> all = host.root().bitmasked(I, 10).place(Particle.class).withOrigin(-5);
    all.set(-4, new Particle(1, vec2(0.1f, 0)));
    all.set(3, new Particle(1, vec2(0, 0.2f)));
    Field<Vec2> x = all.member(Particle::place);
    List<String> log = new ArrayList<>();
    Neighbours<Vec2> near = Neighbours.of(x, 1);
    near.forEach((i, _) -> log.add("each " + i));
    near.around(Vec2.ZERO).forEach((j, offset) -> log.add("within " + j + " " + offset));
    NearestPoints.of(x).nearest(Vec2.ZERO, 4, (rank, j, _) -> log.add(rank + " is " + j));
    assertThat(log)
        .containsExactly(
            "each -4",
            "each 3",
            "within -4 (0.1, 0.0)",
            "within 3 (0.0, 0.2)",
            "0 is -4",
            "1 is 3");
  }

  @Test
  void floatSumsHaveTheSameBitsForAnyThreadsAndBuildsAreNoLaunches() {
    List<float[]> sums = new ArrayList<>();
    for (String name : List.of("jvm", "cpu:threads=4,variants=all")) {
      try (Device device = Device.open(name)) {
        Field<Vec3> x = field(device, Vec3.class, cloud(7, 2500, 1));
        Field<Float> out = device.field(Float.class, 2500);
        var state = device.randomState();
        Neighbours<Vec3> near = Neighbours.of(x, RADIUS);
        assertThat(device.randomState()).isEqualTo(state);
        near.forEach((i, around) -> out.set(i, around.fold(0f, (sum, _, d) -> sum + d.length())));
        sums.add(out.toFloats());
      }
    }
    assertThat(sums.getLast()).containsExactly(sums.getFirst(), within(0f));
  }

  @Test
  void closePointsShareTheirLoadsFromTheFirstLaunch() {
    try (Device cpu = Device.open("cpu:variants=first")) {
      Field<Vec3> x = field(cpu, Vec3.class, cloud(8, 100, 1));
      Field<Float> out = cpu.field(Float.class, 100);
      Neighbours.of(x, RADIUS)
          .forEach((i, around) -> out.set(i, around.fold(0f, (s, j, _) -> s + x.get(j).x())));
      // The one gather is the store of the result.
      assertThat(cpu.profile().kernels())
          .filteredOn(row -> row.name().startsWith("Neighbours"))
          .singleElement()
          .matches(row -> row.lanes() > 1 && row.gathers() == 1);
    }
  }

  @Test
  void badArgumentsAreNamedAndLeakNothing() {
    Field<Vec2> x = host.field(Vec2.class, 3);
    Field<Vec2> grid = host.field(Vec2.class, 3, 3);
    Field<Float> numbers = host.field(Float.class, 3);
    x.fill(Vec2.ONE);
    long bytes = host.stats().bytesInUse();
    assertThatThrownBy(() -> Neighbours.of(x, 0))
        .hasMessage("The radius must be positive and finite, not 0.0");
    assertThatThrownBy(() -> Neighbours.of(x, Float.NaN)).hasMessageContaining("not NaN");
    assertThatThrownBy(() -> Neighbours.of(x, 1e30f)).hasMessageContaining("square of the radius");
    assertThatThrownBy(() -> Neighbours.periodic(x, 1, vec2(2, 5)))
        .hasMessage("The radius, 1.0, must be less than half the period, 2.0");
    assertThatThrownBy(() -> NearestPoints.periodic(x, vec2(-1, 5)))
        .hasMessageContaining("period must be finite and positive");
    assertThatThrownBy(() -> Neighbours.of(numbers, 1))
        .hasMessage("Points must be Vec2 or Vec3, not Float");
    assertThatThrownBy(() -> Neighbours.of(grid, 1))
        .hasMessageContaining("points must have rank 1");
    assertThatThrownBy(() -> NearestPoints.of(grid))
        .hasMessageContaining("points must have rank 1");
    try (NearestPoints<Vec2> tree = NearestPoints.of(x)) {
      assertThatThrownBy(() -> tree.nearest(Vec2.ZERO, 0, (_, _, _) -> {}))
          .hasMessageContaining("must be positive, not 0");
    }
    Neighbours<Vec2> near = Neighbours.of(x, 1);
    near.close();
    near.close();
    assertThatThrownBy(near::rebuild).hasMessage("This Neighbours is closed");
    assertThatThrownBy(() -> near.around(Vec2.ZERO).count())
        .hasMessageContainingAll("Neighbours", "closed");
    assertThat(host.stats().bytesInUse()).isEqualTo(bytes);
  }
}
