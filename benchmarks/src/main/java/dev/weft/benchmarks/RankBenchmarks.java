package dev.weft.benchmarks;

import dev.weft.Device;
import dev.weft.Processes;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.LongToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Runs workloads on the default device, which may span processes: {@code RankBenchmarks SCALE STEPS
 * NAME...}. After as many steps to warm up, it prints a line each: name, median seconds a step,
 * checksum, and the most that any process has of bytes in use, and of bytes, messages and meetings
 * a step.
 */
public final class RankBenchmarks {
  private RankBenchmarks() {}

  public static void main(String[] args) {
    var size = new WorkloadSize(false, Integer.parseInt(args[0]));
    for (String name : List.of(args).subList(2, args.length)) {
      try (Device device = Device.open()) {
        Run run = Workload.valueOf(name.toUpperCase(Locale.ROOT)).prepare(device, size);
        measure(name, device, run, Integer.parseInt(args[1]));
      }
    }
  }

  private static void measure(String name, Device device, Run run, int steps) {
    Processes processes = device.processes();
    IntStream.range(0, steps).forEach(_ -> run.step().run());
    Processes.Traffic before = processes.traffic();
    long[] nanos = new long[steps];
    for (int step = 0; step < steps; step++) {
      long start = System.nanoTime();
      run.step().run();
      device.sync();
      nanos[step] = System.nanoTime() - start;
    }
    Processes.Traffic sent = processes.traffic().since(before);
    Arrays.sort(nanos);
    LongToDoubleFunction most =
        own -> (double) Arrays.stream(processes.fromAll(own)).max().orElseThrow();
    double bytesInUse = most.applyAsDouble(device.stats().bytesInUse());
    System.out.printf(
        Locale.ROOT,
        "%s %.9f %.6e %.0f %.0f %.1f %.1f%n",
        name,
        most.applyAsDouble(nanos[steps / 2]) / 1e9,
        run.checksum().getAsDouble(),
        bytesInUse,
        most.applyAsDouble(sent.bytes()) / steps,
        most.applyAsDouble(sent.messages()) / steps,
        most.applyAsDouble(sent.meetings()) / steps);
  }
}
