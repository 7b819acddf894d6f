package dev.weft.internal.grid;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Scalar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Bounds the integers of an iteration over one entry of its loop: each lies within a constant
 * distance above a value that all the entry's iterations share.
 *
 * <pre>
 * in blocks of 8:  i - 1  =&gt;  8 values from start - 1;  (i &gt;&gt; 1) + (n &amp; 3)  =&gt;  8 from start &gt;&gt; 1
 * </pre>
 */
final class Spans {
  /** Nothing wider could be kept in a group's memory. */
  private static final int WIDEST = 1 << 14;

  /**
   * So many values from {@code low} on, with wrapping.
   *
   * @param low built by {@link #shared}
   * @param sure false if it holds only where nothing has wrapped on the way
   */
  record Span(Value low, long count, boolean sure) {}

  /** Builds a function of the index at which the entry starts. */
  final Builder shared = new Builder();

  private final Map<Value, Optional<Span>> known = new HashMap<>();

  /** Takes how many values each of the iteration's coordinates has in an entry, or zero for any. */
  Spans(List<Value> index, int[] counts) {
    for (int axis = 0; axis < counts.length; axis++) {
      var span = new Span(shared.parameter(Type.I32), counts[axis], true);
      known.put(index.get(axis), counts[axis] > 0 ? Optional.of(span) : Optional.empty());
    }
  }

  Optional<Span> of(Value value) {
    if (value.region() == null) {
      return value.isConstant() ? Optional.of(new Span(value, 1, true)) : Optional.empty();
    }
    Optional<Span> span = known.get(value);
    if (span == null) {
      span =
          value.op() instanceof Op.Pure op
              ? derive(op, Objects.requireNonNull(value.definition()))
                  .filter(found -> found.count() <= WIDEST)
              : Optional.empty();
      known.put(value, span);
    }
    return span;
  }

  private Optional<Span> derive(Op.Pure op, Instruction instruction) {
    List<Optional<Span>> in = instruction.operands().stream().map(this::of).toList();
    if (in.stream().allMatch(span -> span.isPresent() && span.get().count() == 1)) {
      List<Span> points = in.stream().map(Optional::orElseThrow).toList();
      return Optional.of(
          new Span(
              shared.emit(op, points.stream().map(Span::low).toList()).getFirst(),
              1,
              points.stream().allMatch(Span::sure)));
    } else if (instruction.result().scalar() != Scalar.I32) {
      return Optional.empty();
    } else if (op == Op.Ternary.SELECT) {
      return in.get(1).flatMap(a -> in.get(2).flatMap(b -> either(a, b)));
    } else if (op instanceof Op.Binary binary) {
      return in.get(0)
          .flatMap(a -> in.get(1).flatMap(b -> combine(binary, a, b)))
          .or(() -> ofAny(binary, instruction));
    }
    return Optional.empty();
  }

  /** The part of a shared value that is not a constant added to it. */
  static Value base(Value low) {
    return low.isConstant() ? low.like(0) : offset(low) == 0 ? low : low.operand(0);
  }

  static long offset(Value low) {
    return low.isConstant()
        ? low.bits()
        : low.isA(Op.Binary.ADD) && low.operand(1).isConstant() ? low.operand(1).bits() : 0;
  }

  /** The least span that holds both, if they are a constant distance apart. */
  static Optional<Span> either(Span a, Span b) {
    long from = Math.min(offset(a.low()), offset(b.low()));
    long to = Math.max(offset(a.low()) + a.count(), offset(b.low()) + b.count());
    return base(a.low()).equals(base(b.low()))
        ? Optional.of(
            new Span(offset(a.low()) == from ? a.low() : b.low(), to - from, a.sure() && b.sure()))
        : Optional.empty();
  }

  private Optional<Span> combine(Op.Binary op, Span a, Span b) {
    boolean sure = a.sure() && b.sure();
    long constant = b.count() == 1 && b.low().isConstant() ? b.low().bits() : 0;
    long divisor =
        op == Op.Binary.DIV || op == Op.Binary.UNSIGNED_DIV ? constant : 1L << (constant & 31);
    Value high = shared.add(a.low(), a.count() - 1);
    return Optional.ofNullable(
        switch (op) {
          case ADD -> new Span(shared.add(a.low(), b.low()), a.count() + b.count() - 1, sure);
          case SUB ->
              new Span(
                  shared.add(shared.sub(a.low(), b.low()), 1 - b.count()),
                  a.count() + b.count() - 1,
                  sure);
          case MUL ->
              constant == 0
                  ? null
                  : new Span(
                      shared.mul(constant > 0 ? a.low() : high, constant),
                      (a.count() - 1) * Math.abs(constant) + 1,
                      sure);
          case MIN, MAX ->
              new Span(shared.binary(op, a.low(), b.low()), Math.max(a.count(), b.count()), false);
          case DIV, UNSIGNED_DIV, SHIFT_RIGHT, UNSIGNED_SHIFT_RIGHT ->
              constant <= 0
                  ? null
                  : new Span(
                      shared.binary(op, a.low(), b.low()),
                      Math.ceilDiv(a.count() - 1, divisor) + 1,
                      false);
          default -> null;
        });
  }

  /** The span of an operation that bounds its result by constants, whatever it is given. */
  private static Optional<Span> ofAny(Op.Binary op, Instruction instruction) {
    Value inner = instruction.operand(0);
    if (!instruction.operand(1).isConstant()) {
      return Optional.empty();
    }
    long bound = instruction.operand(1).bits();
    boolean clamps =
        inner.isA(op == Op.Binary.MIN ? Op.Binary.MAX : Op.Binary.MIN)
            && inner.operand(1).isConstant();
    return switch (op) {
      case AND -> between(0, bound);
      case UNSIGNED_REM -> between(0, bound - 1);
      case REM -> between(1 - bound, bound - 1);
      case MIN -> clamps ? between(inner.operand(1).bits(), bound) : Optional.empty();
      case MAX -> clamps ? between(bound, inner.operand(1).bits()) : Optional.empty();
      default -> Optional.empty();
    };
  }

  private static Optional<Span> between(long least, long most) {
    return least <= most
        ? Optional.of(new Span(Value.i32((int) least), most - least + 1, true))
        : Optional.empty();
  }
}
