package dev.weft.tests.cudasim;

import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/** What the instructions that only compute do, as NVIDIA's "PTX ISA" defines them. */
final class Arithmetic {
  /** Takes the registers of up to four operands. */
  interface Operation {
    long apply(long a, long b, long c, long d);
  }

  private Arithmetic() {}

  static Operation of(Statement statement) {
    return switch (statement.opcode) {
      case "mov" -> (a, _, _, _) -> a;
      case "selp" -> (a, b, c, _) -> (c & 1) != 0 ? a : b;
      case "cvt" -> Conversions.of(statement);
      case "setp" ->
          statement.type().floating ? floatComparison(statement) : integerComparison(statement);
      default -> statement.type().floating ? onFloats(statement) : onIntegers(statement);
    };
  }

  private static Operation integerComparison(Statement statement) {
    PtxType type = statement.type();
    int holds = outcomes(statement, statement.takeNext());
    return (a, b, _, _) -> holds >> (Integer.signum(type.compare(a, b)) + 1) & 1;
  }

  private static Operation floatComparison(Statement statement) {
    PtxType type = statement.type();
    int holds = outcomes(statement, statement.takeNext());
    return (a, b, _, _) -> {
      double x = type.toDouble(a);
      double y = type.toDouble(b);
      return holds >> (x < y ? 0 : x == y ? 1 : x > y ? 2 : 3) & 1;
    };
  }

  /** When a comparison holds. From the lowest, the bits are less, equal, greater and unordered. */
  private static int outcomes(Statement statement, String comparison) {
    return switch (comparison) {
      case "lt", "lo" -> 0b0001;
      case "eq" -> 0b0010;
      case "le", "ls" -> 0b0011;
      case "gt", "hi" -> 0b0100;
      case "ne" -> 0b0101;
      case "ge", "hs" -> 0b0110;
      case "num" -> 0b0111;
      case "nan" -> 0b1000;
      case "ltu", "equ", "leu", "gtu", "neu", "geu" ->
          0b1000 | outcomes(statement, comparison.substring(0, 2));
      default -> throw statement.refusal();
    };
  }

  /** A double has so many bits that rounding to one first changes none of these for floats. */
  private static Operation onFloats(Statement statement) {
    PtxType t = statement.type();
    var _ = statement.take("rn");
    return switch (statement.opcode) {
      case "add" -> (a, b, _, _) -> t.round(t.toDouble(a) + t.toDouble(b));
      case "sub" -> (a, b, _, _) -> t.round(t.toDouble(a) - t.toDouble(b));
      case "mul" -> (a, b, _, _) -> t.round(t.toDouble(a) * t.toDouble(b));
      case "div" -> (a, b, _, _) -> t.round(t.toDouble(a) / t.toDouble(b));
      case "rcp" -> (a, _, _, _) -> t.round(1 / t.toDouble(a));
      case "sqrt" -> (a, _, _, _) -> t.round(Math.sqrt(t.toDouble(a)));
      case "neg" -> (a, _, _, _) -> t.round(-t.toDouble(a));
      case "abs" -> (a, _, _, _) -> t.round(Math.abs(t.toDouble(a)));
      case "copysign" -> (a, b, _, _) -> t.round(Math.copySign(t.toDouble(b), t.toDouble(a)));
      case "min" -> ignoringNaN(t, Math::min);
      case "max" -> ignoringNaN(t, Math::max);
      case "fma" -> (a, b, c, _) -> t.round(fma(t, t.toDouble(a), t.toDouble(b), t.toDouble(c)));
      default -> throw statement.refusal();
    };
  }

  private static double fma(PtxType type, double a, double b, double c) {
    return type == PtxType.F32 ? Math.fma((float) a, (float) b, (float) c) : Math.fma(a, b, c);
  }

  private static Operation ignoringNaN(PtxType type, DoubleBinaryOperator extreme) {
    return (a, b, _, _) -> {
      double x = type.toDouble(a);
      double y = type.toDouble(b);
      return type.round(Double.isNaN(x) ? y : Double.isNaN(y) ? x : extreme.applyAsDouble(x, y));
    };
  }

