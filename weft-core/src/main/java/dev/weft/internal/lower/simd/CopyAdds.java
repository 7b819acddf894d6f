package dev.weft.internal.lower.simd;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;

/** Builds adds to consecutive scalars of memory that no other thread has. */
final class CopyAdds {
  private CopyAdds() {}

  /** Adds each lane of a vector to a scalar, in an {@link Op.AddMode} that is not shared. */
  static void contiguous(
      Builder b, Op.AddTo add, Value base, Value offset, Value mode, Value terms, Value mask) {
    long stride = terms.scalar().bytes();
    var load = new Op.VectorLoad(terms.scalar(), 1, add.displacement(), stride, Op.Order.PLAIN);
    Value old = b.value(load, base, offset, mask);
    Value sum = b.binary(add.how(), old, terms);
    if (terms.scalar().isFloat()) {
      Value flipped = b.unary(Op.Unary.NEGATE, b.sub(terms, old));
      sum = b.select(b.equal(mode, Value.i32(Op.AddMode.PRIVATE_COPY.ordinal())), flipped, sum);
    }
    b.effect(new Op.VectorStore(add.displacement(), stride, false), base, offset, mask, sum);
  }
}
