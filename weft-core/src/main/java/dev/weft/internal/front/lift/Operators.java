package dev.weft.internal.front.lift;

import dev.weft.internal.intrinsic.DoubleMath;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Op.Compare;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.util.List;

/** The JVM's operators, conversions and comparisons of primitives. */
final class Operators {
  private Operators() {}

  static Value operate(Context cx, Opcode opcode, State state) {
    Builder b = cx.b;
    Value y = state.popValue();
    if (opcode == Opcode.INEG
        || opcode == Opcode.LNEG
        || opcode == Opcode.FNEG
        || opcode == Opcode.DNEG) {
      return b.unary(Op.Unary.NEGATE, y);
    }
    Value x = state.popValue();
    return switch (opcode) {
      case IADD, LADD, FADD, DADD -> b.add(x, y);
      case ISUB, LSUB, FSUB, DSUB -> b.sub(x, y);
      case IMUL, LMUL, FMUL, DMUL -> b.mul(x, y);
      case FDIV, DDIV -> b.binary(Binary.DIV, x, y);
      case IDIV, LDIV -> divide(cx, Binary.DIV, x, y);
      case IREM, LREM -> divide(cx, Binary.REM, x, y);
      case FREM, DREM ->
          Calls.helper(
                  cx,
                  DoubleMath.class,
                  "remainder",
                  opcode == Opcode.FREM ? "(FF)F" : "(DD)D",
                  List.of(new Val.Num(x), new Val.Num(y)))
              .value();
      case IAND, LAND -> b.and(x, y);
      case IOR, LOR -> b.or(x, y);
      case IXOR, LXOR -> b.binary(Binary.XOR, x, y);
      case ISHL, LSHL -> b.binary(Binary.SHIFT_LEFT, x, b.cast(x.scalar(), y));
      case ISHR, LSHR -> b.binary(Binary.SHIFT_RIGHT, x, b.cast(x.scalar(), y));
      case IUSHR, LUSHR -> b.binary(Binary.UNSIGNED_SHIFT_RIGHT, x, b.cast(x.scalar(), y));
      case LCMP, FCMPL, DCMPL ->
          b.select(
              b.less(y, x), Value.i32(1), b.select(b.equal(x, y), Value.i32(0), Value.i32(-1)));
      case FCMPG, DCMPG ->
          b.select(
              b.less(x, y), Value.i32(-1), b.select(b.equal(x, y), Value.i32(0), Value.i32(1)));
      default -> throw new IllegalStateException(opcode + " is not an operator");
    };
  }

  static Value divide(Context cx, Binary op, Value x, Value y) {
    // A routine has no way to fault, and never divides by zero.
    cx.check(cx.isRoutine() ? Value.TRUE : cx.b.nonZero(y), ArithmeticException::new, "/ by zero");
    return cx.b.binary(op, x, y);
  }

  static Value convert(Builder b, Opcode opcode, Value x) {
    return switch (opcode) {
      case L2I, F2I, D2I -> b.cast(Scalar.I32, x);
      case I2L, F2L, D2L -> b.cast(Scalar.I64, x);
      case I2F, L2F, D2F -> b.cast(Scalar.F32, x);
      case I2D, L2D, F2D -> b.cast(Scalar.F64, x);
      case I2B -> b.cast(Scalar.I32, b.cast(Scalar.I8, x));
      case I2S -> b.cast(Scalar.I32, b.cast(Scalar.I16, x));
      case I2C -> b.and(x, Value.i32(0xFFFF));
      default -> throw new IllegalStateException(opcode + " is not a conversion");
    };
  }

  /** Whether an instruction compares two numbers to give -1, 0 or 1. */
  static boolean isOrdering(Instruction instruction) {
    return switch (instruction.opcode()) {
      case LCMP, FCMPL, FCMPG, DCMPL, DCMPG -> true;
      default -> false;
    };
  }

  /** Whether a jump compares one integer with zero. */
  static boolean testsSign(Opcode jump) {
    return switch (jump) {
      case IFEQ, IFNE, IFLT, IFGE, IFGT, IFLE -> true;
      default -> false;
    };
  }

  static Value integerTest(Builder b, Opcode jump, State state) {
    Value y = testsSign(jump) ? Value.i32(0) : state.popValue();
    return relation(b, jump, state.popValue(), y, false, false);
  }

  /** The condition of a jump on the result of an ordering, as one comparison. */
  static Value orderingTest(Builder b, Opcode ordering, Opcode jump, State state) {
    Value y = state.popValue();
    boolean below = ordering == Opcode.FCMPL || ordering == Opcode.DCMPL;
    boolean above = ordering == Opcode.FCMPG || ordering == Opcode.DCMPG;
    return relation(b, jump, state.popValue(), y, below, above);
  }

  /** The last two say whether a NaN counts as below, or as above, everything. */
  private static Value relation(
      Builder b, Opcode jump, Value x, Value y, boolean below, boolean above) {
    return switch (jump) {
      case IFEQ, IF_ICMPEQ -> b.equal(x, y);
      case IFNE, IF_ICMPNE -> b.compare(Compare.NOT_EQUAL, x, y);
      case IFLT, IF_ICMPLT -> below ? b.not(b.compare(Compare.LESS_EQUAL, y, x)) : b.less(x, y);
      case IFLE, IF_ICMPLE -> below ? b.not(b.less(y, x)) : b.compare(Compare.LESS_EQUAL, x, y);
      case IFGT, IF_ICMPGT -> above ? b.not(b.compare(Compare.LESS_EQUAL, x, y)) : b.less(y, x);
      case IFGE, IF_ICMPGE -> above ? b.not(b.less(x, y)) : b.compare(Compare.LESS_EQUAL, y, x);
      default -> throw new IllegalStateException(jump + " does not compare numbers");
    };
  }
}
