package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Bounds;
import dev.weft.internal.analysis.Bounds.Interval;
import dev.weft.internal.analysis.CountedLoop;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Op.Compare;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Settles the arithmetic of a parallel for's body within a {@link Stretch}: it narrows the stretch
 * until boundary tests go the usual way, and clamps and wraps change nothing.
 *
 * <p>It follows the integers that are affine in the parallel for's number and in the counters of
 * inner loops. A test of one holds, for all values of the counters, on an interval of the number.
 * Guessing the usual way wrongly only makes the stretch shorter.
 */
final class EdgeTests {
  /** A wrap with a shorter period would leave no room for whole vectors. */
  private static final int SHORTEST_PERIOD = 64;

  /**
   * What moves faster from lane to lane is more likely a hash than an index, unless it is checked.
   */
  private static final int WIDEST_STRIDE = 8;

  private final Builder b;
  private final Stretch stretch;
  private final Expectations expectations;
  private final java.util.function.Function<Value, @Nullable Value> outside;
  private final @Nullable Value number;
  final Bounds bounds;

  /** Atoms are variables, which are values of the body, or values that are built before it. */
  private final Map<Value, Polynomial> forms = new HashMap<>();

  private final Set<Value> variables = new HashSet<>();
  private final Set<Value> built = new HashSet<>();
  private final Set<Value> spared = new HashSet<>();

  /** The clamps and wraps that have become their {@link #forms}. */
  private final Set<Value> dropped = new HashSet<>();

  /** The values that are the same throughout the stretch, though they were not before. */
  private final Map<Value, Value> fixed = new HashMap<>();

  /**
   * Follows nothing yet.
   *
   * @param outside gives the copy of a value from outside the body, and null for any other
   * @param number null for a body that is no parallel for's
   */
  EdgeTests(
      Builder b,
      IndexAnalysis indices,
      Stretch stretch,
      Expectations expectations,
      java.util.function.Function<Value, @Nullable Value> outside,
      @Nullable Value number) {
    this.b = b;
    this.stretch = stretch;
    this.expectations = expectations;
    this.outside = outside;
    this.number = number;
    bounds = new Bounds(b, indices, value -> built.contains(value) ? value : free(value));
    if (number != null) {
      addVariable(number);
    }
  }

  /** Follows the parallel for's number, or a counter whose bounds are known. */
  void addVariable(Value variable) {
    variables.add(variable);
    forms.put(variable, Polynomial.atom(variable));
  }

  /**
   * A loop that starts somewhere else in each iteration of the parallel for, but always runs
   * equally long.
   *
   * @param offset a variable for how far its counter is from its start
   * @param span how far its limit is
   */
  record Window(Value offset, Value span) {}

  /** Follows the counter of a loop, if the stretch can be narrowed until that is a window. */
  @Nullable Window window(CountedLoop loop) {
    Polynomial start = forms.get(loop.start());
    Polynomial limit = forms.get(loop.limit());
    if (start == null
        || limit == null
        || loop.step() != 1
        || limit.minus(start).atoms().stream().anyMatch(variables::contains)) {
      return null;
    }
    var window = new Window(new Builder().parameter(Type.I32), bounds.build(limit.minus(start)));
    stretch.require(b.within(window.span(), Value.i32(Integer.MAX_VALUE)));
    bound(start, Value.i64(Integer.MIN_VALUE), false);
    bound(start, b.sub(Value.i64(Integer.MAX_VALUE), wide(window.span())), true);
    addVariable(window.offset());
    bounds.count(window.offset(), b.add(window.span(), loop.inclusive() ? 1 : 0));
    forms.put(loop.counter(), start.plus(Polynomial.atom(window.offset())));
    return window;
  }

  /**
   * Leaves some values as they are, since they are also computed when a counter is out of bounds.
   */
  void spare(Set<Value> values) {
    spared.addAll(values);
  }

  /** A value that is the same throughout the stretch, as it is built before it; or null. */
  @Nullable Value free(Value value) {
    Value known = fixed.get(value);
    return known != null || variables.contains(value) ? known : outside.apply(value);
  }

  void fix(Value value, Value copy) {
    fixed.put(value, copy);
  }

  /** What a value is within the stretch, given copies of the variables; null if it is as it was. */
  @Nullable Value simplified(Value value, UnaryOperator<Value> copies) {
    return dropped.contains(value)
        ? Objects.requireNonNull(forms.get(value))
            .build(b, atom -> variables.contains(atom) ? copies.apply(atom) : atom)
        : fixed.get(value);
  }

