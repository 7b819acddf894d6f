package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds how many iterations of a row to run first, so that the vectors of its first store then fill
 * cache lines. A vector that lies in two lines costs twice as much, and cannot pass the caches by.
 */
final class Alignment {
  private static final int LINE_BYTES = 64;

  /** A row with fewer vectors would not make up for one more. */
  private static final int FEWEST_VECTORS = 8;

  private Alignment() {}

  /**
   * Builds that number, which is less than the lanes, for the body of a parallel for.
   *
   * @param first what the body's parameters are in the row's first iteration
   */
  static Value lead(
      Builder b, Rewriter outside, Region body, List<Value> first, Value to, int lanes) {
    var uniformity = new Uniformity(body, body.parameters().subList(0, 2), 1);
    List<Instruction> stores = stores(body);
    if (stores.isEmpty() || !isOrderless(body)) {
      return Value.i32(0);
    }
    Instruction store = stores.getFirst();
    long stride = uniformity.isUniform(store.operand(0)) ? uniformity.of(store.operand(1)) : 0;
    List<Value> address =
        (stride > 0 && stride < LINE_BYTES && Long.bitCount(stride) == 1)
            ? new Preview(b, outside, body, first).of(store.operands().subList(0, 2))
            : null;
    if (address == null) {
      return Value.i32(0);
    }
    Value at = b.add(b.add(address.get(0), address.get(1)), ((Op.Store) store.op()).displacement());
    Value bytes =
        b.and(
            b.unary(Op.Unary.NEGATE, b.cast(Scalar.I32, at)),
            Value.i32((int) Math.min(lanes * stride, LINE_BYTES) - 1));
    return b.select(
        b.less(b.sub(to, first.getFirst()), Value.i32(FEWEST_VECTORS * lanes)),
        Value.i32(0),
        b.shiftRight(bytes, Long.numberOfTrailingZeros(stride)));
  }

  /** Those that most iterations run, other than to local arrays. */
  static List<Instruction> stores(Region body) {
    List<Instruction> stores = new ArrayList<>();
    body.forEachHot(
        each -> {
          if (each.op() instanceof Op.Store store && !store.space().equals(Op.LOCAL_SPACE)) {
            stores.add(each);
          }
        });
    return stores;
  }

  /**
   * Whether iterations can be grouped in any way, and that may pay. Which of them share a vector
   * can show in a sum, and a loop costs more than any store.
   */
  static boolean isOrderless(Region body) {
    return !body.contains(Alignment::rulesOut);
  }

  private static boolean rulesOut(Instruction instruction) {
    Op op = instruction.op();
    return !(op.isRemovable()
        || op == Op.Control.IF
        || op instanceof Op.Store
        || op instanceof Op.Check
        || op instanceof Op.Signal);
  }
}
