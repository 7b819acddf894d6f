package dev.weft.internal.runtime.mpi;

import dev.weft.internal.analysis.Footprint;
import dev.weft.internal.runtime.compiled.HeldLaunch;
import dev.weft.internal.runtime.compiled.LaunchSequence;
import dev.weft.internal.storage.tree.Storage;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs the launches of a batch with fewer messages. For a run of stencils, each process fetches one
 * halo that is as deep as all of theirs together, and then computes the rows that the later
 * launches would have fetched. Whatever that misjudges is fetched as usual.
 */
final class DeepHalos {
  /** A halo is at most this deep, and at most this part of a process's own rows. */
  private static final int DEEPEST = 16;

  private static final int SHARE = 16;

  private DeepHalos() {}

  static void run(LaunchSequence sequence, Forest forest) {
    List<HeldLaunch> launches = sequence.launches();
    Set<Storage> written = new HashSet<>();
    for (HeldLaunch launch : launches) {
      launch.footprint().uses().stream()
          .filter(Footprint.Use::writes)
          .map(launch::storage)
          .forEach(written::add);
    }
    int[] reaches = launches.stream().mapToInt(launch -> reach(launch, written)).toArray();
    for (int first = 0, end; first < launches.size(); first = end) {
      end = first + 1;
      int depth = 0;
      int deepest = reaches[first] < 0 ? -1 : deepest(launches.get(first));
      while (end < launches.size() && reaches[end] >= 0 && depth + reaches[end] <= deepest) {
        depth += reaches[end++];
      }
      int[] margins = new int[end - first];
      for (int n = 0; n < margins.length; n++) {
        margins[n] = n == 0 ? depth : margins[n - 1] - reaches[first + n];
      }
      run(launches.subList(first, end), margins, forest);
    }
  }

  private static void run(List<HeldLaunch> run, int[] margins, Forest forest) {
    if (margins[0] > 0) {
      Map<SplitTree, RowSet[]> needs = new LinkedHashMap<>();
      for (int n = 0; n < margins.length; n++) {
        List<SplitTree> trees = kernel(run.get(n)).trees(run.get(n).invocation());
        plan(run.get(n), margins[n])
            .needs()
            .forEach((tree, rows) -> needs.merge(trees.get(tree), rows, RowSet::unions));
      }
      forest.world.step("a batch", run.size(), () -> forest.fetch(needs));
    }
    for (int n = 0; n < margins.length; n++) {
      long start = System.nanoTime();
      var _ = kernel(run.get(n)).run(run.get(n).invocation(), margins[n]);
      run.get(n).ran(System.nanoTime() - start);
    }
  }

  private static SplitKernel kernel(HeldLaunch launch) {
    return (SplitKernel) launch.code().executable();
  }

  private static Plan plan(HeldLaunch launch, int margin) {
    return kernel(launch)
        .plan(launch.invocation(), kernel(launch).trees(launch.invocation()), margin);
  }

  private static int deepest(HeldLaunch launch) {
    int[] ends = plan(launch, 0).to();
    return kernel(launch).forest.thresholds.eager()
        ? DEEPEST
        : Math.min(DEEPEST, ends[ends.length - 1] / ends.length / SHARE);
  }

  /**
   * How far past its home a process reads in the trees that the batch writes; -1 if it is no
   * stencil.
   */
  private static int reach(HeldLaunch launch, Set<Storage> written) {
    Plan plan = plan(launch, 0);
    if (plan.form().axis() < 0
        || !plan.form().contested().isEmpty()
        || !plan.probed().isEmpty()
        || kernel(launch).uses.program.entries() != null) {
      return -1;
    }
    List<SplitTree> trees = kernel(launch).trees(launch.invocation());
    long farthest = 0;
    for (Map.Entry<Integer, RowSet[]> need : plan.needs().entrySet()) {
      SplitTree tree = trees.get(need.getKey());
      for (int p = 0; written.contains(tree.storage) && p < need.getValue().length; p++) {
        int[] beyond = need.getValue()[p].minus(tree.home(p)).bounds();
        for (int b = 0; b < beyond.length; b += 2) {
          farthest = Math.max(farthest, beyond[b + 1] - beyond[b]);
        }
      }
    }
    return farthest > DEEPEST ? -1 : (int) farthest;
  }
}
