package dev.weft.tests.gpu;

import dev.weft.Device;
import dev.weft.Field;
import dev.weft.internal.runtime.gpu.Gpu;
import dev.weft.internal.runtime.gpu.GpuDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Locale;

/**
 * Prints what share of the driver's own copy bandwidth two streaming kernels reach on a device, and
 * how fast the host's arrays go to and fro.
 */
public final class Bandwidth {
  private Bandwidth() {}

  public static void main(String[] args) {
    try (Device device = Device.open(args[0])) {
      int side = args.length > 1 ? Integer.parseInt(args[1]) : 1 << 13;
      int cells = side * side;
      double copy = copy(device, cells);
      System.out.printf(Locale.ROOT, "copy %.1f GB/s%n", copy / 1e9);
      Field<Float> x = device.field(Float.class, cells);
      Field<Float> y = device.field(Float.class, cells);
      x.fill(1f);
      report(
          "saxpy",
          12.0
              * cells
              / seconds(device, () -> x.forEach(i -> y.set(i, 0.5f * x.get(i) + y.get(i)))),
          copy);
      Field<Float> a = device.field(Float.class, side, side);
      Field<Float> b = device.field(Float.class, side, side);
      a.fill(1f);
      report("jacobi", 8.0 * cells / seconds(device, () -> relax(a, b)), copy);

      float[] host = new float[cells];
      System.out.printf(
          Locale.ROOT,
          "to the device %.1f GB/s, from it %.1f GB/s%n",
          4e-9 * cells / seconds(device, () -> x.copyFrom(host)),
          4e-9 * cells / seconds(device, () -> x.copyTo(host)));
    }
  }

  static void relax(Field<Float> from, Field<Float> to) {
    int n = from.size(0);
    from.forEach(
        (i, j) -> {
          if (i > 0 && j > 0 && i < n - 1 && j < n - 1) {
            to.set(
                i,
                j,
                0.25f
                    * (from.get(i - 1, j)
                        + from.get(i + 1, j)
                        + from.get(i, j - 1)
                        + from.get(i, j + 1)));
          }
        });
  }

  /** The bytes read and written in a second by the driver's copy, or on the host by the JDK's. */
  private static double copy(Device device, int cells) {
    long bytes = 4L * cells;
    if (device instanceof GpuDevice queued) {
      Gpu gpu = queued.gpu();
      Gpu.Buffer from = gpu.allocate(bytes);
      Gpu.Buffer to = gpu.allocate(bytes);
      double seconds =
          seconds(
              () -> gpu.copy(from, 0, to, 0, bytes),
              () -> gpu.read(to, 0, MemorySegment.ofArray(new int[1])));
      gpu.free(from);
      gpu.free(to);
      return 2 * (double) bytes / seconds;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment from = arena.allocate(bytes);
      MemorySegment to = arena.allocate(bytes);
      return 2 * (double) bytes / seconds(device, () -> to.copyFrom(from));
    }
  }

  static double seconds(Device device, Runnable step) {
    return seconds(step, device::sync);
  }

  /** The time of one step, in the quickest of five rounds that each take at least 20 ms. */
  static double seconds(Runnable step, Runnable wait) {
    double best = Double.POSITIVE_INFINITY;
    for (int round = 0; round < 7; round++) {
      int steps = round < 2 ? 1 : (int) Math.ceil(0.02 / best);
      long start = System.nanoTime();
      for (int s = 0; s < steps; s++) {
        step.run();
      }
      wait.run();
      best = Math.min(best, (double) (System.nanoTime() - start) / 1e9 / steps);
    }
    return best;
  }

  private static void report(String name, double bandwidth, double copy) {
    System.out.printf(
        Locale.ROOT,
        "%s %.1f GB/s, %.0f%% of copy%n",
        name,
        bandwidth / 1e9,
        100 * bandwidth / copy);
  }
}
