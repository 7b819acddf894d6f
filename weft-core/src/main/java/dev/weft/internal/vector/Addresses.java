package dev.weft.internal.vector;

import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Scalar;
import org.jspecify.annotations.Nullable;

/**
 * Builds the addresses of vector accesses, with as much as it can in their bases. Those are
 * scalars, and are often computed before the loop. An index is the sum of its parts in 64 bits too
 * if one part is not negative: it can then wrap only to a negative index, which is never used.
 */
final class Addresses {
  private static final int DEEPEST_SUM = 12;
  private static final Op INDEX = new Op.Convert(Op.Conversion.INDEX, Scalar.I64);

  /**
   * The first two operands of a vector access.
   *
   * @param stride between lanes, if the offset is a scalar
   */
  record Address(Value base, Value offset, long stride) {}

  private final Widener w;
  private final Builder b;
  private final Uniformity uniformity;
  private final Value number;

  /** Takes the number of the spread. */
  Addresses(Widener widener, Value number) {
    this.w = widener;
    this.b = widener.b;
    this.uniformity = widener.uniformity;
    this.number = number;
  }

  Address of(Instruction access) {
    Value base = access.operand(0);
    Value offset = access.operand(1);
    long stride = uniformity.of(offset);
    if (uniformity.isUniform(base) && stride != Uniformity.VARYING && stride > 0) {
      Terms sum = inRow(offset, 0);
      return new Address(b.add(w.scalar(base), sum.shared()), sum.own(), stride);
    }
    return scattered(access);
  }

  /** An address with an offset for each lane, and all that the lanes share in its base. */
  Address scattered(Instruction access) {
    Terms sum = terms(access.operand(0), 0).plus(b, terms(access.operand(1), 0));
    return new Address(sum.shared(), sum.own(), 0);
  }

  /** An i64 as the sum of what the lanes share and the rest. */
  private record Terms(Value shared, Value own) {
    Terms plus(Builder b, Terms other) {
      return new Terms(b.add(shared, other.shared), b.add(own, other.own));
    }
  }

  /**
   * Takes all that it can out of the vector, so that cells near each other have the same one:
   *
   * <pre>((i + 1) * n + j) * 4  =>  n * 4, and (i * n + j) * 4</pre>
   */
  private Terms terms(Value value, int depth) {
    Value none = Value.i64(0);
    if (uniformity.isUniform(value)) {
      return new Terms(w.scalar(value), w.splat(none));
    } else if (depth < DEEPEST_SUM && value.isA(Op.Binary.ADD)) {
      return terms(value.operand(0), depth + 1).plus(b, terms(value.operand(1), depth + 1));
    } else if (depth < DEEPEST_SUM
        && value.isA(Op.Binary.MUL)
        && uniformity.isUniform(value.operand(1))) {
      Terms each = terms(value.operand(0), depth + 1);
      Value by = w.scalar(value.operand(1));
      return new Terms(b.mul(each.shared(), by), b.mul(each.own(), w.splat(by)));
    } else if (value.isA(INDEX) && value.operand(0).isA(Op.Binary.ADD)) {
      Value step = value.operand(0).operand(1);
      if (step.isConstant() && step.bits() > 0) {
        return new Terms(Value.i64(step.bits()), b.index(w.vector(value.operand(0).operand(0))));
      }
    }
    return new Terms(none, w.vector(value));
  }

  /** The same for the first lane of a linear value, so that all rows step by the number alone. */
  private Terms inRow(Value value, int depth) {
    if (uniformity.isUniform(value)) {
      return new Terms(w.scalar(value), Value.i64(0));
    } else if (depth < DEEPEST_SUM && value.isA(Op.Binary.ADD)) {
      return inRow(value.operand(0), depth + 1).plus(b, inRow(value.operand(1), depth + 1));
    } else if (depth < DEEPEST_SUM && value.isA(Op.Binary.MUL) && value.operand(1).isConstant()) {
      Terms each = inRow(value.operand(0), depth + 1);
      return new Terms(b.mul(each.shared(), value.operand(1)), b.mul(each.own(), value.operand(1)));
    }
    Value distance = value.isA(INDEX) ? fromNumber(value.operand(0)) : null;
    return distance == null
        ? new Terms(Value.i64(0), w.scalar(value))
        : new Terms(b.cast(Scalar.I64, distance), b.index(w.scalar(number)));
  }

  /** How much more than the number an i32 is, if that is the same in every lane. */
  private @Nullable Value fromNumber(Value index) {
    if (index.equals(number)) {
      return Value.i32(0);
    }
    boolean sum = index.isA(Op.Binary.ADD);
    if (!sum && !index.isA(Op.Binary.SUB)) {
      return null;
    }
    int moving = sum && uniformity.isUniform(index.operand(0)) ? 1 : 0;
    Value other = index.operand(1 - moving);
    Value distance = uniformity.isUniform(other) ? fromNumber(index.operand(moving)) : null;
    return distance == null
        ? null
        : b.binary(sum ? Op.Binary.ADD : Op.Binary.SUB, distance, w.scalar(other));
  }
}