  private static Operation onIntegers(Statement statement) {
    PtxType t = statement.type();
    return switch (statement.opcode) {
      case "add" -> (a, b, _, _) -> a + b;
      case "sub" -> (a, b, _, _) -> a - b;
      case "neg" -> (a, _, _, _) -> -a;
      case "abs" -> (a, _, _, _) -> Math.abs(t.extend(a));
      case "mul", "mad" -> product(statement);
      case "div" -> division(t, t.signed ? (a, b) -> a / b : Long::divideUnsigned);
      case "rem" -> division(t, t.signed ? (a, b) -> a % b : Long::remainderUnsigned);
      case "min" -> (a, b, _, _) -> t.compare(a, b) < 0 ? a : b;
      case "max" -> (a, b, _, _) -> t.compare(a, b) < 0 ? b : a;
      case "and" -> (a, b, _, _) -> a & b;
      case "or" -> (a, b, _, _) -> a | b;
      case "xor" -> (a, b, _, _) -> a ^ b;
      case "not" -> (a, _, _, _) -> ~a;
      case "shl" -> (a, b, _, _) -> PtxType.U32.extend(b) >= t.bits ? 0 : a << b;
      case "shr" -> (a, b, _, _) -> shiftRight(t, a, PtxType.U32.extend(b));
      case "shf" -> funnelShift(statement);
      case "popc" -> (a, _, _, _) -> Long.bitCount(t.extend(a));
      case "clz" -> (a, _, _, _) -> Long.numberOfLeadingZeros(t.extend(a)) - (64 - t.bits);
      case "brev" -> (a, _, _, _) -> Long.reverse(a) >>> -t.bits;
      case "bfe" -> (a, b, c, _) -> extractBits(t, a, b & 255, c & 255);
      case "bfi" -> (a, b, c, d) -> insertBits(a, b, c & 255, d & 255);
      case "prmt" -> (a, b, c, _) -> permuteBytes(pair(a, b), c);
      default -> throw statement.refusal();
    };
  }

  /** A {@code mul} has no third operand, which then reads as zero. */
  private static Operation product(Statement statement) {
    PtxType t = statement.type();
    if (!statement.takeOneOf("lo", "hi", "wide").equals("hi")) {
      return (a, b, c, _) -> t.extend(a) * t.extend(b) + c;
    } else if (t.bits < 64) {
      return (a, b, c, _) -> ((t.extend(a) * t.extend(b)) >> t.bits) + c;
    }
    return (a, b, c, _) ->
        (t.signed ? Math.multiplyHigh(a, b) : Math.unsignedMultiplyHigh(a, b)) + c;
  }

  /** A division by zero gives some number, and does not trap. */
  private static Operation division(PtxType type, LongBinaryOperator divide) {
    return (a, b, _, _) ->
        type.extend(b) == 0 ? Lane.GARBAGE : divide.applyAsLong(type.extend(a), type.extend(b));
  }

  private static long shiftRight(PtxType type, long value, long distance) {
    if (type.signed) {
      return type.extend(value) >> Math.min(distance, 63);
    }
    return distance >= 64 ? 0 : type.extend(value) >>> distance;
  }

  private static long pair(long low, long high) {
    return high << 32 | PtxType.U32.extend(low);
  }

  private static Operation funnelShift(Statement statement) {
    boolean left = statement.takeOneOf("l", "r").equals("l");
    boolean wraps = statement.takeOneOf("wrap", "clamp").equals("wrap");
    return (a, b, c, _) -> {
      long distance = wraps ? c & 31 : Math.min(PtxType.U32.extend(c), 32);
      return left ? pair(a, b) << distance >>> 32 : pair(a, b) >>> distance;
    };
  }

  private static long extractBits(PtxType type, long value, long position, long length) {
    long atTop = shiftRight(type, value, position) << -Math.min(length, 64);
    return length == 0
        ? 0
        : type.signed ? atTop >> -Math.min(length, 64) : atTop >>> -Math.min(length, 64);
  }

  private static long insertBits(long field, long into, long position, long length) {
    long mask = position >= 64 ? 0 : (length >= 64 ? -1 : (1L << length) - 1) << position;
    return (into & ~mask) | (field << position & mask);
  }

  /** Each four bits of the selector pick a byte, and their highest asks for its sign instead. */
  private static long permuteBytes(long bytes, long selector) {
    long result = 0;
    for (int place = 0; place < 4; place++) {
      long choice = selector >> (4 * place);
      byte picked = (byte) (bytes >> (8 * (choice & 7)));
      result |= ((choice & 8) == 0 ? picked & 255L : picked >> 7 & 255L) << (8 * place);
    }
    return result;
  }
}
