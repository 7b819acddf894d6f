package dev.weft.internal.transform;

import dev.weft.internal.analysis.LoopNest;
import dev.weft.internal.analysis.LoopNest.Movement;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.List;

/**
 * Whether a vector should cover a square patch of a launch rather than a piece of a row. Lanes wait
 * for the last to leave a loop, and in a picture those of a patch are more alike. The price is that
 * accesses by the loop's own index become gathers.
 */
public final class Patching {
  /** A loop must be worth so many instructions for each access outside it. */
  private static final int WORK_PER_ACCESS = 4;

  private final Program program;
  private final Region body;
  private final LoopNest nest;

  /** The two innermost indices; none if the loop has fewer, or has entries. */
  private final List<Value> plane;

  Patching(Program program, LoopNest nest, List<Integer> order) {
    this.program = program;
    this.nest = nest;
    body = program.iteration().body();
    plane =
        order.size() < 2 || program.entries() != null
            ? List.of()
            : order.subList(order.size() - 2, order.size()).stream()
                .map(body.parameters()::get)
                .toList();
  }

  /** The chunks of a reduction are cut with no regard to rows. */
  public boolean isPossible() {
    return !plane.isEmpty() && !program.reduces() && !program.hasPhases();
  }

  /** Whether lanes leave a loop apart along both axes, and no loop would lose by patches. */
  public boolean mayPay() {
    return isPossible()
        && nest.loops().stream().anyMatch(this::partsBothWays)
        && nest.loops().stream()
            .allMatch(loop -> partsBothWays(loop) || !changes(loop, plane.getFirst()))
        && nest.uses().stream().allMatch(use -> use.loop() == null || losesNothing(use));
  }

  /**
   * Whether it looks like a picture: both indices are taken for real coordinates, and it touches
   * few cells outside its loops.
   */
  public boolean isLikelyToPay() {
    long accesses = nest.uses().stream().filter(this::isByOwnIndex).count();
    int work =
        nest.loops().stream().filter(this::partsBothWays).mapToInt(l -> l.body().size()).sum();
    return plane.stream().allMatch(this::becomesReal)
        && accesses * WORK_PER_ACCESS <= work
        && !body.contains(
            each -> each.op() instanceof FieldOp.CellOp op && op.place().node().cellBits() != 0);
  }

  private boolean partsBothWays(Instruction loop) {
    return nest.diverges(loop) && plane.stream().allMatch(axis -> changes(loop, axis));
  }

  private boolean changes(Instruction loop, Value axis) {
    return !nest.along(axis).isUniform(Loop.condition(loop));
  }

  /** Whether an access is a gather already, or is shared by the whole plane. */
  private boolean losesNothing(LoopNest.Use use) {
    Movement across = nest.movement(use, plane.getLast());
    return across == Movement.FAR
        || (across == Movement.NONE && nest.movement(use, plane.getFirst()) == Movement.NONE);
  }

  private boolean isByOwnIndex(LoopNest.Use use) {
    return !losesNothing(use);
  }

  private boolean becomesReal(Value axis) {
    Uniformity strides = nest.along(axis);
    return body.contains(
        each ->
            each.op() instanceof Op.Convert convert
                && convert.to().isFloat()
                && !each.operand(0).scalar().isFloat()
                && !strides.isUniform(each.operand(0))
                && strides.of(each.operand(0)) != Uniformity.VARYING);
  }
}
