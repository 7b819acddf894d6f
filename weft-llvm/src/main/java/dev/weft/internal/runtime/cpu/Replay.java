package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.pipeline.Assumption;
import dev.weft.internal.storage.tree.Spares;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The frames of a launch that ran wholly in machine code, kept for later launches of the same
 * sizes. Those then choose nothing: no code, threads, chunks or copies. It holds no tree.
 */
final class Replay {
  /** A frame that has run, and what it ran on. The job has no trees. */
  record Run(FrameMemory frame, Job job, int threads) {}

  /** Launches that are this much quicker or slower, so many times in a row, are planned anew. */
  private static final double DRIFT = 2;

  private static final int STRIKES = 3;

  /** One that is this much slower is enough, since it may have left many threads idle. */
  private static final double LEAP = 16;

  private final Runner runner;

  /** That of the kernel's usual code, and whether it held. Other code may round sums otherwise. */
  private final Assumption assumption;

  private final boolean isUsual;
  private final FrameMemory frame;
  final Job job;
  private final int threads;
  private final Run[] merges;
  private final boolean isBrief;
  private final double expectedNanos;
  private final long entry;
  private final int moves;

  /** The arguments that its choices rest on, and their values. */
  private final int[] fixed;

  private final long[] values;

  /** Where its copies are from, if it has any. */
  private final @Nullable Spares spares;

  private final long generation;
  private long usesLeft;
  private int strikes;

  /**
   * Takes the launch's own run and then those that merged its copies.
   *
   * @param uses after so many, the choices are made again with what has been measured since
   */
  Replay(
      Runner runner,
      Run[] runs,
      Assumption assumption,
      boolean isUsual,
      int[] fixed,
      @Nullable Spares spares,
      long uses) {
    this.runner = runner;
    this.assumption = assumption;
    this.fixed = fixed;
    this.spares = spares;
    frame = runs[0].frame();
    job = runs[0].job();
    threads = runs[0].threads();
    this.isUsual = isUsual;
    merges = Arrays.copyOfRange(runs, 1, runs.length);
    for (Run merge : merges) {
      // Nothing may interrupt these, since the copies must be empty afterwards.
      merge.job().isBrief = true;
    }
    isBrief = job.isBrief;
    expectedNanos = job.plannedNanos;
    entry = job.entry;
    moves = runner.moves();
    values = new long[fixed.length];
    for (int f = 0; f < fixed.length; f++) {
      values[f] = job.words[fixed[f]];
    }
    generation = spares == null ? 0 : spares.generation();
    usesLeft = uses;
  }

  /** Whether a launch has the sizes that it was made for. */
  boolean fits(long[] words, long iterations) {
    for (int f = 0; f < fixed.length; f++) {
      if (words[fixed[f]] != values[f]) {
        return false;
      }
    }
    return iterations == job.iterations;
  }

  /** Whether its choices still stand, for a launch that fits. */
  boolean holds(long[] words) {
    return usesLeft > 0
        && job.tuning.entry == entry
        && job.tuning.trial == null
        && runner.moves() == moves
        && (spares == null || spares.generation() == generation)
        && assumption.holds(words) == isUsual;
  }

  /** Runs such a launch, leaves its end in the {@link #job}, and gives the time that it took. */
  long run(long[] words) {
    usesLeft--;
    frame.update(words);
    long start = System.nanoTime();
    long own = runner.runAgain(job, frame, threads, words[Abi.RANDOM_KEY]);
    long nanos = System.nanoTime() - start;
    long all = nanos;
    if (job.code.totals > 0 || merges.length > 0) {
      finish();
      all = System.nanoTime() - start;
    }
    if (runner.stopped) {
      usesLeft = 0;
    } else {
      if (job.reduction != null) {
        frame.takePartials(job);
      }
      if (!isBrief) {
        noteTime(nanos, own);
      }
    }
    return all;
  }

  /** What was added before a fault stays, so this runs whatever has happened. */
  private void finish() {
    runner.totals.deliver(job);
    boolean stopped = runner.stopped;
    for (Run merge : merges) {
      var _ = runner.runAgain(merge.job(), merge.frame(), merge.threads(), 0);
    }
    runner.stopped |= stopped;
  }

  private void noteTime(long nanos, long own) {
    long work = Runner.work(nanos, threads, own, job.tasks());
    strikes = work > DRIFT * expectedNanos || DRIFT * work < expectedNanos ? strikes + 1 : 0;
    usesLeft = strikes < STRIKES && work < LEAP * expectedNanos ? usesLeft : 0;
    job.code.ran(job.tuning, work, job.iterations);
    if (job.code.contention instanceof Contention contention) {
      contention.ran(threads, nanos, job.iterations);
      usesLeft = contention.isDue(job.iterations) ? 0 : usesLeft;
    }
  }

  void free() {
    frame.free();
    for (Run merge : merges) {
      merge.frame().free();
    }
  }
}
