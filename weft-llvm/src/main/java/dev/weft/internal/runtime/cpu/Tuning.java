package dev.weft.internal.runtime.cpu;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The variant that launches of one kind use, and those that may yet take its place. */
final class Tuning {
  /**
   * A variant that has not been compiled.
   *
   * @param dueNanos how long launches must have run, since the last one was compiled, for compiling
   *     it to be a small loss at worst
   * @param mayBeat whether it stands a chance against the variant in use
   * @param isCertain whether it takes that one's place without a trial
   */
  record Challenger(
      double dueNanos, Predicate<Variant> mayBeat, boolean isCertain, Supplier<Variant> compile) {
    Challenger(double dueNanos, Predicate<Variant> mayBeat, Supplier<Variant> compile) {
      this(dueNanos, mayBeat, false, compile);
    }
  }

  Variant variant;

  /** The address of its code. */
  long entry;

  private final Deque<Challenger> challengers;

  /** While there is one, Java chooses the code for each chunk. */
  @Nullable Trial<Variant> trial;

  /** When the first challenger is due. */
  private double due;

  private double nanosRun;

  /** Takes the challengers in the order that they are due. */
  Tuning(Variant variant, List<Challenger> challengers) {
    use(variant);
    this.challengers = new ArrayDeque<>(challengers);
    due = nextDue();
  }

  /** Has these variants take the chunks in rotation, for ever. */
  static Tuning rotating(List<Variant> variants) {
    var tuning = new Tuning(variants.getFirst(), List.of());
    tuning.trial = Trial.endless(variants);
    return tuning;
  }

  /** Whether it needs launches that run chunk by chunk, to end a trial. */
  boolean isOnTrial() {
    return trial != null && !trial.isEndless();
  }

  private void use(Variant chosen) {
    variant = chosen;
    entry = chosen.entry().address();
  }

  /** Runs a chunk of so many iterations, by the address of some code, and gives its result. */
  boolean run(long iterations, LongPredicate chunk) {
    Trial<Variant> contest = trial;
    if (contest == null) {
      return chunk.test(entry);
    }
    Variant next = contest.next();
    long start = System.nanoTime();
    boolean finished = chunk.test(next.entry().address());
    contest.record(next, (double) (System.nanoTime() - start) / (double) iterations);
    return finished;
  }

  /** Takes note of a run that could take no part in a trial. */
  void ranInTiles(long nanos) {
    if (trial == null) {
      ran(nanos);
    }
  }

  /** Takes note of a run, between runs. */
  void ran(long nanos) {
    nanosRun += (double) nanos;
    if (trial != null && trial.isOver()) {
      use(trial.winner());
      trial = null;
    } else if (trial == null && due < nanosRun) {
      Challenger next = challengers.removeFirst();
      due = nextDue();
      if (next.isCertain()) {
        use(next.compile().get());
        nanosRun = 0;
      } else if (next.mayBeat().test(variant)) {
        trial = Trial.between(variant, next.compile().get());
        nanosRun = 0;
      }
    }
  }

  private double nextDue() {
    return challengers.isEmpty() ? Double.POSITIVE_INFINITY : challengers.getFirst().dueNanos();
  }
}
