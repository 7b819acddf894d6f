package dev.weft.internal.transform;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.Effects;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.analysis.Reductions;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.NodeLayout;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a program's {@link Schedule}, from how each of its accesses moves along each axis of the
 * launch and from what its loops carry. Every choice gives the same results.
 *
 * <ul>
 *   <li>The innermost axis is the one that leaves the fewest gathers.
 *   <li>A block has several vectors if a loop's sums wait for each other, and several rows if those
 *       load the same vectors in a loop, or if they complete a square that can be transposed. It is
 *       as large as the registers and the time to compile allow.
 *   <li>A vector has twice the machine's lanes if they wait in a loop that cannot be jammed, or if
 *       they would fill only half a word.
 * </ul>
 */
public final class CostModel {
  /** A guess at the iterations of a loop, and the most that a nest is taken to have. */
  private static final int ITERATIONS = 8;

  private static final int MOST_ITERATIONS = 512;

  /** The most instructions in a block, before lowering. */
  private static final int LARGEST_BLOCK = 1000;

  /** A loop with fewer iterations would leave much of its vectors empty. */
  private static final int SHORT_LOOP = 32;

  /** So many independent sums keep any machine's arithmetic units busy. */
  private static final int ENOUGH_SUMS = 8;

  /** A loop that carries more values than this would run out of registers at twice the width. */
  private static final int MOST_CARRIED = 6;

  /**
   * A processor's vector units.
   *
   * @param lanes the floats in a register
   * @param innerLanes how many to use along an inner loop
   */
  public record Machine(int lanes, int registers, int innerLanes) {}

  /** How an access moves from one iteration to the next. */
  private enum Movement {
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
  private record Use(
      List<Value> coordinates, boolean reads, @Nullable Instruction loop, long weight) {}

  private final Program program;
  private final Region body;
  private final Effects effects;
  private final List<Use> uses = new ArrayList<>();
  private final List<Instruction> loops = new ArrayList<>();
  private final Uniformity acrossIterations;
  private final Map<Value, Uniformity> along = new HashMap<>();
  private final Map<Value, Boolean> readsData = new HashMap<>();

  public CostModel(Program program) {
    this.program = program;
    body = program.iteration().body();
    effects = new Effects(program);
    acrossIterations = new Uniformity(body, Uniformity.VARYING);
    collect(body, null, 1);
  }

