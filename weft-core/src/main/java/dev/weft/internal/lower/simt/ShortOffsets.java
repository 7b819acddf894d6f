package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import java.util.Set;

/**
 * Computes the offsets into small buffers in 32 bits, since a GPU has no wider arithmetic. Each
 * becomes a multiple of one int plus a constant, so that neighbouring accesses share a register,
 * and it shows what the address is a multiple of, so that the back end can join them into vectors.
 *
 * <pre>(i64(i) * i64(n) + i64(j - 1)) * 4  =>  i64(i * n + j) * 4 - 4</pre>
 */
final class ShortOffsets extends Rewriter {
  /** A constant below this may come out of an offset. */
  private static final long NEAR = 1 << 24;

  /** An offset into a buffer of this size is still an int when two such constants have come out. */
  static final long MOST_BYTES = (1L << 31) - 4 * NEAR;

  private final Set<Integer> bases;
  private final Set<Integer> rows;
  private final IndexAnalysis indices = new IndexAnalysis();

  private ShortOffsets(Set<Integer> bases, Set<Integer> rows) {
    super(new Builder());
    this.bases = bases;
    this.rows = rows;
  }

  /**
   * Takes a kernel that has been narrowed.
   *
   * @param bases the arguments that are the bases of small buffers
   * @param rows those that are multiples of {@link Coarsening#CELLS}
   */
  static Function run(Function kernel, Set<Integer> bases, Set<Integer> rows) {
    return bases.isEmpty() ? kernel : new ShortOffsets(bases, rows).copy(kernel);
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (instruction.op() instanceof Op.Memory
        && instruction.operand(0).op() instanceof Op.Argument base
        && bases.contains(base.number())) {
      List<Value> operands = get(instruction.operands());
      operands.set(1, shorten(operands.get(1)));
      return b.emit(instruction.op(), operands);
    }
    return super.rewrite(instruction);
  }

  private Value shorten(Value offset) {
    Polynomial whole = indices.polynomial(offset);
    long scale = whole.withoutConstant().commonFactor();
    if (whole.isConstant() || !isNear(scale) || !isNear(whole.constant())) {
      return offset;
    }
    Polynomial steps =
        whole
            .withoutConstant()
            .dividedBy(scale)
            .substitute(Scalar.I32, wide -> linear(b.cast(Scalar.I32, wide)));
    if (!steps.isSmall() || !isNear(scale * steps.constant())) {
      return offset;
    }
    long factor = Long.lowestOneBit(steps.withoutConstant().commonFactor());
    Value moving = b.mul(steps.withoutConstant().dividedBy(factor).build(b, atom -> atom), factor);
    return b.add(
        b.mul(b.cast(Scalar.I64, moving), scale), whole.constant() + scale * steps.constant());
  }

  private static boolean isNear(long constant) {
    return -NEAR < constant && constant < NEAR;
  }

  /**
   * An i32 as a multiple of one value plus a constant. Its sums stay whole, since their terms would
   * each be multiplied.
   */
  private Polynomial linear(Value value) {
    boolean adds = value.isA(Op.Binary.ADD);
    if ((adds || value.isA(Op.Binary.MUL)) && value.operand(1).isConstant()) {
      Polynomial inner = linear(value.operand(0));
      Polynomial constant = Polynomial.atom(value.operand(1));
      return adds ? inner.plus(constant) : inner.times(constant);
    } else if (value.op() instanceof Op.Argument size && rows.contains(size.number())) {
      Value runs = b.binary(Op.Binary.UNSIGNED_DIV, value, value.like(Coarsening.CELLS));
      return Polynomial.atom(runs).times(Coarsening.CELLS);
    }
    return Polynomial.atom(value);
  }
}
