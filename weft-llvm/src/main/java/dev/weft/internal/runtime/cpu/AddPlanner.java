package dev.weft.internal.runtime.cpu;

import dev.weft.Profile.AddStrategy;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.lower.Scatter;
import dev.weft.internal.lower.SumTree;
import dev.weft.internal.storage.layout.NodeKind;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where a launch's {@link Scatter}s go. The choice depends only on the launch's sizes, the
 * device's options and the machine, since it decides how floats are rounded.
 *
 * <p>The iterations are dealt out to <em>partitions</em> in a fixed way. Each sums its adds apart,
 * in order, and the partitions' sums are added to the target in order. So it does not matter which
 * thread runs which, or when.
 */
final class AddPlanner {
  /** Where one scatter goes. */
  enum Route {
    /** Straight to its tree. That suits integers. */
    DIRECT,
    /** Its floats, which all go to the same cells in every iteration, to {@link ChunkTotals}. */
    TOTALS,
    /** Its floats to a log or a hash table for each partition, which costs what is added. */
    TABLE,
    /** To a tree like its own for each partition. */
    COPY,
    /** To the tiles of such a tree that each partition touches. */
    TILES
  }

  /**
   * A launch's plan.
   *
   * @param routes one for each scatter
   * @param allowances for each, the bytes that a partition may take before its sums are merged
   */
  record Plan(List<Route> routes, int partitions, List<Long> allowances) {}

  /** About how many bytes of a copy can be merged in the time of one add by the next best route. */
  private static final double BYTES_PER_FLOAT = 40;

  private static final double BYTES_PER_EXACT_FLOAT = 96;
  private static final double BYTES_PER_INTEGER = 4;

  /** A partition is worth about this much work, in nanoseconds by a rough guess. */
  private static final double LEAST_WORK = 16_000;

  /** Totals are cheap, and with several chunks each, threads finish close together. */
  private static final int TOTALS_PER_THREAD = 8;

  /**
   * Whole copies are merged whole. Beyond this part of what they are worth, tiles are likely to be
   * cheaper.
   */
  private static final int WHOLE_SHARE = 12;

  /**
   * The copies of a tree take at most this much, or eight times its top node, or two bytes for each
   * add, whichever is most; and never more than an eighth of the device's memory.
   */
  private static final double ALLOWANCE = 64 << 20;

  private static final int TIMES_THE_TREE = 8;
  private static final int BYTES_PER_ADD = 2;
  private static final int SHARE_OF_MEMORY = 8;

  /**
   * A table of this size is still quick. One is merged only so often in a launch, though, since
   * each time rounds.
   */
  private static final long TABLE_BYTES = 2 << 20;

  private static final int MOST_TABLE_ROUNDS = 256;
  private static final int RESTING_LAUNCHES = 64;

  /** A guess at the bytes that a partition touches of a large copy. */
  private static final double USUAL_COPY = 4 << 20;

  /**
   * The bytes that all of a large machine merges in a nanosecond, and what a float takes in a log.
   */
  private static final double MERGED_PER_NANO = 64;

  private static final double TABLE_NANOS = 10;

  final List<Scatter> scatters;
  final boolean exact;
  private final List<Map<Route, SumTree>> trees = new ArrayList<>();
  private final Forcing forcing;
  private final int threads;

  private final double workPerIteration;
  private final long addsPerIteration;
  private final boolean ordered;
  private final int[] resting;

  /** The number of each scatter's tree. */
  private final int[] targets;

  // Most launches have the sizes of the one before.
  private @Nullable Plan last;
  private long lastIterations;
  private final int[][] lastSizes;

  /** Takes a program that has been forwarded. */
  AddPlanner(Program program, Forcing forcing, int threads) {
    this.forcing = forcing;
    this.threads = threads;
    exact = program.exact();
    scatters =
        Scatter.of(program, _ -> true).stream()
            .filter(each -> each.hasFloats() || each.integers() > 0)
            .toList();
    scatters.forEach(_ -> trees.add(new EnumMap<>(Route.class)));
    ordered = !exact && scatters.stream().anyMatch(Scatter::hasFloats);
    targets = scatters.stream().mapToInt(each -> each.tree().id()).toArray();
    resting = new int[scatters.size()];
    lastSizes = new int[scatters.size()][];
    Region body = program.iteration().body();
    boolean loops = body.contains(instruction -> instruction.op() == Op.Control.LOOP);
    addsPerIteration = scatters.stream().mapToLong(each -> each.floats() + each.integers()).sum();
    workPerIteration = loops ? LEAST_WORK : body.size() / 16.0 + (double) addsPerIteration;
  }

