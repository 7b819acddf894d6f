package dev.weft.internal.analysis;

import dev.weft.internal.ir.Op;
import dev.weft.internal.storage.layout.Scalar;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** What an operation on integers or conditions can give, from what its operands can be. */
final class SpanArithmetic {
  /** No sum or difference of two numbers within this overflows a long. */
  private static final Span SAFE = new Span(-(1L << 61), 1L << 61);

  private SpanArithmetic() {}

  /** Takes the types of the first operand and of the result. For one operand, it takes it twice. */
  static Span apply(Op op, Scalar from, Scalar to, Span x, Span y) {
    Span any = Span.any(to);
    if (from.isFloat() || to.isFloat() || !SAFE.contains(x) || !SAFE.contains(y)) {
      return any;
    }
    Span unwrapped = null;
    if (op instanceof Op.Binary binary) {
      unwrapped = to == Scalar.BOOL ? logic(binary, x, y) : binary(binary, to, x, y);
    } else if (op instanceof Op.Compare compare) {
      unwrapped = compare(compare, x, y);
    } else if (op instanceof Op.Unary unary) {
      unwrapped = unary(unary, to, x);
    } else if (op instanceof Op.Convert convert) {
      unwrapped = convert(convert.how(), from, x);
    }
    return (unwrapped != null && any.contains(unwrapped)) ? unwrapped : any;
  }

  /** What an operation on i32s adds to its first operand, if that is all that it does. */
  static @Nullable Span addend(Op.Binary op, Span x, Span y) {
    long period = y.low() + (op == Op.Binary.AND ? 1 : 0);
    return switch (op) {
      case ADD -> y;
      case SUB -> new Span(-y.high(), -y.low());
      case REM, AND ->
          (y.isPoint()
                  && period > 0
                  && x.isNatural()
                  && x.low() / period == x.high() / period
                  && (op == Op.Binary.REM || Long.bitCount(period) == 1))
              ? Span.point(-(x.low() / period * period))
              : null;
      default -> null;
    };
  }

  private static @Nullable Span convert(Op.Conversion how, Scalar from, Span x) {
    if (from == Scalar.BOOL) {
      return null;
    } else if (x.isNatural() || how == Op.Conversion.SIGNED) {
      return x;
    }
    return (how == Op.Conversion.UNSIGNED && from != Scalar.I64)
        ? new Span(0, (1L << from.bits()) - 1)
        : null;
  }

  private static @Nullable Span unary(Op.Unary op, Scalar type, Span x) {
    return switch (op) {
      case NEGATE -> new Span(-x.high(), -x.low());
      case NOT ->
          type == Scalar.BOOL ? new Span(1 - x.high(), 1 - x.low()) : new Span(~x.high(), ~x.low());
      case ABS -> new Span(Math.max(Math.max(x.low(), -x.high()), 0), magnitude(x));
      case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> new Span(0, type.bits());
      case SQRT, FLOOR, CEIL, RINT -> null;
    };
  }

  private static @Nullable Span logic(Op.Binary op, Span x, Span y) {
    return switch (op) {
      case AND -> new Span(x.low() & y.low(), x.high() & y.high());
      case OR -> new Span(x.low() | y.low(), x.high() | y.high());
      default -> null;
    };
  }

  private static @Nullable Span binary(Op.Binary op, Scalar type, Span x, Span y) {
    boolean natural = x.isNatural() && y.isNatural();
    int shift = (int) y.low() & (type.bits() - 1);
    return switch (op) {
      case ADD -> new Span(x.low() + y.low(), x.high() + y.high());
      case SUB -> new Span(x.low() - y.high(), x.high() - y.low());
      case MUL -> product(x, y);
      case MIN -> new Span(Math.min(x.low(), y.low()), Math.min(x.high(), y.high()));
      case MAX -> new Span(Math.max(x.low(), y.low()), Math.max(x.high(), y.high()));
      case DIV, UNSIGNED_DIV ->
          (y.low() > 0 && (natural || op == Op.Binary.DIV)) ? corners(x, y, (a, b) -> a / b) : null;
      case REM -> y.low() > 0 ? remainder(x, y) : null;
      case UNSIGNED_REM ->
          y.low() <= 0 ? null : natural ? remainder(x, y) : new Span(0, y.high() - 1);
      case AND -> and(x, y);
      case OR, XOR -> bitwise(op, x, y);
      case SHIFT_LEFT -> (y.isPoint() && shift < 61) ? product(x, Span.point(1L << shift)) : null;
      case SHIFT_RIGHT -> y.isPoint() ? new Span(x.low() >> shift, x.high() >> shift) : null;
      case UNSIGNED_SHIFT_RIGHT -> {
        if (!y.isPoint() || x.isNatural()) {
          yield binary(Op.Binary.SHIFT_RIGHT, type, x, y);
        }
        yield shift == 0 ? x : new Span(0, -1L >>> (64 - type.bits() + shift));
      }
      case SUM, BINNED -> null;
    };
  }

