package dev.weft.internal.runtime.cpu;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.model.Options;
import java.util.List;

/**
 * What a device's options decide in place of its estimates and measurements, so that a launch of
 * any size can be made to take any path.
 */
record Forcing(Variants.Policy variants, Program.Cheapest cheapest) {
  static Forcing of(Options options) {
    return new Forcing(
        options.choice("variants", List.of(Variants.Policy.values())), options.cheapest());
  }

  /** Whether scattered adds go to copies even where those will not pay. */
  boolean copies() {
    return cheapest.add() == AddStrategy.COPIES;
  }

  /** Whether dense copies are tiled, and sums are merged after every chunk. */
  boolean merging() {
    return variants == Variants.Policy.ALL;
  }

  /** Whether adds are atomic even where one thread runs alone. */
  boolean atomics() {
    return cheapest.add() == AddStrategy.ATOMIC;
  }

  /** Whether even the smallest launch is cut into chunks and shared among all threads. */
  boolean everyThread() {
    return !cheapest.allows(AddStrategy.REGISTER) || variants == Variants.Policy.ALL;
  }
}
