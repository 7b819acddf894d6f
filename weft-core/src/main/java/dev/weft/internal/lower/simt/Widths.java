package dev.weft.internal.lower.simt;

import dev.weft.internal.analysis.Digit;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Type;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Bounds the integers of an iteration over one entry of its loop: each lies within a constant
 * distance above a value that all the entry's iterations share.
 *
 * <pre>
 * in blocks of 8:  i - 1  =&gt;  8 values from start - 1;  (i &gt;&gt; 1) + (n &amp; 3)  =&gt;  8 from start &gt;&gt; 1
 * </pre>
 */
final class Widths {
  /** Nothing wider could be kept in a group's memory. */
  private static final int WIDEST = 1 << 14;

  /**
   * So many values from {@code low} on, with wrapping.
   *
   * @param low whose atoms are built by {@link #shared}
   * @param sure false if it holds only where nothing has wrapped on the way
   */
  record Span(Polynomial low, long count, boolean sure) {}

  /** Builds a function of the index at which the entry starts. */
  final Builder shared = new Builder();

  private final Map<Value, Optional<Span>> known = new HashMap<>();

  private final IndexAnalysis indices = new IndexAnalysis();

  /** Takes how many values each of the iteration's coordinates has in an entry, or zero for any. */
  Widths(List<Value> index, int[] counts) {
    for (int axis = 0; axis < counts.length; axis++) {
      var span = new Span(Polynomial.atom(shared.parameter(Type.I32)), counts[axis], true);
      known.put(index.get(axis), counts[axis] > 0 ? Optional.of(span) : Optional.empty());
    }
  }

  Optional<Span> of(Value value) {
    if (value.region() == null) {
      return value.isConstant()
          ? Optional.of(new Span(Polynomial.atom(value), 1, true))
          : Optional.empty();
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

  /** Builds the first value of a span. */
  Value low(Span span) {
    Set<Value> atoms = span.low().atoms();
    return atoms.size() == 1 && span.low().equals(Polynomial.atom(atoms.iterator().next()))
        ? atoms.iterator().next()
        : span.low().build(shared, atom -> atom);
  }

  private Optional<Span> derive(Op.Pure op, Instruction instruction) {
    Value result = instruction.result();
    boolean isIndex = result.scalar() == Scalar.I32;
    Optional<Span> sum =
        isIndex && indices.polynomial(result).factor(result) == 0
            ? ofSum(indices.polynomial(result))
            : Optional.empty();
    List<Optional<Span>> in = instruction.operands().stream().map(this::of).toList();
    if (sum.isPresent()) {
      return sum;
    } else if (in.stream().allMatch(span -> span.isPresent() && span.get().count() == 1)) {
      List<Span> points = in.stream().map(Optional::orElseThrow).toList();
      return Optional.of(
          new Span(
              Polynomial.atom(shared.emit(op, points.stream().map(this::low).toList()).getFirst()),
              1,
              points.stream().allMatch(Span::sure)));
    } else if (isIndex && op == Op.Ternary.SELECT) {
      return in.get(1).flatMap(a -> in.get(2).flatMap(b -> either(a, b)));
    } else if (isIndex && op instanceof Op.Binary binary) {
      return in.get(0)
          .flatMap(a -> in.get(1).flatMap(b -> ofMonotone(result, binary, a, b)))
          .or(() -> ofAny(binary, instruction));
    }
    return Optional.empty();
  }

  private Optional<Span> ofSum(Polynomial sum) {
    Polynomial.Affine form =
        sum.affine(atom -> of(atom).filter(span -> span.count() == 1).isPresent());
    if (form == null
        || sum.atoms().stream().anyMatch(atom -> of(atom).isEmpty())
        || !form.coefficients().values().stream().allMatch(Polynomial::isConstant)) {
      return Optional.empty();
    }
    Polynomial low = sum.substitute(Scalar.I32, atom -> of(atom).orElseThrow().low());
    long count = 1;
    for (Map.Entry<Value, Polynomial> term : form.coefficients().entrySet()) {
      long reach = (of(term.getKey()).orElseThrow().count() - 1) * term.getValue().constant();
      low = low.plus(Polynomial.constant(Scalar.I32, Math.min(reach, 0)));
      count += Math.abs(reach);
    }
    return Optional.of(
        new Span(low, count, sum.atoms().stream().allMatch(atom -> of(atom).orElseThrow().sure())));
  }

  /** The least span that holds both, if they are a constant distance apart. */
  static Optional<Span> either(Span a, Span b) {
    long from = Math.min(a.low().constant(), b.low().constant());
    long to = Math.max(a.low().constant() + a.count(), b.low().constant() + b.count());
    return a.low().minus(b.low()).isConstant()
        ? Optional.of(
            new Span(
                a.low().constant() == from ? a.low() : b.low(), to - from, a.sure() && b.sure()))
        : Optional.empty();
  }

  /** The span of a minimum, a maximum or a quotient, which start where their operands do. */
  private Optional<Span> ofMonotone(Value result, Op.Binary op, Span a, Span b) {
    long count;
    if (op == Op.Binary.MIN || op == Op.Binary.MAX) {
      count = Math.max(a.count(), b.count());
    } else if (Digit.of(result) instanceof Digit digit
        && digit.isQuotient()
        && digit.radix().isConstant()
        && digit.radix().bits() > 0) {
      count = Math.ceilDiv(a.count() - 1, digit.radix().bits()) + 1;
    } else {
      return Optional.empty();
    }
    return Optional.of(new Span(Polynomial.atom(shared.binary(op, low(a), low(b))), count, false));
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
        ? Optional.of(new Span(Polynomial.constant(Scalar.I32, least), most - least + 1, true))
        : Optional.empty();
  }
}