  /** Whether the order of the iterations shows in the results. */
  boolean isOrdered() {
    return ordered;
  }

  /** The tree of sums for a scatter on a route that has one. */
  SumTree tree(int scatter, Route route) {
    return trees
        .get(scatter)
        .computeIfAbsent(
            route,
            _ ->
                route == Route.TILES
                    ? SumTree.tiled(scatters.get(scatter), exact)
                    : SumTree.like(scatters.get(scatter), exact));
  }

  Plan plan(long iterations, List<NativeStorage> storages) {
    if (last == null || iterations != lastIterations || !isLatest(last, storages)) {
      last = choose(iterations, storages);
      lastIterations = iterations;
      Arrays.setAll(lastSizes, s -> storages.get(targets[s]).topSizes());
    }
    return last;
  }

  /** Whether a plan is the last that was made, and for trees of these sizes. */
  @SuppressWarnings("ReferenceEquality")
  boolean isLatest(Plan plan, List<NativeStorage> storages) {
    boolean same = plan == last;
    for (int s = 0; same && s < targets.length; s++) {
      same = Arrays.equals(storages.get(targets[s]).topSizes(), lastSizes[s]);
    }
    return same;
  }

  /**
   * The routes that a launch starts with. Where order does not show, a scatter whose copies have
   * not paid goes without them for some launches.
   */
  List<Route> routes(Plan plan) {
    List<Route> routes = new ArrayList<>(plan.routes());
    for (int s = 0; s < resting.length; s++) {
      if (resting[s] > 0) {
        resting[s]--;
        routes.set(s, withoutCopies(s));
      }
    }
    return routes;
  }

  private Plan choose(long iterations, List<NativeStorage> storages) {
    int most = addsPerIteration == 0 ? TOTALS_PER_THREAD * threads : threads;
    int partitions =
        forcing.everyThread()
            ? threads
            : (int)
                Math.clamp(
                    (double) iterations * workPerIteration / LEAST_WORK,
                    1,
                    threads == 1 ? 1 : most);
    for (int s = 0; s < scatters.size() && !forcing.everyThread(); s++) {
      partitions =
          Math.min(
              partitions, mostPartitions(s, storages.get(scatters.get(s).tree().id()), iterations));
    }
    List<Route> routes = new ArrayList<>();
    List<Long> allowances = new ArrayList<>();
    for (int s = 0; s < scatters.size(); s++) {
      Scatter scatter = scatters.get(s);
      NativeStorage target = storages.get(scatter.tree().id());
      double worth = worth(scatter, iterations);
      long together = allowance(scatter, target, iterations);
      boolean alone = partitions == 1 && !scatter.hasFloats() && !forcing.copies();
      routes.add(alone ? Route.DIRECT : route(s, target, partitions, together / partitions, worth));
      allowances.add(together / partitions);
    }
    return new Plan(routes, partitions, allowances);
  }

  private double worth(Scatter scatter, long iterations) {
    return forcing.copies() ? Double.MAX_VALUE : (double) iterations * bytesPerIteration(scatter);
  }

  /** The bytes that all of a scatter's copies may take together. */
  private long allowance(Scatter scatter, NativeStorage target, long iterations) {
    double adds = (double) iterations * (scatter.floats() + scatter.integers());
    double allowed =
        Math.max(
            ALLOWANCE, Math.max(TIMES_THE_TREE * (double) target.topBytes(), BYTES_PER_ADD * adds));
    double wanted = Math.min(worth(scatter, iterations), allowed);
    return target.ledger().limitUpTo((long) Math.min(wanted * SHARE_OF_MEMORY, 0x1p60))
        / SHARE_OF_MEMORY;
  }

