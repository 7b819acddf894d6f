package dev.weft.internal.analysis;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the loops that fill just one or two vectors, and only reduce what they read along rows, as
 * over the children of a wide tree's node. Code without lanes runs such a loop as straight vector
 * code, and code with lanes unrolls it.
 *
 * <pre>for (c = 0; c &lt; 8; c++) hits |= low[node, c] &lt; x ? 1 &lt;&lt; c : 0</pre>
 */
public final class ShortRow {
  private ShortRow() {}

  /** Whether a row of this many cells is worth a vector, and wastes no lanes. */
  public static boolean suits(long length) {
    return length == 8 || length == 16;
  }

  /** How many iterations such a loop has; zero for any other. */
  public static int length(Instruction loop, IndexAnalysis indices) {
    if (!(indices.counted(loop) instanceof CountedLoop counted)
        || !counted.runsToTheLimit()
        || counted.step() != 1
        || !counted.start().isConstant()
        || !counted.limit().isConstant()
        || loop.body().contains(each -> !onlyReads(each))) {
      return 0;
    }
    long trips = counted.trips(new Builder(), counted.start(), counted.limit()).bits();
    return suits(trips)
            && readsAlongRows(counted, indices)
            && Integer.valueOf(-1).equals(Reductions.soleScan(loop, indices))
        ? (int) trips
        : 0;
  }

  /** Whether an instruction may be part of such a loop. */
  public static boolean onlyReads(Instruction instruction) {
    Op op = instruction.op();
    return op instanceof Op.Pure
        || op instanceof Op.Check
        || op == Op.Control.IF
        || op == Op.Signal.POLL
        || (Access.of(instruction) instanceof Access access
            && access.isRead()
            && !access.isAtomic());
  }

  private static boolean readsAlongRows(CountedLoop loop, IndexAnalysis indices) {
    List<List<Value>> moving = new ArrayList<>();
    loop.loop()
        .body()
        .forEachNested(
            each -> {
              if (Access.of(each) instanceof Access access
                  && access.coordinates().stream()
                      .anyMatch(at -> indices.isWithin(at.region(), loop.loop().body()))) {
                moving.add(access.coordinates());
              }
            });
    return !moving.isEmpty()
        && moving.stream().allMatch(at -> stepsAlongLastAxis(at, loop, indices));
  }

  private static boolean stepsAlongLastAxis(
      List<Value> at, CountedLoop loop, IndexAnalysis indices) {
    List<Value> fixed = new ArrayList<>(at);
    Value last = fixed.removeLast();
    if (last.scalar() != loop.counter().scalar()) {
      return false;
    }
    fixed.addAll(indices.difference(last, loop.counter()).atoms());
    return fixed.stream().noneMatch(each -> indices.isWithin(each.region(), loop.loop().body()));
  }
}
