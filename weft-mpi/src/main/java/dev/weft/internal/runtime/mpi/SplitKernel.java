package dev.weft.internal.runtime.mpi;

import dev.weft.Profile;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.front.lift.Lifter;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.spmd.CellUses;
import dev.weft.internal.lower.spmd.ProcessProgram;
import dev.weft.internal.lower.spmd.Signature;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.compiled.Recent;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.storage.layout.NodeLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A program whose launches all processes share. It keeps their plans, and the code for each form.
 */
final class SplitKernel implements Executable {
  private static final int MOST_PLANS = 64;

  final CellUses uses;
  final Prober prober;
  final Forest forest;

  private final Program lifted;
  private final String name;
  private final PostOffice post;
  private final Fingerprint fingerprint;
  private final int[] planned;
  private final List<CellUses.Use> changes;
  private final Recent<List<Long>, Plan> plans = new Recent<>(MOST_PLANS, _ -> {});
  private final Map<ProcessProgram.Form, ProcessCode> codes = new HashMap<>();

  /** It is what a message about divergence calls a launch. */
  private final String label;

  private @Nullable ProcessCode latest;
  private boolean isUnsplit;

  SplitKernel(Program lifted, String name, Forest forest, PostOffice post) {
    this.lifted = lifted;
    this.name = name;
    this.forest = forest;
    this.post = post;
    uses = LargeStack.run(() -> new CellUses(lifted));
    prober = new Prober(uses, name, forest, post);
    fingerprint = new Fingerprint(lifted, name);
    changes = uses.changes();
    planned = uses.survey.arguments();
    label = "the launch of " + name;
  }

  @Override
  public @Nullable Object run(Invocation launch) {
    return run(launch, 0);
  }

  /** Runs a launch in which each process also runs some iterations on either side of its own. */
  @Nullable Object run(Invocation launch, int margin) {
    List<SplitTree> trees = trees(launch);
    return forest
        .world
        .step(label, fingerprint.of(launch, trees), () -> share(launch, trees, margin))
        .get();
  }

  List<SplitTree> trees(Invocation launch) {
    List<SplitTree> trees = new ArrayList<>(launch.trees().size());
    launch.trees().forEach(tree -> trees.add(forest.of(tree)));
    return trees;
  }

  private Supplier<@Nullable Object> share(Invocation launch, List<SplitTree> trees, int margin) {
    balance(trees);
    foreseeCuts(launch, trees);
    Plan plan = plan(launch, trees, margin);
    trees.forEach(tree -> tree.isCleared = false);
    isUnsplit = plan.unsplit() != null && !(lifted.space() instanceof Program.Once);
    boolean isNew = !codes.containsKey(plan.form());
    if (isNew) {
      // A GPU's driver may refuse it on some processes alone.
      ProcessCode[] compiled = new ProcessCode[1];
      forest.world.attempt(() -> compiled[0] = compile(plan.form(), launch));
      codes.put(plan.form(), compiled[0]);
    }
    ProcessCode code = Objects.requireNonNull(codes.get(plan.form()));
    latest = code;
    return new SplitLaunch(this, code, plan, launch, trees).run(isNew);
  }

  /** Other sparse trees that a loop over one changes are cut where that one is. */
  private void balance(List<SplitTree> trees) {
    if (forest.world.size > 1
        && lifted.space() instanceof Program.Cells(TreeRef ref, NodeLayout node)
        && !node.isAlwaysActive()) {
      SplitTree looped = trees.get(ref.id());
      if (looped.balance.isDue()) {
        forest.balance(looped);
      }
      for (CellUses.Use use : changes) {
        SplitTree other = trees.get(use.tree());
        if (other.isSparse() && other.rows.slabs() == looped.rows.slabs()) {
          other.recut(looped.cuts());
        }
      }
    }
  }

  /** A new sparse tree is cut evenly across the rows that its first launch can write. */
  private void foreseeCuts(Invocation launch, List<SplitTree> trees) {
    if (forest.world.size == 1
        || !(lifted.space() instanceof Program.Box)
        || changes.stream().noneMatch(use -> isNewAndSparse(trees.get(use.tree())))) {
      return;
    }
    LargeStack.run(
            () -> new Reaches(uses.survey.spans(launch.words()), trees).of(changes, -1, 0, 1))
        .forEach(
            (number, rows) -> {
              SplitTree tree = trees.get(number);
              if (isNewAndSparse(tree) && !rows.isEmpty()) {
                tree.recutAcross(tree.slabsOf(rows));
              }
            });
  }

  private static boolean isNewAndSparse(SplitTree tree) {
    return tree.hasPools() && tree.balance.isUntouched();
  }

  Plan plan(Invocation launch, List<SplitTree> trees, int margin) {
    List<Long> key = new ArrayList<>(planned.length + trees.size() + 1);
    key.add((long) margin);
    for (int argument : planned) {
      key.add(launch.words()[argument]);
    }
    for (SplitTree tree : trees) {
      key.add(tree.isCleared ? ~tree.shape() : tree.shape());
      if (tree.isReplicated()) {
        key.add(trees.stream().filter(other -> Planner.overlap(tree, other)).count());
      }
    }
    return plans.get(
        key,
        () -> LargeStack.run(() -> new Planner(uses, launch.words(), trees, forest).plan(margin)));
  }

  private ProcessCode compile(ProcessProgram.Form form, Invocation launch) {
    var signature = new Signature(launch.words().length, launch.trees().size());
    boolean sumsExactly = lifted.exact() && launch.reduction() == Combiner.ADD;
    ProcessProgram program =
        LargeStack.run(() -> new ProcessProgram(lifted, uses, form, sumsExactly, signature));
    return new ProcessCode(program, name, forest, post);
  }

  /**
   * Refuses a launch that one process would have to run on more than a little of the others' data.
   */
  void requireSmall(Plan plan, Map<SplitTree, RowSet[]> needs, Invocation launch) {
    if (!(plan.unsplit() instanceof CellUses.Hindrance why)) {
      return;
    }
    double bytes = 0;
    for (Map.Entry<SplitTree, RowSet[]> need : needs.entrySet()) {
      SplitTree tree = need.getKey();
      RowSet foreign = need.getValue()[0].minus(tree.home(0));
      if (!tree.isReplicated() && !foreign.isEmpty()) {
        bytes += forest.bytes(tree) * (double) foreign.size() / tree.rows.count();
      }
    }
    if (bytes > (double) forest.thresholds.gathered()) {
      List<Site> sites = launch.messages().sites();
      throw Lifter.refuse(
          why.site() >= 0 ? sites.get(why.site()).trace() : List.of(),
          String.format(
              Locale.ROOT,
              "the kernel of %s cannot be split among processes, since %s, and one process would need %,.0f bytes of the others'. %s; or raise the option gather",
              name,
              why.reason(),
              bytes,
              lifted.space() instanceof Program.Once
                  ? "Use forEach or a reduction"
                  : "Have each iteration change cells of its own, with add, min, max or append for shared ones and Algorithms.compact for numbered output"));
    }
  }

  @Override
  public void free() {
    codes.values().forEach(ProcessCode::free);
    prober.free();
  }

  @Override
  public Profile.Entry profile(String kernel, long launches, Duration time, Duration compileTime) {
    String shown = isUnsplit ? kernel + " (on one process)" : kernel;
    return latest == null
        ? Executable.notCompiled(shown, launches, time, compileTime)
        : latest.main.profile(shown, launches, time, compileTime);
  }
}
