package dev.weft.internal.back.llvm;

import dev.weft.internal.back.llvm.Code.Term;
import dev.weft.internal.intrinsic.BinnedSums;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.StringJoiner;

/** Writes pure operations, with Java's results wherever LLVM's own would be undefined. */
final class PureOps {
  private static final Term DEFINED_AT_ZERO = new Term("i1", "false");

  private final Code code;

  PureOps(Code code) {
    this.code = code;
  }

  Term emit(Op.Pure op, Instruction instruction) {
    Type type = instruction.result().type();
    if (code.masks.covers(instruction.result())) {
      Term wide = code.masks.compute(instruction, this);
      if (wide != null) {
        return wide;
      }
    }
    Term[] in = instruction.operands().stream().map(code::of).toArray(Term[]::new);
    return switch (op) {
      case Op.Unary unary -> unary(unary, type, in[0]);
      case Op.Binary binary when isSharedDivisor(instruction) ->
          divideByShared(binary, type, in[0], instruction.operand(1));
      case Op.Binary binary ->
          binary(binary, type, in[0], in[1], isSafeDivisor(instruction.operand(1)));
      case Op.Compare compare ->
          code.compare(
              predicate(compare, instruction.operand(0).scalar().isFloat()), type, in[0], in[1]);
      case Op.Ternary ternary ->
          ternary == Op.Ternary.SELECT
              ? code.select(in[0], in[1], in[2])
              : intrinsic("fma", type, in);
      case Op.Convert convert -> convert(convert.how(), instruction.operand(0).type(), type, in[0]);
      case Op.Splat _ -> splat(in[0], type.lanes());
      case Op.BitsMask _ ->
          code.cast("bitcast", code.cast("trunc", in[0], "i" + type.lanes()), Module.type(type));
      case Op.Iota _ -> {
        var lanes = new StringJoiner(", ", "<", ">");
        for (int lane = 0; lane < type.lanes(); lane++) {
          lanes.add(Module.vector(type.scalar(), 1) + " " + lane);
        }
        yield new Term(Module.type(type), lanes.toString());
      }
      case Op.Lanes lanes ->
          switch (lanes) {
            case MASK_BITS -> maskBits(in[0], instruction.operand(0).type().lanes());
            case SUM -> reduce(Op.Binary.ADD, instruction.operand(0).type(), in[0]);
            case MIN -> reduce(Op.Binary.MIN, instruction.operand(0).type(), in[0]);
            case RUNNING_SUM -> runningSum(type, in[0]);
            case PERMUTE -> permute(type, in[0], in[1]);
            case ZIP_LOW -> zip(type, in[0], in[1], 0);
            case ZIP_HIGH -> zip(type, in[0], in[1], 2);
            case EXTRACT -> code.assign(Module.type(type), "extractelement ", in[0], ", ", in[1]);
            case INSERT ->
                code.assign(in[0].type(), "insertelement ", in[0], ", ", in[2], ", ", in[1]);
          };
      case Op.Argument _ -> throw new IllegalStateException("An argument is a load");
    };
  }

  Term splat(Term scalar, int lanes) {
    Term nothing = new Term("<" + lanes + " x " + scalar.type() + ">", "poison");
    return code.shuffle(
        code.assign(nothing.type(), "insertelement ", nothing, ", ", scalar, ", i32 0"),
        nothing,
        lanes,
        _ -> 0);
  }

  /**
   * LLVM has no shuffle by a variable, but makes one instruction of this where the machine has it.
   */
  private Term permute(Type type, Term vector, Term lanes) {
    Term wrapped = code.binary("and", lanes, constant(type.with(Scalar.I32), type.lanes() - 1));
    Term result = new Term(vector.type(), "poison");
    for (int lane = 0; lane < type.lanes(); lane++) {
      Term source = code.assign("i32", "extractelement ", wrapped, ", i32 ", lane);
      Term element =
          code.assign(Module.vector(type.scalar(), 1), "extractelement ", vector, ", ", source);
      result = code.assign(vector.type(), "insertelement ", result, ", ", element, ", i32 ", lane);
    }
    return result;
  }

