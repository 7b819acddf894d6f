package dev.weft.internal.runtime.cpu;

import dev.weft.internal.front.capture.LargeStack;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.lower.ArrayScatters;
import dev.weft.internal.lower.Merging;
import dev.weft.internal.lower.Redirection;
import dev.weft.internal.lower.Routing;
import dev.weft.internal.lower.SumTree;
import dev.weft.internal.pipeline.Assumption;
import dev.weft.internal.runtime.cpu.AddPlanner.Route;
import dev.weft.internal.storage.layout.NodeLayout;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A program's machine code for each way of routing its adds. Each is compiled when it is first
 * needed.
 */
final class Versions {
  /** The code for some routes, and the trees of sums that it takes, by scatter. */
  record Version(MachineCode code, Map<Integer, Redirection.Target> copies) {}

  /** A program that merges sums, and its code. */
  record Merger(Merging merging, MachineCode code) {}

  final AddPlanner planner;
  final Assumption assumption;
  private final Compiler compiler;
  private final Compiler.Unit unit;
  private final List<ArrayScatters.Target> arrays;
  private final Map<List<Route>, Version> versions = new HashMap<>();
  private final Map<List<Object>, Merger> mergers = new HashMap<>();

  /** The code of a program without scatters, or arrays that are taken for trees. */
  private final @Nullable MachineCode only;

  // Programs often swap two fields from step to step.
  private @Nullable ScatterLaunch latest;
  private @Nullable ScatterLaunch previous;

  /** The time that it has spent on compiling during launches. */
  long compileNanos;

  /** Takes how many trees the program has, and how many arguments its launches do. */
  Versions(Compiler compiler, Compiler.Unit begun, int threads, int trees, int arguments) {
    this.compiler = compiler;
    ArrayScatters.Result found = ArrayScatters.run(begun.forwarded().program(), trees, arguments);
    arrays = found.targets();
    unit = begun.with(found.program());
    assumption = unit.forwarded().assumption();
    planner = new AddPlanner(unit.forwarded().program(), compiler.forcing, threads);
    boolean isDirect = planner.scatters.isEmpty() && arrays.isEmpty();
    only = isDirect ? compiler.compile(unit, Routing.DIRECT, false) : null;
  }

  /** Null if its jobs are for {@link #scatter}. */
  @Nullable MachineCode only() {
    return only;
  }

  /** Runs a job whose adds need a plan, or trees that stand for its arrays. */
  void scatter(Runner runner, Job job) {
    if (arrays.isEmpty()) {
      scatterToTrees(runner, job);
    } else {
      runner.arrayTrees.run(job, arrays, () -> scatterToTrees(runner, job));
    }
  }

  private void scatterToTrees(Runner runner, Job job) {
    ScatterLaunch launch = latest;
    if (launch == null || !launch.suits(job)) {
      launch =
          previous != null && previous.suits(job) ? previous : new ScatterLaunch(runner, this, job);
      previous = latest;
      latest = launch;
    }
    launch.run(job);
  }

  /** Takes how many arguments and trees a launch has of its own, which is the same for all. */
  Version of(List<Route> routes, int words, int trees) {
    Version known = versions.get(routes);
    return known != null
        ? known
        : versions.computeIfAbsent(
            List.copyOf(routes), key -> timed(() -> compile(key, words, trees)));
  }

  private Version compile(List<Route> routes, int words, int trees) {
    Map<Integer, SumTree> sums = new LinkedHashMap<>();
    Set<TreeRef> tabled = new HashSet<>();
    Set<TreeRef> totalled = new HashSet<>();
    for (int s = 0; s < routes.size(); s++) {
      switch (routes.get(s)) {
        case DIRECT -> {}
        case TOTALS -> totalled.add(planner.scatters.get(s).tree());
        case TABLE -> tabled.add(planner.scatters.get(s).tree());
        case COPY, TILES -> sums.put(s, planner.tree(s, routes.get(s)));
      }
    }
    List<Redirection.Target> targets =
        Redirection.targets(List.copyOf(sums.values()), trees, words);
    Map<Integer, Redirection.Target> copies = new LinkedHashMap<>();
    sums.keySet().forEach(scatter -> copies.put(scatter, targets.get(copies.size())));
    return new Version(
        compiler.compile(unit, new Routing(targets, tabled, totalled), planner.isOrdered()),
        copies);
  }

  Merger merger(SumTree sums, NodeLayout node, boolean intoTwin) {
    return mergers.computeIfAbsent(
        List.of(sums, node, intoTwin),
        _ ->
            timed(
                () -> {
                  Merging merging =
                      LargeStack.apart(
                          () ->
                              intoTwin
                                  ? Merging.intoTwin(sums, node)
                                  : Merging.intoTarget(sums, node));
                  return new Merger(
                      merging,
                      compiler.compile(
                          compiler.begin(merging.program(), false, "merge"),
                          Routing.DIRECT,
                          false));
                }));
  }

  <T> T timed(Supplier<T> compilation) {
    long start = System.nanoTime();
    T result = compilation.get();
    compileNanos += System.nanoTime() - start;
    return result;
  }

  void free() {
    Stream.of(
            Stream.ofNullable(only),
            versions.values().stream().map(Version::code),
            mergers.values().stream().map(Merger::code))
        .flatMap(codes -> codes)
        .forEach(code -> code.loaded.forEach(compiler::free));
  }
}
