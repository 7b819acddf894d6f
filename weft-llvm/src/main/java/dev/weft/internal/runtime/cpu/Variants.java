package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Program;
import dev.weft.internal.lower.Nest;
import dev.weft.internal.pipeline.Specialisation;
import dev.weft.internal.transform.CostModel;
import dev.weft.internal.transform.Unrolling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which other variants of a kernel are worth a trial: code without vectors where it
 * gathers, or with them where it started without; and code for a launch's own sizes where its rows
 * are short, or for several rows at once where a stencil's are long. Each waits until the kernel
 * has run for some multiple of the time that it took to compile.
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

  /** A stencil's rows run in step if they have this many cells, and so fill a page. */
  private static final long SHORTEST_JAMMED = 1000;

  /**
   * With fewer iterations its fields may fit a cache, and then a trial must show that this pays.
   */
  private static final long FEWEST_SURELY_JAMMED = 1 << 21;

  /** The values of the option {@code variants}. */
  enum Policy {
    /** Trials decide. */
    TUNED,
    /** There is only the code that was compiled first. */
    FIRST,
    /** Every launch with short rows gets the code for its sizes at once. */
    ROWS,
    /** As {@link #ROWS}, and lanes that can be refilled are. */
    REFILLED,
    /** Vectors are patches wherever they can be. */
    PATCHES,
    /** Lanes walk every tree together. */
    WALKS,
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
  private final boolean mayRefillLanes;
  private final boolean mayChangeShape;
  final Tuning usual;
  private final boolean canStream;
  private @Nullable Tuning across;
  private final boolean isStencil;

  /**
   * By whether launches may stream their stores, plus two for a stencil of long rows, and four if
   * it is large too.
   */
  private final @Nullable Tuning[] forLongRows = new Tuning[6];

  private @Nullable Variant jammed;
  private final Map<Map<Integer, Integer>, Tuning> forShortRows = new HashMap<>();

  // Most launches have the sizes of the one before.
  private final int[] sizeArguments;
  private final long[] latestSizes;
  private long latestIterations;
  private boolean latestStaysCached;
  private @Nullable Tuning latest;

  Variants(Program program, First first, Source source) {
    this.first = first;
    this.source = source;
    sizeArguments = first.nest().arguments();
    latestSizes = new long[sizeArguments.length];
    reduces = program.reduces();
    ordered = reduces || first.ordered();
    var costs = new CostModel(program);
    uncertain = costs.isUncertain();
    mayShareWalks = costs.mayShareWalks();
    mayRefillLanes = costs.mayRefillLanes();
    mayChangeShape = costs.patching().mayPay();
    canStream = first.variant().lanes() > 1 && costs.canStream();
    isStencil =
        new CostModel(program.with(Unrolling.run(program.iteration())))
                .stencilRows(first.variant().schedule())
            > 1;
    usual = tuning(null, false, false, false);
    forLongRows[0] = usual;
  }

  /**
   * Takes whether what the launch stores should stay in the cache, since others will soon read it.
   */
  Tuning choose(long[] words, long iterations, boolean staysCached) {
    Tuning chosen = latest;
    boolean same = iterations == latestIterations && staysCached == latestStaysCached;
    for (int s = 0; s < sizeArguments.length; s++) {
      same &= latestSizes[s] == words[sizeArguments[s]];
      latestSizes[s] = words[sizeArguments[s]];
    }
    if (chosen == null || !same) {
      latest = null;
      latestIterations = iterations;
      latestStaysCached = staysCached;
      chosen = find(words, iterations, staysCached);
      latest = chosen;
    }
    return chosen;
  }

  private Tuning find(long[] words, long iterations, boolean staysCached) {
    boolean deserves =
        switch (first.policy()) {
          case TUNED -> iterations >= (ordered ? FEWEST_REDUCED : FEWEST_ITERATIONS);
          case FIRST, PATCHES, WALKS -> false;
          case ROWS, REFILLED, ALL -> true;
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
    if (sizes != null) {
      return forShortRows.computeIfAbsent(sizes, each -> tuning(each, false, false, false));
    }
    boolean all = first.policy() == Policy.ALL;
    boolean mayStream = canStream && !staysCached && (all || iterations >= FEWEST_STREAMED);
    boolean jams = isStencil && (all || first.nest().rowLength(words) >= SHORTEST_JAMMED);
    boolean large = jams && iterations >= FEWEST_SURELY_JAMMED;
    int kind = (mayStream ? 1 : 0) + (jams ? 2 : 0) + (large ? 2 : 0);
    Tuning known = forLongRows[kind];
    if (known == null) {
      known = tuning(null, mayStream, jams, large);
      forLongRows[kind] = known;
    }
    return known;
  }

  private @Nullable Map<Integer, Integer> worthwhileSizes(long[] words) {
    Nest nest = first.nest();
    boolean pays =
        nest.hasShortRows(words)
            || (first.variant().census().gathers() > 0 && nest.hasShortField(words));
    return (pays && first.variant().lanes() > 1) ? nest.shortSizes(words) : null;
  }

  private Tuning tuning(
      @Nullable Map<Integer, Integer> sizes, boolean mayStream, boolean jams, boolean large) {
    if (!ordered && first.policy() == Policy.REFILLED && first.lanes() > 1 && mayRefillLanes) {
      return new Tuning(
          wager(sizes, false, Specialisation.Wager.REFILLED_LANES).compile().get(), List.of());
    }
    if (first.policy() == Policy.PATCHES || first.policy() == Policy.WALKS) {
      var forced =
          first.policy() == Policy.PATCHES
              ? Specialisation.Wager.PATCHES
              : Specialisation.Wager.SHARED_WALKS;
      return new Tuning(wager(null, false, forced).compile().get(), List.of());
    }
    if (ordered || (first.policy() != Policy.TUNED && first.policy() != Policy.ALL)) {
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
    if (jams) {
      challengers.add(
          new Tuning.Challenger(
              (large ? PATIENCE_FOR_ROWS : PATIENCE) * (double) first.compileNanos(),
              _ -> true,
              large,
              this::jammed));
    }
    if (mayStream) {
      challengers.add(wager(null, jams, Specialisation.Wager.STREAMING));
    }
    if (first.lanes() > 1 && mayChangeShape && sizes == null) {
      challengers.add(wager(null, false, Specialisation.Wager.OTHER_SHAPE));
    }
    if (first.lanes() > 1 && mayRefillLanes) {
      challengers.add(wager(sizes, false, Specialisation.Wager.REFILLED_LANES));
    }
    if (first.lanes() > 1 && mayShareWalks) {
      challengers.add(wager(sizes, false, Specialisation.Wager.SHARED_WALKS));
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

  private Variant jammed() {
    if (jammed == null) {
      jammed =
          source.compile(new Specialisation(first.lanes(), null, true, Specialisation.Wager.NONE));
    }
    return jammed;
  }

  private Tuning.Challenger wager(
      @Nullable Map<Integer, Integer> sizes, boolean jams, Specialisation.Wager wager) {
    return new Tuning.Challenger(
        PATIENCE_IF_UNCERTAIN * (double) first.compileNanos(),
        _ -> true,
        () -> source.compile(new Specialisation(first.lanes(), sizes, jams, wager)));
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
