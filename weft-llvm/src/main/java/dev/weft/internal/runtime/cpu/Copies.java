package dev.weft.internal.runtime.cpu;

import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.HostMerging;
import dev.weft.internal.lower.Merging;
import dev.weft.internal.lower.SumTree;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Traversal;
import dev.weft.internal.storage.tree.Ledger;
import dev.weft.internal.storage.tree.NativeStorage;
import dev.weft.internal.storage.tree.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The trees that one scatter's adds are summed in, one for each partition. It holds nothing of the
 * target, so that a launch can keep it for the next.
 */
final class Copies {
  /** Sums that grow are measured after at least so many iterations. */
  static final int FEWEST_UNMEASURED = 64;

  /** The number of the scatter, and that of its tree in the program. */
  final int scatter;

  final int tree;
  final List<NativeStorage> trees;
  final boolean grows;
  private final SumTree sums;

  /** If they are plain arrays: the launches that merge, for as long as the target stays. */
  private @Nullable List<Sweep> sweeps;

  /** One launch that merges a node of several copies, each chunk of cells while it is cached. */
  private record Sweep(
      MachineCode code,
      @SuppressWarnings("ArrayRecordComponent") long[] words,
      long cells,
      @SuppressWarnings("ArrayRecordComponent") long[] varied) {}

  private Copies(int scatter, int tree, SumTree sums, List<Storage> trees) {
    this.scatter = scatter;
    this.tree = tree;
    this.sums = sums;
    this.trees = trees.stream().map(NativeStorage.class::cast).toList();
    grows = sums.layout().pools() > 0;
  }

  /**
   * Takes them from the spares; null if memory is short. A kernel cannot recover from exhausted
   * memory, so copies that grow need room to spare.
   */
  static @Nullable Copies take(
      int scatter, SumTree sums, Job job, AddPlanner.Plan plan, Set<Storage> taken) {
    int tree = sums.target().id();
    NativeStorage target = job.trees.get(tree);
    Ledger ledger = target.ledger();
    int[] sizes = sums.topSizes(target);
    long room = plan.allowances().get(scatter) + FEWEST_UNMEASURED * blockBytes(sums);
    if (sums.layout().pools() > 0 && !ledger.hasRoomFor(2L * plan.partitions() * room)) {
      return null;
    }
    List<Storage> trees =
        ledger
            .spares()
            .take(
                target,
                sums.layout(),
                sizes,
                plan.partitions(),
                taken,
                () -> NativeStorage.allocate(sums.layout(), sizes, ledger));
    return trees == null ? null : new Copies(scatter, tree, sums, trees);
  }

  /** The most that a copy grows by when it gets a new cell. */
  private static long blockBytes(SumTree sums) {
    long bytes = 0;
    for (NodeLayout node : sums.layout().nodes()) {
      bytes += node.poolCount() > 0 ? node.cellBytes() : 0;
    }
    return bytes;
  }

  /** How many iterations may run before a copy that has this allowance is measured. */
  long unmeasured(long allowance, long most) {
    long block = blockBytes(sums);
    return block == 0 ? Long.MAX_VALUE : Math.clamp(allowance / block / 2, FEWEST_UNMEASURED, most);
  }

  long takenBytes() {
    long bytes = 0;
    for (NativeStorage copy : trees) {
      bytes += copy.takenBytes();
    }
    return bytes;
  }

  /** Adds them to their tree, from the last to the first, and empties them. */
  void merge(Runner runner, Versions versions, NativeStorage target) {
    if (sweeps == null && sweepsPay()) {
      sweeps = sweeps(versions, target);
    }
    if (sweeps != null) {
      for (int s = 0; s < sweeps.size(); s++) {
        Sweep sweep = sweeps.get(s);
        var job = new Job(sweep.words, List.of(), sweep.cells, null);
        job.vary(1, sweep.varied);
        job.passes = sweep.varied.length - 1;
        run(runner, job, sweep.code, target);
      }
      return;
    }
    runner.spoilRecording();
    for (int p = trees.size() - 1; p >= 0; p--) {
      NativeStorage from = trees.get(p);
      // Exact sums are rounded only once.
      boolean intoTwin = sums.exact && p > 0;
      for (NodeLayout node : sums.targets()) {
        merge(runner, versions, node, from, intoTwin ? trees.getFirst() : target, intoTwin);
      }
      from.sweep();
      from.deactivateAll(from.layout().top());
    }
  }

  private boolean sweepsPay() {
    return !grows
        && sums.layout().nodes().stream().allMatch(NodeLayout::isAlwaysActive)
        && sums.targets().stream().allMatch(this::isPlainLoop);
  }

  /** Whether a kernel merges a node, and needs no list of its blocks. */
  private boolean isPlainLoop(NodeLayout node) {
    return sums.node(node).traversal().mode() == Traversal.Mode.RANGE
        && !HostMerging.suits(sums, node, trees.getFirst());
  }

  private List<Sweep> sweeps(Versions versions, NativeStorage target) {
    List<Sweep> all = new ArrayList<>();
    List<NativeStorage> twins = sums.exact ? trees.subList(1, trees.size()) : List.of();
    for (NodeLayout node : sums.targets()) {
      if (!twins.isEmpty()) {
        all.add(sweep(versions.merger(sums, node, true), twins, trees.getFirst()));
      }
      all.add(
          sweep(
              versions.merger(sums, node, false),
              sums.exact ? trees.subList(0, 1) : trees,
              target));
    }
    return all;
  }

  private static Sweep sweep(Versions.Merger merger, List<NativeStorage> from, NativeStorage to) {
    Merging merging = merger.merging();
    long[] varied = new long[1 + from.size()];
    varied[0] = (long) merging.from().firstArgument() + TreeRef.BASE;
    for (int pass = 0; pass < from.size(); pass++) {
      varied[1 + pass] = from.reversed().get(pass).base();
    }
    return new Sweep(
        merger.code(), merging.words(from.getFirst(), to), merging.cells(from.getFirst()), varied);
  }

  private void merge(
      Runner runner,
      Versions versions,
      NodeLayout node,
      NativeStorage from,
      NativeStorage to,
      boolean intoTwin) {
    if (!intoTwin && HostMerging.suits(sums, node, from)) {
      HostMerging.run(sums, node, from, to);
      return;
    }
    Versions.Merger merger = versions.merger(sums, node, intoTwin);
    Merging merging = merger.merging();
    var job = new Job(merging.words(from, to), List.of(to, from), merging.cells(from), null);
    if (merging.program().entries() instanceof Traversal entries) {
      runner.entries.list(job, merging.program(), entries);
    }
    run(runner, job, merger.code(), to);
  }

  private static void run(Runner runner, Job job, MachineCode code, NativeStorage to) {
    job.use(code);
    runner.run(job);
    job.rethrow();
    if (job.message != null) {
      throw to.ledger().exhausted("the cells that a launch added to");
    }
  }
}
