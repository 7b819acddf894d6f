package dev.weft.internal.runtime.cpu;

import java.util.ArrayList;
import java.util.List;

/**
 * A contest between a kernel's variants, or between two ways of running a batch. They take turns
 * with the chunks of real launches, so each meets the same data and the same load on the machine,
 * and the challenger gets only a small part of the work.
 */
final class Trial<V> {
  private static final int ONE_CHUNK_IN = 7;
  private static final int SAMPLES = 48;

  /** A challenger must be this much quicker, so that noise alone changes nothing. */
  private static final double MARGIN = 0.9;

  /**
   * It must also beat most of the chunks just before its own by this much. The JIT and other
   * processes change what any call costs from moment to moment, which can swamp a short chunk.
   */
  private static final double PAIRED_MARGIN = 0.95;

  private final List<V> variants;
  private final boolean endless;
  private final List<Double> incumbent = new ArrayList<>();
  private final List<Double> challenger = new ArrayList<>();
  private int pairsWon;
  private long chunks;

  private Trial(List<V> variants, boolean endless) {
    this.variants = variants;
    this.endless = endless;
  }

  static <V> Trial<V> between(V inUse, V challenger) {
    return new Trial<>(List.of(inUse, challenger), false);
  }

  /** One that has no winner, and gives each variant an equal part of the work. */
  static <V> Trial<V> endless(List<V> variants) {
    return new Trial<>(variants, true);
  }

  boolean isEndless() {
    return endless;
  }

  /** The variant for the next chunk. */
  synchronized V next() {
    int place = (int) (chunks++ % (endless ? variants.size() : ONE_CHUNK_IN));
    return variants.get(place < variants.size() ? place : 0);
  }

  synchronized void record(V variant, double nanosPerIteration) {
    if (endless) {
      return;
    }
    if (variant.equals(variants.getFirst())) {
      incumbent.add(nanosPerIteration);
    } else if (!incumbent.isEmpty()) {
      challenger.add(nanosPerIteration);
      pairsWon += nanosPerIteration < PAIRED_MARGIN * incumbent.getLast() ? 1 : 0;
    }
  }

  synchronized boolean isOver() {
    return challenger.size() >= SAMPLES;
  }

  synchronized V winner() {
    return 2 * pairsWon > challenger.size() && typical(challenger) < MARGIN * typical(incumbent)
        ? variants.getLast()
        : variants.getFirst();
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
