package dev.weft.tests.gpu;

import static dev.weft.Axes.I;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.internal.runtime.gpu.Gpu;
import dev.weft.internal.runtime.gpu.GpuDevice;
import dev.weft.tests.DeviceName;
import dev.weft.tests.OnGpus;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** What a shader's driver lacks is emulated. Options make this machine's driver lack it. */
class EmulationTest {
  private static Device open(DeviceName name, String option) {
    assumeFalse(name.isCuda(), "CUDA has no bindings, and lacks nothing that options could take");
    return name.with(option).open();
  }

  @OnGpus
  void aFieldMayBeLargerThanABinding(DeviceName name) {
    try (Device device = open(name, "window=64k")) {
      int n = 30_000;
      Field<Long> x = device.field(Long.class, n);
      Field<Integer> y = device.root().pointer(I, n / 8).dense(I, 8).place(Integer.class);
      x.forEach(i -> x.set(i, (long) i << 20));
      x.forEach(i -> y.add(n - 1 - i, (int) (x.get(i) >> 20)));
      assertThat(y.toInts()).isEqualTo(IntStream.range(0, n).map(i -> n - 1 - i).toArray());
      assertThat(y.sum(i -> y.get(i))).isEqualTo(n * (n - 1.0) / 2);
    }
  }

  /** Each window is an allocation, so a card's limit on one is none on a tree. */
  @OnGpus
  void transfersAndCopiesCrossFromOneAllocationToTheNext(DeviceName name) {
    try (Device device = open(name, "window=64k")) {
      Gpu gpu = ((GpuDevice) device).gpu();
      int[] given = new SplittableRandom(1).ints(50_000).toArray();
      Gpu.Buffer from = gpu.allocate(300_000);
      Gpu.Buffer to = gpu.allocate(300_000);
      gpu.write(from, 65_532, MemorySegment.ofArray(given));
      gpu.copy(from, 65_532, to, 1_000, 4L * given.length);
      int[] back = new int[given.length + 2];
      gpu.read(to, 996, MemorySegment.ofArray(back));
      assertThat(back).startsWith(0).endsWith(0);
      assertThat(Arrays.copyOfRange(back, 1, back.length - 1)).isEqualTo(given);
    }
  }

  @OnGpus
  void aKernelMayHaveMoreFieldsThanThereAreBindings(DeviceName name) {
    try (Device device = open(name, "bindings=8")) {
      List<Field<Integer>> fields =
          IntStream.range(0, 20).mapToObj(f -> device.field(Integer.class, 10 + f)).toList();
      Field<Integer> sparse = device.root().pointer(I, 10).place(Integer.class);
      Field<?>[] all = fields.toArray(new Field<?>[0]);
      for (int round = 0; round < 2; round++) {
        device.forEach(
            10,
            i -> {
              for (int f = 0; f < all.length; f++) {
                @SuppressWarnings("unchecked")
                var field = (Field<Integer>) all[f];
                field.add(i, f * i);
              }
              sparse.add(i, i);
            });
      }
      assertThat(fields.stream().map(field -> field.get(9)))
          .isEqualTo(IntStream.range(0, 20).mapToObj(f -> 18 * f).toList());
      assertThat(sparse.get(9)).isEqualTo(18);
    }
  }

  @OnGpus
  void moreMemoryThanAllTheBindingsShowIsRefused(DeviceName name) {
    try (Device device = open(name, "bindings=8,window=64k")) {
      Field<Integer> x = device.field(Integer.class, 1 << 20);
      assertThatThrownBy(() -> x.fill(1))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("8 buffers of 65,536 bytes");
      assertThat(x.get(0)).isZero();
    }
  }

  @OnGpus
  void aLaunchThatIsRefusedOnceAPoolHasGrownLosesNoEarlierOne(DeviceName name) {
    try (Device device = open(name, "bindings=12,window=64k")) {
      Field<Integer> grown = device.root().pointer(I, 200).dense(I, 256).place(Integer.class);
      Field<Integer> earlier = device.root().pointer(I, 8).dense(I, 4).place(Integer.class);
      Field<Integer> large = device.field(Integer.class, 70_000);
      device.forEach(200, i -> grown.set(256 * i, 1));
      device.forEach(8, i -> earlier.set(4 * i, 1));
      device.forEach(4, i -> large.set(i, grown.get(i)));
      assertThatThrownBy(device::sync).hasMessageContaining("12 buffers");
      assertThat(earlier.sum(i -> earlier.get(i))).isEqualTo(8);
    }
  }

  @OnGpus
  void wideAtomicsLoseNothingWithoutTheirInstructions(DeviceName name) {
    try (Device device = open(name, "emulate=on")) {
      int n = 20_000;
      Field<Long> tickets = device.field(Long.class, 3);
      Field<Double> sums = device.field(Double.class, 3);
      Field<Float> floats = device.field(Float.class, 3);
      Field<Integer> seen = device.field(Integer.class, 3, n);
      device.forEach(
          3 * n,
          i -> {
            seen.add(
                i % 3, (int) (tickets.at(i % 3).getAndAdd(0x1_8000_0000L) / 0x1_8000_0000L), 1);
            sums.add(i % 3, 0.5);
            floats.add(i % 3, 1f);
          });
      assertThat(Arrays.stream(seen.toInts()).distinct()).containsExactly(1);
      assertThat(sums.toDoubles()).containsOnly(n / 2.0);
      assertThat(floats.toFloats()).containsOnly(n);
    }
  }

  private static double mixed(double a, double b) {
    return Math.fma(a, b, Math.sqrt(Math.abs(a)) / b)
        - Math.floor(a) * (float) b
        + Math.min((int) a, Math.rint(b))
        + (a < b ? (long) b : -a);
  }

  @OnGpus
  void doublesAreExactWithoutTheirInstructions(DeviceName name) {
    try (Device device = open(name, "emulate=on")) {
      double[] given = new SplittableRandom(1).doubles(1001, -50, 50).toArray();
      Field<Double> out = device.field(Double.class, 1000);
      out.forEach(i -> out.set(i, mixed(given[i], given[i + 1])));
      double[] expected =
          IntStream.range(0, 1000).mapToDouble(i -> mixed(given[i], given[i + 1])).toArray();
      assertThat(out.toDoubles()).isEqualTo(expected);
      assertThat(out.max(i -> out.get(i))).isEqualTo(Arrays.stream(expected).max().orElseThrow());
    }
  }
}
