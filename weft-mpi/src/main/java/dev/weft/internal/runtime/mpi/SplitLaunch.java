package dev.weft.internal.runtime.mpi;

import dev.weft.internal.front.capture.ArrayChanges;
import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.runtime.compiled.CompiledDevice;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.storage.layout.Combiner;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One launch, as one process takes part in it. */
final class SplitLaunch {
  private final SplitKernel kernel;
  private final ProcessCode code;
  private final Plan plan;
  private final Invocation launch;
  private final List<SplitTree> trees;
  private final Forest forest;
  private final Outcome outcome;

  /** Null until its trees have been allocated. */
  private @Nullable LocalCall call;

  SplitLaunch(
      SplitKernel kernel, ProcessCode code, Plan plan, Invocation launch, List<SplitTree> trees) {
    this.kernel = kernel;
    this.code = code;
    this.plan = plan;
    this.launch = launch;
    this.trees = trees;
    forest = kernel.forest;
    outcome = new Outcome(code.messages(launch), launch.reduction());
  }

  /**
   * Takes this process's part, and gives what then ends the launch, which may run the user's code.
   */
  Supplier<@Nullable Object> run(boolean isFirst) {
    Map<SplitTree, RowSet[]> needs = new LinkedHashMap<>();
    plan.needs().forEach((tree, rows) -> needs.merge(trees.get(tree), rows, RowSet::unions));
    kernel.requireSmall(plan, needs, launch);
    if (!plan.probed().isEmpty()) {
      kernel.prober.complete(needs, plan, launch, trees);
      kernel.requireSmall(plan, needs, launch);
    }
    boolean writesArrays =
        forest.world.size > 1 && launch.arrays().stream().anyMatch(ArrayCopies.Argument::written);
    try (ArrayChanges arrays =
        writesArrays
            ? new ArrayChanges(launch.arrays(), launch.words().length, forest.copyBuffer)
            : null) {
      runShare(needs);
      RowSet[] none = RowSet.NONE.times(forest.world.size);
      plan.writes()
          .forEach(
              (tree, slabs) ->
                  trees.get(tree).written(slabs, plan.copies().getOrDefault(tree, none)));
      code.deliver(call, trees, outcome);
      if (call != null) {
        outcome.binned = code.total(call);
      }
      replicateAgain();
      if (isFirst || writesArrays || mayHaveNews()) {
        return outcome.share(forest.world, arrays);
      }
    }
    outcome.concludeAlone(forest.world);
    return () -> null;
  }

  /** The interior runs while the halos are on their way. */
  private void runShare(Map<SplitTree, RowSet[]> needs) {
    Fetch fetch = forest.begin(needs);
    int from = plan.from()[forest.world.rank];
    int to = plan.to()[forest.world.rank];
    Plan.Interior interior = fetch != null && canRunBefore(fetch) ? plan.interior() : null;
    if (interior != null) {
      bind();
      runRange(interior.from(), interior.to());
    }
    try {
      if (fetch != null) {
        forest.finish(fetch, needs);
      }
    } catch (RuntimeException | Error e) {
      // Any process may have run its interior, which leaves the others' copies of its rows stale.
      plan.writes().keySet().stream().map(trees::get).forEach(SplitTree::writtenByOwners);
      throw e;
    }
    if (interior != null) {
      runRange(from, interior.from());
      runRange(interior.to(), to);
    } else {
      bind();
      runRange(from, to);
    }
  }

  private boolean canRunBefore(Fetch fetch) {
    int rank = forest.world.rank;
    return !fetch.mayFail()
        && plan.writes().entrySet().stream()
            .allMatch(
                each -> trees.get(each.getKey()).owned(rank).containsAll(each.getValue()[rank]))
        && plan.interior() instanceof Plan.Interior interior
        && interior.rows().entrySet().stream()
            .allMatch(
                each -> fetch.awaited(trees.get(each.getKey())).within(each.getValue()).isEmpty());
  }

  private void bind() {
    outcome.attempt(
        () -> {
          CompiledDevice.requireNoInterrupt();
          Messages recording =
              outcome.recording(forest.engine.binding(), launch.messages().query());
          var bound = new LocalCall(forest.engine, launch, code.program.signature, recording);
          code.bind(bound, trees, plan.form().contested());
          call = bound;
        });
  }

  private void runRange(int from, int to) {
    if (call instanceof LocalCall bound && from < to && !outcome.hasStopped()) {
      long cells = code.program.main.fill(bound.words, from, to, launch.cells());
      Combiner reduction = code.program.total == null ? launch.reduction() : null;
      outcome.attempt(() -> outcome.fold(bound.run(code.main, cells, reduction)));
    }
  }

  private void replicateAgain() {
    Map<SplitTree, RowSet[]> whole = new LinkedHashMap<>();
    for (int number : plan.writes().keySet()) {
      SplitTree tree = trees.get(number);
      if (tree.isReplicated()) {
        whole.put(tree, tree.all().times(forest.world.size));
      }
    }
    forest.fetch(whole);
  }

  /** Whether any process may have something to tell the others. */
  private boolean mayHaveNews() {
    return !plan.safe()
        || launch.reduction() != null
        || kernel.uses.reports()
        || kernel.uses.mayFailUnchecked()
        || !plan.form().contested().isEmpty()
        || !forest.engine.isHost();
  }
}