  private @Nullable Polynomial form(Value value) {
    Value copy = free(value);
    return copy == null ? forms.get(value) : atom(copy);
  }

  private Polynomial atom(Value copy) {
    built.add(copy);
    return Polynomial.atom(copy);
  }

  /** Takes note of a pure instruction, after those that it depends on. */
  void follow(Instruction instruction) {
    Op op = instruction.op();
    Value result = instruction.result();
    if (instruction.operands().stream().allMatch(operand -> free(operand) != null)) {
      fix(result, b.emit(op, instruction.operands().stream().map(this::free).toList()).getFirst());
    } else if (op == Op.Ternary.SELECT
        || ((op == Binary.AND || op == Binary.OR) && result.scalar() == Scalar.BOOL)) {
      choose(instruction);
    } else if (op == Op.Unary.NEGATE && result.type().equals(Type.I32)) {
      forms.compute(result, (_, _) -> combine(Binary.SUB, Value.i32(0), instruction.operand(0)));
    } else if (instruction.operands().size() != 2
        || !instruction.operand(0).type().equals(Type.I32)) {
      return;
    } else if (op == Binary.ADD || op == Binary.SUB || op == Binary.MUL) {
      forms.compute(
          result, (_, _) -> combine((Binary) op, instruction.operand(0), instruction.operand(1)));
    } else if (!spared.contains(result)) {
      boolean leftMoves = free(instruction.operand(0)) == null;
      Polynomial moving = forms.get(instruction.operand(leftMoves ? 0 : 1));
      Value other = free(instruction.operand(leftMoves ? 1 : 0));
      if (moving != null && other != null && isIndex(moving, result)) {
        switch (op) {
          case Compare compare -> comparison(compare, result, moving, other, leftMoves);
          case Binary binary -> clampOrWrap(binary, result, moving, other, leftMoves);
          default -> {}
        }
      } else if (op == Compare.LESS && instruction.operand(1).is(0)) {
        signTest(result, instruction.operand(0), false);
      } else if (op == Compare.LESS_EQUAL && instruction.operand(0).is(0)) {
        signTest(result, instruction.operand(1), true);
      }
    }
  }

  private @Nullable Polynomial combine(Binary op, Value left, Value right) {
    Polynomial x = form(left);
    Polynomial y = form(right);
    if (x == null || y == null) {
      return null;
    }
    Polynomial result = op == Binary.ADD ? x.plus(y) : op == Binary.SUB ? x.minus(y) : x.times(y);
    return result.isSmall() && bounds.affine(result) != null ? result : null;
  }

  /** Whether a form moves with the number, as an index that some instruction tests would. */
  private boolean isIndex(Polynomial form, Value tested) {
    Polynomial stride = stride(form);
    return !stride.is(0)
        && (expectations.isChecked(tested)
            || expectations.isLimit(tested)
            || (stride.isConstant() && Math.abs(stride.constant()) <= WIDEST_STRIDE));
  }

  private Polynomial stride(Polynomial form) {
    Polynomial none = Polynomial.constant(Scalar.I32, 0);
    return number == null ? none : affine(form).coefficients().getOrDefault(number, none);
  }

  private Polynomial.Affine affine(Polynomial form) {
    return Objects.requireNonNull(bounds.affine(form));
  }

  private boolean hasCounters(Polynomial form) {
    return affine(form).coefficients().keySet().stream()
        .anyMatch(variable -> !Objects.equals(variable, number));
  }

  /** The interval of all of a form but the number's term. */
  private Interval rest(Polynomial form) {
    Map<Value, Polynomial> counters = new LinkedHashMap<>(affine(form).coefficients());
    counters.remove(number);
    return Objects.requireNonNull(
        bounds.of(new Polynomial.Affine(counters, affine(form).offset())));
  }

  private void choose(Instruction instruction) {
    Value result = instruction.result();
    Value first = free(instruction.operand(0));
    if (instruction.op() != Op.Ternary.SELECT) {
      Value decisive = Value.of(instruction.op() == Binary.OR);
      if (Objects.equals(first, decisive)
          || Objects.equals(free(instruction.operand(1)), decisive)) {
        fix(result, decisive);
      }
    } else if (first != null && first.isConstant()) {
      Value chosen = instruction.operand(first.is(1) ? 1 : 2);
      forms.compute(result, (_, _) -> forms.get(chosen));
      fixed.compute(result, (_, _) -> free(chosen));
    }
  }

