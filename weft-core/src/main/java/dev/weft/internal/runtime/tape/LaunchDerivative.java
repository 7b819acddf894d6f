package dev.weft.internal.runtime.tape;

import dev.weft.internal.runtime.model.Tree;
import dev.weft.internal.storage.layout.Combiner;
import dev.weft.internal.transform.autodiff.Derived;
import dev.weft.internal.transform.autodiff.Log;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the derived programs of a launch.
 *
 * @param before the versions that they read, by the number of the kernel's tree, as is the next
 */
record LaunchDerivative(
    Launched launch,
    HintedKernel.Plan plan,
    long rows,
    Map<Integer, Version> before,
    Map<Integer, Version> after,
    @Nullable Tree journal)
    implements Operation.Pending {

  @Override
  public void apply(DerivativeTrees derivatives) {
    boolean reached =
        launch.touched.values().stream()
            .anyMatch(
                touch -> !touch.writes().isEmpty() && derivatives.find(touch.track()) != null);
    if (rows == 0 || (plan.reverse && !reached)) {
      return;
    }
    derivatives.steep |= plan.steep;
    var runs = new Runs(derivatives);
    plan.audits.forEach(audit -> runs.run(audit, null, 0));
    runs.claims.values().forEach(derivatives.store::giveBack);
    LazyProgram sizing = plan.depth;
    if (sizing == null) {
      var _ = runs.run(plan.derivative, null, 0);
      return;
    }
    double depth = (Double) Objects.requireNonNull(runs.run(sizing, Combiner.MAX, 0));
    boolean splits = Log.hasFixedRows(plan.derivative.derived.program().space());
    Tree stack = derivatives.stack((int) Math.max(depth, 1), (int) rows, splits, plan.isTwice());
    runs.stack = stack;
    for (long first = 0; first < rows; first += stack.topSizes()[1]) {
      var _ = runs.run(plan.derivative, null, first);
    }
  }

  private final class Runs {
    final Map<Integer, Tree> claims = new HashMap<>();
    @Nullable Tree stack;
    private final DerivativeTrees derivatives;
    private final Store store;
    private final List<Tree> scratch = new ArrayList<>();

    Runs(DerivativeTrees derivatives) {
      this.derivatives = derivatives;
      store = derivatives.store;
    }

    @Nullable Object run(LazyProgram code, @Nullable Combiner reduction, long firstRow) {
      Carrier carrier = store.carrier;
      Carrier.Bound bound =
          carrier != null && code.equals(plan.derivative)
              ? carrier.dual(
                  plan,
                  code.derived.uses().stream().map(this::tree).toList(),
                  launch.constantOutside)
              : new Carrier.Bound(code, this::tree);
      long[] words = launch.arguments.words(bound.code());
      words[plan.programs.rowsWord()] = rows;
      words[plan.programs.firstRowWord()] = firstRow;
      words[plan.programs.steepnessWord()] = Float.floatToRawIntBits(derivatives.steepness);
      var manner = new Arguments.Manner(ArrayStates.thaw(launch.frozen), reduction, false, false);
      Object result = launch.arguments.run(bound.code(), words, rows, manner, bound.trees());
      scratch.forEach(store::giveBack);
      scratch.clear();
      return result;
    }

    private Tree tree(Derived.Use use) {
      return switch (use.role()) {
        case VALUE -> {
          Tree saved = Objects.requireNonNull(before.get(use.tree())).tree;
          yield use.written() ? scratch(store.copyOf(launch.track(use.tree()), saved)) : saved;
        }
        case AFTER -> Objects.requireNonNull(after.get(use.tree())).tree;
        case DERIVATIVE -> derivatives.of(launch.track(use.tree()));
        case CLAIMS ->
            claims.computeIfAbsent(
                use.tree(), tree -> store.zeros(use.ref().layout(), launch.track(tree).sizes));
        case JOURNAL -> Objects.requireNonNull(journal);
        case STACK -> Objects.requireNonNull(stack);
        case COUNTERS -> scratch(store.counters());
      };
    }

    private Tree scratch(Tree tree) {
      scratch.add(tree);
      return tree;
    }
  }
}
