package dev.weft.internal.ir;

import static dev.weft.internal.ir.Op.Binary.ADD;
import static dev.weft.internal.ir.Op.Binary.AND;
import static dev.weft.internal.ir.Op.Binary.MUL;
import static dev.weft.internal.ir.Op.Binary.OR;
import static dev.weft.internal.ir.Op.Binary.SUB;
import static dev.weft.internal.ir.Op.Binary.XOR;
import static dev.weft.internal.ir.Op.Ternary.SELECT;
import static dev.weft.internal.ir.Op.Unary.NOT;

import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Op.Compare;
import dev.weft.internal.ir.Op.Conversion;
import dev.weft.internal.ir.Op.Unary;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a pure operation as it is built. Every rule keeps all bits of the result, NaN payloads
 * aside. Each method returns the replacement, or null if there is none.
 *
 * <p>In the normal form a constant is the right operand, and the constant part of an integer sum is
 * outermost, so {@code (i + 1) * 4 + k} becomes {@code (i * 4 + k) + 4}.
 */
final class Simplifier {
  private final Builder b;

  Simplifier(Builder builder) {
    this.b = builder;
  }

  @Nullable Value simplify(Op.Pure op, List<Value> in, Type type) {
    return switch (op) {
      case Unary unary -> unary(unary, in.getFirst());
      case Binary binary -> binary(binary, in.get(0), in.get(1));
      case Compare compare -> compare(compare, in.get(0), in.get(1));
      case Op.Ternary ternary -> ternary == SELECT ? select(in.get(0), in.get(1), in.get(2)) : null;
      case Op.Convert convert -> convert(convert.how(), convert.to(), in.getFirst());
      case Op.Splat _ -> in.getFirst().isUndefined() ? Value.undefined(type) : null;
      case Op.Lanes.EXTRACT -> extract(in.getFirst(), type);
      case Op.Lanes.PERMUTE -> in.getFirst().region() == null ? in.getFirst() : null;
      case Op.Argument _, Op.Iota _, Op.BitsMask _, Op.Lanes _ -> null;
    };
  }

  private static @Nullable Value extract(Value vector, Type type) {
    if (vector.isConstant()) {
      return Value.constant(type, vector.bits());
    }
    return vector.op() instanceof Op.Splat ? vector.operand(0) : null;
  }

  private @Nullable Value unary(Unary op, Value a) {
    if ((op == NOT || op == Unary.NEGATE) && a.isA(op)) {
      return a.operand(0);
    }
    if (op == NOT && a.op() instanceof Compare compare) {
      return inverse(compare, a.operand(0), a.operand(1));
    }
    boolean exact = op == Unary.FLOOR || op == Unary.CEIL || op == Unary.RINT || op == Unary.ABS;
    return exact && isWidenedFloat(a) ? b.cast(Scalar.F64, b.unary(op, a.operand(0))) : null;
  }

  private @Nullable Value inverse(Compare op, Value x, Value y) {
    boolean ordered = !x.scalar().isFloat();
    return switch (op) {
      case EQUAL -> b.compare(Compare.NOT_EQUAL, x, y);
      case NOT_EQUAL -> b.compare(Compare.EQUAL, x, y);
      case LESS -> ordered ? b.compare(Compare.LESS_EQUAL, y, x) : null;
      case LESS_EQUAL -> ordered ? b.compare(Compare.LESS, y, x) : null;
      case UNSIGNED_LESS -> b.compare(Compare.UNSIGNED_LESS_EQUAL, y, x);
      case UNSIGNED_LESS_EQUAL -> b.compare(Compare.UNSIGNED_LESS, y, x);
    };
  }

  private @Nullable Value binary(Binary op, Value x, Value y) {
    boolean commutes =
        op == ADD
            || op == MUL
            || op == AND
            || op == OR
            || op == XOR
            || op == Binary.MIN
            || op == Binary.MAX;
    if (commutes && x.isConstant()) {
      return b.binary(op, y, x);
    }
    if (y.isConstant() && choosesConstants(x)) {
      return b.select(x.operand(0), b.binary(op, x.operand(1), y), b.binary(op, x.operand(2), y));
    }
    if (x.scalar().isFloat()) {
      return y.isConstant() ? floatByConstant(op, x, y) : null;
    }
    if (y.isConstant()) {
      return integerByConstant(op, x, y);
    }
    return switch (op) {
      case ADD -> sum(x, y);
      case SUB -> difference(x, y);
      case AND, OR, XOR -> logic(op, x, y);
      case MIN, MAX -> x.equals(y) ? x : null;
      default -> null;
    };
  }

