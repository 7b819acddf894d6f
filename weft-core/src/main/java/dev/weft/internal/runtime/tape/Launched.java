package dev.weft.internal.runtime.tape;

import dev.weft.internal.front.capture.ArrayCopies.Argument;
import dev.weft.internal.ir.Program;
import dev.weft.internal.runtime.model.Launch;
import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.runtime.model.Twins;
import dev.weft.internal.transform.autodiff.Derivation;
import dev.weft.internal.transform.autodiff.Derived;
import dev.weft.internal.transform.autodiff.Log;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A launch, with all that it takes to make it again. */
final class Launched implements Operation {
  /** Stands for the number of iterations over a sparse node, which only its tree knows. */
  static final long SPARSE = -1;

  final Arguments arguments;

  /** By the number of the kernel's tree. */
  final Map<Integer, Touch> touched;

  /** Null if the launch changes no derivative. */
  final HintedKernel.@Nullable Plan plan;

  /** The captured arrays as they were, unless nothing will run again. */
  List<Argument> frozen = List.of();

  /** What the launch returned. */
  @Nullable Object result;

  /** Whether it was launched inside the {@code constant} of tangents round the tape. */
  boolean constantOutside;

  /**
   * For a launch that tangents follow: what has the tape make it. It takes their plan, and returns
   * the journal, if the launch kept one.
   */
  @Nullable Function<HintedKernel.@Nullable Plan, @Nullable Tree> maker;

  final HintedKernel kernel;
  private final LazyProgram primal;
  final long iterations;
  private final boolean repeatable;

  Launched(
      HintedKernel kernel,
      LazyProgram primal,
      Arguments arguments,
      Map<Integer, Touch> touched,
      long iterations,
      HintedKernel.@Nullable Plan plan,
      boolean repeatable) {
    this.kernel = kernel;
    this.primal = primal;
    this.arguments = arguments;
    this.touched = touched;
    this.iterations = iterations;
    this.plan = plan;
    this.repeatable = repeatable;
  }

  @Override
  public List<Touch> touches() {
    return List.copyOf(touched.values());
  }

  @Override
  public boolean hasDerivative() {
    return plan != null;
  }

  @Override
  public boolean isRepeatable() {
    return repeatable;
  }

  Track track(int tree) {
    return Objects.requireNonNull(touched.get(tree)).track();
  }

  @Override
  public void run(TapeTrees world, @Nullable List<Pending> pending, boolean wanted) {
    // Only a replay is free to save whatever another plan needs.
    HintedKernel.Plan derived = plan == null || world.real ? plan : plan.orCompiled();
    if (pending == null || derived == null) {
      var _ = make(world, null);
      return;
    }
    LazyProgram journalling = derived.journalling;
    long rows = journalling != null || derived.depth != null ? rows(world) : iterations;
    Map<Integer, Version> before = need(world, derived.before);
    Tree journal = null;
    if (journalling != null || wanted || !derived.after.isEmpty()) {
      journal = make(world, derived);
    }
    pending.add(
        new LaunchDerivative(this, derived, rows, before, need(world, derived.after), journal));
  }

  private Map<Integer, Version> need(TapeTrees world, Map<Integer, BitSet> needs) {
    Map<Integer, Version> versions = new HashMap<>();
    needs.forEach((tree, parts) -> versions.put(tree, world.need(track(tree), parts)));
    return versions;
  }

  private long rows(TapeTrees world) {
    long rows = iterations;
    if (rows == SPARSE
        && kernel.lifted.program().space() instanceof Program.Cells(var tree, var node)) {
      rows = world.read(track(tree.id())).activeCount(node.id());
    }
    if (rows > Integer.MAX_VALUE) {
      throw new IllegalStateException(
          "The kernel at "
              + kernel.lifted.name()
              + " needs memory for each iteration to be differentiated, and has more than 2^31:"
              + " split the launch");
    }
    return rows;
  }

  private Map<Integer, Tree> writable(TapeTrees world) {
    Map<Integer, Tree> trees = new HashMap<>();
    touched.forEach(
        (tree, touch) ->
            trees.put(
                tree, touch.writes().isEmpty() ? world.read(touch.track()) : world.write(touch)));
    return trees;
  }

  /** Makes the launch, and returns the journal if a plan needs one. */
  private @Nullable Tree make(TapeTrees world, HintedKernel.@Nullable Plan derived) {
    Map<Integer, Tree> trees = writable(world);
    if (maker != null) {
      return maker.apply(derived);
    }
    Carrier carrier = world.store.carrier;
    boolean keeps = derived != null && derived.journalling != null;
    // The tape and the tangents would write the same journal, so they share one.
    Tree journal =
        carrier == null
            ? launch(world, trees, derived)
            : carrier.tangents.launches.follow(
                this, trees, theirs -> launch(world, trees, keeps ? derived : theirs));
    if (journal != null && !keeps) {
      world.store.giveBack(journal);
    }
    return journal != null && keeps ? world.own(journal) : null;
  }

  private @Nullable Tree launch(
      TapeTrees world, Map<Integer, Tree> trees, HintedKernel.@Nullable Plan derived) {
    if (derived != null && derived.journalling != null) {
      return journal(world, trees, derived, derived.journalling, (int) rows(world));
    }
    launch(
        primal,
        world,
        world.real,
        iterations,
        use -> Objects.requireNonNull(trees.get(use.tree())));
    return null;
  }

  private List<Argument> usersArrays() {
    return kernel.lifted.plan().arrays(arguments.binding());
  }

  private void launch(
      LazyProgram code,
      TapeTrees world,
      boolean prints,
      long cells,
      Function<Derived.Use, Tree> trees) {
    var manner =
        new Arguments.Manner(
            world.real ? usersArrays() : ArrayStates.thaw(frozen),
            kernel.reduction,
            kernel.form == Launch.Form.QUERY,
            prints);
    result = arguments.run(code, arguments.words(code), cells, manner, trees);
  }

  /** Launches with a journal. If that turns out too short, it undoes the launch and starts over. */
  private Tree journal(
      TapeTrees world,
      Map<Integer, Tree> trees,
      HintedKernel.Plan derived,
      LazyProgram journalling,
      int rows) {
    Store store = world.store;
    Derivation.Journalling needs = Objects.requireNonNull(derived.programs.journalling());
    Map<Integer, Tree> backups = new LinkedHashMap<>();
    touched.forEach(
        (tree, touch) -> {
          if (needs.grows() && !touch.writes().isEmpty()) {
            backups.put(tree, store.copyOf(touch.track(), world.read(touch.track())));
          }
        });
    for (boolean first = true; ; first = false) {
      Tree journal = store.log(derived.journalDepth, rows, false);
      Tree counters = needs.grows() || iterations == SPARSE ? store.counters() : journal;
      launch(
          journalling,
          world,
          world.real && first,
          rows,
          use ->
              switch (use.role()) {
                case JOURNAL -> journal;
                case COUNTERS -> counters;
                default -> Objects.requireNonNull(trees.get(use.tree()));
              });
      int shortfall = needs.grows() ? Twins.integers(counters).get(Log.SHORTFALL, 0) : 0;
      if (!counters.equals(journal)) {
        store.giveBack(counters);
      }
      if (shortfall == 0) {
        backups.values().forEach(store::giveBack);
        return journal;
      }
      store.free(journal);
      derived.journalDepth = Math.addExact(shortfall, shortfall / 2);
      backups.forEach(
          (tree, backup) -> store.restore(track(tree), backup, world.read(track(tree))));
      if (world.real) {
        ArrayStates.restore(frozen, usersArrays());
      }
    }
  }
}
