package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.HostMerging;
import dev.weft.internal.lower.Merging;
import dev.weft.internal.lower.Redirection;
import dev.weft.internal.lower.SumTree;
import dev.weft.internal.runtime.cpu.AddPlanner.Route;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.Ledger;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Storage;
import dev.weft.internal.storage.tree.SumTables;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One launch whose adds follow an {@link AddPlanner}'s plan. It goes in rounds. Each partition runs
 * until it is done or its sums have outgrown their allowance, and then all sums are merged. Copies
 * that took more memory than their adds were worth give way to tables for the rest of the launch.
 *
 * <p>Exact sums are rounded only once, so they have a single round.
 */
final class ScatterLaunch {
  /** Each partition gets about this many stretches of the launch, to even out uneven work. */
  private static final int STRIPES = 4;

  /** Sums that grow are measured after at least and at most so many iterations. */
  private static final int FEWEST_UNMEASURED = 64;

  private static final int MOST_UNMEASURED = 4096;

  private final Runner runner;
  private final Versions versions;
  private final AddPlanner planner;
  private final Job job;
  private final long[] ownWords;
  private final AddPlanner.Plan plan;
  private final List<Route> routes;
  private final long tableAllowance;

  /** Each partition's tree of sums, by scatter. */
  private final Map<Integer, List<Storage>> copies = new LinkedHashMap<>();

  private long chunkSize;
  private long chunks;
  private long stripe;
  private long remaining;

  ScatterLaunch(Runner runner, Versions versions, Job job) {
    this.runner = runner;
    this.versions = versions;
    this.job = job;
    planner = versions.planner;
    ownWords = job.words;
    remaining = job.iterations;
    plan = planner.plan(job.iterations, job.trees);
    routes = planner.routes(plan);
    tableAllowance = planner.tableAllowance(job.iterations, plan.partitions());
  }

  void run() {
    Versions.Version version = prepare();
    int partitions = plan.partitions();
    boolean partitioned = !copies.isEmpty() || routes.contains(Route.TABLE);
    if (job.iterations == 0 || (!partitioned && !planner.isOrdered() && job.code.totals == 0)) {
      runner.run(job);
      return;
    }
    long even =
        Math.ceilDiv(
            job.iterations,
            (long) partitions * (planner.scattersWidely() && partitions > 1 ? STRIPES : 1));
    chunkSize = runner.fixedChunk(job, Math.min(even, unmeasured()));
    if (!partitioned) {
      job.chunkSize = chunkSize;
      runner.totals.expect(job, chunkSize, planner.exact);
      runner.run(job);
      runner.totals.deliver(planner.exact);
      return;
    }
    chunks = Math.ceilDiv(job.iterations, chunkSize);
    stripe = Math.max(Math.ceilDiv(even, chunkSize), 1);
    long[] next = new long[partitions];
    for (int p = 0; p < partitions; p++) {
      next[p] = p * stripe;
    }
    job.expectPartials(chunks);
    while (round(version, next) && remaining > 0) {
      version = prepare();
    }
  }

  /** How many iterations may run before the sums that grow are measured. */
  private long unmeasured() {
    long most = routes.contains(Route.TABLE) ? MOST_UNMEASURED : Long.MAX_VALUE;
    for (int s : copies.keySet()) {
      long block = blockBytes(planner.tree(s, routes.get(s)));
      most =
          block == 0
              ? most
              : Math.min(
                  most,
                  Math.clamp(
                      plan.allowances().get(s) / block / 2, FEWEST_UNMEASURED, MOST_UNMEASURED));
    }
    return most;
  }

  private NativeStorage target(int scatter) {
    return job.trees.get(planner.scatters.get(scatter).tree().id());
  }

  /** Finds the trees of sums and the code for the routes, or for others if there is no room. */
  private Versions.Version prepare() {
    copies.clear();
    Set<Storage> taken = new HashSet<>();
    for (int s = 0; s < routes.size(); s++) {
      if (routes.get(s) == Route.COPY || routes.get(s) == Route.TILES) {
        List<Storage> trees = allocate(s, taken);
        if (trees == null) {
          routes.set(s, planner.withoutCopies(s));
        } else {
          copies.put(s, trees);
        }
      }
    }
    Versions.Version version = versions.of(routes, ownWords.length, job.trees.size());
    job.words =
        copies.isEmpty()
            ? ownWords
            : Redirection.extended(ownWords, List.copyOf(version.copies().values()));
    version
        .copies()
        .forEach(
            (s, copy) -> {
              Storage first = Objects.requireNonNull(copies.get(s)).getFirst();
              copy.ref().fill(job.words, first.base(), first::topSize);
            });
    job.use(version.code());
    return version;
  }

  /** A kernel cannot recover from exhausted memory, so copies that grow need room to spare. */
  private @Nullable List<Storage> allocate(int scatter, Set<Storage> taken) {
    SumTree sums = planner.tree(scatter, routes.get(scatter));
    NativeStorage target = target(scatter);
    Ledger ledger = target.ledger();
    int[] sizes = sums.topSizes(target);
    if (sums.layout().pools() > 0
        && !ledger.hasRoomFor(
            2L
                * plan.partitions()
                * (plan.allowances().get(scatter) + FEWEST_UNMEASURED * blockBytes(sums)))) {
      return null;
    }
    return ledger
        .spares()
        .take(
            target,
            sums.layout(),
            sizes,
            plan.partitions(),
            taken,
            () -> NativeStorage.allocate(sums.layout(), sizes, ledger));
  }

