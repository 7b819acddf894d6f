package dev.weft.internal.analysis;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Op.Compare;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds the least and the greatest that an {@code int} can be while some values stay fixed and
 * some variables move over their intervals. The counter of a counted loop is such a variable
 * wherever the loop does its work.
 *
 * <pre>i in [0, m - 1], for (k = 0; k &lt; 3; k++):  i * 3 + k  =&gt;  [0, (m - 1) * 3 + 2]</pre>
 *
 * <p>Bounds are longs, so wrapping cannot hide anything: what may wrap may be any {@code int}.
 */
public final class Bounds {
  /** Both ends are i64s, and included. */
  public record Interval(Value low, Value high) {
    static Interval of(long low, long high) {
      return new Interval(Value.i64(low), Value.i64(high));
    }
  }

  private static final Interval ANY = Interval.of(Integer.MIN_VALUE, Integer.MAX_VALUE);

  /** A term's end is moved outwards once it is past this, so that a sum of terms fits a long. */
  private static final long HUGE = 1L << 48;

  /** Where it is moved to. No sum of other terms makes up for it. */
  private static final long INFINITE = 1L << 56;

  private final Builder b;
  private final IndexAnalysis indices;
  private final Function<Value, @Nullable Value> fixed;
  private final Map<Value, Optional<Interval>> known = new HashMap<>();

  /** Takes what stands for each fixed value where the bounds are built, and null for any other. */
  public Bounds(Builder b, IndexAnalysis indices, Function<Value, @Nullable Value> fixed) {
    this.b = b;
    this.indices = indices;
    this.fixed = fixed;
  }

  /** Says that a variable counts from zero up to an i32 size. */
  public void count(Value variable, Value size) {
    known.put(variable, Optional.of(new Interval(Value.i64(0), b.add(wide(size), -1))));
  }

  /** The interval of an i32; null if nothing is known about it. */
  public @Nullable Interval of(Value value) {
    Optional<Interval> interval = known.get(value);
    if (interval == null) {
      interval = Optional.ofNullable(derive(value));
      known.put(value, interval);
    }
    return interval.orElse(null);
  }

  /** The interval of a sum of i32s as if it could not wrap; null if nothing is known. */
  public @Nullable Interval of(Polynomial.Affine sum) {
    Value offset = wide(build(sum.offset()));
    var total = new Interval(offset, offset);
    for (Map.Entry<Value, Polynomial> term : sum.coefficients().entrySet()) {
      Interval variable = of(term.getKey());
      if (variable == null) {
        return null;
      }
      Interval scaled = times(variable, wide(build(term.getValue())));
      total = new Interval(b.add(total.low(), scaled.low()), b.add(total.high(), scaled.high()));
    }
    return total;
  }

  /** A polynomial's affine form in the atoms that are not fixed, if it has one. */
  public Polynomial.@Nullable Affine affine(Polynomial polynomial) {
    return polynomial.affine(atom -> fixed.apply(atom) != null);
  }

  /** Builds a polynomial of fixed atoms. */
  public Value build(Polynomial polynomial) {
    return polynomial.build(b, atom -> Objects.requireNonNull(fixed.apply(atom)));
  }

  /** Builds whether an interval holds only {@code int}s. */
  public Value fits(Interval interval) {
    return b.and(atMost(ANY.low(), interval.low()), atMost(interval.high(), ANY.high()));
  }

  private @Nullable Interval derive(Value value) {
    Value same = fixed.apply(value);
    if (!value.type().equals(Type.I32)) {
      return null;
    } else if (same != null) {
      return new Interval(wide(same), wide(same));
    }
    Polynomial polynomial = indices.polynomial(value);
    if (polynomial.factor(value) == 0) {
      Polynomial.Affine sum = affine(polynomial);
      Interval unwrapped = sum == null ? null : of(sum);
      return unwrapped == null ? null : orAny(fits(unwrapped), unwrapped);
    }
    CountedLoop loop = indices.countedBy(value);
    if (loop != null) {
      return ofCounter(loop);
    }
    return switch (value.op()) {
      case Binary op -> binary(op, value.operand(0), value.operand(1));
      case Op.Ternary.SELECT -> either(of(value.operand(1)), of(value.operand(2)));
      case Op.Convert convert -> ofNarrow(convert.how(), value.operand(0).scalar());
      case null, default -> null;
    };
  }

  /** Where the loop does no work at all, the interval is its start. */
  private @Nullable Interval ofCounter(CountedLoop loop) {
    Interval start = of(loop.start());
    Interval limit = of(loop.limit());
    if (start == null || limit == null) {
      return null;
    }
    int beyond = loop.inclusive() ? 0 : Integer.signum(loop.step());
    Interval worked =
        loop.step() > 0
            ? new Interval(start.low(), max(start.low(), b.add(limit.high(), -beyond)))
            : new Interval(min(start.high(), b.add(limit.low(), -beyond)), start.high());
    if (loop.step() == beyond) {
      return worked;
    }
    // The last step could wrap round, and the loop would then go on from the other end.
    Value last = b.add(loop.step() > 0 ? worked.high() : worked.low(), loop.step());
    return orAny(fits(new Interval(last, last)), worked);
  }

