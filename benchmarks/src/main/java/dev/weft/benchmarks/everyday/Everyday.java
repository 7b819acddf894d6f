package dev.weft.benchmarks.everyday;

import dev.weft.Device;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/**
 * Times ordinary loops in Weft and in plain Java, in one JVM. Its arguments are {@code [--small |
 * --odd] [--rounds N] [NAME...]}. For each job it prints a line: the name, and the seconds of each
 * side's best median step.
 */
public final class Everyday {
  /** The jobs, by name. */
  public static final List<Job> JOBS =
      List.of(
          new Job("matmul", Matrices::matmul),
          new Job("accumulate", Matrices::accumulate),
          new Job("gram", Matrices::gram),
          new Job("minplus", Matrices::minplus),
          new Job("matvec", Matrices::matvec),
          new Job("triangle", Matrices::triangle),
          new Job("bytedot", Matrices::bytedot),
          new Job("transpose", Matrices::transpose),
          new Job("convolve", Pictures::convolve),
          new Job("table", Pictures::table),
          new Job("jagged", Pictures::jagged),
          new Job("downsample", Pictures::downsample),
          new Job("upsample", Pictures::upsample),
          new Job("mirror", Pictures::mirror),
          new Job("grey", Pictures::grey),
          new Job("brighten", Pictures::brighten),
          new Job("small", Pictures::small),
          new Job("rowscan", Tables::rowscan),
          new Job("columns", Tables::columns),
          new Job("nearest", Tables::nearest),
          new Job("softmax", Tables::softmax),
          new Job("summary", Tables::summary),
          new Job("norms", Tables::norms),
          new Job("arrays", Sequences::arrays),
          new Job("window", Sequences::window),
          new Job("dequantise", Sequences::dequantise),
          new Job("horner", Sequences::horner),
          new Job("search", Sequences::search),
          new Job("sort", Sequences::sort),
          new Job("scan", Sequences::scan),
          new Job("compact", Sequences::compact));

  private static final long ROUND_NANOS = 330_000_000;

  /** A named way to make a pair. */
  public record Job(String name, java.util.function.Function<Inputs, Pair> prepare) {}

  private Everyday() {}

  public static void main(String[] arguments) {
    List<String> names = new ArrayList<>(List.of(arguments));
    Inputs.Scale scale =
        names.remove("--small")
            ? Inputs.Scale.SMALL
            : names.remove("--odd") ? Inputs.Scale.ODD : Inputs.Scale.FULL;
    int option = names.indexOf("--rounds");
    int rounds = option < 0 ? 3 : Integer.parseInt(names.remove(option + 1));
    names.remove("--rounds");
    List<String> known = JOBS.stream().map(Job::name).toList();
    if (!known.containsAll(names)) {
      System.err.println(
          "unknown job among " + names + "; choose from " + String.join(", ", known));
      System.exit(2);
    }
    JOBS.stream()
        .filter(job -> names.isEmpty() || names.contains(job.name()))
        .forEach(job -> race(job, scale, rounds));
  }

  private static void race(Job job, Inputs.Scale scale, int rounds) {
    try (Device device = Device.open()) {
      Pair pair = job.prepare().apply(new Inputs(device, scale));
      long nanos = scale == Inputs.Scale.SMALL ? 0 : ROUND_NANOS;
      double weft = Double.MAX_VALUE;
      double java = Double.MAX_VALUE;
      for (int round = 0; round < rounds; round++) {
        weft =
            Math.min(
                weft,
                median(
                    () -> {
                      pair.weft().run();
                      device.sync();
                    },
                    nanos));
        java = Math.min(java, median(pair.java(), nanos));
      }
      if (pair.mismatch() >= 0) {
        throw new IllegalStateException(job.name() + " differs from Java at " + pair.mismatch());
      }
      System.out.printf(Locale.ROOT, "%s %.9f %.9f%n", job.name(), weft, java);
    }
  }

  /** The median seconds of the steps that fit in some time, or of three. */
  private static double median(Runnable step, long nanos) {
    List<Long> times = new ArrayList<>();
    for (long begin = System.nanoTime(); times.size() < 3 || System.nanoTime() - begin < nanos; ) {
      long start = System.nanoTime();
      step.run();
      times.add(System.nanoTime() - start);
    }
    Collections.sort(times);
    return times.get(times.size() / 2) / 1e9;
  }
}
