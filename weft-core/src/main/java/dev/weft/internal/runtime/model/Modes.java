package dev.weft.internal.runtime.model;

/**
 * The options that every device has for how launches run.
 *
 * @param checks whether they look for races and NaNs
 * @param exact whether sums of added floats do not depend on their order
 */
public record Modes(boolean checks, boolean exact) {
  public static Modes of(Options options) {
    return new Modes(options.flag("check", false), options.flag("exact", false));
  }
}