  private @Nullable Value floatByConstant(Binary op, Value x, Value y) {
    double c = y.asDouble();
    boolean negativeZero = c == 0 && y.bits() != 0;
    if (((op == MUL || op == Binary.DIV) && c == 1)
        || (op == ADD && negativeZero)
        || (op == SUB && y.is(0))) {
      return x;
    }
    if ((op == Binary.MIN || op == Binary.MAX) && !Double.isNaN(c)) {
      // A NaN fails the test and is kept. On a tie, only the sign of zero tells the two apart.
      Compare beyond =
          (op == Binary.MIN) == negativeZero && c == 0 ? Compare.LESS_EQUAL : Compare.LESS;
      return b.select(op == Binary.MIN ? b.compare(beyond, y, x) : b.compare(beyond, x, y), y, x);
    }
    int exponent = Math.getExponent(c);
    boolean powerOfTwo = Math.abs(exponent) < 100 && Math.abs(c) == Math.scalb(1.0, exponent);
    return op == Binary.DIV && powerOfTwo ? b.mul(x, Value.floating(y.type(), 1 / c)) : null;
  }

  private @Nullable Value integerByConstant(Binary op, Value x, Value y) {
    long c = y.bits();
    boolean powerOfTwo = c > 0 && (c & (c - 1)) == 0;
    boolean chains = op == ADD || op == MUL || op == AND || op == OR || op == XOR;
    if (chains && x.isA(op) && x.operand(1).isConstant()) {
      return b.binary(op, x.operand(0), b.binary(op, x.operand(1), y));
    }
    return switch (op) {
      case ADD -> c == 0 ? x : null;
      case SUB -> b.add(x, y.like(-c));
      case MUL -> {
        if (hasAddend(x)) {
          yield b.add(b.mul(x.operand(0), y), b.mul(x.operand(1), y));
        }
        yield c == 0 ? y : c == 1 ? x : null;
      }
      case DIV -> c == 1 ? x : c == -1 ? b.unary(Unary.NEGATE, x) : null;
      case REM -> c == 1 || c == -1 ? y.like(0) : null;
      case UNSIGNED_DIV ->
          powerOfTwo
              ? b.binary(Binary.UNSIGNED_SHIFT_RIGHT, x, y.like(Long.numberOfTrailingZeros(c)))
              : null;
      case UNSIGNED_REM -> powerOfTwo ? b.and(x, y.like(c - 1)) : null;
      case AND -> c == 0 || isMultipleAbove(x, c) ? y.like(0) : y.is(-1) ? x : null;
      case OR -> c == 0 ? x : y.is(-1) ? y : null;
      case XOR -> c == 0 ? x : y.is(-1) ? b.not(x) : null;
      case SHIFT_LEFT -> b.mul(x, y.like(1L << (c & (x.scalar().bits() - 1))));
      case SHIFT_RIGHT, UNSIGNED_SHIFT_RIGHT -> (c & (x.scalar().bits() - 1)) == 0 ? x : null;
      case MIN, MAX, SUM, BINNED -> null;
    };
  }

  private @Nullable Value sum(Value x, Value y) {
    if (hasAddend(x)) {
      return b.add(b.add(x.operand(0), y), x.operand(1));
    }
    if (hasAddend(y)) {
      return b.add(b.add(x, y.operand(0)), y.operand(1));
    }
    return x.isA(SUB) && x.operand(1).equals(y) ? x.operand(0) : null;
  }

  private @Nullable Value difference(Value x, Value y) {
    if (x.equals(y)) {
      return x.like(0);
    }
    if (hasAddend(x)) {
      return b.add(b.sub(x.operand(0), y), x.operand(1));
    }
    if (hasAddend(y)) {
      return b.sub(b.sub(x, y.operand(0)), y.operand(1));
    }
    if (x.isA(ADD) && (x.operand(0).equals(y) || x.operand(1).equals(y))) {
      return x.operand(x.operand(1).equals(y) ? 0 : 1);
    }
    return null;
  }

  private @Nullable Value logic(Binary op, Value x, Value y) {
    if (x.equals(y)) {
      return op == XOR ? x.like(0) : x;
    }
    if (areOpposite(x, y)) {
      return x.like(op == AND ? 0 : -1);
    }
    if (isFlag(x) && isFlag(y) && x.operand(0).type().equals(y.operand(0).type())) {
      return b.select(b.binary(op, flag(x), flag(y)), x.like(1), x.like(0));
    }
    Binary dual = op == AND ? OR : AND;
    if (op != XOR && y.isA(dual) && areOpposite(x, y.operand(0))) {
      return b.binary(op, x, y.operand(1));
    }
    return op != XOR && y.isA(op) && (y.operand(0).equals(x) || y.operand(1).equals(x)) ? y : null;
  }