  private void clampOrWrap(
      Binary op, Value result, Polynomial moving, Value other, boolean leftMoves) {
    boolean longPeriod =
        leftMoves
            && stride(moving).is(1)
            && (!other.isConstant() || other.bits() >= SHORTEST_PERIOD - 1);
    if (op == Binary.MIN && expectations.isLimit(result) && isFalling(moving)) {
      // As in min(size, what is left), which is the size for all blocks but the last.
      bound(moving, wide(other), false);
      fix(result, other);
    } else if (op == Binary.MIN || op == Binary.MAX) {
      bound(moving, wide(other), op == Binary.MIN);
      drop(result, moving);
    } else if ((op == Binary.REM || op == Binary.DIV) && longPeriod) {
      Value periods = b.binary(Binary.DIV, least(moving), other);
      stretch.require(b.less(Value.i32(0), other));
      withinPeriod(moving, b.mul(periods, other), wide(other));
      if (op == Binary.REM) {
        drop(result, moving.minus(atom(b.mul(periods, other))));
      } else {
        fix(result, periods);
      }
    } else if (op == Binary.AND && longPeriod) {
      Value first = b.and(least(moving), b.not(other));
      stretch.require(b.equal(b.and(other, b.add(other, 1)), Value.i32(0)));
      withinPeriod(moving, first, b.add(wide(other), 1));
      drop(result, moving.minus(atom(first)));
    }
  }

  private boolean isFalling(Polynomial form) {
    return stride(form).constant() <= 0
        && stride(form).terms().values().stream().allMatch(factor -> factor < 0);
  }

  private void drop(Value result, Polynomial form) {
    forms.put(result, form);
    dropped.add(result);
  }

  /** The least that a form of stride one is at the start of the stretch. */
  private Value least(Polynomial form) {
    return b.add(stretch.start, b.cast(Scalar.I32, rest(form).low()));
  }

  private void withinPeriod(Polynomial form, Value first, Value period) {
    bound(form, b.binary(Binary.MAX, wide(first), Value.i64(0)), false);
    bound(form, b.add(wide(first), period), true);
  }

  private void comparison(
      Compare op, Value result, Polynomial moving, Value other, boolean leftMoves) {
    boolean unsigned = op == Compare.UNSIGNED_LESS || op == Compare.UNSIGNED_LESS_EQUAL;
    // A test against a constant is usually about the first cells, and any other about the last.
    boolean below = unsigned || !other.isConstant();
    if (Expectations.testsEquality(result)) {
      if (!hasCounters(moving)) {
        bound(moving, b.add(wide(other), below ? 0 : 1), below);
        fix(result, Value.of(op == Compare.NOT_EQUAL));
      }
      return;
    }
    Boolean holds = expectations.of(result);
    below = (holds == null || unsigned) ? below : holds == leftMoves;
    boolean strict = op == Compare.LESS || op == Compare.UNSIGNED_LESS;
    bound(moving, b.add(wide(other), strict == leftMoves ? 0 : 1), below);
    if (unsigned) {
      bound(moving, Value.i64(0), false);
    }
    fix(result, Value.of(below == leftMoves));
  }

  /** The sign of {@code a ^ b}, by which floorMod and floorDiv ask whether two signs differ. */
  private void signTest(Value result, Value signs, boolean whenAlike) {
    Polynomial moving = signs.isA(Binary.XOR) ? forms.get(signs.operand(0)) : null;
    Value divisor = moving != null && isIndex(moving, result) ? free(signs.operand(1)) : null;
    if (moving != null && divisor != null) {
      stretch.require(b.less(Value.i32(-1), divisor));
      bound(moving, Value.i64(0), false);
      fix(result, Value.of(whenAlike));
    }
  }

  /** Narrows the stretch to where a form is below a limit, or else is not, and does not wrap. */
  private void bound(Polynomial form, Value limit, boolean below) {
    Value stride = wide(bounds.build(stride(form)));
    boolean falls = isFalling(form);
    Interval rest = rest(form);
    Value unwrapped = Value.i64(1L << 31);
    stretch.bound(
        stride,
        falls,
        rest.high(),
        below ? b.binary(Binary.MIN, limit, unwrapped) : unwrapped,
        true);
    if (!below || !stride.is(1) || hasCounters(form)) {
      stretch.bound(stride, falls, rest.low(), below ? Value.i64(Integer.MIN_VALUE) : limit, false);
    }
  }

  private Value wide(Value value) {
    return b.cast(Scalar.I64, value);
  }
}
