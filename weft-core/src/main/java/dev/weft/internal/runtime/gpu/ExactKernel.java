package dev.weft.internal.runtime.gpu;

import dev.weft.Profile;
import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.front.capture.Site;
import dev.weft.internal.ir.Program;
import dev.weft.internal.lower.Merging;
import dev.weft.internal.lower.Redirection;
import dev.weft.internal.lower.Scatter;
import dev.weft.internal.lower.SumTree;
import dev.weft.internal.pipeline.Dump;
import dev.weft.internal.pipeline.Stages;
import dev.weft.internal.runtime.compiled.Executable;
import dev.weft.internal.runtime.launch.Invocation;
import dev.weft.internal.runtime.launch.Messages;
import dev.weft.internal.storage.tree.Storage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A program whose floats must be added exactly. It sums them in {@link SumTree}s, which further
 * launches merge. The host waits in between, since a fault would drop those launches, and what was
 * added before it has to stay.
 */
final class ExactKernel implements Executable {
  private record Merger(Merging merging, Executable code) {}

  private final GpuDevice device;
  private final Program program;
  private final List<SumTree> trees;
  private final BiFunction<Program, String, Executable> compiler;
  private final String name;
  private final Map<SumTree, List<Merger>> mergers = new HashMap<>();
  private List<Redirection.Target> targets = List.of();
  private @Nullable Executable main;

  private ExactKernel(
      GpuDevice device,
      Program program,
      List<SumTree> trees,
      String name,
      BiFunction<Program, String, Executable> compiler) {
    this.device = device;
    this.program = program;
    this.trees = trees;
    this.name = name;
    this.compiler = compiler;
  }

  /** Compiles a program in this way if it needs that. */
  static Executable of(
      GpuDevice device,
      Program lifted,
      String name,
      BiFunction<Program, String, Executable> compiler) {
    if (!lifted.exact()) {
      return compiler.apply(lifted, name);
    }
    Program program =
        LargeStack.run(() -> new Stages(new Dump(null, name)).forward(lifted).program());
    List<SumTree> trees =
        Scatter.of(program, slot -> slot.scalar().isFloat()).stream()
            .filter(scatter -> !scatter.inPlace())
            .map(scatter -> SumTree.like(scatter, true))
            .toList();
    return trees.isEmpty()
        ? compiler.apply(lifted, name)
        : new ExactKernel(device, program, trees, name, compiler);
  }

  @Override
  public @Nullable Object run(Invocation call) {
    if (main == null) {
      targets = Redirection.targets(trees, call.trees().size(), call.words().length);
      main =
          compiler.apply(
              program.with(LargeStack.run(() -> Redirection.run(program, targets))), name);
    }
    long[] words = Redirection.extended(call.words(), targets);
    List<Storage> all = new ArrayList<>(call.trees());
    Set<Storage> taken = new HashSet<>();
    for (Redirection.Target target : targets) {
      Storage sums = allocate(target.sums(), all.get(target.sums().target().id()), taken);
      target.ref().fill(words, sums.base(), sums.topSizes());
      all.add(sums);
    }
    // An earlier launch's fault is thrown before this one has added anything.
    device.settle();
    try {
      Object result =
          main.run(
              new Invocation(
                  words, all, call.arrays(), call.cells(), call.reduction(), call.messages()));
      device.settle();
      return result;
    } finally {
      targets.forEach(
          target ->
              merge(
                  target.sums(),
                  all.get(target.ref().id()),
                  all.get(target.sums().target().id()),
                  call.messages()));
    }
  }

  private Storage allocate(SumTree sums, Storage target, Set<Storage> taken) {
    int[] sizes = sums.topSizes(target);
    List<Storage> found =
        target
            .ledger()
            .spares()
            .take(
                target,
                sums.layout(),
                sizes,
                1,
                taken,
                () -> device.allocate(sums.layout(), sizes));
    if (found == null) {
      throw target.ledger().exhausted("exact sums, which take 32 bytes for each float or double");
    }
    return found.getFirst();
  }

  private void merge(SumTree sums, Storage from, Storage to, Messages own) {
    var exhausted =
        new Site(
            Site.Purpose.THROW,
            (_, _) -> to.ledger().exhausted("the cells that a launch added to"),
            List.of());
    var messages = new Messages(List.of(exhausted), own.binding(), false);
    try {
      for (Merger merger : mergers.computeIfAbsent(sums, this::compileMergers)) {
        Merging merging = merger.merging();
        var _ =
            merger
                .code()
                .run(
                    new Invocation(
                        merging.words(from, to),
                        List.of(to, from),
                        List.of(),
                        merging.cells(from),
                        null,
                        messages));
      }
      if (from.layout().nodes().stream().anyMatch(node -> !node.isAlwaysActive())) {
        device.settle();
        from.deactivateAll(from.layout().top());
      }
    } catch (RuntimeException e) {
      to.ledger().spares().discard(from);
      throw e;
    }
  }

  private List<Merger> compileMergers(SumTree sums) {
    return sums.targets().stream()
        .map(node -> LargeStack.run(() -> Merging.intoTarget(sums, node)))
        .map(merging -> new Merger(merging, compiler.apply(merging.program(), "merge")))
        .toList();
  }

  @Override
  public void free() {
    Stream.concat(
            Stream.ofNullable(main),
            mergers.values().stream().flatMap(List::stream).map(Merger::code))
        .forEach(Executable::free);
  }

  @Override
  public Profile.Entry profile(String kernel, long launches, Duration time, Duration compileTime) {
    return main != null
        ? main.profile(kernel, launches, time, compileTime)
        : Executable.notCompiled(kernel, launches, time, compileTime);
  }
}
