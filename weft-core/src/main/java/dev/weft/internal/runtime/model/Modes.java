package dev.weft.internal.runtime.model;

import java.util.List;

/**
 * The options that every device has for how launches run.
 *
 * @param checks whether they look for races and NaNs
 * @param exact whether sums of added floats do not depend on their order
 * @param eager whether batches fuse and tile all that they can at once, whether or not it pays
 */
public record Modes(boolean checks, boolean exact, boolean eager) {
  private enum Batches {
    TUNED,
    EAGER
  }

  public static Modes of(Options options) {
    return new Modes(
        options.flag("check", false),
        options.flag("exact", false),
        options.choice("batches", List.of(Batches.values())) == Batches.EAGER);
  }
}
