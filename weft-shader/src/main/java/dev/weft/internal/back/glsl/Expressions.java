package dev.weft.internal.back.glsl;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;

/**
 * Writes pure operations, with Java's results wherever GLSL's own would be undefined. Bytes and
 * shorts are held sign-extended in an {@code int}. Operands are names or literals, so they can be
 * repeated.
 */
final class Expressions {

  /** An int that is zero, which no compiler can know: grids have one dimension. */
  static final String HIDDEN_ZERO = "int(gl_NumWorkGroups.z - 1u)";

  private Expressions() {}

  static String type(Scalar scalar) {
    return switch (scalar) {
      case BOOL -> "bool";
      case I8, I16, I32 -> "int";
      case I64 -> "int64_t";
      case F32 -> "float";
      case F64 -> "double";
    };
  }

  static String literal(Scalar scalar, long bits) {
    return switch (scalar) {
      case BOOL -> bits != 0 ? "true" : "false";
      case I8, I16, I32 ->
          (int) bits >= 0
              ? Integer.toString((int) bits)
              : "int(0x" + Integer.toHexString((int) bits) + "u)";
      case I64 -> "int64_t(0x" + Long.toHexString(bits) + "ul)";
      case F32, F64 -> fromBits(scalar, literal(scalar.asInteger(), bits));
    };
  }

  static String fromBits(Scalar scalar, String bits) {
    return scalar == Scalar.F32
        ? "intBitsToFloat(" + bits + ")"
        : scalar == Scalar.F64 ? "int64BitsToDouble(" + bits + ")" : bits;
  }

  static String toBits(Scalar scalar, String value) {
    return scalar == Scalar.F32
        ? "floatBitsToInt(" + value + ")"
        : scalar == Scalar.F64 ? "doubleBitsToInt64(" + value + ")" : value;
  }

  /** Cuts an {@code int} to a narrower type. */
  static String cut(Scalar scalar, String value) {
    return scalar == Scalar.I8 || scalar == Scalar.I16
        ? "bitfieldExtract(" + value + ", 0, " + scalar.bits() + ")"
        : value;
  }

  private static String unsigned(Scalar scalar, String value) {
    return (scalar == Scalar.I64 ? "uint64_t(" : "uint(") + value + ")";
  }

  static String of(Op.Pure op, Instruction instruction, List<String> in) {
    Scalar result = instruction.result().scalar();
    return switch (op) {
      case Op.Unary unary -> cut(result, unary(unary, result, in.getFirst()));
      case Op.Binary binary ->
          cut(
              result,
              binary(
                  binary,
                  result,
                  term(instruction.operand(0), in.get(0)),
                  term(instruction.operand(1), in.get(1)),
                  instruction.operand(1)));
      case Op.Compare compare ->
          compare(compare, instruction.operand(0).scalar(), in.get(0), in.get(1));
      case Op.Ternary.SELECT ->
          in.get(0)
              + " ? "
              + arm(instruction.operand(1), in.get(1))
              + " : "
              + arm(instruction.operand(2), in.get(2));
      case Op.Ternary.FMA -> "fma(" + String.join(", ", in) + ")";
      case Op.Convert convert ->
          convert(convert.how(), instruction.operand(0).scalar(), result, in.getFirst());
      case Op.Argument _, Op.Splat _, Op.Iota _, Op.BitsMask _, Op.Lanes _ ->
          throw new IllegalStateException(op + " is no expression");
    };
  }

  /** Drivers take {@code x * 0} for 0 and {@code x + 0} for x, if they can see the zero. */
  private static String term(Value operand, String text) {
    return operand.isConstant() && operand.scalar().isFloat() && operand.asDouble() == 0
        ? hidden(operand.scalar(), text)
        : text;
  }

  /** Mesa 26 takes the lesser of a float and an infinity that it can see for finite. */
  private static String arm(Value operand, String text) {
    return operand.isConstant()
            && operand.scalar().isFloat()
            && Double.isInfinite(operand.asDouble())
        ? hidden(operand.scalar(), text)
        : text;
  }

  /** A float, of which a driver can know nothing. */
  private static String hidden(Scalar scalar, String value) {
    return fromBits(
        scalar, toBits(scalar, value) + " ^ " + type(scalar.asInteger()) + "(" + HIDDEN_ZERO + ")");
  }

  /**
   * A product that cannot be fused with a sum, since it is fused already. Negative zero is the one
   * term that changes no number.
   */
  static String unfusableProduct(Scalar scalar, List<String> factors) {
    String negativeZero = hidden(scalar, literal(scalar, 1L << (scalar.bits() - 1)));
    return "fma(" + String.join(", ", factors) + ", " + negativeZero + ")";
  }

