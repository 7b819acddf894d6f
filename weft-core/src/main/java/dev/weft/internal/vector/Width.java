package dev.weft.internal.vector;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.opt.Shapes;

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
    var shapes = new Shapes(body, Shapes.VARYING);
    boolean[] waits = {false};
    boolean[] others = {false};
    body.forEachNested(
        instruction -> {
          if (instruction.op() == Op.Control.LOOP) {
            boolean small =
                instruction.operands().size() <= MOST_CARRIED && isArithmetic(instruction);
            waits[0] |= small && !shapes.isUniform(Loop.condition(instruction));
            others[0] |= !small;
          }
        });
    return waits[0] && !others[0] ? 2 * machineLanes : machineLanes;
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