  private Term zip(Type type, Term a, Term b, int first) {
    return code.shuffle(
        a, b, type.lanes(), lane -> lane / 4 * 4 + first + lane % 4 / 2 + lane % 2 * type.lanes());
  }

  private Term runningSum(Type type, Term vector) {
    for (int step = 1; step < type.lanes(); step *= 2) {
      int distance = step;
      vector =
          combine(
              Op.Binary.ADD,
              type,
              vector,
              code.shuffle(
                  constant(type, 0), vector, type.lanes(), lane -> type.lanes() + lane - distance));
    }
    return vector;
  }

  Term maskBits(Term mask, int lanes) {
    return code.cast("zext", code.cast("bitcast", mask, "i" + lanes), "i64");
  }

  private Term intrinsic(String name, Type type, Term... arguments) {
    return code.call(Module.type(type), "llvm." + name + "." + Module.suffix(type), arguments);
  }

  private Term constant(Type type, long bits) {
    return code.of(Value.constant(type, bits));
  }

  private Term unary(Op.Unary op, Type type, Term a) {
    boolean floating = type.scalar().isFloat();
    return switch (op) {
      case NEGATE ->
          floating ? code.assign(a.type(), "fneg ", a) : code.binary("sub", constant(type, 0), a);
      case NOT -> code.binary("xor", a, constant(type, -1));
      case ABS ->
          floating ? intrinsic("fabs", type, a) : intrinsic("abs", type, a, DEFINED_AT_ZERO);
      case SQRT -> intrinsic("sqrt", type, a);
      case FLOOR -> intrinsic("floor", type, a);
      case CEIL -> intrinsic("ceil", type, a);
      case RINT -> intrinsic("rint", type, a);
      case BIT_COUNT -> intrinsic("ctpop", type, a);
      case LEADING_ZEROS -> intrinsic("ctlz", type, a, DEFINED_AT_ZERO);
      case TRAILING_ZEROS -> intrinsic("cttz", type, a, DEFINED_AT_ZERO);
    };
  }

  /** An operation that is defined for all operands, so not a division or a shift. */
  Term combine(Op.Binary op, Type type, Term a, Term b) {
    return binary(op, type, a, b, false);
  }

  private Term binary(Op.Binary op, Type type, Term a, Term b, boolean safeConstant) {
    boolean floating = type.scalar().isFloat();
    return switch (op) {
      case ADD, SUM -> code.binary(floating ? "fadd" : "add", a, b);
      case BINNED -> binned(type, a, b);
      case SUB -> code.binary(floating ? "fsub" : "sub", a, b);
      case MUL -> code.binary(floating ? "fmul" : "mul", a, b);
      case DIV ->
          floating
              ? code.binary("fdiv", a, b)
              : safeConstant ? code.binary("sdiv", a, b) : divide(type, a, b);
      case REM ->
          safeConstant
              ? code.binary("srem", a, b)
              : code.binary("sub", a, code.binary("mul", divide(type, a, b), b));
      case UNSIGNED_DIV, UNSIGNED_REM ->
          code.binary(
              op == Op.Binary.UNSIGNED_DIV ? "udiv" : "urem",
              a,
              safeConstant ? b : intrinsic("umax", type, b, constant(type, 1)));
      case AND -> code.binary("and", a, b);
      case OR -> code.binary("or", a, b);
      case XOR -> code.binary("xor", a, b);
      case SHIFT_LEFT -> code.binary("shl", a, distance(type, b));
      case SHIFT_RIGHT -> code.binary("ashr", a, distance(type, b));
      case UNSIGNED_SHIFT_RIGHT -> code.binary("lshr", a, distance(type, b));
      case MIN -> floating ? extreme(true, type, a, b) : intrinsic("smin", type, a, b);
      case MAX -> floating ? extreme(false, type, a, b) : intrinsic("smax", type, a, b);
    };
  }