  /**
   * Each partition has a copy to merge, and less room for it. Past some number, a launch is quicker
   * if it leaves threads idle; unless its adds are so small a part of it that all should go on with
   * tables.
   */
  private int mostPartitions(int s, NativeStorage target, long iterations) {
    Scatter scatter = scatters.get(s);
    if (threads <= 2 || scatter.inPlace() || scatter.floats() == 0) {
      return Integer.MAX_VALUE;
    }
    SumTree sums = tree(s, Route.COPY);
    double bytes =
        sums.layout().pools() > 0 ? USUAL_COPY : Math.min(topBytes(sums, target), USUAL_COPY);
    double work = (double) iterations * workPerIteration;
    double best =
        Math.max(
            2,
            Math.min(
                Math.sqrt(work * MERGED_PER_NANO / bytes),
                (double) allowance(scatter, target, iterations) / bytes));
    double withTables = work + TABLE_NANOS * (double) iterations * scatter.floats();
    return work / best < withTables / threads ? (int) best : Integer.MAX_VALUE;
  }

  private Route route(int s, NativeStorage target, int partitions, long allowance, double worth) {
    Scatter scatter = scatters.get(s);
    if (scatter.inPlace()
        || !forcing.cheapest().allows(AddStrategy.COPIES)
        || (scatter.floats() + scatter.integers() == 0 && !forcing.copies())) {
      return withoutCopies(s);
    }
    double whole = topBytes(tree(s, Route.COPY), target);
    boolean tiles =
        scatter.canBeTiled()
            && IntStream.of(target.shape(scatter.slots().keySet().iterator().next()))
                .allMatch(size -> size > 0 && size <= 1 << 30);
    boolean large =
        (partitions > 2 && whole > USUAL_COPY && whole * partitions * WHOLE_SHARE > worth)
            || forcing.merging();
    if (whole <= (double) allowance && !(large && tiles)) {
      return Route.COPY;
    }
    // With far fewer adds than cells, most would have a tile to themselves.
    return tiles
            && whole <= 16 * worth
            && topBytes(tree(s, Route.TILES), target) <= (double) allowance
        ? Route.TILES
        : withoutCopies(s);
  }

  private static double topBytes(SumTree sums, Storage target) {
    double cells =
        sums.layout().top().kind() == NodeKind.HASH
            ? 0
            : IntStream.of(sums.topSizes(target)).asDoubleStream().reduce(1, (a, b) -> a * b);
    return cells * (double) sums.layout().top().cellBytes() > 0x1p56
        ? Double.MAX_VALUE
        : (double) sums.layout().top().containerBytes((long) cells);
  }

  /** The route for a scatter whose copies do not pay, or do not fit. */
  Route withoutCopies(int scatter) {
    Scatter adds = scatters.get(scatter);
    return adds.floats() > 0 ? Route.TABLE : adds.hasFloats() ? Route.TOTALS : Route.DIRECT;
  }

  /**
   * Takes the bytes that a scatter's copies took for some iterations, and says whether they were
   * worth that.
   */
  boolean paid(int scatter, long bytes, long iterations) {
    boolean paid =
        forcing.copies()
            || (double) bytes <= (double) iterations * bytesPerIteration(scatters.get(scatter));
    resting[scatter] = paid || ordered ? 0 : RESTING_LAUNCHES;
    return paid;
  }

  private double bytesPerIteration(Scatter scatter) {
    return scatter.floats() * (exact ? BYTES_PER_EXACT_FLOAT : BYTES_PER_FLOAT)
        + scatter.integers() * BYTES_PER_INTEGER;
  }

  /** The bytes that a partition's table may take before it is merged. */
  long tableAllowance(long iterations, int partitions) {
    return Math.max(
        TABLE_BYTES,
        (long)
            (32.0
                * (double) iterations
                * (double) addsPerIteration
                / partitions
                / MOST_TABLE_ROUNDS));
  }

  /** Whether its iterations add to cells of their choice, and not only to totals. */
  boolean scattersWidely() {
    return addsPerIteration > 0;
  }
}
