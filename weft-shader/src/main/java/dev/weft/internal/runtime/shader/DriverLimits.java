package dev.weft.internal.runtime.shader;

import dev.weft.internal.back.glsl.Dialect;
import dev.weft.internal.lower.simt.Abilities;
import dev.weft.internal.runtime.model.Options;
import java.util.Set;

/**
 * What a driver can do.
 *
 * @param memory as {@link Gpu#memory}
 * @param windowBytes the most that one binding shows, which is a power of two
 * @param bindings the most storage buffers in one shader
 * @param argumentBytes the most in one uniform block
 */
public record DriverLimits(
    Abilities abilities,
    Dialect dialect,
    long memory,
    long windowBytes,
    int bindings,
    int argumentBytes) {
  /** The options by which a driver is used as if it could do less. */
  public static final Set<String> OPTIONS = Set.of("window", "bindings", "emulate");

  /** This driver, within what the options allow. */
  public DriverLimits limitedBy(Options options) {
    boolean plain = !options.flag("emulate", false);
    Abilities a = abilities;
    return new DriverLimits(
        new Abilities(
            false,
            plain && a.longAtomics(),
            plain && a.floatAdd(),
            plain && a.doubleAdd(),
            plain && a.doubles(),
            1,
            true,
            a.groups(),
            dialect.software() ? Abilities.Pace.SOFTWARE : a.pace(),
            a.sharedBytes()),
        dialect,
        memory,
        Long.highestOneBit(
            Math.min(Math.min(windowBytes, 1L << 31), options.bytes("window", Long.MAX_VALUE))),
        Math.min(bindings, options.number("bindings", 8, 1024, 1024)),
        argumentBytes);
  }
}