  private Term binned(Type type, Term a, Term b) {
    Term tag = code.binary("and", a, constant(type, BinnedSums.TAG));
    Term other = code.binary("and", b, constant(type, BinnedSums.TAG));
    return code.binary(
        "add",
        code.select(code.compare("icmp sgt", type, other, tag), other, a),
        code.select(
            code.compare("icmp sgt", type, tag, other),
            constant(type, 0),
            code.binary("sub", b, other)));
  }

  /**
   * x86 gives its second operand on a tie or a NaN, so it is asked both ways round. The bits of the
   * two answers then combine to the right zero, and to a NaN if there is one. LLVM's own way is
   * twice as long.
   */
  private Term extreme(boolean least, Type type, Term a, Term b) {
    if (!code.module.target.isX86() && !code.module.target.isGpu()) {
      return intrinsic(least ? "minimum" : "maximum", type, a, b);
    }
    Type bits = type.with(type.scalar().asInteger());
    String test = least ? "fcmp olt" : "fcmp ogt";
    Term first =
        code.cast("bitcast", code.select(code.compare(test, type, a, b), a, b), Module.type(bits));
    Term second =
        code.cast("bitcast", code.select(code.compare(test, type, b, a), b, a), Module.type(bits));
    Term both = code.binary(least ? "or" : "and", first, second);
    if (!least) {
      both =
          code.binary(
              "or",
              both,
              code.cast("sext", code.compare("fcmp uno", type, a, b), Module.type(bits)));
    }
    return code.cast("bitcast", both, a.type());
  }

  private Term distance(Type type, Term b) {
    return code.binary("and", b, constant(type, type.scalar().bits() - 1));
  }

  /** Divides by anything: the machine would trap on zero, and on -1 under the least integer. */
  private Term divide(Type type, Term a, Term b) {
    Term awkward =
        code.compare("icmp ult", type, code.binary("add", b, constant(type, 1)), constant(type, 2));
    Term divisor = code.select(awkward, constant(type, 1), b);
    Term quotient;
    if (type.isVector() && type.scalar() == Scalar.I32) {
      // No vector unit divides integers, and a quotient of doubles truncates to the exact one.
      String wide = Module.type(type.with(Scalar.F64));
      quotient =
          code.cast(
              "fptosi",
              code.binary("fdiv", code.cast("sitofp", a, wide), code.cast("sitofp", divisor, wide)),
              a.type());
    } else {
      quotient = code.binary("sdiv", a, divisor);
    }
    return code.select(awkward, code.binary("sub", constant(type, 0), a), quotient);
  }

  private static boolean isSafeDivisor(Value divisor) {
    return divisor.isConstant() && !divisor.is(0) && !divisor.is(-1);
  }

  private static boolean isSharedDivisor(Instruction instruction) {
    boolean divides = instruction.op() == Op.Binary.DIV || instruction.op() == Op.Binary.REM;
    return divides
        && instruction.result().scalar() == Scalar.I32
        && instruction.operand(1).op() instanceof Op.Splat;
  }

  /**
   * Multiplies by the reciprocal. Moving the dividend half a step from zero puts the true quotient
   * at least {@code 0.5 / divisor} from any whole number, and rounding errs by less than a
   * millionth of that.
   */
  private Term divideByShared(Op.Binary op, Type type, Term a, Value divisors) {
    Term divisor = code.of(divisors.operand(0));
    Term awkward =
        code.compare("icmp ult", Type.I32, code.binary("add", divisor, Code.i32(1)), Code.i32(2));
    Term safe = code.cast("sitofp", code.select(awkward, Code.i32(1), divisor), "double");
    Term reciprocal =
        splat(
            code.binary("fdiv", code.of(Value.floating(Type.of(Scalar.F64), 1)), safe),
            type.lanes());
    Type wide = type.with(Scalar.F64);
    Term dividend = code.cast("sitofp", a, Module.type(wide));
    Term moved =
        code.binary(
            "fadd",
            dividend,
            intrinsic("copysign", wide, code.of(Value.floating(wide, 0.5)), dividend));
    Term quotient = code.cast("fptosi", code.binary("fmul", moved, reciprocal), a.type());
    quotient = code.select(awkward, code.binary("sub", constant(type, 0), a), quotient);
    return op == Op.Binary.DIV
        ? quotient
        : code.binary("sub", a, code.binary("mul", quotient, code.of(divisors)));
  }