  /** A guess at how often the code in a loop runs, given that for the code round it. */
  public static int timesInLoop(int outside) {
    return Math.min(ITERATIONS * outside, MOST_ITERATIONS);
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

  /** The strides of values along an axis or a loop's counter, away from clamps and wraps. */
  private Uniformity along(Value variable) {
    return along.computeIfAbsent(
        variable,
        _ -> Uniformity.awayFromEdges(Objects.requireNonNull(variable.region()), variable));
  }

  private Movement movement(Use use, Value variable) {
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

  /**
   * The positions of the loop's index, outermost first, such that neighbouring iterations touch
   * neighbouring memory.
   *
   * <pre>forEach((x, y) -> image.set(y, x, ..))  =>  for y { for x { .. } }</pre>
   */
  public List<Integer> order() {
    List<Integer> order =
        new ArrayList<>(IntStream.range(0, body.parameters().size()).boxed().toList());
    if (order.size() > 1 && program.entries() == null) {
      Integer innermost =
          Collections.min(order.reversed(), Comparator.comparingLong(this::gathers));
      order.remove(innermost);
      order.sort(Comparator.comparingLong(axis -> -distance(axis)));
      order.add(innermost);
    }
    return order;
  }

  private long gathers(int axis) {
    long total = 0;
    for (Use use : uses) {
      Movement movement = movement(use, body.parameters().get(axis));
      total +=
          movement == Movement.FAR
              ? 2 * use.weight()
              : movement == Movement.NEAR ? use.weight() : 0;
    }
    return total;
  }

  /** Grows with how far through memory a step along an axis goes. */
  private long distance(int axis) {
    Uniformity strides = along(body.parameters().get(axis));
    long total = 0;
    for (Use use : uses) {
      int fixed = 0;
      while (fixed < use.coordinates().size() && strides.isUniform(use.coordinates().get(fixed))) {
        fixed++;
      }
      total += use.weight() * (use.coordinates().size() - fixed);
    }
    return total;
  }

  /** How many iterations should share a vector. */
  public int lanes(Machine machine) {
    boolean waits =
        loops.stream().anyMatch(this::diverges)
            && loops.stream()
                .allMatch(loop -> loop.operands().size() <= MOST_CARRIED && isArithmetic(loop));
    return waits || touchesOnlyBits() ? 2 * machine.lanes() : machine.lanes();
  }

  private boolean diverges(Instruction loop) {
    return !acrossIterations.isUniform(Loop.condition(loop)) && !isWindow(loop);
  }

  /**
   * Whether iterations start a loop at different places, but run it equally long away from edges.
   */
  private boolean isWindow(Instruction loop) {
    CountedLoop counted = effects.indices().counted(loop);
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

  private boolean readsOwnData(Value value) {
    return !acrossIterations.isUniform(value) && readsData(value);
  }

  private boolean isShared(Polynomial sum) {
    return sum.atoms().stream().allMatch(acrossIterations::isUniform);
  }

  /**
   * What an integer is if each minimum and maximum in it gives its first operand, or its second.
   */
  private List<Polynomial> unclamped(Value value) {
    IndexAnalysis indices = effects.indices();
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

  private static boolean isArithmetic(Instruction loop) {
    return !loop.body()
        .contains(
            i ->
                !(i.op() instanceof Op.Pure
                    || i.op() instanceof Op.Control
                    || i.op() == Op.Signal.POLL));
  }

  private boolean touchesOnlyBits() {
    return body.contains(instruction -> instruction.op() instanceof FieldOp.CellOp)
        && !body.contains(
            i -> i.op() instanceof FieldOp.CellOp op && op.place().node().cellBits() != 1);
  }

  /**
   * Whether only a measurement can tell if vectors pay: lanes leave a loop at different times, and
   * gather in it. A reduction keeps one width, since that fixes the order of its sum.
   */
  public boolean isUncertain() {
    return !program.reduces()
        && (hasIndependentRows()
            || loops.stream()
                .anyMatch(
                    loop ->
                        diverges(loop)
                            ? !isArithmetic(loop)
                            : isWindow(loop) && isIrregular(loop)));
  }

  /** Whether data say where some access in a loop goes. */
  private boolean isIrregular(Instruction loop) {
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

  /**
   * Whether such a program is more likely to be quick without vectors: in an innermost loop, each
   * lane walks along memory from a start of its own, as through a row of a sparse matrix.
   */
  public boolean favoursScalars() {
    return hasIndependentRows()
        || (isUncertain() && uses.stream().anyMatch(this::walksFromOwnStart));
  }

  /**
   * Whether vectors are better laid along inner loops: those walk along rows, and carry only
   * reductions.
   */
  private boolean hasIndependentRows() {
    List<Use> repeated =
        uses.stream().filter(use -> use.loop() != null && isInnermost(use.loop())).toList();
    List<Integer> order = order();
    return !order.isEmpty()
        && repeated.stream().allMatch(this::canGoAlongLoop)
        && repeated.stream()
            .anyMatch(use -> movement(use, body.parameters().get(order.getLast())) == Movement.FAR);
  }

  private boolean canGoAlongLoop(Use use) {
    Instruction loop = Objects.requireNonNull(use.loop());
    IndexAnalysis indices = effects.indices();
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

  private boolean walksFromOwnStart(Use use) {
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
                p ->
                    CountedLoop.step(loop, p, effects.indices()) instanceof Polynomial step
                        && step.is(1))
            .anyMatch(p -> movement(use, loop.body().parameters().get(p)) == Movement.CONTIGUOUS);
  }

  private static boolean isInnermost(Instruction loop) {
    return !loop.body().contains(inner -> inner.op() == Op.Control.LOOP);
  }

  /** The schedule for vectors of some width. */
  public Schedule schedule(int lanes, Machine machine) {
    boolean dense = program.entries() == null;
    List<Integer> order = dense ? order() : List.of();
    int copies = Integer.highestOneBit(Math.max(LARGEST_BLOCK / Math.max(body.size(), 1), 1));
    if (order.isEmpty() || lanes == 1 || copies == 1 || !canJam()) {
      return new Schedule(order, lanes, 1, 1, machine.innerLanes(), dense);
    }
    Value across = body.parameters().get(order.getLast());
    Value down = order.size() > 1 ? body.parameters().get(order.get(order.size() - 2)) : null;
    if (loops.isEmpty()) {
      boolean transposes =
          down != null
              && uses.stream()
                  .anyMatch(
                      use ->
                          movement(use, across) == Movement.FAR
                              && movement(use, down) == Movement.CONTIGUOUS);
      return new Schedule(
          order,
          lanes,
          1,
          transposes && copies >= 4 ? Math.min(copies, Math.min(lanes, 16)) : 1,
          machine.innerLanes(),
          dense);
    }
    List<Use> repeated =
        uses.stream().filter(use -> use.loop() != null && isInnermost(use.loop())).toList();
    if (!loops.stream().allMatch(loop -> isJammed(loop, across, true))) {
      return new Schedule(order, lanes, 1, 1, machine.innerLanes(), dense);
    }
    int sums = Math.max(carriedRegisters(across) * lanes / machine.lanes(), 1);
    // The other half of the registers hold what is loaded and computed.
    copies = Math.min(copies, Integer.highestOneBit(Math.max(machine.registers() / 2 / sums, 1)));
    boolean reuses =
        down != null
            && loops.stream().allMatch(loop -> isJammed(loop, down, false))
            && repeated.stream()
                .anyMatch(
                    use ->
                        use.reads()
                            && movement(use, across) != Movement.NONE
                            && movement(use, down) == Movement.NONE);
    // A gather or a transposition costs too much for a second vector to gain, but rows may share
    // it.
    boolean gathers = repeated.stream().anyMatch(use -> movement(use, across) == Movement.FAR);
    boolean sharesGathers =
        down != null
            && repeated.stream()
                .allMatch(
                    use ->
                        movement(use, across) != Movement.FAR
                            || movement(use, down) == Movement.NONE);
    int rows = reuses && sharesGathers ? Math.min(copies, 4) : 1;
    int vectors =
        gathers
            ? 1
            : Math.min(copies / rows, Integer.highestOneBit(Math.max(ENOUGH_SUMS / sums, 1)));
    return new Schedule(order, lanes, vectors, rows, machine.innerLanes(), dense);
  }

  /** Local arrays belong to a lane, and sums over iterations have an order that must not change. */
  private boolean canJam() {
    return program.localBytes() == 0
        && !body.contains(
            instruction ->
                !(instruction.op().isRemovable()
                    || instruction.op() instanceof Op.Control
                    || instruction.op() instanceof Op.Check
                    || instruction.op() == Op.Signal.POLL
                    || (instruction.op() instanceof Op.Call call && call.idempotent())
                    || (Access.of(instruction) instanceof Access access && access.isStore())));
  }

  /** Whether iterations along an axis would share a loop, and the branches round it. */
  private boolean isJammed(Instruction loop, Value axis, boolean across) {
    CountedLoop counted = effects.indices().counted(loop);
    boolean shared =
        counted != null
            && counted.runsToTheLimit()
            && (along(axis).isUniform(counted.test()) || (across && isWindow(loop)));
    for (Instruction outer = loop; shared && (outer = effects.indices().parent(outer)) != null; ) {
      // A test of the indices alone is settled in the interior.
      shared =
          outer.op() != Op.Control.IF
              || along(axis).isUniform(outer.operand(0))
              || !readsData(outer.operand(0));
    }
    return shared;
  }

  /** Whether a value depends on more than the indices, loops' counters and the arguments. */
  private boolean readsData(Value value) {
    Boolean known = readsData.get(value);
    if (known == null) {
      Instruction definition = value.definition();
      IndexAnalysis indices = effects.indices();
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

  /** The most vector registers that an innermost loop's carried values take. */
  private int carriedRegisters(Value across) {
    return loops.stream()
        .filter(CostModel::isInnermost)
        .mapToInt(
            loop ->
                loop.body().parameters().stream()
                    .filter(carried -> along(across).of(carried) == Uniformity.VARYING)
                    .mapToInt(carried -> Math.ceilDiv(carried.scalar().bits(), 32))
                    .sum())
        .max()
        .orElse(0);
  }
}
