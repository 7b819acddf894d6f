package dev.weft.benchmarks;

import dev.weft.Device;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Times workloads on the default device: {@code Benchmarks [--list] [--small] [--scale K]
 * [--memory] [NAME...]}.
 *
 * <p>Prints a line each, which {@code compare.py} reads: name, median seconds a step, seconds for
 * the first step, checksum and, given {@code --memory}, the bytes in use after the last step.
 */
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] args) {
    SequencedMap<String, BiFunction<Device, WorkloadSize, Run>> workloads = new LinkedHashMap<>();
    for (Workload workload : Workload.values()) {
      workloads.put(workload.label(), workload::prepare);
    }
    run(workloads, new ArrayList<>(List.of(args)));
  }

  /** Takes the command line, and changes it. */
  static void run(
      SequencedMap<String, BiFunction<Device, WorkloadSize, Run>> workloads, List<String> names) {
    Set<String> known = workloads.keySet();
    if (names.remove("--list")) {
      System.out.println("workloads: " + String.join(" ", known));
      return;
    }
    boolean memory = names.remove("--memory");
    WorkloadSize size;
    try {
      size = new WorkloadSize(names.remove("--small"), removeScale(names));
      for (String name : names) {
        if (!known.contains(name)) {
          throw new IllegalArgumentException(
              "unknown workload '" + name + "'; choose from " + String.join(", ", known));
        }
      }
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(2);
      return;
    }
    workloads.forEach(
        (name, workload) -> {
          if (names.isEmpty() || names.contains(name)) {
            measure(name, device -> workload.apply(device, size), memory);
          }
        });
  }

  private static int removeScale(List<String> args) {
    int at = args.indexOf("--scale");
    if (at < 0) {
      return 1;
    }
    args.remove(at);
    if (at == args.size() || !args.get(at).matches("-?[0-9]{1,9}")) {
      throw new IllegalArgumentException("--scale needs a whole number");
    }
    return Integer.parseInt(args.remove(at));
  }

  private static void measure(String name, Function<Device, Run> prepare, boolean memory) {
    try (Device device = Device.open()) {
      Run run = prepare.apply(device);
      double[] times = new double[run.steps()];
      for (int s = 0; s < times.length; s++) {
        long start = System.nanoTime();
        run.step().run();
        device.sync();
        times[s] = (System.nanoTime() - start) / 1e9;
      }
      String bytes = memory ? " " + device.stats().bytesInUse() : "";
      // The first step compiles, so it stays out of the median.
      Arrays.sort(times, 1, times.length);
      double median = (times[times.length / 2] + times[(times.length + 1) / 2]) / 2;
      System.out.printf(
          Locale.ROOT,
          "%s %.9f %.3f %.6e%s%n",
          name,
          median,
          times[0],
          run.checksum().getAsDouble(),
          bytes);
    }
  }
}
