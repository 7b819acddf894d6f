package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.Redirection;
import dev.weft.internal.runtime.cpu.AddPlanner.Route;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.storage.tree.SumTables;
import dev.weft.internal.storage.tree.TermLogs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * How launches of one size follow an {@link AddPlanner}'s plan. One whose sums can grow goes in
 * rounds. Each partition runs until it is done or its sums have outgrown their allowance, and then
 * all sums are merged. Copies that took more memory than their adds were worth give way to tables
 * for the rest of the launch. Exact sums are rounded only once, so they have a single round.
 *
 * <p>If nothing grows, all that was worked out serves the next launch on the same trees too.
 */
final class ScatterLaunch {
  /** Each partition gets about this many stretches of the launch, to even out uneven work. */
  private static final int STRIPES = 4;

  /** Sums that grow are measured after at most so many iterations. */
  private static final int MOST_UNMEASURED = 4096;

  /**
   * Short logs stay in the cache, but each round adds a rounding error. So they grow after this
   * many, and at last are left to spill into their tables.
   */
  private static final int ROUNDS_OF_ONE_SIZE = 64;

  private final Runner runner;
  private final Versions versions;
  private final AddPlanner planner;
  private final long iterations;
  private final int ownWords;
  private final AddPlanner.Plan plan;
  private final List<Route> routes;

  // What the routes come to, which is set by prepare.
  private Copies[] copies = {};
  private boolean isAsPlanned;
  private boolean hasTables;
  private boolean grows;

  @SuppressWarnings("NullAway.Init")
  private MachineCode code;

  /** The arguments for the copies, which follow the launch's own. */
  private long[] moreWords = {};

  /** Which arguments are each partition's own, and their rows: its table, and its copies. */
  private long[] varied = {};

  /** The base of each copy's target, and the spares' generation, when they were taken. */
  private long[] targets = {};

  private long generation;

  /** How many the running launch has had. */
  private int rounds;

  ScatterLaunch(Runner runner, Versions versions, Job job) {
    this.runner = runner;
    this.versions = versions;
    planner = versions.planner;
    iterations = job.iterations;
    ownWords = job.words.length;
    plan = planner.plan(iterations, job.trees);
    routes = planner.routes(plan);
    prepare(job);
  }

  /** Whether it can run another job as it is. */
  boolean suits(Job job) {
    if (grows || job.iterations != iterations || !isAsPlanned) {
      return false;
    }
    for (int c = 0; c < copies.length; c++) {
      NativeStorage target = job.trees.get(copies[c].tree);
      if (target.base() != targets[c] || target.ledger().spares().generation() != generation) {
        return false;
      }
    }
    return planner.isLatest(plan, job.trees);
  }

  /** Finds the trees of sums and the code for the routes, or for others if there is no room. */
  private void prepare(Job job) {
    List<Copies> found = new ArrayList<>();
    Set<Storage> taken = new HashSet<>();
    for (int s = 0; s < routes.size(); s++) {
      if (routes.get(s) == Route.COPY || routes.get(s) == Route.TILES) {
        Copies own = Copies.take(s, planner.tree(s, routes.get(s)), job, plan, taken);
        if (own == null) {
          routes.set(s, planner.withoutCopies(s));
        } else {
          found.add(own);
        }
      }
    }
    copies = found.toArray(new Copies[0]);
    isAsPlanned = routes.equals(plan.routes());
    hasTables = routes.contains(Route.TABLE);
    grows = hasTables || found.stream().anyMatch(each -> each.grows);
    Versions.Version version = versions.of(routes, ownWords, job.trees.size());
    code = version.code();
    if (code.totals > 0) {
      var _ = versions.timed(runner.totals::load);
    }
    if (hasTables) {
      var _ = versions.timed(runner.tables::load);
    }
    targets = new long[copies.length];
    int count = 1 + copies.length;
    varied = new long[count * (1 + plan.partitions())];
    varied[0] = Abi.SUM_TABLE;
    moreWords =
        found.isEmpty()
            ? new long[0]
            : Redirection.extended(new long[0], List.copyOf(version.copies().values()));
    for (int c = 0; c < copies.length; c++) {
      TreeRef ref = Objects.requireNonNull(version.copies().get(copies[c].scatter)).ref();
      ref.fill(moreWords, copies[c].trees.getFirst().base(), copies[c].trees.getFirst().topSizes());
      varied[1 + c] = (long) ref.firstArgument() + TreeRef.BASE;
      for (int p = 0; p < plan.partitions(); p++) {
        varied[count * (1 + p) + 1 + c] = copies[c].trees.get(p).base();
      }
      NativeStorage target = job.trees.get(copies[c].tree);
      targets[c] = target.base();
      generation = target.ledger().spares().generation();
    }
  }