  private static String predicate(Op.Compare op, boolean floating) {
    return switch (op) {
      case EQUAL -> floating ? "fcmp oeq" : "icmp eq";
      case NOT_EQUAL -> floating ? "fcmp une" : "icmp ne";
      case LESS -> floating ? "fcmp olt" : "icmp slt";
      case LESS_EQUAL -> floating ? "fcmp ole" : "icmp sle";
      case UNSIGNED_LESS -> "icmp ult";
      case UNSIGNED_LESS_EQUAL -> "icmp ule";
    };
  }

  private Term convert(Op.Conversion how, Type from, Type to, Term a) {
    boolean wider = to.scalar().bits() > from.scalar().bits();
    String result = Module.type(to);
    return switch (how) {
      case BITS -> code.cast("bitcast", a, result);
      case UNSIGNED -> code.cast("zext", a, result);
      case INDEX -> code.cast("sext", a, result);
      case SIGNED -> {
        if (!from.scalar().isFloat()) {
          yield code.cast(to.scalar().isFloat() ? "sitofp" : wider ? "sext" : "trunc", a, result);
        }
        yield to.scalar().isFloat()
            ? code.cast(wider ? "fpext" : "fptrunc", a, result)
            : saturate(from, to, a);
      }
    };
  }

  /** Written out because LLVM does its saturating intrinsic one lane at a time. */
  private Term saturate(Type from, Type to, Term a) {
    if (to.equals(Type.I32) && code.module.target.isX86()) {
      return saturateOne(a);
    }
    long largest = -1L >>> (65 - to.scalar().bits());
    double limit = Math.scalb(1.0, to.scalar().bits() - 1);
    Term lowest = code.of(Value.floating(from, -limit));
    Term raised = code.select(code.compare("fcmp ogt", from, a, lowest), a, lowest);
    Term below = code.compare("fcmp olt", from, a, code.of(Value.floating(from, limit)));
    Term rest =
        code.select(code.compare("fcmp ord", from, a, a), constant(to, largest), constant(to, 0));
    return code.select(below, code.cast("fptosi", raised, Module.type(to)), rest);
  }

  /**
   * Without a branch. Doubles hold both limits, a NaN passes them, and x86 converts that to a long
   * whose lower half is zero.
   */
  private Term saturateOne(Term a) {
    Type wide = Type.of(Scalar.F64);
    Term x = a.type().equals("double") ? a : code.cast("fpext", a, "double");
    Term lowest = code.of(Value.floating(wide, Integer.MIN_VALUE));
    Term highest = code.of(Value.floating(wide, Integer.MAX_VALUE));
    x = code.select(code.compare("fcmp ogt", wide, lowest, x), lowest, x);
    x = code.select(code.compare("fcmp olt", wide, highest, x), highest, x);
    Term pair = code.assign("<2 x double>", "insertelement <2 x double> poison, ", x, ", i32 0");
    return code.cast("trunc", code.call("i64", "llvm.x86.sse2.cvttsd2si64", pair), "i32");
  }

  /** Folds the lanes of a vector together, half onto half. */
  Term reduce(Op.Binary op, Type type, Term vector) {
    if (!type.isVector()) {
      return vector;
    }
    for (int half = type.lanes() / 2; half > 1; half /= 2) {
      int upper = half;
      Term low = code.shuffle(vector, vector, half, lane -> lane);
      vector =
          combine(
              op,
              new Type(type.scalar(), half),
              low,
              code.shuffle(vector, vector, half, lane -> upper + lane));
    }
    String element = Module.vector(type.scalar(), 1);
    Term first = code.assign(element, "extractelement ", vector, ", i32 0");
    return combine(
        op,
        Type.of(type.scalar()),
        first,
        code.assign(element, "extractelement ", vector, ", i32 1"));
  }
}
