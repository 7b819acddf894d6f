package dev.weft.internal.pipeline;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What tells one variant of a kernel's code from the others.
 *
 * @param shortSizes if the code is only for launches with these {@code Nest.shortSizes}
 * @param hasLongRows whether it is meant for launches with long rows
 */
public record Specialisation(
    int lanes, @Nullable Map<Integer, Integer> shortSizes, boolean hasLongRows, Wager wager) {
  /** A change that only a trial can show to pay. */
  public enum Wager {
    NONE,
    /** Stores pass the caches by, which pays if they would not fit there. */
    STREAMING,
    /** Lanes that walk a tree wait for each other, which pays if they go much the same way. */
    SHARED_WALKS,
    /** Lanes that leave a loop early start new iterations, which pays if loops differ in length. */
    REFILLED_LANES,
    /** Vectors are patches if they were not at first, and otherwise lie along rows. */
    OTHER_SHAPE,
    /** Vectors are patches wherever they can be, whatever that costs. */
    PATCHES
  }

  public Specialisation(int lanes, @Nullable Map<Integer, Integer> shortSizes) {
    this(lanes, shortSizes, false, Wager.NONE);
  }
}