  private static String unary(Op.Unary op, Scalar scalar, String a) {
    Scalar integer = scalar.asInteger();
    long sign = 1L << (scalar.bits() - 1);
    boolean wide = scalar == Scalar.I64;
    String low = "int(" + a + ")";
    String high = "int(" + a + " >> 32)";
    return switch (op) {
      case NEGATE ->
          scalar.isFloat()
              ? fromBits(scalar, toBits(scalar, a) + " ^ " + literal(integer, sign))
              : "-" + a;
      case NOT -> (scalar == Scalar.BOOL ? "!" : "~") + a;
      case ABS ->
          scalar.isFloat()
              ? fromBits(scalar, toBits(scalar, a) + " & " + literal(integer, sign - 1))
              : "abs(" + a + ")";
      // GLSL leaves the root of a negative number undefined.
      case SQRT ->
          a
              + " < "
              + literal(scalar, 0)
              + " ? "
              + literal(scalar, Value.floating(Type.of(scalar), Double.NaN).bits())
              + " : sqrt("
              + a
              + ")";
      case FLOOR -> "floor(" + a + ")";
      // Drivers lose the sign of a zero here.
      case CEIL, RINT ->
          fromBits(
              scalar,
              toBits(scalar, (op == Op.Unary.CEIL ? "ceil(" : "roundEven(") + a + ")")
                  + " | ("
                  + toBits(scalar, a)
                  + " & "
                  + literal(integer, sign)
                  + ")");
      case BIT_COUNT ->
          wide ? "int64_t(bitCount(" + low + ") + bitCount(" + high + "))" : "bitCount(" + a + ")";
      case LEADING_ZEROS ->
          wide
              ? "int64_t(" + high + " != 0 ? " + leading(high) + " : 32 + " + leading(low) + ")"
              : leading(a);
      case TRAILING_ZEROS ->
          wide
              ? "int64_t(" + low + " != 0 ? findLSB(" + low + ") : 32 + " + trailing(high) + ")"
              : trailing(a);
    };
  }

  private static String leading(String word) {
    return "(31 - findMSB(uint(" + word + ")))";
  }

  private static String trailing(String word) {
    return "(" + word + " == 0 ? 32 : findLSB(" + word + "))";
  }

  private static String binary(Op.Binary op, Scalar scalar, String a, String b, Value right) {
    boolean logical = scalar == Scalar.BOOL;
    boolean safe = right.isConstant() && !right.is(0) && !right.is(-1);
    String distance =
        right.isConstant()
            ? Long.toString(right.bits() & (scalar.bits() - 1))
            : "(int(" + b + ") & " + (scalar.bits() - 1) + ")";
    String divisor =
        safe
            ? unsigned(scalar, b)
            : "max(" + unsigned(scalar, b) + ", " + unsigned(scalar, "1") + ")";
    return switch (op) {
      case ADD, SUM -> a + " + " + b;
      case BINNED -> throw new IllegalStateException(op + " was not narrowed");
      case SUB -> a + " - " + b;
      case MUL -> a + " * " + b;
      case DIV ->
          scalar.isFloat() ? a + " / " + b : quotient(scalar, a, b, divisor(scalar, b, safe));
      case REM -> a + " - " + quotient(scalar, a, b, divisor(scalar, b, safe)) + " * " + b;
      case UNSIGNED_DIV -> type(scalar) + "(" + unsigned(scalar, a) + " / " + divisor + ")";
      case UNSIGNED_REM -> type(scalar) + "(" + unsigned(scalar, a) + " % " + divisor + ")";
      case AND -> a + (logical ? " && " : " & ") + b;
      case OR -> a + (logical ? " || " : " | ") + b;
      case XOR -> a + (logical ? " != " : " ^ ") + b;
      case SHIFT_LEFT -> a + " << " + distance;
      case SHIFT_RIGHT -> a + " >> " + distance;
      case UNSIGNED_SHIFT_RIGHT ->
          type(scalar) + "(" + unsigned(scalar, a) + " >> " + distance + ")";
      case MIN -> extreme(scalar, a, b, true);
      case MAX -> extreme(scalar, a, b, false);
    };
  }

  private static String divisor(Scalar scalar, String b, boolean safe) {
    String magnitude = magnitude(scalar, b);
    return safe ? magnitude : "max(" + magnitude + ", " + unsigned(scalar, "1") + ")";
  }

