package dev.weft.internal.lower.simt;

import dev.weft.internal.front.lift.Routines;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.GridOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/**
 * Replaces the floating-point arithmetic that a device lacks with calls of {@link SoftDouble}: a
 * multiply-add that it would round twice, and if it has no doubles, all that is done with them. A
 * double is then the i64 of its bits.
 *
 * <p>No shader rounds a double to a whole number by itself. On a processor without AVX-512, Mesa
 * 22's software Vulkan gets ties wrong there, and takes all above 2^24 for whole.
 */
final class Softening extends Rewriter {
  private final boolean doubles;
  private final boolean shader;
  private final Predicate<Scalar> fuses;

  private Softening(Abilities abilities, Predicate<Scalar> fuses) {
    super(new Builder());
    doubles = abilities.doubles();
    shader = !abilities.pointers();
    this.fuses = fuses;
  }

  static Function run(Function kernel, Abilities abilities, Predicate<Scalar> fuses) {
    var pass = new Softening(abilities, fuses);
    boolean needed =
        !abilities.doubles()
            || kernel.body().contains(pass::isDoubtfulRounding)
            || kernel
                .body()
                .contains(
                    instruction ->
                        instruction.op() == Op.Ternary.FMA
                            && !fuses.test(instruction.result().scalar()));
    return needed ? pass.copy(kernel) : kernel;
  }

  private boolean isDoubtfulRounding(Instruction instruction) {
    Op op = instruction.op();
    return shader
        && (op == Op.Unary.FLOOR || op == Op.Unary.CEIL || op == Op.Unary.RINT)
        && instruction.result().scalar() == Scalar.F64;
  }

  private Scalar stored(Scalar scalar) {
    return !doubles && scalar == Scalar.F64 ? Scalar.I64 : scalar;
  }

  @Override
  protected Value literal(Value constant) {
    Type type = Type.of(stored(constant.scalar()));
    return constant.isUndefined() ? Value.undefined(type) : Value.constant(type, constant.bits());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    if (op instanceof Op.Control) {
      return super.rewrite(instruction);
    }
    List<Value> in = get(instruction.operands());
    if (op == Op.Ternary.FMA) {
      return List.of(multiplyAdd(instruction.result().scalar(), in));
    }
    boolean soft = !doubles && !in.isEmpty() && instruction.operand(0).scalar() == Scalar.F64;
    return switch (op) {
      case Op.Argument(int number, Scalar scalar) -> List.of(b.argument(number, stored(scalar)));
      case Op.Convert(var how, var to) when soft || stored(to) != to ->
          List.of(convert(how, instruction.operand(0).scalar(), to, in.getFirst()));
      case Op.Unary unary when soft -> List.of(call(unary.name(), in));
      case Op.Unary unary when isDoubtfulRounding(instruction) ->
          List.of(
              b.convert(
                  Op.Conversion.BITS,
                  Scalar.F64,
                  call(unary.name(), List.of(b.bits(in.getFirst())))));
      case Op.Binary binary when soft -> List.of(call(binary.name(), in));
      case Op.Compare.NOT_EQUAL ->
          List.of(soft ? b.not(b.nonZero(call("equal", in))) : b.value(op, in.get(0), in.get(1)));
      case Op.Compare compare when soft ->
          List.of(b.nonZero(call(compare == Op.Compare.LESS_EQUAL ? "most" : compare.name(), in)));
      case FieldOp.LocalLoad(var array) -> b.emit(new FieldOp.LocalLoad(stored(array)), in);
      case FieldOp.LocalStore(var array) -> b.emit(new FieldOp.LocalStore(stored(array)), in);
      case GridOp.SharedLoad(var array) -> b.emit(new GridOp.SharedLoad(stored(array)), in);
      case GridOp.SharedStore(var array) -> b.emit(new GridOp.SharedStore(stored(array)), in);
      default -> b.emit(op, in);
    };
  }

  private FieldOp.Local stored(FieldOp.Local array) {
    return new FieldOp.Local(array.offset(), stored(array.scalar()), array.length());
  }

  private GridOp.Shared stored(GridOp.Shared array) {
    return new GridOp.Shared(array.id(), stored(array.scalar()), array.length());
  }

  private Value call(String name, List<Value> arguments) {
    return b.emit(
            new Op.Call(
                Routines.get(SoftDouble.class, name.toLowerCase(Locale.ROOT)),
                Op.Sharing.IDEMPOTENT),
            arguments)
        .getFirst();
  }

  private Value convert(Op.Conversion how, Scalar from, Scalar to, Value value) {
    if (how == Op.Conversion.BITS) {
      return value;
    } else if (to == Scalar.F64) {
      return from == Scalar.F32
          ? call("widen", List.of(b.bits(value)))
          : call("whole", List.of(b.cast(Scalar.I64, value)));
    } else if (to == Scalar.F32) {
      return b.convert(Op.Conversion.BITS, to, call("narrow", List.of(value)));
    }
    long largest = -1L >>> (65 - to.bits());
    Value whole = call("truncate", List.of(value));
    return b.cast(
        to,
        b.binary(
            Op.Binary.MAX,
            b.binary(Op.Binary.MIN, whole, Value.i64(largest)),
            Value.i64(~largest)));
  }

  private Value multiplyAdd(Scalar scalar, List<Value> in) {
    if (stored(scalar) == scalar && fuses.test(scalar)) {
      return b.emit(Op.Ternary.FMA, in).getFirst();
    } else if (scalar == Scalar.F32 && doubles) {
      return Routines.inline(b, Softening.class, "throughDoubles", in.toArray(new Value[0]));
    }
    Value result = call(scalar == Scalar.F32 ? "single" : "fma", in.stream().map(b::bits).toList());
    return b.convert(Op.Conversion.BITS, stored(scalar), result);
  }

  /**
   * The product of two floats is exact as a double. A sum that is not is rounded to an odd last
   * bit, after which rounding again gives what rounding once would have.
   */
  static float throughDoubles(float a, float b, float c) {
    double product = (double) a * b;
    double sum = product + c;
    double fromC = sum - product;
    double error = (product - (sum - fromC)) + (c - fromC);
    long bits = Double.doubleToRawLongBits(sum);
    long towardsZero = (bits ^ Double.doubleToRawLongBits(error)) >> 63;
    return (float) (Math.abs(error) > 0 ? Double.longBitsToDouble((bits + towardsZero) | 1) : sum);
  }
}
