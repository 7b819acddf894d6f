package dev.weft.internal.analysis;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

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

  /**
   * Whether an index rises by one from lane to lane but at a few places that no data decide, as a
   * clamped, wrapped or mirrored one does. Code that relies on this guess must test it too.
   */
  public static boolean isBrokenRow(Value index, Uniformity uniformity) {
    return isRow(index, uniformity, 0);
  }

  private static boolean isRow(Value value, Uniformity uniformity, int depth) {
    if (uniformity.of(value) != Uniformity.VARYING
        || value.definition() == null
        || depth == DEEPEST) {
      return uniformity.of(value) == 1;
    }
    IntPredicate row = operand -> isRow(value.operand(operand), uniformity, depth + 1);
    IntPredicate shared = operand -> uniformity.isUniform(value.operand(operand));
    return switch (value.definition().op()) {
      case Op.Binary.ADD, Op.Binary.MIN, Op.Binary.MAX ->
          shared.test(0) ? row.test(1) : shared.test(1) && row.test(0);
      case Op.Binary.SUB -> shared.test(1) && row.test(0);
      case Op.Binary.REM, Op.Binary.AND -> shared.test(1) && isLongPeriod(value) && row.test(0);
      case Op.Unary.ABS -> row.test(0);
      case Op.Ternary.SELECT ->
          IntStream.range(0, 3)
                  .allMatch(operand -> isOfIndices(value.operand(operand), uniformity, depth))
              && (row.test(1) || row.test(2));
      default -> false;
    };
  }

  private static boolean isLongPeriod(Value wrap) {
    Value by = wrap.operand(1);
    long period = by.bits() + (wrap.isA(Op.Binary.AND) ? 1 : 0);
    return !by.isConstant()
        || (period >= IndexAnalysis.SHORTEST_PERIOD
            && (wrap.isA(Op.Binary.REM) || Long.bitCount(period) == 1));
  }

  private static boolean isOfIndices(Value value, Uniformity uniformity, int depth) {
    return uniformity.of(value) != Uniformity.VARYING
        || (depth < DEEPEST
            && value.definition() instanceof Instruction definition
            && definition.op() instanceof Op.Pure
            && !value.scalar().isFloat()
            && definition.operands().stream()
                .allMatch(operand -> isOfIndices(operand, uniformity, depth + 1)));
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
