package dev.weft.tests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Axes;
import dev.weft.Device;
import dev.weft.Field;
import dev.weft.internal.lower.simt.Abilities;
import dev.weft.internal.runtime.gpu.GpuDevice;
import dev.weft.math.Vec2;
import dev.weft.tests.AlsoSimulated;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/** Kernels that are compiled for what their launches' arguments show. */
@AlsoSimulated
class VariantsTest {
  private static float[] noise(int count, long seed) {
    var random = new Random(seed);
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = random.nextFloat() - 0.5f;
    }
    return values;
  }

  private static void shift(Device device, Field<Float> x, Field<Float> y, int n, int by) {
    device.forEach(n, i -> y.set(i, x.get(i + by)));
    device.sync();
  }

  @OnGpus
  void checksGoOnlyFromLaunchesThatPassThem(DeviceName name, @TempDir Path folder) {
    try (var dumped = new Dumped(name, folder)) {
      Device device = dumped.device;
      Field<Float> x = device.field(Float.class, 100);
      Field<Float> y = device.field(Float.class, 100);
      float[] values = noise(100, 1);
      x.copyFrom(values);
      shift(device, x, y, 97, 3);
      assertThat(dumped.profile().checks()).isZero();
      assertThat(y.get(96)).isEqualTo(values[99]);
      assertThat(y.get(97)).isZero();

      assertThatThrownBy(() -> shift(device, x, y, 97, 4))
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("100");
      assertThat(dumped.profile().checks()).isPositive();
      shift(device, x.withOrigin(-5), y, 97, -5);
      assertThat(y.get(96)).isEqualTo(values[96]);

      // Enough new arguments to use up the analyses that launches can earn.
      for (int by = 0; by < 100; by++) {
        int distance = by;
        shift(device, x, y, 100 - by, by);
        assertThatThrownBy(() -> shift(device, x, y, 101 - distance, distance))
            .isInstanceOf(IndexOutOfBoundsException.class);
      }
      assertThat(dumped.stage("lowered.ir")).hasSize(2);
    }
  }

  private interface Stencil {
    void run(Field<Float> x, Field<Vec2> y, int n, int m);
  }

  private static final List<Stencil> STENCILS =
      List.of(
          (x, y, n, m) ->
              x.forEach(
                  (i, j) -> {
                    if (i > 0 && j > 1 && i < n - 1 && j < m - 1) {
                      y.set(i, j, new Vec2(x.get(i - 1, j) + x.get(i, j - 2), x.get(i, j + 1)));
                    }
                  }),
          (x, y, n, m) ->
              x.forEach(
                  (i, j) -> {
                    float left = x.get(i, Math.max(j - 1, 0));
                    y.set(i, j, new Vec2(left, x.get((i + 1) % n, Math.floorMod(j + 3, m))));
                  }),
          (x, y, n, m) ->
              x.forEach(
                  (i, j) -> {
                    float own = x.get(i, j);
                    float beside = j == 0 ? -1 : i % 2 == 0 ? x.get(i, j - 1) : x.get(n - 1, j);
                    y.set(i, j, new Vec2(own > 0 ? x.get(0, m - 1 - j) : own, beside));
                  }));

  private static float[] apply(Device device, Stencil stencil, int n, int m) {
    try (Field<Float> x = device.field(Float.class, n, m);
        Field<Vec2> y = device.field(Vec2.class, n, m)) {
      x.copyFrom(noise(n * m, m));
      stencil.run(x, y, n, m);
      return y.toFloats();
    }
  }

  @OnGpus
  void threadsTakeSeveralCellsOfAStencil(DeviceName name, @TempDir Path folder) {
    assumeTrue(name.isCuda(), "Shaders have no vector accesses");
    try (var dumped = new Dumped(name, folder);
        Device jvm = Device.open("jvm")) {
      for (int m : new int[] {32, 16, 132, 18, 4}) {
        for (Stencil stencil : STENCILS) {
          assertThat(apply(dumped.device, stencil, 17, m)).isEqualTo(apply(jvm, stencil, 17, m));
        }
      }
      assertThat(dumped.stage("coarsened.ir")).hasSameSizeAs(STENCILS);
      assertThat(dumped.stage("assembly.s"))
          .filteredOn(ptx -> ptx.contains("ld.global.nc.v") && ptx.contains("st.global.v4"))
          .hasSameSizeAs(STENCILS);
    }
  }

  @OnGpus
  void orSeveralCellsOfAColumnIfRowsAreNotAligned(DeviceName name, @TempDir Path folder) {
    assumeTrue(name.isCuda(), "Shaders take one cell at a time");
    try (var dumped = new Dumped(name, folder);
        Device jvm = Device.open("jvm")) {
      for (int n : new int[] {18, 32, 1}) {
        for (Stencil stencil : STENCILS) {
          assertThat(apply(dumped.device, stencil, n, 19)).isEqualTo(apply(jvm, stencil, n, 19));
        }
      }
      assertThat(dumped.stage("coarsened.ir")).hasSameSizeAs(STENCILS);
    }
  }

  @OnGpus
  void aRowsLastCellsAndItsFaultsAreAsInJava(Device device) {
    for (int n = 1000; n < 1004; n++) {
      float[] expected = noise(1010, n);
      Field<Float> x = device.field(Float.class, 1010);
      Field<Integer> divisors = device.field(Integer.class, 1010);
      x.copyFrom(expected);
      divisors.fill(2);
      IntConsumer halve =
          count -> device.forEach(count, i -> x.set(i, x.get(i) + i / divisors.get(i)));
      halve.accept(n);
      for (int i = 0; i < n; i++) {
        expected[i] += (float) (i >> 1);
      }
      assertThat(x.toFloats()).isEqualTo(expected);
      divisors.set(n - 500, 0);
      halve.accept(n);
      assertThatThrownBy(device::sync).isInstanceOf(ArithmeticException.class);
      assertThat(x.get(n - 500)).isEqualTo(expected[n - 500]);
    }
  }

  private static boolean hasWideSums(Device device) {
    Abilities abilities = ((GpuDevice) device).gpu().abilities();
    return abilities.doubleAdd() || (abilities.longAtomics() && !abilities.floatAdd());
  }

  private static void scatter(Field<Float> to, Field<Integer> where, Field<Float> terms) {
    terms.forEach(i -> to.add(where.get(i), terms.get(i)));
  }

  @OnGpus
  void floatsAreSummedInDoublesIfThereAreManyForTheirField(DeviceName name, @TempDir Path folder) {
    try (var dumped = new Dumped(name, folder)) {
      Device device = dumped.device;
      assumeTrue(hasWideSums(device), "This driver has no atomics on doubles");
      int n = 4096;
      Field<Integer> where = device.field(Integer.class, n);
      Field<Float> terms = device.field(Float.class, n);
      where.copyFrom(IntStream.range(0, n).map(i -> i * 77 % 64).toArray());
      terms.fill(1f);
      Field<Float> few = device.field(Float.class, 64);
      few.fill(0x1p24f);
      scatter(few, where, terms);
      assertThat(few.toFloats()).containsOnly(0x1p24f + 64);
      assertThat(dumped.stage("widened.ir")).hasSize(1);

      Field<Float> many = device.field(Float.class, 100 * n);
      scatter(many, where, terms);
      assertThat(many.get(63)).isEqualTo(64);
      assertThat(dumped.stage("lowered.ir")).hasSize(2);
      assertThat(dumped.stage("widened.ir")).hasSize(1);

      // A launch that faults leaves no sums behind for the next.
      where.set(n / 2, -1);
      scatter(few, where, terms);
      assertThatThrownBy(device::sync).isInstanceOf(IndexOutOfBoundsException.class);
      where.set(n / 2, 0);
      few.fill(0f);
      scatter(few, where, terms);
      assertThat(few.toFloats()).containsOnly(64);
    }
  }

  @OnGpus
  void addsKeepDenormalsAndTheSignOfZero(DeviceName name) {
    assumeTrue(name.isCuda(), "In shaders, denormals are as exact as the driver");
    float least = Float.MIN_VALUE;
    float[] some = {
      0x1.8p-101f,
      0x1p-100f,
      -0x1p-103f,
      0f,
      -0f,
      least,
      -least,
      3 * least,
      Float.MIN_NORMAL,
      -1.5f * Float.MIN_NORMAL,
      1
    };
    int n = some.length * some.length;
    float[] before = new float[n];
    float[] added = new float[n];
    float[] expected = new float[n];
    for (int i = 0; i < n; i++) {
      before[i] = some[i / some.length];
      added[i] = some[i % some.length];
      expected[i] = before[i] + added[i];
    }
    for (DeviceName each : List.of(name, name.with("adds=atomic"))) {
      try (Device device = each.open()) {
        Field<Float> x = device.field(Float.class, n);
        Field<Float> terms = device.field(Float.class, n);
        Field<Integer> where = device.field(Integer.class, n);
        x.copyFrom(before);
        terms.copyFrom(added);
        where.copyFrom(IntStream.range(0, n).toArray());
        scatter(x, where, terms);
        assertThat(Arrays.equals(x.toFloats(), expected)).as(each.text()).isTrue();
      }
    }
  }

  @OnGpus
  void aWarpCombinesTheAddsThatShareACell(DeviceName name, @TempDir Path folder) {
    assumeTrue(name.isCuda(), "Shaders have no warps");
    try (var dumped = new Dumped(name, folder)) {
      Device device = dumped.device;
      var random = new Random(5);
      int[] keys = new int[3001];
      int[] counts = new int[6 * 5];
      for (int i = 1; i < keys.length; i++) {
        keys[i] = random.nextInt(i % 1000 < 500 ? 2 : 40) == 0 ? random.nextInt(30) : keys[i - 1];
        counts[keys[i]] += i % 7 == 0 ? 0 : i;
      }
      Field<Integer> bins = device.root().pointer(Axes.I, 6).dense(Axes.J, 5).place(Integer.class);
      device.forEach(
          keys.length,
          i -> {
            if (i % 7 != 0) {
              bins.add(keys[i] / 5, keys[i] % 5, i);
            }
          });
      assertThat(bins.toInts()).isEqualTo(counts);
      assertThat(dumped.stage("assembly.s")).anyMatch(ptx -> ptx.contains("shfl.sync.bfly"));
    }
  }
}
