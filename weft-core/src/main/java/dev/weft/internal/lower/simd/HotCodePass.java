package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;

/**
 * A pass over the code that most iterations run: that of whole vectors, or all code if there are no
 * vectors. The rest runs only at edges, and is copied as it is.
 */
abstract class HotCodePass extends Rewriter {
  protected final int lanes;
  protected final IndexAnalysis indices;
  private final Function kernel;

  HotCodePass(Function kernel, int lanes) {
    super(new Builder());
    this.kernel = kernel;
    this.lanes = lanes;
    indices = new IndexAnalysis(kernel.body());
  }

  /** Notes what is to change in some hot code, and says whether anything is. */
  abstract boolean plan(Region hot, Uniformity uniformity);

  final Function run() {
    boolean[] changes = {lanes == 1 && plan(kernel.body(), new Uniformity(kernel.body(), 0))};
    kernel
        .body()
        .forEachNested(
            parallelFor -> {
              if (lanes > 1 && parallelFor.op() == Op.Control.UNMASKED_FOR) {
                changes[0] |= plan(parallelFor.body(), new Uniformity(parallelFor.body(), 1));
              }
            });
    return changes[0] ? copy(kernel) : kernel;
  }
}
