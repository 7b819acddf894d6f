package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A launch's axes, its inner loops and its accesses, with how each access moves along each of the
 * others. It looks through clamps and wraps, so it is good only for estimating costs.
 */
public final class LoopNest {
  /** A guess at the iterations of a loop, and the most that a nest is taken to have. */
  private static final int ITERATIONS = 8;

  private static final int MOST_ITERATIONS = 512;

  /** A loop with fewer iterations would leave much of its vectors empty. */
  private static final int SHORT_LOOP = 32;

  private final IndexAnalysis indices;
  private final List<Use> uses = new ArrayList<>();
  private final List<Instruction> loops = new ArrayList<>();
  private final Uniformity acrossIterations;
  private final Map<Value, Uniformity> along = new HashMap<>();
  private final Map<Value, Boolean> readsData = new HashMap<>();

  public LoopNest(Region body) {
    indices = new IndexAnalysis(body);
    acrossIterations = new Uniformity(body, Uniformity.VARYING);
    collect(body, null, 1);
  }

  public IndexAnalysis indices() {
    return indices;
  }

  public List<Use> uses() {
    return uses;
  }

  /** The accesses in innermost loops. */
  public List<Use> repeatedUses() {
    return uses.stream().filter(use -> use.loop() != null && isInnermost(use.loop())).toList();
  }

  public List<Instruction> loops() {
    return loops;
  }

  /** How an access moves from one iteration to the next. */
  public enum Movement {
    NONE,
    CONTIGUOUS,
    /** By a few cells, so that whole vectors can be shuffled. */
    NEAR,
    FAR
  }

  /**
   * An access as the model sees it.
   *
   * @param coordinates in the order of memory, outermost first
   * @param loop the innermost loop round it
   * @param weight a guess at what it costs if it is a gather
   */
  public record Use(
      List<Value> coordinates, boolean reads, @Nullable Instruction loop, long weight) {}

  /** A guess at how often the code in a loop runs, given that for the code round it. */
  public static int timesInLoop(int outside) {
    return Math.min(ITERATIONS * outside, MOST_ITERATIONS);
  }

  /** The strides of values along an axis or a loop's counter, away from clamps and wraps. */
  public Uniformity along(Value variable) {
    return along.computeIfAbsent(
        variable,
        _ -> Uniformity.awayFromEdges(Objects.requireNonNull(variable.region()), variable));
  }

  public Movement movement(Use use, Value variable) {
    Uniformity strides = along(variable);
    List<Value> at = use.coordinates();
    long stride = strides.of(at.getLast());
    if (!strides.areUniform(at.subList(0, at.size() - 1)) || stride < -4 || stride > 4) {
      return Movement.FAR;
    }
    return stride == 0
        ? Movement.NONE
        : Math.abs(stride) == 1 ? Movement.CONTIGUOUS : Movement.NEAR;
  }

  /** Whether iterations leave a loop at different times. */
  public boolean diverges(Instruction loop) {
    return !acrossIterations.isUniform(Loop.condition(loop)) && !isWindow(loop);
  }

  /**
   * Whether iterations start a loop at different places, but run it equally long away from edges.
   */
  public boolean isWindow(Instruction loop) {
    CountedLoop counted = indices.counted(loop);
    return counted != null
        && counted.runsToTheLimit()
        && counted.step() == 1
        && unclamped(counted.start()).stream()
            .filter(
                start -> !isShared(start) && start.atoms().stream().noneMatch(this::readsOwnData))
            .anyMatch(
                start ->
                    unclamped(counted.limit()).stream()
                        .anyMatch(limit -> isShared(limit.minus(start))));
  }

  public boolean readsOwnData(Value value) {
    return !acrossIterations.isUniform(value) && readsData(value);
  }

  public static boolean isArithmetic(Instruction loop) {
    return !loop.body()
        .contains(
            i ->
                !(i.op() instanceof Op.Pure
                    || i.op() instanceof Op.Control
                    || i.op() == Op.Signal.POLL));
  }

  /** Whether data say where some access in a loop goes. */
  public boolean isIrregular(Instruction loop) {
    return loop.body()
            .contains(
                i ->
                    (i.op() instanceof FieldOp.LocalLoad || i.op() instanceof FieldOp.LocalStore)
                        && readsOwnData(i.operand(0)))
        || uses.stream()
            .anyMatch(
                use ->
                    loop.equals(use.loop())
                        && use.coordinates().stream().anyMatch(this::readsOwnData));
  }