  /** Shaderc folds the {@code abs} of a constant long as if it were an int. */
  private static String magnitude(Scalar scalar, String a) {
    return unsigned(
        scalar, scalar == Scalar.I64 ? a + " < int64_t(0) ? -" + a + " : " + a : "abs(" + a + ")");
  }

  /** Drivers differ over negative operands, so magnitudes are divided. */
  private static String quotient(Scalar scalar, String a, String b, String divisor) {
    String sign = "((" + a + " ^ " + b + ") >> " + (scalar.bits() - 1) + ")";
    return "(("
        + type(scalar)
        + "("
        + magnitude(scalar, a)
        + " / "
        + divisor
        + ") ^ "
        + sign
        + ") - "
        + sign
        + ")";
  }

  private static String extreme(Scalar scalar, String a, String b, boolean least) {
    if (scalar == Scalar.I64) {
      // Mesa 22 crashes on a min of a max of longs with constants.
      return a + (least ? " < " : " > ") + b + " ? " + a + " : " + b;
    } else if (!scalar.isFloat()) {
      return (least ? "min(" : "max(") + a + ", " + b + ")";
    }
    // On a tie the bits combine to the right zero, and to a NaN if there is one.
    String either = fromBits(scalar, toBits(scalar, a) + " | " + toBits(scalar, b));
    String both = fromBits(scalar, toBits(scalar, a) + " & " + toBits(scalar, b));
    String tie = least ? either : a + " == " + b + " ? " + both + " : " + either;
    return a
        + " < "
        + b
        + " ? "
        + (least ? a : b)
        + " : "
        + b
        + " < "
        + a
        + " ? "
        + (least ? b : a)
        + " : "
        + tie;
  }

  private static String compare(Op.Compare op, Scalar scalar, String a, String b) {
    if (scalar.isFloat() && a.equals(b) && (op == Op.Compare.EQUAL || op == Op.Compare.NOT_EQUAL)) {
      // A driver may take a float for equal to itself, so a NaN is told by its bits.
      Scalar bits = scalar.asInteger();
      long infinity = Value.floating(Type.of(scalar), Double.POSITIVE_INFINITY).bits();
      return "("
          + toBits(scalar, a)
          + " & "
          + literal(bits, -1L >>> (65 - scalar.bits()))
          + (op == Op.Compare.EQUAL ? ") <= " : ") > ")
          + literal(bits, infinity);
    }
    return switch (op) {
      case EQUAL -> a + " == " + b;
      case NOT_EQUAL -> a + " != " + b;
      case LESS -> a + " < " + b;
      case LESS_EQUAL -> a + " <= " + b;
      case UNSIGNED_LESS -> unsigned(scalar, a) + " < " + unsigned(scalar, b);
      case UNSIGNED_LESS_EQUAL -> unsigned(scalar, a) + " <= " + unsigned(scalar, b);
    };
  }

  private static String convert(Op.Conversion how, Scalar from, Scalar to, String a) {
    if (how == Op.Conversion.BITS) {
      return fromBits(to, toBits(from, a));
    } else if (from.isFloat() && !to.isFloat()) {
      long largest = -1L >>> (65 - to.bits());
      double limit = Math.scalb(1.0, to.bits() - 1);
      String above = literal(from, Value.floating(Type.of(from), limit).bits());
      String below = literal(from, Value.floating(Type.of(from), -limit).bits());
      return a
          + " >= "
          + above
          + " ? "
          + literal(to, largest)
          + " : "
          + a
          + " > "
          + below
          + " ? "
          + type(to)
          + "("
          + a
          + ") : "
          + a
          + " <= "
          + below
          + " ? "
          + literal(to, ~largest)
          + " : "
          + literal(to, 0);
    } else if (to.isFloat() && from.bits() >= to.bits()) {
      // It may round, and a driver that saw it being converted back would leave both out.
      return hidden(to, type(to) + "(" + a + ")");
    } else if (how == Op.Conversion.SIGNED && to == Scalar.I64) {
      // Mesa 22 gets comparisons of a widened int with a constant wrong, if it can see that it is
      // one.
      return "packInt2x32(ivec2(" + a + ", " + a + " >> 31))";
    } else if (how == Op.Conversion.UNSIGNED && from != Scalar.BOOL) {
      return type(to)
          + "(uint("
          + a
          + ")"
          + (from == Scalar.I32 ? "" : " & " + ((1 << from.bits()) - 1) + "u")
          + ")";
    }
    return cut(to, type(to) + "(" + a + ")");
  }
}
