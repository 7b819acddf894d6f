package dev.weft.internal.runtime.cpu;

import java.util.ArrayList;
import java.util.List;

/**
 * A contest between a kernel's variants. They take turns with the chunks of real launches, so each
 * meets the same data and the same load on the machine, and the challenger gets only a small part
 * of the work.
 */
final class Trial {
  private static final int ONE_CHUNK_IN = 7;
  private static final int SAMPLES = 48;

  /** A challenger must be this much quicker, so that noise alone changes nothing. */
  private static final double MARGIN = 0.9;

  private final List<Variant> variants;
  private final List<List<Double>> samples = new ArrayList<>();
  private boolean endless;
  private long turns;

  /** The first variant is the one in use. */
  Trial(List<Variant> variants) {
    this.variants = variants;
    variants.forEach(_ -> samples.add(new ArrayList<>()));
  }

  /** One that has no winner, and gives each variant an equal part of the work. */
  static Trial endless(List<Variant> variants) {
    var trial = new Trial(variants);
    trial.endless = true;
    return trial;
  }

  /** The variant for the next chunk. */
  synchronized Variant next() {
    int turn = (int) (turns++ % (endless ? variants.size() : ONE_CHUNK_IN));
    return variants.get(turn < variants.size() ? turn : 0);
  }

  synchronized void record(Variant variant, double nanosPerIteration) {
    if (!endless) {
      samples.get(variants.indexOf(variant)).add(nanosPerIteration);
    }
  }

  synchronized boolean isOver() {
    return samples.stream().allMatch(times -> times.size() >= SAMPLES);
  }

  synchronized Variant winner() {
    int best = 0;
    double bestTime = MARGIN * typical(samples.getFirst());
    for (int v = 1; v < variants.size(); v++) {
      if (typical(samples.get(v)) < bestTime) {
        best = v;
        bestTime = typical(samples.get(v));
      }
    }
    return variants.get(best);
  }

  /** The mean without the slowest tenth, which is where a thread that was preempted ends up. */
  private static double typical(List<Double> times) {
    return times.stream()
        .sorted()
        .limit(times.size() - times.size() / 10)
        .mapToDouble(Double::doubleValue)
        .average()
        .orElseThrow();
  }
}