  /** Whether an access, and the loop that it is in, could have vectors along that loop. */
  public boolean canGoAlongLoop(Use use) {
    Instruction loop = Objects.requireNonNull(use.loop());

    return indices.counted(loop) instanceof CountedLoop counted
        && counted.runsToTheLimit()
        && counted.step() == 1
        && !(indices.difference(counted.limit(), counted.start()) instanceof Polynomial trips
            && trips.isConstant()
            && trips.constant() < SHORT_LOOP)
        && use.coordinates().stream()
            .noneMatch(
                coordinate ->
                    indices.polynomial(coordinate).atoms().stream()
                        .anyMatch(
                            atom ->
                                atom.definition() != null
                                    && !along(counted.counter()).isUniform(atom)))
        && movement(use, counted.counter()) != Movement.FAR
        && (use.reads() || movement(use, counted.counter()) != Movement.NONE)
        && Reductions.soleScan(loop, indices) != null;
  }

  /**
   * Whether each iteration reads along memory from a start of its own, as in a row of a sparse
   * matrix.
   */
  public boolean walksFromOwnStart(Use use) {
    Instruction loop = use.loop();
    return loop != null
        && use.reads()
        && isInnermost(loop)
        && IntStream.range(0, loop.operands().size())
            .filter(
                p ->
                    readsOwnData(loop.operand(p))
                        || (isWindow(loop) && !acrossIterations.isUniform(loop.operand(p))))
            .filter(
                p -> CountedLoop.step(loop, p, indices) instanceof Polynomial step && step.is(1))
            .anyMatch(p -> movement(use, loop.body().parameters().get(p)) == Movement.CONTIGUOUS);
  }

  public boolean isOutermost(Instruction loop) {
    Instruction outer = indices.parent(loop);
    return outer == null || (outer.op() != Op.Control.LOOP && isOutermost(outer));
  }

  public static boolean isInnermost(Instruction loop) {
    return !loop.body().contains(inner -> inner.op() == Op.Control.LOOP);
  }

  /** Whether a value depends on more than the indices, loops' counters and the arguments. */
  public boolean readsData(Value value) {
    Boolean known = readsData.get(value);
    if (known == null) {
      Instruction definition = value.definition();

      if (definition == null) {
        known =
            value.region() != null
                && !indices.isAxis(value)
                && (!(indices.countedBy(value) instanceof CountedLoop loop)
                    || readsData(loop.start()));
      } else {
        known =
            !indices.isInvariant(value)
                && (!(definition.op() instanceof Op.Pure)
                    || value.scalar().isFloat()
                    || definition.operands().stream().anyMatch(this::readsData));
      }
      readsData.put(value, known);
    }
    return known;
  }

  private void collect(Region region, @Nullable Instruction loop, int times) {
    for (Instruction instruction : region.instructions()) {
      Access access = Access.of(instruction);
      List<Value> coordinates =
          instruction.op() instanceof FieldOp.CellOp op
              ? memoryOrder(op.place().node()).stream().map(instruction::operand).toList()
              : access == null ? List.of() : access.coordinates();
      boolean reads = instruction.op().isRemovable();
      if (!coordinates.isEmpty()) {
        uses.add(new Use(coordinates, reads, loop, reads ? times : 2L * times));
      }
      if (instruction.op() == Op.Control.LOOP) {
        loops.add(instruction);
        collect(instruction.body(), instruction, timesInLoop(times));
      } else {
        instruction.regions().forEach(nested -> collect(nested, loop, times));
      }
    }
  }

  private static Set<Integer> memoryOrder(NodeLayout node) {
    var positions = new LinkedHashSet<Integer>();
    node.path().forEach(level -> level.digits().forEach(d -> positions.addLast(d.position())));
    return positions;
  }

  private boolean isShared(Polynomial sum) {
    return sum.atoms().stream().allMatch(acrossIterations::isUniform);
  }

  /**
   * What an integer is if each minimum and maximum in it gives its first operand, or its second.
   */
  private List<Polynomial> unclamped(Value value) {

    return IntStream.range(0, 2)
        .mapToObj(
            side ->
                indices
                    .polynomial(value)
                    .substitute(
                        Scalar.I32,
                        atom ->
                            indices.polynomial(
                                atom.isA(Op.Binary.MIN) || atom.isA(Op.Binary.MAX)
                                    ? atom.operand(side)
                                    : atom)))
        .toList();
  }
}
