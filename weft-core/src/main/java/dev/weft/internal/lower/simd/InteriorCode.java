package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Aliasing;
import dev.weft.internal.analysis.Bounds.Interval;
import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Some code as it is away from the edges of its fields. It narrows a {@link Stretch} until the
 * {@link EdgeTests} are settled and the checks are known to pass, those in counted loops included,
 * and then copies the code without them.
 *
 * <pre>for (k = 0; k &lt; n; k++) s += a[checked k][checked j + k]
 *   =>  while n &lt;= rows and j + n &lt;= columns:  for (k = 0; k &lt; n; k++) s += a[k][j + k]
 * </pre>
 */
final class InteriorCode {
  /**
   * What is the same for all the interiors of a kernel.
   *
   * @param loadsAhead whether a load is safe once the checks before it pass whose operands lanes
   *     share. In a loop over blocks it is not: a neighbour's link is shared, but its check is not.
   */
  record Context(
      Builder b, Rewriter outside, IndexAnalysis indices, Aliasing aliasing, boolean loadsAhead) {}

  private final Context context;
  private final Builder b;
  private final Stretch stretch;
  private final EdgeTests edges;
  private final Set<Region> regions = new HashSet<>();
  private final Set<Value> loopTests = new HashSet<>();
  private final Map<Instruction, EdgeTests.Window> windows = new HashMap<>();

  /** For each check, and each branch to a fault, the parts of its condition that need no test. */
  private final Map<Instruction, Set<Value>> proven = new HashMap<>();

  private final Map<CountedLoop, List<HeldCell>> cells = new HashMap<>();
  private boolean settlesBranches;

  private InteriorCode(Context context, Region body, @Nullable Value number, Stretch stretch) {
    this.context = context;
    this.b = context.b();
    this.stretch = stretch;
    regions.add(body);
    body.forEachNested(instruction -> regions.addAll(instruction.regions()));
    edges =
        new EdgeTests(
            b,
            context.indices(),
            stretch,
            new Expectations(body, context.indices()),
            value -> regions.contains(value.region()) ? null : context.outside().get(value),
            number);
  }

  /**
   * That of one row of a parallel for.
   *
   * @param alongside whether other rows run with it. It then also narrows the stretch to where the
   *     row takes its usual branches, so that all take the same.
   */
  static InteriorCode ofRow(
      Context context, Region body, Value row, boolean alongside, Stretch stretch) {
    var interior = new InteriorCode(context, body, body.parameters().getFirst(), stretch);
    body.parameters().stream().skip(2).forEach(parameter -> interior.edges.fix(parameter, row));
    interior.settlesBranches = alongside;
    interior.visit(body, Value.TRUE, true);
    return interior;
  }

  /** That of a loop. The stretch has no numbers, and only says what is required. */
  static InteriorCode ofLoop(Context context, Instruction loop, Stretch stretch) {
    var interior = new InteriorCode(context, loop.body(), null, stretch);
    interior.loop(loop, Value.TRUE, true);
    return interior;
  }

  /** Whether it leaves out any part of a check. */
  boolean provesAnything() {
    return !proven.isEmpty();
  }

  /** Whether it leaves out every check of some code. */
  boolean provesAll(Region region) {
    return !region.contains(this::isCheckThatStays);
  }

  boolean isCheckThatStays(Instruction instruction) {
    if (!(instruction.op() instanceof Op.Check) || isInProvenArm(instruction)) {
      return false;
    }
    List<Value> parts = new ArrayList<>();
    Expectations.forEachPart(instruction.operand(0), true, (part, _) -> parts.add(part));
    return !proven.getOrDefault(instruction, Set.of()).containsAll(parts);
  }

  /** Whether an instruction lies in the arm of a branch that is never taken. */
  private boolean isInProvenArm(Instruction instruction) {
    Instruction branch = context.indices().parent(instruction);
    Boolean usual =
        (branch != null && branch.op() == Op.Control.IF) ? Expectations.usualArm(branch) : null;
    if (branch == null
        || usual == null
        || instruction.region() == branch.regions().get(usual ? 0 : 1)) {
      return false;
    }
    List<Value> parts = new ArrayList<>();
    Expectations.forEachPart(branch.operand(0), usual, (part, _) -> parts.add(part));
    return proven.getOrDefault(branch, Set.of()).containsAll(parts);
  }

  /** The places that a loop can keep in registers. */
  List<HeldCell> heldCells(CountedLoop loop) {
    Region body = loop.loop().body();
    return cells.computeIfAbsent(
        loop,
        _ ->
            (loop.runsToTheLimit() && provesAll(body))
                ? HeldCell.find(
                    loop, context.indices(), context.aliasing(), value -> isInvariant(value, loop))
                : List.of());
  }

  /** Whether a value stays the same throughout a loop. */
  boolean isInvariant(Value value, CountedLoop loop) {
    return !context.indices().isWithin(value.region(), loop.loop().body())
        || edges.free(value) != null;
  }

