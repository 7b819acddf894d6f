package dev.weft.tests.algorithms;

import static dev.weft.Axes.I;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.Algorithms;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.Node;
import dev.weft.Quant;
import dev.weft.RandomState;
import dev.weft.Tape;
import dev.weft.math.Maths;
import dev.weft.math.Vec2;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnCompiledDevices;
import dev.weft.tests.OnEveryDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class AlgorithmsTest {
  /** Around the edges of blocks, and enough blocks for every lane and thread. */
  private static final int[] LENGTHS = {0, 1, 2, 2063, 2064, 2065, 4128, 50_001};

  record Particle(int cell, Vec2 at) {}

  private final Random random = new Random(1);

  private static <T> Field<T> fieldOf(Device device, Class<T> type, List<T> values) {
    Field<T> field = device.field(type, values.size());
    field.copyFrom(values);
    return field;
  }

  private static <T> List<T> listOf(int length, Supplier<T> next) {
    return Stream.generate(next).limit(length).toList();
  }

  @OnEveryDevice
  void integerSumsWrapAsJavasDo(Device device) {
    for (int length : LENGTHS) {
      int[] values = random.ints(length).toArray();
      int[] inclusive = values.clone();
      Arrays.parallelPrefix(inclusive, Integer::sum);
      int[] exclusive = IntStream.range(0, length).map(i -> inclusive[i] - values[i]).toArray();
      Field<Integer> source = device.field(Integer.class, length).withOrigin(-7);
      Field<Integer> target = device.field(Integer.class, length).withOrigin(100);
      source.copyFrom(values);
      int total = Arrays.stream(values).sum();
      assertThat(Algorithms.inclusivePrefixSum(source, target)).isEqualTo(total);
      assertThat(target.toInts()).isEqualTo(inclusive);
      assertThat(Algorithms.exclusivePrefixSum(source, source)).isEqualTo(total);
      assertThat(source.toInts()).isEqualTo(exclusive);
    }
  }

  @OnEveryDevice
  void longsAndDoublesAreSummed(Device device) {
    long[] longs = random.longs(9000).toArray();
    double[] doubles = random.ints(9000, -99, 99).mapToDouble(n -> n / 8.0).toArray();
    Field<Long> a = device.field(Long.class, 9000);
    Field<Double> b = device.field(Double.class, 9000);
    a.copyFrom(longs);
    b.copyFrom(doubles);
    Arrays.parallelPrefix(longs, Long::sum);
    Arrays.parallelPrefix(doubles, Double::sum);
    assertThat(Algorithms.inclusivePrefixSum(a, a)).isEqualTo(longs[8999]);
    assertThat(Algorithms.inclusivePrefixSum(b, b)).isEqualTo(doubles[8999]);
    assertThat(a.toLongs()).isEqualTo(longs);
    assertThat(b.toDoubles()).isEqualTo(doubles);
  }

  @OnEveryDevice
  void floatSumsHaveTheSameBitsOnAnyDeviceAndNumberOfThreads(DeviceName name) {
    List<Float> values = listOf(70_000, random::nextFloat);
    float[] inclusive = floatSums(new DeviceName("jvm"), values, true);
    assertThat((double) inclusive[69_999])
        .isCloseTo(values.stream().mapToDouble(v -> v).sum(), withinPercentage(1e-4));
    assertThat(floatSums(name.withThreads(1), values, true)).isEqualTo(inclusive);
    assertThat(Arrays.copyOfRange(floatSums(name.withThreads(5), values, false), 1, 70_000))
        .isEqualTo(Arrays.copyOf(inclusive, 69_999));
  }

  private static float[] floatSums(DeviceName name, List<Float> values, boolean inclusive) {
    try (Device device = name.open()) {
      Field<Float> field = fieldOf(device, Float.class, values);
      var _ =
          inclusive
              ? Algorithms.inclusivePrefixSum(field, field)
              : Algorithms.exclusivePrefixSum(field, field);
      return field.toFloats();
    }
  }

  @OnEveryDevice
  void sumsReadSparsePackedCellsAndSpareTheRestOfTheTarget(Device device) {
    Field<Integer> flags = device.root().pointer(I, 3).dense(I, 2).place(Quant.unsigned(1));
    Field<Integer> sums = device.field(Integer.class, 7);
    flags.set(1, 1);
    flags.set(4, 1);
    sums.set(6, -1);
    assertThat(Algorithms.inclusivePrefixSum(flags, sums)).isEqualTo(2);
    assertThat(sums.toInts()).containsExactly(0, 1, 1, 1, 2, 2, -1);
    assertThat(flags.activeCount()).isEqualTo(4);
  }

  private static <K extends Number & Comparable<K>> void checkSort(
      Device device, Class<K> type, List<K> keys) {
    List<Integer> positions = IntStream.range(0, keys.size()).boxed().toList();
    List<Integer> sorted = positions.stream().sorted(Comparator.comparing(keys::get)).toList();
    Field<K> keyField = fieldOf(device, type, keys).withOrigin(-3);
    Field<Integer> values = fieldOf(device, Integer.class, positions).withOrigin(5);
    Algorithms.sortByKey(keyField, values);
    assertThat(values.toList()).isEqualTo(sorted);
    assertThat(keyField.toList()).isEqualTo(sorted.stream().map(keys::get).toList());
  }

  @SafeVarargs
  private <K> List<K> withEdges(Supplier<K> next, K... edges) {
    return listOf(
        5000, () -> random.nextInt(4) == 0 ? edges[random.nextInt(edges.length)] : next.get());
  }

  @OnEveryDevice
  void sortingIsStableAtEveryLength(Device device) {
    for (int length : LENGTHS) {
      checkSort(device, Integer.class, listOf(length, () -> random.nextInt(-300, 300)));
    }
    checkSort(device, Integer.class, listOf(3000, () -> 7));
    checkSort(device, Integer.class, listOf(3000, () -> 1_000_000 + random.nextInt(256)));
  }

  @OnEveryDevice
  void keysAreOrderedAsJavaComparesThem(Device device) {
    checkSort(
        device, Integer.class, withEdges(random::nextInt, Integer.MIN_VALUE, Integer.MAX_VALUE, 0));
    checkSort(device, Long.class, withEdges(random::nextLong, Long.MIN_VALUE, Long.MAX_VALUE, -1L));
    // Random bits include NaNs of either sign, which are all equal and last.
    checkSort(
        device,
        Float.class,
        withEdges(() -> Float.intBitsToFloat(random.nextInt()), 0f, -0f, 1 / 0f, -1 / 0f, 0 / 0f));
    checkSort(
        device,
        Double.class,
        withEdges(
            () -> Double.longBitsToDouble(random.nextLong()),
            0.0,
            -0.0,
            Double.NEGATIVE_INFINITY,
            Double.NaN,
            Double.longBitsToDouble(-1)));
  }

  @OnEveryDevice
  void keysCanBeSortedAlone(Device device) {
    Field<Float> keys = fieldOf(device, Float.class, List.of(2f, Float.NaN, 0f, -0f, -5f));
    Algorithms.sort(keys);
    assertThat(keys.toList()).containsExactly(-5f, -0f, 0f, 2f, Float.NaN);
  }

  @OnEveryDevice
  void recordsAreSortedByTheirOwnMember(Device device) {
    List<Particle> all =
        listOf(5000, () -> new Particle(random.nextInt(99), new Vec2(random.nextFloat(), 1)));
    Field<Particle> particles = fieldOf(device, Particle.class, all);
    Algorithms.sortByKey(particles.member(Particle::cell), particles);
    assertThat(particles.toList())
        .isEqualTo(all.stream().sorted(Comparator.comparingInt(Particle::cell)).toList());
  }

  @OnEveryDevice
  void aListCountsUpToItsLength(Device device) {
    Node list = device.root().dynamic(I, 1_000_000_000);
    Field<Integer> keys = list.place(Integer.class);
    Field<Boolean> odd = list.place(Boolean.class);
    for (int key : new int[] {5, 2, 9, 4}) {
      odd.set(keys.append(key), key % 2 == 1);
    }
    Algorithms.sortByKey(keys, odd);
    assertThat(keys.activeValues()).containsExactly(2, 4, 5, 9);
    Field<Integer> kept = device.root().dynamic(I, 10).place(Integer.class);
    assertThat(Algorithms.compact(keys, odd, kept)).isEqualTo(2);
    assertThat(kept.activeValues()).containsExactly(5, 9);
  }

  @OnEveryDevice
  void aTargetListEndsWithTheResults(Device device) {
    Field<Integer> list = device.root().dynamic(I, 5000).place(Integer.class).withOrigin(-3);
    for (int below : new int[] {0, 1, 16, 17, 48, 2999, 3000}) {
      device.forEach(3000, i -> list.set(i - 3, 2999 - i));
      assertThat(Algorithms.compact(list, v -> v < below, list)).isEqualTo(below);
      assertThat(list.length()).isEqualTo(below);
      device.serial(() -> list.set(3500, 0));
      assertThat(list.toInts())
          .as("the list grows over zeros")
          .isEqualTo(IntStream.range(0, 5000).map(i -> Math.max(below - 1 - i, 0)).toArray());
      list.truncate(3000);
    }
    Algorithms.inclusivePrefixSum(fieldOf(device, Integer.class, List.of(1, 2, 3)), list);
    assertThat(list.activeValues()).containsExactly(1, 3, 6);
  }

  @OnEveryDevice
  void theFieldsOfAListStayInStep(Device device) {
    Node list = device.root().dynamic(I, 9000);
    Field<Particle> particles = list.place(Particle.class);
    Field<Boolean> alive = list.place(Boolean.class);
    Field<Integer> tag = list.place(Quant.unsigned(13));
    device.forEach(
        5000,
        i -> {
          particles.set(i, new Particle(i, new Vec2(i, 1)));
          alive.set(i, i % 3 == 1);
          tag.set(i, i);
        });
    Field<Integer> cell = particles.member(Particle::cell);
    assertThat(Algorithms.compact(cell, alive, cell)).isEqualTo(1667);
    assertThat(Algorithms.compact(tag, alive, tag)).isEqualTo(1667);
    List<Integer> kept = IntStream.range(0, 5000).filter(i -> i % 3 == 1).boxed().toList();
    assertThat(tag.activeValues()).isEqualTo(kept);
    assertThat(particles.activeValues())
        .isEqualTo(kept.stream().map(i -> new Particle(i, new Vec2(i, 1))).toList());

    Algorithms.compact(fieldOf(device, Integer.class, List.of(7, 0, 8)), v -> v > 0, tag);
    assertThat(tag.activeValues()).containsExactly(7, 8);
    assertThat(cell.activeValues()).containsExactly(1, 4);
  }

  @OnCompiledDevices
  void gradientsPassThroughAShortenedList(Device device) {
    Field<Float> x = fieldOf(device, Float.class, List.of(1f, 2f, 3f, 4f));
    Field<Float> list = device.root().dynamic(I, 8).place(Float.class);
    Field<Float> loss = device.field(Float.class);
    try (Tape tape = device.tape().watch(x)) {
      x.forEach(i -> list.set(i, x.get(i) * x.get(i)));
      list.truncate(2);
      list.forEach(i -> loss.add(list.get(i)));
      tape.backward(loss);
      assertThat(tape.gradient(x).toFloats()).containsExactly(2, 4, 0, 0);
    }
  }

  @OnEveryDevice
  void onlyAFilterCountsAsALaunch(Device device) {
    Field<Integer> x = fieldOf(device, Integer.class, listOf(200, random::nextInt));
    Algorithms.sort(x);
    Algorithms.sortByKey(x, x);
    Algorithms.exclusivePrefixSum(x, x);
    Algorithms.compact(x, device.field(Boolean.class, 200), x);
    assertThat(device.randomState()).isEqualTo(new RandomState(0, 0));
    Field<Integer> list = device.root().dynamic(I, 200).place(Integer.class);
    List<List<Integer>> samples = new ArrayList<>();
    for (int n = 0; n < 2; n++) {
      Algorithms.compact(x, _ -> Maths.randomFloat() < 0.5f, list);
      samples.add(list.activeValues());
    }
    assertThat(samples).doesNotHaveDuplicates();
    assertThat(device.randomState()).isEqualTo(new RandomState(0, 2));
  }

  @OnEveryDevice
  void compactionKeepsFlaggedValuesInOrder(Device device) {
    for (int length : LENGTHS) {
      for (double share : new double[] {0, 0.3, 1}) {
        List<Long> values = listOf(length, random::nextLong);
        List<Boolean> flags = listOf(length, () -> random.nextDouble() < share);
        List<Long> kept =
            IntStream.range(0, length).filter(flags::get).mapToObj(values::get).toList();
        Field<Long> target = device.field(Long.class, kept.size()).withOrigin(9);
        int count =
            Algorithms.compact(
                fieldOf(device, Long.class, values).withOrigin(-4),
                fieldOf(device, Boolean.class, flags).withOrigin(1),
                target);
        assertThat(count).isEqualTo(kept.size());
        assertThat(target.toList()).isEqualTo(kept);
      }
    }
  }

  @OnEveryDevice
  void aFilterIsAskedOnceAndMayCompactInPlace(Device device) {
    List<Vec2> all = listOf(20_000, () -> new Vec2(random.nextFloat(), random.nextFloat()));
    Field<Vec2> points = fieldOf(device, Vec2.class, all);
    Field<Integer> asked = device.field(Integer.class);
    float edge = 0.25f;
    int count =
        Algorithms.compact(
            points,
            point -> {
              asked.add(1);
              return point.x() > edge;
            },
            points);
    assertThat(asked.get()).isEqualTo(20_000);
    assertThat(points.toList().subList(0, count))
        .isEqualTo(all.stream().filter(point -> point.x() > edge).toList());
    assertThat(points.toList().subList(count, 20_000)).isEqualTo(all.subList(count, 20_000));
  }

  @OnEveryDevice
  void temporaryFieldsAreClosedEvenAfterAFault(Device device) {
    Field<Integer> x = fieldOf(device, Integer.class, List.of(3, 0, 2));
    long before = device.stats().bytesInUse();
    assertThatThrownBy(() -> Algorithms.compact(x, value -> 6 / value > 2, x))
        .isInstanceOf(ArithmeticException.class)
        .hasMessageContaining("AlgorithmsTest.java:");
    Algorithms.sortByKey(x, x);
    Algorithms.inclusivePrefixSum(x, x);
    assertThat(x.toInts()).containsExactly(0, 2, 5);
    assertThat(device.stats().bytesInUse()).isEqualTo(before);
  }

  @OnEveryDevice
  void aSortWithoutRoomToWorkChangesNothing(DeviceName name) {
    try (Device device = name.with("memory=1m").open()) {
      List<Integer> keys = listOf(100_000, random::nextInt);
      Field<Integer> field = fieldOf(device, Integer.class, keys);
      assertThatIllegalStateException()
          .isThrownBy(() -> Algorithms.sort(field))
          .withMessageContaining("Out of device memory");
      assertThat(field.toList()).isEqualTo(keys);
    }
  }

  @OnEveryDevice
  void argumentsThatDoNotFitAreNamed(Device device, Device other) {
    Field<Integer> three = fieldOf(device, Integer.class, List.of(3, 2, 1)).named("three");
    Field<Integer> two = device.field(Integer.class, 2).named("two");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Algorithms.sort(device.field(Integer.class, 2, 2).named("grid")))
        .withMessage("The keys must have rank 1, unlike grid of shape (2, 2)");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Algorithms.sort(device.field(Short.class, 2)))
        .withMessageContainingAll("Integer, Long, Float and Double", "holds Short");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Algorithms.sortByKey(three, two))
        .withMessage("There are 3 keys but 2 values");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Algorithms.compact(three, device.field(Boolean.class, 4), three))
        .withMessage("There are 3 values but 4 flags");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Algorithms.exclusivePrefixSum(three, two))
        .withMessage("The target, two of shape (2), has no room for 3 results");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Algorithms.compact(three, value -> value > 0, two))
        .withMessage("The target, two of shape (2), has no room for 3 results");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Algorithms.inclusivePrefixSum(three, other.field(Integer.class, 3)))
        .withMessageContaining("must be on the same device as three");
    assertThat(three.toInts()).containsExactly(3, 2, 1);
    assertThat(two.toInts()).containsExactly(0, 0);
    two.close();
    assertThatIllegalStateException()
        .isThrownBy(() -> Algorithms.sort(two))
        .withMessageContaining("two is closed");
  }
}