  private void equip(Job job) {
    if (copies.length > 0) {
      System.arraycopy(job.words, 0, moreWords, 0, ownWords);
      job.words = moreWords;
    }
    job.use(code);
  }

  void run(Job job) {
    equip(job);
    if (!isAsPlanned) {
      runner.spoilRecording();
    }
    boolean partitioned = copies.length > 0 || hasTables;
    if (iterations == 0 || (!partitioned && !planner.isOrdered() && code.totals == 0)) {
      runner.run(job);
      return;
    }
    int partitions = plan.partitions();
    long stripes = (long) partitions * (planner.scattersWidely() && partitions > 1 ? STRIPES : 1);
    long even = (iterations - 1) / stripes + 1;
    job.cut(runner.chunking.fixed(job, grows ? Math.min(even, unmeasured()) : even));
    if (partitioned) {
      job.partitions = partitions;
      job.stripe = (even - 1) / job.chunkSize + 1;
      job.vary(1 + copies.length, varied);
    }
    if (partitioned && (grows || code.needsChunksInJava())) {
      runInRounds(job);
      return;
    }
    runner.totals.expect(job);
    try {
      runner.run(job);
    } finally {
      // What was added before a fault stays.
      runner.totals.deliver(job);
      for (Copies each : copies) {
        merge(job, each);
      }
    }
  }

  /** How many iterations may run before the sums that grow are measured. */
  private long unmeasured() {
    long most = hasTables ? MOST_UNMEASURED : Long.MAX_VALUE;
    for (Copies each : copies) {
      most = Math.min(most, each.unmeasured(plan.allowances().get(each.scatter), MOST_UNMEASURED));
    }
    return most;
  }

  private void runInRounds(Job job) {
    long[] next = new long[job.partitions];
    for (int p = 0; p < next.length; p++) {
      next[p] = p * job.stripe;
    }
    for (rounds = 0;
        round(job, next) && LongStream.of(next).anyMatch(chunk -> chunk < job.chunks);
        rounds++) {
      prepare(job);
      equip(job);
      job.vary(1 + copies.length, varied);
    }
  }

  /**
   * Runs each partition from its next chunk on, merges the sums, and says whether the launch may go
   * on.
   */
  private boolean round(Job job, long[] next) {
    int partitions = next.length;
    long[] tables = runner.tables.take(hasTables ? partitions : 0, planner.exact);
    for (int p = 0; p < tables.length; p++) {
      varied[job.variedCount * (1 + p)] = tables[p];
    }
    long[] done = new long[partitions];
    runner.totals.expect(job);
    boolean goesOn;
    try {
      goesOn =
          runner.runPartitions(
              job,
              (thread, p) -> {
                while (next[p] < job.chunks && runner.runChunk(job, thread, p, next[p])) {
                  done[p] += job.length(next[p]);
                  next[p] +=
                      (next[p] + 1) % job.stripe == 0 ? 1 + (partitions - 1) * job.stripe : 1;
                  if (isFull(p, tables)) {
                    break;
                  }
                }
                return done[p];
              });
    } finally {
      runner.totals.deliver(job);
      runner.tables.drain(tables, planner.exact);
      long ran = 0;
      for (long each : done) {
        ran += each;
      }
      for (Copies each : copies) {
        long bytes = each.takenBytes();
        merge(job, each);
        if (!planner.paid(each.scatter, bytes, ran)) {
          routes.set(each.scatter, planner.withoutCopies(each.scatter));
        }
      }
    }
    return goesOn && !job.hasFailed();
  }

  private boolean isFull(int partition, long[] tables) {
    if (planner.exact) {
      return false;
    }
    boolean full =
        runner.compiler.forcing.merging() || (tables.length > 0 && isFull(tables[partition]));
    for (Copies each : copies) {
      full |= each.trees.get(partition).takenBytes() > plan.allowances().get(each.scatter);
    }
    return full;
  }

  private boolean isFull(long table) {
    int doublings = rounds / ROUNDS_OF_ONE_SIZE;
    return (doublings < 3 && TermLogs.count(table) >= (TermLogs.CAPACITY / 8) << doublings)
        || SumTables.usedBytes(table) > planner.tableAllowance(iterations, plan.partitions());
  }

  private void merge(Job job, Copies sums) {
    NativeStorage target = job.trees.get(sums.tree);
    try {
      sums.merge(runner, versions, target);
    } catch (RuntimeException | Error e) {
      job.failed(e);
      sums.trees.forEach(target.ledger().spares()::discard);
    }
  }
}
