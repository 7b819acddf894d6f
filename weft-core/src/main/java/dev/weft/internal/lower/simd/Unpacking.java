package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.tree.Bits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns each access to packed bits into loads and calls for one value, except where neighbouring
 * lanes share words. Those are left for {@link PackedRows}, which moves a word at a time.
 */
public final class Unpacking extends Rewriter {
  private final int lanes;
  private @Nullable Uniformity uniformity;

  private Unpacking(int lanes) {
    super(new Builder());
    this.lanes = lanes;
  }

  public static Function run(Function kernel, int lanes) {
    return kernel.body().contains(instruction -> instruction.op() instanceof Op.Packed)
        ? new Unpacking(lanes).copy(kernel)
        : kernel;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (instruction.op().isParallelFor() && lanes > 1) {
      uniformity = new Uniformity(instruction.body(), 1);
    }
    if (!(instruction.op() instanceof Op.Packed packed)
        || (uniformity != null && PackedRows.covers(instruction, uniformity, lanes))) {
      return super.rewrite(instruction);
    }
    List<Value> operands = get(instruction.operands());
    return switch (packed) {
      case Op.LoadBits load ->
          List.of(
              b.cast(
                  load.scalar(),
                  load(b, operands.get(0), operands.get(1), load.width(), load.order())));
      case Op.StoreBits(int width) -> {
        Value bits = b.convert(Op.Conversion.UNSIGNED, Scalar.I64, operands.get(2));
        b.effect(
            new Op.Call(Routines.get(Bits.class, "replace"), Op.Sharing.NONE),
            operands.get(0),
            operands.get(1),
            bits,
            Value.i64(-1L >>> -width));
        yield List.of();
      }
    };
  }

  /**
   * Loads from the byte that the bits start in, which covers them wherever in that byte they start.
   */
  static Value load(Builder b, Value base, Value bit, int width, Op.Order order) {
    Value position = b.binary(Binary.SHIFT_RIGHT, bit, Value.i64(3));
    Scalar word = width <= 25 ? Scalar.I32 : Scalar.I64;
    Value shift = b.cast(word, b.and(bit, Value.i64(7)));
    Value bits =
        b.binary(
            Binary.UNSIGNED_SHIFT_RIGHT,
            b.value(new Op.Load(word, 1, 0, order, Op.ANY_SPACE), base, position),
            shift);
    if (width > PackedRows.WORD_BITS) {
      Value ninth =
          b.convert(
              Op.Conversion.UNSIGNED,
              word,
              b.value(new Op.Load(Scalar.I8, 1, 8, order, Op.ANY_SPACE), base, position));
      bits = b.or(bits, b.binary(Binary.SHIFT_LEFT, b.mul(ninth, 2), b.sub(Value.i64(63), shift)));
    }
    return b.and(bits, bits.like(-1L >>> -width));
  }
}
