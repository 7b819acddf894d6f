package dev.weft.internal.analysis;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.function.IntToDoubleFunction;

/**
 * Guesses whether an index that is not linear still rises by at most one from lane to lane, as a
 * clamped, divided or scaled one does. Code that relies on the guess must test it.
 */
public final class Slopes {
  private static final int DEEPEST = 8;

  private Slopes() {}

  public static boolean isGentle(Value index, Uniformity uniformity) {
    return slope(index, uniformity, 0) <= 1;
  }

  /** NaN if there is no guess. */
  private static double slope(Value value, Uniformity uniformity, int depth) {
    long stride = uniformity.of(value);
    Instruction definition = value.definition();
    if (stride != Uniformity.VARYING) {
      return stride < 0 ? Double.NaN : (double) stride;
    } else if (definition == null || depth == DEEPEST) {
      return Double.NaN;
    }
    IntToDoubleFunction of = operand -> slope(value.operand(operand), uniformity, depth + 1);
    if (Digit.of(value) instanceof Digit digit
        && digit.isQuotient()
        && uniformity.isUniform(digit.radix())) {
      return of.applyAsDouble(0)
          / (double) (digit.radix().isConstant() ? Math.max(digit.radix().bits(), 1) : 2);
    }
    boolean scales =
        value.scalar().isFloat() && definition.operands().stream().anyMatch(uniformity::isUniform);
    return switch (definition.op()) {
      case Op.Binary.ADD -> of.applyAsDouble(0) + of.applyAsDouble(1);
      case Op.Binary.SUB ->
          uniformity.isUniform(value.operand(1)) ? of.applyAsDouble(0) : Double.NaN;
      case Op.Binary.MIN, Op.Binary.MAX -> Math.max(of.applyAsDouble(0), of.applyAsDouble(1));
      case Op.Binary.MUL, Op.Binary.DIV ->
          scales ? Math.max(of.applyAsDouble(0), of.applyAsDouble(1)) : Double.NaN;
      case Op.Ternary.SELECT -> Math.max(of.applyAsDouble(1), of.applyAsDouble(2));
      case Op.Unary.FLOOR, Op.Unary.CEIL, Op.Unary.RINT -> of.applyAsDouble(0);
      case Op.Convert _ -> of.applyAsDouble(0);
      default -> Double.NaN;
    };
  }
}
