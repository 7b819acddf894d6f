package dev.weft.internal.vector;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;

/** Chooses how many iterations of a program run side by side. */
public final class Width {
  /** A loop that carries more values than this would run out of registers at twice the width. */
  private static final int MOST_CARRIED = 6;

  private Width() {}

  /**
   * The machine's own width, or twice that if the time goes into a loop of arithmetic in which each
   * turn waits for the last: a second vector then fills the gaps.
   */
  public static int choose(Program program, int machineLanes) {
    Region body = program.iteration().body();
    var uniformity = new Uniformity(body, Uniformity.VARYING);
    boolean[] waits = {false};
    boolean[] others = {false};
    body.forEachNested(
        instruction -> {
          if (instruction.op() == Op.Control.LOOP) {
            boolean small =
                instruction.operands().size() <= MOST_CARRIED && isArithmetic(instruction);
            waits[0] |= small && !uniformity.isUniform(Loop.condition(instruction));
            others[0] |= !small;
          }
        });
    return (waits[0] && !others[0]) || isBitwise(body) ? 2 * machineLanes : machineLanes;
  }

  /**
   * Whether only a measurement can tell if vectors pay: lanes leave a loop at different times, and
   * gather in it. A reduction keeps one width, since that fixes the order of its sum.
   */
  public static boolean isUncertain(Program program) {
    Region body = program.iteration().body();
    var uniformity = new Uniformity(body, Uniformity.VARYING);
    return !program.reduces()
        && body.contains(
            loop ->
                loop.op() == Op.Control.LOOP
                    && !uniformity.isUniform(Loop.condition(loop))
                    && !isArithmetic(loop));
  }

  /**
   * Whether a program of uncertain width is more likely to be quick without vectors: in an
   * innermost loop, each lane walks along memory of its own, as through a row of a sparse matrix.
   */
  public static boolean favoursScalars(Program program) {
    Region body = program.iteration().body();
    var uniformity = new Uniformity(body, Uniformity.VARYING);
    return body.contains(
        loop ->
            loop.op() == Op.Control.LOOP
                && !isArithmetic(loop)
                && !loop.body().contains(inner -> inner.op() == Op.Control.LOOP)
                && loop.body()
                    .contains(
                        step ->
                            step.op() == Op.Binary.ADD
                                && step.operand(1).is(1)
                                && startsApart(loop, step.operand(0), uniformity)
                                && loop.body().contains(access -> isAt(access, step.operand(0)))));
  }

  private static boolean startsApart(Instruction loop, Value counter, Uniformity uniformity) {
    int position = loop.body().parameters().indexOf(counter);
    return position >= 0 && !uniformity.isUniform(loop.operand(position));
  }

  /** Whether an instruction reads at a counter, less some origin. */
  private static boolean isAt(Instruction access, Value counter) {
    return (access.op() instanceof FieldOp.Read || access.op() instanceof Op.Load)
        && access.operands().stream().anyMatch(index -> follows(index, counter));
  }

  private static boolean follows(Value index, Value counter) {
    return index.equals(counter)
        || ((index.op() instanceof Op.Convert
                || index.isA(Op.Binary.SUB)
                || index.isA(Op.Binary.MUL))
            && follows(index.operand(0), counter));
  }

  /**
   * Whether all that it touches is single bits, so that a machine's vector would use half a word.
   */
  private static boolean isBitwise(Region body) {
    return body.contains(instruction -> instruction.op() instanceof FieldOp.CellOp)
        && !body.contains(
            instruction ->
                instruction.op() instanceof FieldOp.CellOp cell
                    && cell.place().node().cellBits() != 1);
  }

  private static boolean isArithmetic(Instruction loop) {
    return !loop.body()
        .contains(
            i ->
                !(i.op() instanceof Op.Pure
                    || i.op() instanceof Op.Control
                    || i.op() == Op.Signal.POLL));
  }
}
