package dev.weft.benchmarks;

import dev.weft.Device;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Times workloads on the default device: {@code Benchmarks [--list] [--small] [NAME...]}.
 *
 * <p>Prints a line each, which {@code compare.py} reads: name, median seconds a step, seconds for
 * the first step, checksum.
 */
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] args) {
    List<String> known = Arrays.stream(Workload.values()).map(Workload::label).toList();
    List<String> names = new ArrayList<>(List.of(args));
    if (names.remove("--list")) {
      known.forEach(System.out::println);
      return;
    }
    Size size = names.remove("--small") ? Size.SMALL : Size.FULL;
    for (String name : names) {
      if (!known.contains(name)) {
        System.err.println(
            "unknown workload '" + name + "'; choose from " + String.join(", ", known));
        System.exit(2);
      }
    }
    for (Workload workload : Workload.values()) {
      if (names.isEmpty() || names.contains(workload.label())) {
        measure(workload, size);
      }
    }
  }

  private static void measure(Workload workload, Size size) {
    try (Device device = Device.open()) {
      Run run = workload.prepare(device, size);
      double[] times = new double[run.steps()];
      for (int s = 0; s < times.length; s++) {
        long start = System.nanoTime();
        run.step().run();
        device.sync();
        times[s] = (System.nanoTime() - start) / 1e9;
      }
      // The first step compiles, so it stays out of the median.
      Arrays.sort(times, 1, times.length);
      double median = times[(times.length + 1) / 2];
      System.out.printf(
          Locale.ROOT,
          "%s %.9f %.3f %.6e%n",
          workload.label(),
          median,
          times[0],
          run.checksum().getAsDouble());
    }
  }
}
