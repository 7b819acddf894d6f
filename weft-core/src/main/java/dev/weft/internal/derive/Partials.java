package dev.weft.internal.derive;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.function.UnaryOperator;

/**
 * The derivatives of arithmetic, for both directions.
 *
 * <p>A seed of zero gives zero, whatever it is multiplied by. Otherwise an infinity in a value that
 * nothing depends on, as in an arm that was run only to avoid a branch, would turn the sum to NaN.
 */
final class Partials {
  private final Builder b;
  private final UnaryOperator<Value> primal;

  /** Takes what gives the copy of one of the kernel's values. */
  Partials(Builder b, UnaryOperator<Value> primal) {
    this.b = b;
    this.primal = primal;
  }

  /** The derivative of an instruction's result by one operand, times a seed, in the seed's type. */
  Value times(Instruction instruction, int operand, Value seed) {
    boolean first = operand == 0;
    return switch (instruction.op()) {
      case Op.Binary.ADD -> seed;
      case Op.Binary.SUB -> first ? seed : negative(seed);
      case Op.Binary.MUL -> scale(seed, operand(instruction, 1 - operand));
      case Op.Binary.DIV -> {
        Value quotient = divide(seed, operand(instruction, 1));
        yield first ? quotient : negative(scale(quotient, primal.apply(instruction.result())));
      }
      case Op.Binary.MIN ->
          gate(b.less(operand(instruction, 1), operand(instruction, 0)), !first, seed);
      case Op.Binary.MAX ->
          gate(b.less(operand(instruction, 0), operand(instruction, 1)), !first, seed);
      case Op.Unary.NEGATE -> negative(seed);
      case Op.Unary.ABS -> {
        Value x = operand(instruction, 0);
        yield b.select(b.less(x, x.like(0)), negative(seed), gate(b.nonZero(x), true, seed));
      }
      case Op.Unary.SQRT -> {
        Value root = primal.apply(instruction.result());
        yield divide(seed, b.add(root, root));
      }
      case Op.Ternary.SELECT -> gate(operand(instruction, 0), operand == 1, seed);
      case Op.Ternary.FMA -> operand == 2 ? seed : scale(seed, operand(instruction, 1 - operand));
      case Op.Convert(Op.Conversion how, _) when how == Op.Conversion.SIGNED -> seed;
      default -> throw new IllegalStateException(instruction.op() + " has no derivative");
    };
  }

  private Value operand(Instruction instruction, int position) {
    return primal.apply(instruction.operand(position));
  }

  private Value negative(Value seed) {
    return b.unary(Op.Unary.NEGATE, seed);
  }

  private Value gate(Value condition, boolean when, Value seed) {
    return when ? b.select(condition, seed, seed.like(0)) : b.select(condition, seed.like(0), seed);
  }

  private Value scale(Value seed, Value factor) {
    Value product = b.mul(seed, factor);
    return isFinite(factor) ? product : b.select(b.nonZero(seed), product, seed.like(0));
  }

  private Value divide(Value seed, Value divisor) {
    Value quotient = b.binary(Op.Binary.DIV, seed, divisor);
    boolean safe = divisor.isConstant() && Math.abs(divisor.asDouble()) > 0;
    return safe ? quotient : b.select(b.nonZero(seed), quotient, seed.like(0));
  }

  private static boolean isFinite(Value value) {
    return value.isConstant()
        ? Double.isFinite(value.asDouble())
        : value.op() instanceof Op.Convert(Op.Conversion how, _)
            && how == Op.Conversion.SIGNED
            && !value.operand(0).scalar().isFloat();
  }
}