  private static @Nullable Span product(Span x, Span y) {
    return (double) magnitude(x) * (double) magnitude(y) < (double) SAFE.high()
        ? corners(x, y, (a, b) -> a * b)
        : null;
  }

  private static Span corners(Span x, Span y, LongBinaryOperator op) {
    Span low =
        Span.point(op.applyAsLong(x.low(), y.low()))
            .hull(Span.point(op.applyAsLong(x.low(), y.high())));
    return low.hull(Span.point(op.applyAsLong(x.high(), y.low())))
        .hull(Span.point(op.applyAsLong(x.high(), y.high())));
  }

  /** Takes a positive divisor. */
  private static Span remainder(Span x, Span divisor) {
    if (divisor.isPoint() && x.low() / divisor.low() == x.high() / divisor.low()) {
      return new Span(x.low() % divisor.low(), x.high() % divisor.low());
    }
    long most = divisor.high() - 1;
    return new Span(Math.clamp(x.low(), -most, 0), Math.clamp(x.high(), 0, most));
  }

  private static @Nullable Span and(Span x, Span y) {
    boolean isLowBits = y.isPoint() && y.isNatural() && (y.low() & (y.low() + 1)) == 0;
    if (isLowBits && (x.low() & ~y.low()) == (x.high() & ~y.low())) {
      return new Span(x.low() & y.low(), x.high() & y.low());
    } else if (y.isPoint() && y.low() < 0 && Long.lowestOneBit(y.low()) == -y.low()) {
      return new Span(x.low() & y.low(), x.high() & y.low());
    } else if (x.isNatural() || y.isNatural()) {
      long most =
          Math.min(x.isNatural() ? x.high() : SAFE.high(), y.isNatural() ? y.high() : SAFE.high());
      return new Span(0, most);
    }
    return null;
  }

  /** It finds the sign, and how many bits can differ from that. */
  private static @Nullable Span bitwise(Op.Binary op, Span x, Span y) {
    if ((!x.isNatural() && x.high() >= 0) || (!y.isNatural() && y.high() >= 0)) {
      return null;
    }
    long most = 2 * Long.highestOneBit(differing(x) | differing(y) | 1) - 1;
    boolean natural =
        op == Op.Binary.XOR ? x.isNatural() == y.isNatural() : x.isNatural() && y.isNatural();
    return natural ? new Span(0, most) : new Span(~most, -1);
  }

  private static long differing(Span x) {
    return x.isNatural() ? x.high() : ~x.low();
  }

  private static @Nullable Span compare(Op.Compare op, Span x, Span y) {
    boolean apart = x.high() < y.low() || y.high() < x.low();
    return switch (op) {
      case EQUAL -> apart ? Span.FALSE : null;
      case NOT_EQUAL -> apart ? Span.TRUE : null;
      case LESS -> x.high() < y.low() ? Span.TRUE : x.low() >= y.high() ? Span.FALSE : null;
      case LESS_EQUAL -> x.high() <= y.low() ? Span.TRUE : x.low() > y.high() ? Span.FALSE : null;
      case UNSIGNED_LESS, UNSIGNED_LESS_EQUAL -> {
        if (!y.isNatural() || !x.isNatural()) {
          yield (y.isNatural() && x.high() < 0) ? Span.FALSE : null;
        }
        yield compare(
            op == Op.Compare.UNSIGNED_LESS ? Op.Compare.LESS : Op.Compare.LESS_EQUAL, x, y);
      }
    };
  }

  private static long magnitude(Span x) {
    return Math.max(-x.low(), x.high());
  }
}