  /** The most that a copy grows by when it gets a new cell. */
  private static long blockBytes(SumTree sums) {
    long bytes = 0;
    for (NodeLayout node : sums.layout().nodes()) {
      bytes += node.poolCount() > 0 ? node.cellBytes() : 0;
    }
    return bytes;
  }

  /**
   * Runs each partition from its next chunk on, merges the sums, and says whether the launch may go
   * on.
   */
  private boolean round(Versions.Version version, long[] next) {
    int partitions = next.length;
    long[] tables = runner.tables(routes.contains(Route.TABLE) ? partitions : 0, planner.exact);
    long[] done = new long[partitions];
    runner.totals.expect(job, chunkSize, planner.exact);
    boolean goesOn;
    try {
      goesOn =
          runner.runPartitions(
              job,
              partitions,
              (worker, p) -> {
                version
                    .copies()
                    .forEach(
                        (s, copy) ->
                            worker.set(
                                copy.ref().firstArgument() + TreeRef.BASE, copy(s, p).base()));
                worker.set(Abi.SUM_TABLE, tables.length == 0 ? 0 : tables[p]);
                while (next[p] < chunks && runner.runChunk(job, worker, chunkSize, next[p])) {
                  done[p] += Math.min(chunkSize, job.iterations - next[p] * chunkSize);
                  next[p] += (next[p] + 1) % stripe == 0 ? 1 + (partitions - 1) * stripe : 1;
                  if (isFull(p, tables)) {
                    break;
                  }
                }
                return done[p];
              });
    } finally {
      // What was added before a fault stays.
      runner.totals.deliver(planner.exact);
      drain(tables);
      long before = remaining;
      for (long iterations : done) {
        remaining -= iterations;
      }
      version.copies().forEach((s, copy) -> merge(s, copy.sums(), before - remaining));
    }
    return goesOn && !job.hasFailed();
  }

  private NativeStorage copy(int scatter, int partition) {
    return (NativeStorage) Objects.requireNonNull(copies.get(scatter)).get(partition);
  }

  private boolean isFull(int partition, long[] tables) {
    if (planner.exact) {
      return false;
    }
    boolean full =
        runner.compiler.forcing.merging()
            || (tables.length > 0 && SumTables.usedBytes(tables[partition]) > tableAllowance);
    for (int s : copies.keySet()) {
      full |= copy(s, partition).takenBytes() > plan.allowances().get(s);
    }
    return full;
  }

  private void drain(long[] tables) {

    for (int t = 1; planner.exact && t < tables.length; t++) {
      SumTables.drain(tables[t], 0, 1, tables[0]);
      SumTables.drained(tables[t]);
    }
    for (int t = 0; t < (planner.exact ? Math.min(tables.length, 1) : tables.length); t++) {
      long table = tables[t];
      int parts = Math.clamp(SumTables.count(table) / MOST_UNMEASURED, 1, plan.partitions());
      runner.forEach(parts, part -> SumTables.drain(table, part, parts, 0));
      SumTables.drained(table);
    }
  }

  /** Adds a scatter's copies to its tree, and empties them. */
  private void merge(int scatter, SumTree sums, long iterations) {
    List<Storage> trees = Objects.requireNonNull(copies.get(scatter));
    long bytes = 0;
    for (int p = 0; p < trees.size(); p++) {
      bytes += copy(scatter, p).takenBytes();
    }
    boolean whole =
        job.attempt(
            () -> {
              for (int p = trees.size() - 1; p >= 0; p--) {
                NativeStorage from = copy(scatter, p);
                boolean intoTwin = planner.exact && p > 0;
                sums.targets()
                    .forEach(
                        node ->
                            merge(
                                sums,
                                node,
                                from,
                                intoTwin ? copy(scatter, 0) : target(scatter),
                                intoTwin));
                from.sweep();
                from.deactivateAll(from.layout().top());
              }
            });
    if (!planner.paid(scatter, bytes, iterations)) {
      routes.set(scatter, planner.withoutCopies(scatter));
    }
    if (!whole) {
      trees.forEach(target(scatter).ledger().spares()::discard);
    }
  }

  private void merge(
      SumTree sums, NodeLayout node, NativeStorage from, NativeStorage to, boolean intoTwin) {
    if (!intoTwin && HostMerging.attempt(sums, node, from, to)) {
      return;
    }
    Versions.Merger merger = versions.merger(sums, node, intoTwin);
    Merging merging = merger.merging();
    var merge = new Job(merging.words(from, to), List.of(to, from), merging.cells(from), null);
    if (merging.program().entries() instanceof Traversal entries) {
      runner.list(merge, merging.program(), entries);
    }
    merge.use(merger.code());
    runner.run(merge);
    merge.rethrow();
    if (merge.message() != null) {
      throw to.ledger().exhausted("the cells that a launch added to");
    }
  }
}
