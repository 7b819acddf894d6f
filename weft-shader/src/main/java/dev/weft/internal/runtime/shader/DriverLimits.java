package dev.weft.internal.runtime.shader;

import dev.weft.internal.back.glsl.Dialect;
import dev.weft.internal.lower.simt.Abilities;
import dev.weft.internal.runtime.model.Options;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a driver can do.
 *
 * @param memory as {@link Gpu#memory}
 * @param windowBytes the most that one allocation holds and one binding shows, which is a power of
 *     two
 * @param bindings the most buffers in one shader
 * @param argumentBytes the most in one uniform block
 * @param texels the most ints that a texture shows
 * @param version any text that names the driver and its version
 */
public record DriverLimits(
    Abilities abilities,
    Dialect dialect,
    long memory,
    long windowBytes,
    int bindings,
    int argumentBytes,
    long texels,
    String version) {
  /** The options by which a driver is used as if it could do less, or were another. */
  public static final Set<String> OPTIONS = Set.of("window", "bindings", "emulate", "dialect");

  /** This driver, within what the options allow. */
  public DriverLimits limitedBy(Options options) {
    boolean plain = !options.flag("emulate", false);
    Abilities a = abilities;
    List<Dialect.Flavour> ownFirst =
        Stream.concat(Stream.of(dialect.flavour()), Stream.of(Dialect.Flavour.values()))
            .distinct()
            .toList();
    Dialect chosen = dialect.with(options.choice("dialect", ownFirst));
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
            chosen.software() ? Abilities.Pace.SOFTWARE : a.pace(),
            a.sharedBytes()),
        chosen,
        memory,
        Long.highestOneBit(
            Math.min(Math.min(windowBytes, 1L << 31), options.bytes("window", Long.MAX_VALUE))),
        Math.min(bindings, options.number("bindings", 8, 1024, 1024)),
        argumentBytes,
        texels,
        version);
  }

  /**
   * Whether what does not change is best read through textures. Mesa 22's software drivers gather a
   * vector of texels at once, but load from a storage buffer in a loop over the lanes. On Mesa 26,
   * storage buffers are the quicker.
   */
  boolean prefersTexels() {
    return dialect.software()
        && version.matches("(?s).*Mesa 2[0-3]\\..*")
        && Integer.BYTES * texels >= windowBytes;
  }
}