  /**
   * Visits a region.
   *
   * @param path a condition, built before the stretch, without which the region does not run
   * @param always whether it runs whenever that holds, but for loops that end at once
   */
  private void visit(Region region, Value path, boolean always) {
    for (Instruction instruction : region.instructions()) {
      switch (instruction.op()) {
        case Op.Pure _ -> edges.follow(instruction);
        case Op.Check _ -> prove(instruction, true, path, always);
        case Op.Control.IF -> branch(instruction, path, always);
        case Op.Control.LOOP -> loop(instruction, path, always);
        case Op.Load load -> loadAhead(load, instruction, path);
        default -> {}
      }
    }
  }

  private void loop(Instruction loop, Value path, boolean always) {
    CountedLoop counted = context.indices().counted(loop);
    if (counted != null) {
      edges.spare(counted.usedOnExit(context.indices()));
      if (edges.bounds.of(counted.counter()) != null) {
        edges.addVariable(counted.counter());
        loopTests.add(counted.test());
      } else if (counted.runsToTheLimit()
          && edges.window(counted) instanceof EdgeTests.Window window) {
        windows.put(loop, window);
        loopTests.add(counted.test());
      }
    }
    visit(loop.body(), path, always);
  }

  private void branch(Instruction branch, Value path, boolean always) {
    Value condition = branch.operand(0);
    Value free = edges.free(condition);
    Boolean usual = Expectations.usualArm(branch);
    boolean faults = usual != null && Expectations.faults(branch.regions().get(usual ? 1 : 0));
    if (usual != null && (faults || (settlesBranches && always && free != null))) {
      prove(branch, usual, path, always);
      visit(branch.regions().get(usual ? 0 : 1), path, always && (free != null || faults));
      return;
    }
    for (Region arm : branch.regions()) {
      Value[] inner = {path};
      Expectations.forEachPart(
          condition,
          arm == branch.body(),
          (part, holds) ->
              inner[0] =
                  b.and(
                      inner[0],
                      truth(Objects.requireNonNullElse(edges.free(part), Value.of(holds)), holds)));
      if (free != null) {
        inner[0] = b.and(path, truth(free, arm == branch.body()));
      }
      if (!inner[0].is(0)) {
        visit(arm, inner[0], always && (free != null || loopTests.contains(condition)));
      }
    }
  }

  Value truth(Value condition, boolean holds) {
    return holds ? condition : b.not(condition);
  }

  /**
   * Requires whatever parts of a check's or a branch's condition can be known before the stretch.
   */
  private void prove(Instruction instruction, boolean usual, Value path, boolean always) {
    Expectations.forEachPart(
        instruction.operand(0),
        usual,
        (part, holds) -> {
          Value free = edges.free(part);
          // The last iteration of a loop often skips the access that would be outside.
          Value sure =
              free != null ? truth(free, holds) : always ? holdsThroughout(part, holds) : null;
          if (sure != null && !sure.is(0)) {
            stretch.require(b.or(b.not(path), sure));
            proven.computeIfAbsent(instruction, _ -> new HashSet<>()).add(part);
          }
        });
  }

  /**
   * Builds whether a comparison comes out one way for all values of the counters; null if unknown.
   */
  private @Nullable Value holdsThroughout(Value comparison, boolean holds) {
    if (!(comparison.op() instanceof Op.Compare op) || Expectations.testsEquality(comparison)) {
      return null;
    }
    Interval lesser = edges.bounds.of(comparison.operand(holds ? 0 : 1));
    Interval greater = edges.bounds.of(comparison.operand(holds ? 1 : 0));
    if (lesser == null || greater == null) {
      return null;
    }
    boolean strict = (op == Op.Compare.LESS || op == Op.Compare.UNSIGNED_LESS) == holds;
    Value ordered =
        b.compare(strict ? Op.Compare.LESS : Op.Compare.LESS_EQUAL, lesser.high(), greater.low());
    return op == Op.Compare.LESS || op == Op.Compare.LESS_EQUAL
        ? ordered
        : b.and(ordered, b.less(Value.i64(-1), lesser.low()));
  }

  /** An integer that is loaded may be an offset, a limit, or the address of a row. */
  private void loadAhead(Op.Load load, Instruction instruction, Value path) {
    if (context.loadsAhead()
        && load.order() == Op.Order.STABLE
        && load.count() == 1
        && !load.scalar().isFloat()
        && instruction.operands().stream().allMatch(operand -> edges.free(operand) != null)) {
      List<Value> address = instruction.operands().stream().map(edges::free).toList();
      edges.fix(instruction.result(), stretch.load(load, address, path));
    }
  }

  /** Starts one copy of the code. Its parameters are still to be bound. */
  InteriorCopy copy() {
    return new InteriorCopy(this, context, edges);
  }

  /** A loop as a window, if it is one. */
  EdgeTests.@Nullable Window window(Instruction loop) {
    return windows.get(loop);
  }

  /**
   * The parts of the condition of a check or a branch that need no test; null if there are none.
   */
  @Nullable Set<Value> proven(Instruction instruction) {
    return proven.get(instruction);
  }
}
