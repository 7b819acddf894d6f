package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Program;
import dev.weft.internal.lower.Nest;
import dev.weft.internal.pipeline.Specialisation;
import dev.weft.internal.transform.CostModel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which other variants of a kernel are worth a trial: code without vectors where it
 * gathers, or with them where it started without; and code for a launch's own sizes where its rows
 * are short. Each waits until the kernel has run for some multiple of the time that it took to
 * compile.
 */
final class Variants {
  private static final double PATIENCE_FOR_ROWS = 0.5;
  private static final double PATIENCE_IF_UNCERTAIN = 2;
  private static final double PATIENCE = 4;

  /** A smaller launch takes the usual code, whatever its rows. */
  private static final long FEWEST_ITERATIONS = 1 << 12;

  /**
   * A trial would change the order of a reduction's sum from launch to launch, so one with short
   * rows gets its own code at once if it has this many iterations, and otherwise never.
   */
  private static final long FEWEST_REDUCED = 1 << 18;

  /**
   * Nor can a trial show whether its inner loops are long enough for vectors, so with this many
   * iterations they lie across those.
   */
  private static final long FEWEST_ACROSS = 256;

  /**
   * With fewer iterations, what a launch stores may well be in a cache when the next one reads it.
   */
  private static final long FEWEST_STREAMED = 1 << 23;

  /** The values of the option {@code variants}. */
  enum Policy {
    /** Trials decide. */
    TUNED,
    /** There is only the code that was compiled first. */
    FIRST,
    /** Every launch with short rows gets the code for its sizes at once. */
    ROWS,
    /** All that might ever have a trial are compiled at once, and take the chunks in rotation. */
    ALL
  }

  /** Compiles a variant. */
  interface Source {
    Variant compile(Specialisation wanted);
  }

  /**
   * How a kernel was first compiled.
   *
   * @param lanes the width of its vectors, whether or not the first variant has them
   * @param fixedWidth whether the user has asked for that width
   * @param ordered whether the order of its iterations shows in the floats that it adds
   */
  record First(
      Variant variant,
      Nest nest,
      int lanes,
      boolean fixedWidth,
      boolean ordered,
      Policy policy,
      long compileNanos) {}

  private final First first;
  private final Source source;
  private final boolean reduces;
  private final boolean ordered;
  private final boolean uncertain;
  private final boolean mayShareWalks;
  final Tuning usual;
  private final boolean canStream;
  private @Nullable Tuning across;
  private @Nullable Tuning huge;
  private final Map<Map<Integer, Integer>, Tuning> forShortRows = new HashMap<>();

  Variants(Program program, First first, Source source) {
    this.first = first;
    this.source = source;
    reduces = program.reduces();
    ordered = reduces || first.ordered();
    var costs = new CostModel(program);
    uncertain = costs.isUncertain();
    mayShareWalks = costs.mayShareWalks();
    canStream = first.variant().lanes() > 1 && costs.canStream();
    usual = tuning(null, false);
  }

  Tuning choose(long[] words, long iterations) {
    boolean deserves =
        switch (first.policy()) {
          case TUNED -> iterations >= (ordered ? FEWEST_REDUCED : FEWEST_ITERATIONS);
          case FIRST -> false;
          case ROWS, ALL -> true;
        };
    if (reduces
        && first.variant().lanes() < first.lanes()
        && iterations >= FEWEST_ACROSS
        && first.policy() != Policy.FIRST) {
      across =
          across != null
              ? across
              : new Tuning(source.compile(new Specialisation(first.lanes(), null)), List.of());
      return across;
    }
    Map<Integer, Integer> sizes = deserves ? worthwhileSizes(words) : null;
    if (sizes == null
        && canStream
        && iterations >= (first.policy() == Policy.ALL ? 0 : FEWEST_STREAMED)) {
      huge = huge != null ? huge : tuning(null, true);
      return huge;
    }
    return sizes == null ? usual : forShortRows.computeIfAbsent(sizes, each -> tuning(each, false));
  }

  /** The same, but never one whose stores pass the caches by. */
  Tuning cached(long[] words, long iterations) {
    Tuning chosen = choose(words, iterations);
    return chosen.equals(huge) ? usual : chosen;
  }

  private @Nullable Map<Integer, Integer> worthwhileSizes(long[] words) {
    Nest nest = first.nest();
    boolean pays =
        nest.hasShortRows(words)
            || (first.variant().census().gathers() > 0 && nest.hasShortField(words));
    return (pays && first.variant().lanes() > 1) ? nest.shortSizes(words) : null;
  }

  private Tuning tuning(@Nullable Map<Integer, Integer> sizes, boolean mayStream) {
    if (ordered || first.policy() == Policy.FIRST || first.policy() == Policy.ROWS) {
      return new Tuning(
          sizes == null
              ? first.variant()
              : source.compile(new Specialisation(first.lanes(), sizes)),
          List.of());
    }
    List<Tuning.Challenger> challengers = new ArrayList<>();
    if (sizes != null) {
      challengers.add(
          new Tuning.Challenger(
              PATIENCE_FOR_ROWS * (double) first.compileNanos(),
              _ -> true,
              () -> source.compile(new Specialisation(first.lanes(), sizes))));
    }
    if (mayStream) {
      challengers.add(wager(null, Specialisation.Wager.STREAMING));
    }
    if (first.lanes() > 1 && mayShareWalks) {
      challengers.add(wager(sizes, Specialisation.Wager.SHARED_WALKS));
    }
    if (first.lanes() > 1 && !first.fixedWidth()) {
      challengers.add(otherWidth(sizes));
    }
    if (first.policy() == Policy.TUNED) {
      return new Tuning(first.variant(), challengers);
    }
    List<Variant> all = new ArrayList<>(List.of(first.variant()));
    challengers.forEach(challenger -> all.add(challenger.compile().get()));
    return Tuning.rotating(all);
  }

  private Tuning.Challenger wager(
      @Nullable Map<Integer, Integer> sizes, Specialisation.Wager wager) {
    return new Tuning.Challenger(
        PATIENCE_IF_UNCERTAIN * (double) first.compileNanos(),
        _ -> true,
        () -> source.compile(new Specialisation(first.lanes(), sizes, wager)));
  }

  private Tuning.Challenger otherWidth(@Nullable Map<Integer, Integer> sizes) {
    return new Tuning.Challenger(
        (uncertain ? PATIENCE_IF_UNCERTAIN : PATIENCE) * (double) first.compileNanos(),
        current -> uncertain || current.census().gathers() + current.census().perLane() > 0,
        () ->
            source.compile(
                new Specialisation(first.variant().lanes() == 1 ? first.lanes() : 1, sizes)));
  }
}
