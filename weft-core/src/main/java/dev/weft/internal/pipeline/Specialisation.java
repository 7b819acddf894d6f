package dev.weft.internal.pipeline;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What tells one variant of a kernel's code from the others.
 *
 * @param shortSizes if the code is only for launches with these {@code Nest.shortSizes}
 * @param streams whether its stores pass the caches by, which pays if they would not fit there
 */
public record Specialisation(
    int lanes, @Nullable Map<Integer, Integer> shortSizes, boolean streams) {
  public Specialisation(int lanes, @Nullable Map<Integer, Integer> shortSizes) {
    this(lanes, shortSizes, false);
  }
}
