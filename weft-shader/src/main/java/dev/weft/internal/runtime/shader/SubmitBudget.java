package dev.weft.internal.runtime.shader;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.LongSupplier;

/**
 * Says how many commands may be submitted together. AMD's driver times a whole submit, and resets
 * the GPU after as little as two seconds of one, however short each of its dispatches is.
 *
 * <p>So each kind of work has an upper bound on its time, and a submit ends when its bounds add up
 * to {@link #NANOS}. Work that has not been seen before goes alone. The bounds come from the host's
 * clock, which also counts the time that a submit waits its turn or goes unnoticed. That only makes
 * later submits shorter.
 */
public final class SubmitBudget {
  /** Work may become a hundred times slower from one submit to the next, and reset nothing. */
  public static final long NANOS = 20_000_000;

  /** No device copies or fills memory more slowly. */
  private static final int BYTES_PER_NANO = 1;

  private static final int MOST_REMEMBERED = 4096;

  /** What a command does. Commands that are equal take about equally long. */
  public sealed interface Work {}

  /** A copy or a fill. */
  public record Copy(long bytes) implements Work {}

  /** A dispatch, with all that its time is known to depend on. */
  public record Dispatch(Object shader, int groupsClass, List<Long> loopArguments)
      implements Work {}

  private final LongSupplier clock;
  private final SequencedMap<Dispatch, Long> bounds = new LinkedHashMap<>(16, 0.75f, true);
  private long submits;

  /** Takes a clock in nanoseconds. */
  public SubmitBudget(LongSupplier clock) {
    this.clock = clock;
  }

  /** How many submits have been started. */
  public long submits() {
    return submits;
  }

  private long bound(Work work) {
    return switch (work) {
      case Copy(long bytes) -> bytes / BYTES_PER_NANO;
      case Dispatch dispatch -> bounds.getOrDefault(dispatch, NANOS);
    };
  }

  /** The account of one submit. */
  public final class Account {
    private final Map<Dispatch, Long> dispatches = new HashMap<>();
    private long expected;
    private long start;

    /** Whether some work may join. Any may join an empty submit. */
    public boolean admits(Work work) {
      return expected == 0 || expected + bound(work) <= NANOS;
    }

    public void add(Work work) {
      long bound = Math.max(bound(work), 1);
      expected += bound;
      if (work instanceof Dispatch dispatch) {
        dispatches.put(dispatch, bound);
      }
    }

    public boolean isSpent() {
      return expected >= NANOS;
    }

    /** Comes just before the device is given the submit. */
    public void start() {
      submits++;
      start = clock.getAsLong();
    }

    /** Comes when the device is seen to have done it. */
    public void finish() {
      long taken = clock.getAsLong() - start;
      // Any one of them may have taken all the time that the bounds do not account for.
      long excess = Math.max(taken - expected, 0);
      dispatches.forEach((work, bound) -> bounds.put(work, Math.min(bound + excess, taken)));
      while (bounds.size() > MOST_REMEMBERED) {
        bounds.pollFirstEntry();
      }
    }
  }
}
