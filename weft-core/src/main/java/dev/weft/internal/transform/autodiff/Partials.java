package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The derivatives of arithmetic, for both directions.
 *
 * <p>A seed of zero gives zero, whatever it is multiplied by. Otherwise an infinity in a value that
 * nothing depends on, as in an arm that was run only to avoid a branch, would turn the sum to NaN.
 *
 * <p>An infinite slope and a zero derivative can also come in the other order. Going forwards, a
 * factor of zero therefore gives zero too. Going backwards, such a test on every product would slow
 * every adjoint. So a root of a sum of {@link Squares} passes nothing on at zero, and other
 * infinite slopes are an argument of the program, which the tape varies if a gradient comes out as
 * NaN.
 */
final class Partials {
  private final Builder b;
  private final UnaryOperator<Value> primal;
  private final Squares squares;

  /** The argument that stands for an infinite slope, or null when going forwards. */
  private final @Nullable Value steepness;

  /** Whether what it builds will have tangents. A seed of zero may have one that is not. */
  private final boolean twice;

  /** Takes the kernel's body, and what gives the copy of one of its values. */
  Partials(
      Builder b,
      Region body,
      UnaryOperator<Value> primal,
      @Nullable Value steepness,
      boolean twice) {
    this.twice = twice;
    this.b = b;
    this.primal = primal;
    this.steepness = steepness;
    squares = new Squares(body);
  }

  /** The derivative of an instruction's result by one operand, times a seed, in the seed's type. */
  Value times(Instruction instruction, int operand, Value seed) {
    boolean first = operand == 0;
    Hint hint = Hint.of(instruction.op());
    if (hint == Hint.STEEP) {
      return b.select(isSteep(instruction), steep(instruction, seed), seed);
    } else if (hint != null) {
      return operand == (hint == Hint.ALONG ? 1 : 0) ? seed : seed.like(0);
    }
    return switch (instruction.op()) {
      case Op.Binary.ADD, Op.Binary.SUM -> seed;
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
        if (twice) {
          yield b.select(
              b.nonZero(root), divide(seed, b.add(root, root)), steep(instruction, seed));
        }
        Value regular = b.and(b.nonZero(seed), b.nonZero(root));
        yield b.select(
            regular, b.binary(Op.Binary.DIV, seed, b.add(root, root)), steep(instruction, seed));
      }
      case Op.Ternary.SELECT -> gate(operand(instruction, 0), operand == 1, seed);
      case Op.Ternary.FMA -> operand == 2 ? seed : scale(seed, operand(instruction, 1 - operand));
      case Op.Convert(Op.Conversion how, _) when how == Op.Conversion.SIGNED -> seed;
      default -> throw new IllegalStateException(instruction.op() + " has no derivative");
    };
  }

  /** The condition that an instruction's slope is infinite although its result is finite. */
  Value isSteep(Instruction instruction) {
    if (instruction.op() == Op.Unary.SQRT) {
      return b.not(b.nonZero(primal.apply(instruction.result())));
    }
    return Hint.of(instruction.op()) == Hint.STEEP ? operand(instruction, 1) : Value.FALSE;
  }

  /** Whether an instruction's first operand has no derivative wherever {@link #isSteep} holds. */
  boolean isLevelWhereSteep(Instruction instruction) {
    return squares.isSumOfSquares(instruction.operand(0));
  }

  /**
   * A seed times an infinite slope. With a finite stand-in all seeds count as positive, so that two
   * roots cannot cancel each other, as those of {@code sqrt(4 * x) - 4 * sqrt(x)} would.
   */
  private Value steep(Instruction instruction, Value seed) {
    if (isLevelWhereSteep(instruction)) {
      return seed.like(0);
    }
    Value infinity = Value.floating(seed.type(), Double.POSITIVE_INFINITY);
    Value slope = steepness == null ? infinity : b.cast(seed.scalar(), steepness);
    Value signed = b.select(b.less(slope, infinity), b.unary(Op.Unary.ABS, seed), seed);
    return guarded(b.nonZero(seed), b.mul(signed, slope));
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

  /** A term where it counts, and otherwise a zero that still has the term's tangent. */
  private Value guarded(Value counts, Value term) {
    Value value = gate(counts, true, term);
    return twice && !counts.is(1) ? Hint.ALONG.on(b, value, term) : value;
  }

  private Value scale(Value seed, Value factor) {
    Value counts = isFinite(factor) ? Value.TRUE : b.nonZero(seed);
    return guarded(
        steepness == null ? b.and(counts, b.nonZero(factor)) : counts, b.mul(seed, factor));
  }

  private Value divide(Value seed, Value divisor) {
    boolean safe = divisor.isConstant() && Math.abs(divisor.asDouble()) > 0;
    Value counts = safe ? Value.TRUE : b.nonZero(seed);
    // Zero over zero would otherwise multiply the divisor's tangent.
    Value under =
        twice ? b.select(counts, divisor, Hint.CONSTANT.on(b, divisor, Value.FALSE)) : divisor;
    return guarded(
        steepness == null ? b.and(counts, b.not(b.isInfinite(divisor))) : counts,
        b.binary(Op.Binary.DIV, seed, under));
  }

  private static boolean isFinite(Value value) {
    return value.isConstant()
        ? Double.isFinite(value.asDouble())
        : value.op() instanceof Op.Convert(Op.Conversion how, _)
            && how == Op.Conversion.SIGNED
            && !value.operand(0).scalar().isFloat();
  }
}
