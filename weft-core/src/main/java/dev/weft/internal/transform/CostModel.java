package dev.weft.internal.transform;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.Effects;
import dev.weft.internal.analysis.LoopNest;
import dev.weft.internal.analysis.LoopNest.Movement;
import dev.weft.internal.analysis.LoopNest.Use;
import dev.weft.internal.analysis.TreeWalk;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.TreeRef;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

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
  /** The most instructions in a block, before lowering. */
  private static final int LARGEST_BLOCK = 1000;

  /**
   * A tile is a few cache lines wide, so that what its rows all read in a long loop fits a cache.
   */
  private static final int TILE_WIDTH = 64;

  private static final int STENCIL_ROWS = 4;

  /** So many independent sums keep any machine's arithmetic units busy. */
  private static final int ENOUGH_SUMS = 8;

  /** A loop that carries more values than this would run out of registers at twice the width. */
  private static final int MOST_CARRIED = 6;

  /** Loops over lists and sparse rows tend to be short, and pay for each lane of a gather. */
  private static final int GATHERED_LANES = 8;

  /**
   * A processor's vector units.
   *
   * @param lanes the floats in a register
   * @param innerLanes how many to use along an inner loop
   * @param hasQuickGathers whether one instruction gathers scalars sooner than a load for each lane
   */
  public record Machine(int lanes, int registers, int innerLanes, boolean hasQuickGathers) {}

  private final Program program;
  private final Region body;
  private final LoopNest nest;

  public CostModel(Program program) {
    this.program = program;
    body = program.iteration().body();
    nest = new LoopNest(body);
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
      order.removeIf(innermost::equals);
      order.sort(Comparator.comparingLong(axis -> -distance(axis)));
      order.add(innermost);
    }
    return order;
  }

  private long gathers(int axis) {
    long total = 0;
    for (Use use : nest.uses()) {
      Movement movement = nest.movement(use, body.parameters().get(axis));
      total +=
          movement == Movement.FAR
              ? 2 * use.weight()
              : movement == Movement.NEAR ? use.weight() : 0;
    }
    return total;
  }

  /** Grows with how far through memory a step along an axis goes. */
  private long distance(int axis) {
    Uniformity strides = nest.along(body.parameters().get(axis));
    long total = 0;
    for (Use use : nest.uses()) {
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
    if (program.hasPhases()) {
      return machine.lanes();
    }
    boolean waits =
        nest.loops().stream().anyMatch(nest::diverges)
            && nest.loops().stream()
                .allMatch(
                    loop -> loop.operands().size() <= MOST_CARRIED && LoopNest.isArithmetic(loop));
    return waits || touchesOnlyBits() ? 2 * machine.lanes() : machine.lanes();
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
            || nest.loops().stream()
                .anyMatch(
                    loop ->
                        nest.diverges(loop)
                            ? !LoopNest.isArithmetic(loop)
                            : nest.isWindow(loop) && nest.isIrregular(loop)));
  }

  /**
   * Whether such a program is more likely to be quick without vectors: in an innermost loop, each
   * lane walks along memory from a start of its own, as through a row of a sparse matrix.
   */
  public boolean favoursScalars() {
    return !program.hasPhases()
        && (hasIndependentRows() || (walksAlongOwnRows() && !favoursSharedStacks()));
  }

  private boolean walksAlongOwnRows() {
    return isUncertain() && nest.uses().stream().anyMatch(nest::walksFromOwnStart);
  }

  /**
   * Whether lanes should take its {@link TreeWalk}s with stacks together from the start. That is
   * slow if they go different ways, but lanes that go apart are slow anyway if each loops over a
   * leaf of its own.
   */
  public boolean favoursSharedStacks() {
    return walksAlongOwnRows() && TreeWalk.find(nest).stream().anyMatch(TreeWalk::hasStack);
  }

  /** Whether it has a {@link TreeWalk} that only a trial can show to be worth taking together. */
  public boolean mayShareWalks() {
    return !favoursSharedStacks() && !TreeWalk.find(nest).isEmpty();
  }

  /**
   * Whether lanes wait for each other in an outermost loop, and could start new iterations instead.
   */
  public boolean mayRefillLanes() {
    return !program.hasPhases()
        && nest.loops().stream().anyMatch(loop -> nest.diverges(loop) && nest.isOutermost(loop));
  }

  /**
   * Whether vectors are better laid along inner loops: those walk along rows, and carry only
   * reductions.
   */
  private boolean hasIndependentRows() {
    List<Use> repeated = nest.repeatedUses();
    List<Integer> order = order();
    return !order.isEmpty()
        && repeated.stream().allMatch(nest::canGoAlongLoop)
        && repeated.stream()
            .anyMatch(
                use -> nest.movement(use, body.parameters().get(order.getLast())) == Movement.FAR);
  }

  public Patching patching() {
    return new Patching(program, nest, order());
  }

  /** Whether it stores, once in each iteration, to a tree that it does not read. */
  public boolean canStream() {
    Set<TreeRef> written = new HashSet<>();
    Set<TreeRef> read = new HashSet<>();
    body.forEachNested(
        each -> {
          if (each.op() instanceof FieldOp.CellOp op) {
            (op instanceof FieldOp.Write ? written : read).add(op.place().tree());
          }
        });
    return nest.loops().isEmpty() && !read.containsAll(written);
  }

  /** The schedule for vectors of some width. */
  public Schedule schedule(int lanes, Machine machine) {
    boolean dense = program.entries() == null;
    List<Integer> order = dense ? order() : List.of();

    int inner =
        nest.loops().stream().anyMatch(nest::isIrregular)
            ? Math.min(machine.innerLanes(), GATHERED_LANES)
            : machine.innerLanes();
    var plain = new Schedule(order, lanes, 1, 1, Schedule.UNTILED, inner, dense);
    int copies = copies();
    if (order.isEmpty() || lanes == 1 || copies == 1 || !canJam()) {
      return plain;
    }
    Value across = body.parameters().get(order.getLast());
    Value down = order.size() > 1 ? body.parameters().get(order.get(order.size() - 2)) : null;
    if (nest.loops().isEmpty()) {
      boolean transposes =
          down != null
              && nest.uses().stream()
                  .anyMatch(
                      use ->
                          nest.movement(use, across) == Movement.FAR
                              && nest.movement(use, down) == Movement.CONTIGUOUS);
      return new Schedule(
          order,
          lanes,
          1,
          transposes && copies >= 4 ? Math.min(copies, Math.min(lanes, 16)) : 1,
          Schedule.UNTILED,
          machine.innerLanes(),
          dense);
    }
    List<Use> repeated = nest.repeatedUses();
    if (!nest.loops().stream().allMatch(loop -> isJammed(loop, across, true))) {
      return plain;
    }
    int sums = Math.max(carriedRegisters(across) * lanes / machine.lanes(), 1);
    // The other half of the registers hold what is loaded and computed.
    copies = Math.min(copies, Integer.highestOneBit(Math.max(machine.registers() / 2 / sums, 1)));
    boolean reuses =
        down != null
            && nest.loops().stream().allMatch(loop -> isJammed(loop, down, false))
            && repeated.stream()
                .anyMatch(
                    use ->
                        use.reads()
                            && nest.movement(use, across) != Movement.NONE
                            && nest.movement(use, down) == Movement.NONE);
    // A gather or a transposition costs too much for a second vector to gain, but rows may share
    // it.
    boolean gathers = repeated.stream().anyMatch(use -> nest.movement(use, across) == Movement.FAR);
    boolean sharesGathers =
        down != null
            && repeated.stream()
                .allMatch(
                    use ->
                        nest.movement(use, across) != Movement.FAR
                            || nest.movement(use, down) == Movement.NONE);
    int rows = reuses && sharesGathers ? Math.min(copies, 4) : 1;
    int vectors =
        gathers
            ? 1
            : Math.min(copies / rows, Integer.highestOneBit(Math.max(ENOUGH_SUMS / sums, 1)));
    return new Schedule(
        order,
        lanes,
        vectors,
        rows,
        Math.max(vectors * lanes, TILE_WIDTH),
        machine.innerLanes(),
        dense);
  }

  /**
   * How many long rows should run in step, so that a stencil loads once what they share. Short rows
   * should not: several streams within a page defeat the prefetcher.
   */
  public int stencilRows(Schedule usual) {
    List<Integer> order = usual.order();
    if (order.size() < 2
        || usual.lanes() == 1
        || usual.rows() > 1
        || !nest.loops().isEmpty()
        || !canJam()) {
      return 1;
    }
    Value across = body.parameters().get(order.getLast());
    Uniformity down = nest.along(body.parameters().get(order.get(order.size() - 2)));
    boolean hasBits =
        body.contains(
            each -> each.op() instanceof FieldOp.CellOp op && op.place().node().cellBits() != 0);
    long rowsRead =
        nest.uses().stream()
            .filter(
                use ->
                    use.reads()
                        && use.coordinates().size() > 1
                        && nest.movement(use, across) == Movement.CONTIGUOUS)
            .map(use -> use.coordinates().get(use.coordinates().size() - 2))
            .filter(row -> down.of(row) == 1)
            .map(row -> nest.indices().awayFromEdges(row).constant())
            .distinct()
            .count();
    return (rowsRead < 2 || hasBits || readsBesideWrites()) ? 1 : Math.min(copies(), STENCIL_ROWS);
  }

  /**
   * Whether it reads other cells of what it writes, so that a row would wait for the one before.
   */
  private boolean readsBesideWrites() {
    var effects = new Effects(program);
    return effects.slots().stream()
        .filter(slot -> !effects.writers(slot).isEmpty())
        .anyMatch(
            slot ->
                effects.touching(slot).stream()
                        .map(each -> ((FieldOp.CellOp) each.op()).index(each))
                        .distinct()
                        .count()
                    > 1);
  }

  /** How many iterations a block has room for. */
  private int copies() {
    return Integer.highestOneBit(Math.max(LARGEST_BLOCK / Math.max(body.size(), 1), 1));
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
    CountedLoop counted = nest.indices().counted(loop);
    boolean shared =
        counted != null
            && counted.runsToTheLimit()
            && (nest.along(axis).isUniform(counted.test()) || (across && nest.isWindow(loop)));
    for (Instruction outer = loop; shared && (outer = nest.indices().parent(outer)) != null; ) {
      // A test of the indices alone is settled in the interior.
      shared =
          outer.op() != Op.Control.IF
              || nest.along(axis).isUniform(outer.operand(0))
              || !nest.readsData(outer.operand(0));
    }
    return shared;
  }

  /** The most vector registers that an innermost loop's carried values take. */
  private int carriedRegisters(Value across) {
    return nest.loops().stream()
        .filter(LoopNest::isInnermost)
        .mapToInt(
            loop ->
                loop.body().parameters().stream()
                    .filter(carried -> nest.along(across).of(carried) == Uniformity.VARYING)
                    .mapToInt(carried -> Math.ceilDiv(carried.scalar().bits(), 32))
                    .sum())
        .max()
        .orElse(0);
  }
}
