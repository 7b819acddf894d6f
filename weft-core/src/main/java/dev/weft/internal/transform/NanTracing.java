package dev.weft.internal.transform;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.List;

/**
 * Stops an iteration that stores, adds or sums a NaN which it has made. An operation that makes one
 * puts its {@link Instruction#location} in the NaN's payload, and others pass that on. So a NaN
 * that is computed and then left unused is no fault, and nor is one that was in the input.
 */
public final class NanTracing extends Rewriter {
  /**
   * The site of its checks. The details are the NaN's location, the number of the sink, and the
   * sink's place.
   */
  public static final int SITE = -2;

  /** A quiet NaN with one more bit set, above room for a location. */
  private static final int MARK = 0x7FE00000;

  private static final int LOCATION = (1 << 20) - 1;

  /** How much longer a double's payload is than a float's. */
  private static final int WIDER = 29;

  private final List<Instruction> sinks;

  private NanTracing(List<Instruction> sinks) {
    super(new Builder());
    this.sinks = sinks;
  }

  /** Adds the instructions that it checks to a list. */
  public static Function run(Function iteration, List<Instruction> sinks) {
    return new NanTracing(sinks).copy(iteration);
  }

  /** The NaN that is made at a location. */
  public static Value madeAt(Scalar scalar, int location) {
    long bits = MARK | (location & LOCATION);
    return Value.constant(
        Type.of(scalar), scalar == Scalar.F32 ? bits : (bits << WIDER) | (0x7FFL << 52));
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    List<Value> operands = get(instruction.operands());
    if (op instanceof FieldOp.Contribute
        || (!op.isRemovable() && (op instanceof FieldOp.CellOp || op instanceof Op.Memory))) {
      check(instruction, operands);
    }
    List<Value> results = super.rewrite(instruction);
    boolean computes =
        op instanceof Op.Pure
            && op != Op.Ternary.SELECT
            && instruction.location() != Instruction.NOWHERE
            && instruction.result().scalar().isFloat()
            && operands.stream().anyMatch(operand -> operand.scalar().isFloat());
    return computes
        ? List.of(marked(results.getFirst(), operands, instruction.location()))
        : results;
  }

  private Value marked(Value result, List<Value> operands, int location) {
    Value nan = madeAt(result.scalar(), location);
    for (Value operand : operands) {
      nan = b.select(b.equal(operand, operand), nan, as(result.scalar(), operand));
    }
    return b.select(b.equal(result, result), result, nan);
  }

  /** A NaN in a type, with its payload, which a machine's own conversion may drop. */
  private Value as(Scalar scalar, Value nan) {
    if (nan.scalar() == scalar) {
      return nan;
    }
    Value bits =
        scalar == Scalar.F32
            ? b.or(b.cast(Scalar.I32, b.shiftRight(b.bits(nan), WIDER)), Value.i32(0x7FC00000))
            : b.or(b.mul(b.cast(Scalar.I64, b.bits(nan)), 1L << WIDER), Value.i64(0x7FFL << 52));
    return b.convert(Op.Conversion.BITS, scalar, bits);
  }

  private void check(Instruction sink, List<Value> operands) {
    List<Value> place = get(RaceTracing.place(sink));
    for (Value value : operands) {
      if (value.scalar().isFloat()) {
        Value bits = b.bits(as(Scalar.F32, value));
        Value made =
            b.equal(b.and(bits, Value.i32(Integer.MAX_VALUE & ~LOCATION)), Value.i32(MARK));
        List<Value> details =
            new ArrayList<>(
                List.of(
                    b.or(b.equal(value, value), b.not(made)),
                    b.and(bits, Value.i32(LOCATION)),
                    Value.i32(sinks.size())));
        details.addAll(place);
        var _ = b.emit(new Op.Check(SITE), details);
      }
    }
    sinks.add(sink);
  }
}
