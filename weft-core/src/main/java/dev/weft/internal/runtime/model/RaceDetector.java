package dev.weft.internal.runtime.model;

import dev.weft.internal.analysis.AccessKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Finds the first race among the accesses of one launch. Writes of the same bits to a place are
 * none.
 */
public final class RaceDetector {
  /**
   * One iteration's access.
   *
   * @param bits what it stores, if it is a write
   * @param frames the calls that lead to it, innermost first
   */
  public record Touch(
      List<Integer> iteration, AccessKind kind, long bits, List<StackTraceElement> frames) {
    private boolean isLike(Touch other) {
      return kind == other.kind && bits == other.bits && iteration.equals(other.iteration);
    }

    private boolean racesWith(Touch other) {
      return kind.conflictsWith(other.kind)
          && !iteration.equals(other.iteration)
          && !(kind == other.kind && bits == other.bits);
    }

    @Override
    public String toString() {
      return "iteration "
          + Faults.tuple(iteration.stream().mapToInt(Integer::intValue).toArray())
          + " "
          + kind.verb()
          + " it at "
          + Faults.line(frames);
    }
  }

  /**
   * Two unlike touches of each kind are enough: a later one that races with any does with one of
   * those.
   */
  private final Map<Object, List<Touch>> touches = new HashMap<>();

  /**
   * Takes an access to a place, and what names that place.
   *
   * @throws IllegalStateException if it races with an earlier one
   */
  public void note(Object place, Touch touch, Supplier<String> name) {
    List<Touch> earlier = touches.computeIfAbsent(place, _ -> new ArrayList<>(2));
    int room = 2;
    for (Touch other : earlier) {
      if (touch.racesWith(other)) {
        throw new IllegalStateException(
            "Two iterations race on "
                + name.get()
                + ": "
                + other
                + ", and "
                + touch
                + "; write to a second field or array, or use add or a Cell's atomics");
      }
      room -= other.isLike(touch) ? 2 : other.kind() == touch.kind() ? 1 : 0;
    }
    if (room > 0) {
      earlier.add(touch);
    }
  }
}
