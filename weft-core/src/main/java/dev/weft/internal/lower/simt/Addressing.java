package dev.weft.internal.lower.simt;

import dev.weft.internal.ir.TreeRef;
import java.util.List;

/**
 * How one variant of a kernel reaches its trees. This depends on their bytes, which can grow while
 * a launch is queued.
 *
 * @param shortOffsets whether every tree is small enough for {@link ShortOffsets}
 * @param wideSums the trees whose floats are added to in {@link WideSums}
 */
public record Addressing(boolean shortOffsets, List<TreeRef> wideSums) {
  /** It serves trees of any size. */
  public static final Addressing GENERAL = new Addressing(false, List.of());
}
