package dev.weft.internal.ir;

import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates pure operations on constants. This is the reference for what each one means. */
final class Folding {
  private Folding() {}

  /** The constant result, or null if there is none. */
  static @Nullable Value evaluate(Op.Pure op, List<Value> operands, Type type) {
    for (Value operand : operands) {
      if (!operand.isConstant()) {
        return null;
      }
    }
    return switch (op) {
      case Op.Unary unary -> unary(unary, operands.getFirst());
      case Op.Binary binary -> binary(binary, operands.get(0), operands.get(1));
      case Op.Compare compare ->
          Value.constant(type, compare(compare, operands.get(0), operands.get(1)) ? 1 : 0);
      case Op.Ternary.SELECT -> operands.get(operands.getFirst().is(1) ? 1 : 2);
      case Op.Ternary.FMA -> fma(operands.get(0), operands.get(1), operands.get(2));
      case Op.Convert convert -> convert(convert.how(), operands.getFirst(), type);
      case Op.Splat _ -> Value.constant(type, operands.getFirst().bits());
      case Op.Lanes.MASK_BITS ->
          Value.i64(-operands.getFirst().bits() >>> -operands.getFirst().type().lanes());
      case Op.Argument _, Op.Iota _, Op.BitsMask _, Op.Lanes _ -> null;
    };
  }

  private static long unsigned(Value a) {
    return a.bits() & (-1L >>> -a.scalar().bits());
  }

  private static Value unary(Op.Unary op, Value a) {
    int width = a.scalar().bits();
    long sign = 1L << (width - 1);
    boolean floating = a.scalar().isFloat();
    return switch (op) {
      case NEGATE -> a.like(floating ? a.bits() ^ sign : -a.bits());
      case NOT -> a.like(~a.bits());
      case ABS -> a.like(floating ? a.bits() & ~sign : Math.abs(a.bits()));
      case SQRT -> Value.floating(a.type(), Math.sqrt(a.asDouble()));
      case FLOOR -> Value.floating(a.type(), Math.floor(a.asDouble()));
      case CEIL -> Value.floating(a.type(), Math.ceil(a.asDouble()));
      case RINT -> Value.floating(a.type(), Math.rint(a.asDouble()));
      case BIT_COUNT -> a.like(Long.bitCount(unsigned(a)));
      case LEADING_ZEROS -> a.like(Long.numberOfLeadingZeros(unsigned(a)) - (64L - width));
      case TRAILING_ZEROS -> a.like(Math.min(Long.numberOfTrailingZeros(a.bits()), width));
    };
  }

  private static Value binary(Op.Binary op, Value a, Value b) {
    if (a.scalar().isFloat()) {
      // Rounding these to double and then to float gives the correctly rounded float.
      return Value.floating(a.type(), floating(op, a.asDouble(), b.asDouble()));
    }
    long x = a.bits();
    long y = b.bits();
    long distance = y & (a.scalar().bits() - 1);
    return a.like(
        switch (op) {
          case ADD, SUM -> x + y;
          case SUB -> x - y;
          case MUL -> x * y;
          case DIV -> y == 0 ? 0 : x / y;
          case REM -> y == 0 ? 0 : x % y;
          case UNSIGNED_DIV -> y == 0 ? 0 : Long.divideUnsigned(unsigned(a), unsigned(b));
          case UNSIGNED_REM -> y == 0 ? 0 : Long.remainderUnsigned(unsigned(a), unsigned(b));
          case AND -> x & y;
          case OR -> x | y;
          case XOR -> x ^ y;
          case SHIFT_LEFT -> x << distance;
          case SHIFT_RIGHT -> x >> distance;
          case UNSIGNED_SHIFT_RIGHT -> unsigned(a) >>> distance;
          case MIN -> Math.min(x, y);
          case MAX -> Math.max(x, y);
          case BINNED -> BinnedSums.merge(x, y);
        });
  }

  private static double floating(Op.Binary op, double x, double y) {
    return switch (op) {
      case ADD, SUM -> x + y;
      case SUB -> x - y;
      case MUL -> x * y;
      case DIV -> x / y;
      case MIN -> Math.min(x, y);
      case MAX -> Math.max(x, y);
      default -> throw new IllegalStateException(op + " does not take floats");
    };
  }

  private static Value fma(Value a, Value b, Value c) {
    return Value.floating(
        a.type(),
        a.scalar() == Scalar.F32
            ? Math.fma((float) a.asDouble(), (float) b.asDouble(), (float) c.asDouble())
            : Math.fma(a.asDouble(), b.asDouble(), c.asDouble()));
  }

  private static boolean compare(Op.Compare op, Value a, Value b) {
    boolean floating = a.scalar().isFloat();
    return switch (op) {
      case EQUAL -> floating ? a.asDouble() == b.asDouble() : a.bits() == b.bits();
      case NOT_EQUAL -> !compare(Op.Compare.EQUAL, a, b);
      case LESS -> floating ? a.asDouble() < b.asDouble() : a.bits() < b.bits();
      case LESS_EQUAL -> floating ? a.asDouble() <= b.asDouble() : a.bits() <= b.bits();
      case UNSIGNED_LESS -> Long.compareUnsigned(a.bits(), b.bits()) < 0;
      case UNSIGNED_LESS_EQUAL -> Long.compareUnsigned(a.bits(), b.bits()) <= 0;
    };
  }

  private static Value convert(Op.Conversion how, Value a, Type to) {
    if (how != Op.Conversion.SIGNED) {
      return Value.constant(to, how == Op.Conversion.UNSIGNED ? unsigned(a) : a.bits());
    }
    if (a.scalar().isFloat()) {
      double x = a.asDouble();
      return to.scalar().isFloat()
          ? Value.floating(to, x)
          : Value.constant(to, to.scalar() == Scalar.I64 ? (long) x : (int) x);
    }
    return switch (to.scalar()) {
      case F32 -> Value.floating(to, (float) a.bits());
      case F64 -> Value.floating(to, (double) a.bits());
      case BOOL, I8, I16, I32, I64 -> Value.constant(to, a.bits());
    };
  }
}
