package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;

/** Counts what is costly in the code that most of a kernel's iterations run. */
public record Census(int checks, int gathers, int perLane) {
  /** Counts in a kernel that is ready to be vectorised. */
  public static Census of(Function kernel, int lanes) {
    Region[] hot = {kernel.body()};
    kernel
        .body()
        .forEachNested(
            instruction -> {
              if (lanes > 1
                  && (instruction.op() == Op.Control.UNMASKED_FOR
                      || (instruction.op().isParallelFor() && hot[0] == kernel.body()))) {
                hot[0] = instruction.body();
              }
            });
    var uniformity = new Uniformity(hot[0], lanes > 1 && hot[0] != kernel.body() ? 1 : 0);
    int[] counts = new int[3];
    hot[0].forEachHot(
        instruction -> {
          Op op = instruction.op();
          counts[0] += op instanceof Op.Check ? 1 : 0;
          counts[1] += lanes > 1 && isGather(instruction, uniformity) ? 1 : 0;
          boolean serial =
              op instanceof Op.Atomic || op instanceof Op.CompareAndSet || op instanceof Op.Report;
          counts[2] +=
              lanes > 1
                      && (serial
                          || (op instanceof Op.Call call
                              && !(call.idempotent()
                                  && uniformity.areUniform(instruction.operands()))))
                  ? 1
                  : 0;
        });
    return new Census(counts[0], counts[1], counts[2]);
  }

  static boolean isGather(Instruction access, Uniformity uniformity) {
    if (!(access.op() instanceof Op.Load
        || access.op() instanceof Op.Store
        || access.op() instanceof Op.AddTo)) {
      return false;
    }
    long stride = uniformity.of(access.operand(1));
    return !uniformity.isUniform(access.operand(0)) || stride < -32 || stride > 32;
  }
}