  private @Nullable Interval binary(Binary op, Value left, Value right) {
    Interval x = of(left);
    Interval y = of(right);
    Interval any = Objects.requireNonNullElse(x, ANY);
    boolean positive = right.isConstant() && right.bits() > 0;
    return switch (op) {
      case MIN, MAX -> {
        Interval other = Objects.requireNonNullElse(y, ANY);
        yield x == null && y == null
            ? null
            : new Interval(
                b.binary(op, any.low(), other.low()), b.binary(op, any.high(), other.high()));
      }
      case AND -> y == null ? null : orAny(isNatural(y), new Interval(Value.i64(0), y.high()));
      case REM -> y == null ? null : remainder(any, y);
      case UNSIGNED_REM -> positive ? Interval.of(0, right.bits() - 1) : null;
      case DIV -> x == null || y == null ? null : quotient(x, y);
      case SHIFT_RIGHT -> x == null || !right.isConstant() ? null : shifted(x, right);
      case UNSIGNED_SHIFT_RIGHT ->
          !right.isConstant() || (right.bits() & 31) == 0
              ? null
              : choose(isNatural(any), shifted(any, right), Interval.of(0, -1 >>> right.bits()));
      case UNSIGNED_DIV ->
          x == null || y == null || !positive ? null : orAny(isNatural(x), quotient(x, y));
      case ADD, SUM, BINNED, SUB, MUL, OR, XOR, SHIFT_LEFT -> null;
    };
  }

  /** A divisor of zero has faulted before its result matters. */
  private Interval remainder(Interval x, Interval divisor) {
    Value most = max(b.add(magnitude(divisor), -1), Value.i64(0));
    return new Interval(b.select(isNatural(x), Value.i64(0), b.unary(Op.Unary.NEGATE, most)), most);
  }

  private Interval quotient(Interval x, Interval divisor) {
    Value low = b.select(isNatural(x), divisor.high(), divisor.low());
    Value high = b.select(b.less(x.high(), Value.i64(0)), divisor.high(), divisor.low());
    return orAny(
        b.less(Value.i64(0), divisor.low()),
        new Interval(b.binary(Binary.DIV, x.low(), low), b.binary(Binary.DIV, x.high(), high)));
  }

  private Interval shifted(Interval x, Value distance) {
    Value by = Value.i64(distance.bits() & 31);
    return new Interval(
        b.binary(Binary.SHIFT_RIGHT, x.low(), by), b.binary(Binary.SHIFT_RIGHT, x.high(), by));
  }

  private static @Nullable Interval ofNarrow(Op.Conversion how, Scalar from) {
    if (from.isFloat() || from.bits() >= 32) {
      return null;
    }
    long count = 1L << from.bits();
    return how == Op.Conversion.UNSIGNED
        ? Interval.of(0, count - 1)
        : Interval.of(-count / 2, count / 2 - 1);
  }

  private @Nullable Interval either(@Nullable Interval x, @Nullable Interval y) {
    return x == null || y == null
        ? null
        : new Interval(min(x.low(), y.low()), max(x.high(), y.high()));
  }

  private Interval times(Interval x, Value factor) {
    Value a = b.mul(x.low(), factor);
    Value c = b.mul(x.high(), factor);
    if (factor.isConstant() && Math.abs(factor.bits()) < HUGE >> 32) {
      return factor.bits() > 0 ? new Interval(a, c) : new Interval(c, a);
    }
    Value low = min(min(a, c), Value.i64(HUGE));
    Value high = max(max(a, c), Value.i64(-HUGE));
    return new Interval(
        b.select(b.less(low, Value.i64(-HUGE)), Value.i64(-INFINITE), low),
        b.select(b.less(Value.i64(HUGE), high), Value.i64(INFINITE), high));
  }

  /** Builds the greatest absolute value in an interval. */
  public Value magnitude(Interval x) {
    return max(b.unary(Op.Unary.NEGATE, x.low()), x.high());
  }

  private Value isNatural(Interval x) {
    return atMost(Value.i64(0), x.low());
  }

  private Interval orAny(Value holds, Interval interval) {
    return choose(holds, interval, ANY);
  }

  private Interval choose(Value condition, Interval x, Interval y) {
    return new Interval(
        b.select(condition, x.low(), y.low()), b.select(condition, x.high(), y.high()));
  }

  private Value atMost(Value x, Value y) {
    return b.compare(Compare.LESS_EQUAL, x, y);
  }

  private Value min(Value x, Value y) {
    return b.binary(Binary.MIN, x, y);
  }

  private Value max(Value x, Value y) {
    return b.binary(Binary.MAX, x, y);
  }

  private Value wide(Value value) {
    return b.cast(Scalar.I64, value);
  }
}