  private static boolean areOpposite(Value x, Value y) {
    return (x.isA(NOT) && x.operand(0).equals(y)) || (y.isA(NOT) && y.operand(0).equals(x));
  }

  private @Nullable Value compare(Compare op, Value x, Value y) {
    if (y.isConstant() && choosesConstants(x)) {
      return b.select(x.operand(0), b.compare(op, x.operand(1), y), b.compare(op, x.operand(2), y));
    }
    if (x.isConstant() && choosesConstants(y)) {
      return b.select(y.operand(0), b.compare(op, x, y.operand(1)), b.compare(op, x, y.operand(2)));
    }
    if (x.scalar().isFloat()) {
      return fitsFloat(x) && fitsFloat(y)
          ? b.compare(op, b.cast(Scalar.F32, x), b.cast(Scalar.F32, y))
          : null;
    }
    Type result = x.type().with(Scalar.BOOL);
    if (x.equals(y)) {
      boolean holds =
          op == Compare.EQUAL || op == Compare.LESS_EQUAL || op == Compare.UNSIGNED_LESS_EQUAL;
      return Value.constant(result, holds ? 1 : 0);
    }
    boolean masked = x.isA(AND) && x.operand(1).isConstant() && x.operand(1).bits() >= 0;
    if (op == Compare.UNSIGNED_LESS && masked && y.isConstant() && x.operand(1).bits() < y.bits()) {
      return Value.constant(result, 1);
    }
    return null;
  }

  private @Nullable Value select(Value c, Value x, Value y) {
    if (c.isConstant()) {
      return c.is(1) ? x : y;
    }
    if (x.equals(y) || y.isUndefined() || c.isUndefined()) {
      return x;
    }
    if (x.isUndefined()) {
      return y;
    }
    if (c.isA(NOT)) {
      return b.select(c.operand(0), y, x);
    }
    if (x.isA(SELECT) && x.operand(0).equals(c)) {
      return b.select(c, x.operand(1), y);
    }
    if (y.isA(SELECT) && y.operand(0).equals(c)) {
      return b.select(c, x, y.operand(2));
    }
    if (!x.type().equals(c.type())) {
      return null;
    }
    if (x.isConstant()) {
      return x.is(1) ? b.or(c, y) : b.and(b.not(c), y);
    }
    if (y.isConstant()) {
      return y.is(1) ? b.or(b.not(c), x) : b.and(c, x);
    }
    return null;
  }

  private @Nullable Value convert(Conversion how, Scalar to, Value a) {
    if (a.scalar() == to) {
      return a;
    }
    if (choosesConstants(a)) {
      return b.select(
          a.operand(0), b.convert(how, to, a.operand(1)), b.convert(how, to, a.operand(2)));
    }
    if (how == Conversion.SIGNED && isWidenedFloat(a)) {
      return b.cast(to, a.operand(0));
    }
    if (how == Conversion.SIGNED
        && to == Scalar.F32
        && a.isA(Unary.SQRT)
        && isWidenedFloat(a.operand(0))) {
      return b.unary(Unary.SQRT, a.operand(0).operand(0));
    }
    if (a.op() instanceof Op.Convert inner && a.operand(0).scalar() == to) {
      boolean widened = !to.isFloat() && !a.scalar().isFloat() && a.scalar().bits() > to.bits();
      if ((how == Conversion.BITS && inner.how() == how) || (how == Conversion.SIGNED && widened)) {
        return a.operand(0);
      }
    }
    return null;
  }

  /** Whether a product has no bits in a mask, since its constant factor has none that low. */
  private static boolean isMultipleAbove(Value x, long mask) {
    return mask > 0
        && x.isA(MUL)
        && x.operand(1).isConstant()
        && Long.lowestOneBit(x.operand(1).bits()) > mask;
  }

  private static boolean hasAddend(Value x) {
    return x.isA(ADD) && x.operand(1).isConstant();
  }

  private static boolean choosesConstants(Value x) {
    return x.isA(SELECT) && x.operand(1).isConstant() && x.operand(2).isConstant();
  }

  /** Whether this is a condition as the JVM holds one: an integer that is one or zero. */
  private static boolean isFlag(Value x) {
    return choosesConstants(x) && (x.operand(1).bits() | x.operand(2).bits()) == 1;
  }

  private Value flag(Value x) {
    return x.operand(1).is(1) ? x.operand(0) : b.not(x.operand(0));
  }

  private static boolean isWidenedFloat(Value x) {
    return x.scalar() == Scalar.F64
        && x.op() instanceof Op.Convert
        && x.operand(0).scalar() == Scalar.F32;
  }

  private static boolean fitsFloat(Value x) {
    return isWidenedFloat(x)
        || (x.isConstant() && x.scalar() == Scalar.F64 && (float) x.asDouble() == x.asDouble());
  }
}
