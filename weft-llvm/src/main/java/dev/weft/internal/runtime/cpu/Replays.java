package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.pipeline.Assumption;
import dev.weft.internal.storage.tree.Spares;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The {@link Replay}s of one kernel: one for each of the sizes that it has lately had. */
final class Replays {
  /** Enough for the levels of a multigrid. */
  private static final int MOST = 12;

  /** A kernel whose sizes keep changing is recorded only once in so many launches. */
  private static final int RARELY = 64;

  /** A replay lasts this many times the launches that came before it. */
  private static final int LIFE = 16;

  private final Runner runner;

  /** The arguments that are the bases of trees, and those that are their sizes and origins. */
  private final int[] bases;

  private final BitSet shapes = new BitSet();
  private final @Nullable Replay[] known = new Replay[MOST];
  private int next;

  /** How many recordings in a row have not been used. */
  private int wasted;

  /** Whether the next launch is one that it could not serve, and not a tape's or a batch's. */
  private boolean missed;

  private long planned;

  /** The launches that were replayed, and their time. */
  long launches;

  long nanos;

  Replays(Runner runner, Program program, Set<TreeRef> trees) {
    this.runner = runner;
    bases = trees.stream().mapToInt(tree -> tree.firstArgument() + TreeRef.BASE).toArray();
    program.origins().forEach(shapes::set);
    for (TreeRef tree : trees) {
      int first = tree.firstArgument();
      shapes.set(first + TreeRef.SIZES, first + TreeRef.argumentCount(tree.layout()));
    }
  }

  /** Runs a launch if one of them serves it, and gives the job that says how it ended. */
  @Nullable Job run(long[] words, long iterations) {
    missed = true;
    for (int base : bases) {
      if (words[base] == 0) {
        // The tree has no memory yet.
        return null;
      }
    }
    for (int r = 0; r < MOST; r++) {
      Replay replay = known[r];
      if (replay != null && replay.fits(words, iterations)) {
        if (!replay.holds(words)) {
          drop(r);
          next = r;
          return null;
        }
        missed = false;
        wasted = 0;
        launches++;
        nanos += replay.run(words);
        return replay.job;
      }
    }
    return null;
  }

  /** Counts a launch that is planned anew, and says whether to record it. */
  boolean wantsNext() {
    boolean asked = missed;
    missed = false;
    return planned++ > 0 && asked && (wasted < 2 * MOST || planned % RARELY == 0);
  }

  /**
   * Keeps the runs of a launch that has so many arguments of its own. Its copies, if it has any,
   * are for its own trees alone.
   */
  void keep(
      Replay.Run[] runs,
      int arguments,
      Assumption assumption,
      boolean isUsual,
      @Nullable Spares spares) {
    var fixed = (BitSet) shapes.clone();
    for (int argument : runs[0].job().code.nest.arguments()) {
      fixed.set(argument);
    }
    for (int b = 0; spares != null && b < bases.length; b++) {
      fixed.set(bases[b]);
    }
    drop(next);
    known[next] =
        new Replay(
            runner,
            runs,
            assumption,
            isUsual,
            fixed.get(0, arguments).stream().toArray(),
            spares,
            LIFE * (planned + launches));
    wasted++;
    int free = Arrays.asList(known).indexOf(null);
    next = free >= 0 ? free : (next + 1) % MOST;
  }

  private void drop(int place) {
    Replay replay = known[place];
    known[place] = null;
    if (replay != null) {
      replay.free();
    }
  }

  void free() {
    IntStream.range(0, MOST).forEach(this::drop);
  }
}
