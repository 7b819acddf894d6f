package dev.weft.internal.analysis;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link Span} of a value in one launch, or in some of its iterations. {@link Bounds}
 * builds code that serves any arguments; this has the arguments in hand, and so can follow
 * branches.
 *
 * <pre>i in [0, 99]:  if (i > 0) { i - 1 }  =>  [0, 98]</pre>
 */
final class SpanAnalysis {
  /** A longer chain of operations could overflow the caller's stack. */
  private static final int DEEPEST = 100;

  /** The search for an offset remembers nothing, and so can double with each step. */
  private static final int DEEPEST_OFFSET = 10;

  /** Each choice whose arms are looked at apart multiplies the work. */
  private static final int MOST_NESTED_CHOICES = 3;

  private final IndexAnalysis indices;
  private final Predicate<Value> isOpaque;
  private final IntFunction<@Nullable Long> arguments;
  private final Function<Value, Span> data;
  private final Set<Value> invariant;

  private final Map<Value, Span> invariants = new HashMap<>();

  /** It is given only constants, and so builds nothing. */
  private final Builder folder = new Builder();

  private int depth;
  private long steps;

  /**
   * Analyses one launch.
   *
   * @param isOpaque whether its operands say nothing of a value
   * @param invariant the values that are computed from arguments alone
   * @param arguments gives null for one that may be anything
   * @param data gives the span of an opaque value
   */
  SpanAnalysis(
      IndexAnalysis indices,
      Predicate<Value> isOpaque,
      Set<Value> invariant,
      IntFunction<@Nullable Long> arguments,
      Function<Value, Span> data) {
    this.data = data;
    this.indices = indices;
    this.isOpaque = isOpaque;
    this.invariant = invariant;
    this.arguments = arguments;
  }

  /** How many spans it has worked out so far, which measures the time that it has taken. */
  long steps() {
    return steps;
  }

  /** The iterations in which each of some values lies in a span. */
  Scope where(List<Value> values, List<Span> spans) {
    var scope = new Scope(new HashMap<>(), 0);
    for (int v = 0; v < values.size(); v++) {
      scope.facts.put(values.get(v), spans.get(v));
    }
    return scope;
  }

  /** What is known in some iterations, at some place in the code. */
  final class Scope {
    private final Map<Value, Span> facts;
    private final Map<Value, Span> known = new HashMap<>();
    private final int choices;

    private Scope(Map<Value, Span> facts, int choices) {
      this.facts = facts;
      this.choices = choices;
    }

    /** The same iterations inside the branches round an instruction; null if none gets there. */
    @Nullable Scope at(Instruction instruction) {
      Instruction parent = indices.parent(instruction);
      Scope outer = parent == null ? this : at(parent);
      return (outer == null || parent == null || parent.op() != Op.Control.IF)
          ? outer
          : outer.given(
              parent.operand(0), Span.point(instruction.region() == parent.body() ? 1 : 0), 0);
    }

    /** Those in which a value lies in a span as well; null if there are none. */
    @Nullable Scope given(Value value, Span span) {
      return given(value, span, 0);
    }

    private @Nullable Scope given(Value value, Span span, int moreChoices) {
      if (span.contains(of(value))) {
        return this;
      }
      var inner = new Scope(new HashMap<>(facts), choices + moreChoices);
      return inner.narrow(value, span.low(), span.high()) ? inner : null;
    }

    /** Learns a value's limits, and what follows for its operands. Says whether it can be so. */
    private boolean narrow(Value value, long least, long most) {
      Span before = of(value);
      Span span = before.within(least, most);
      if (span == null || span.equals(before)) {
        return span != null;
      }
      boolean possible = true;
      if (!isOpaque.test(value) && depth < DEEPEST) {
        depth++;
        possible = narrowOperands(value, span);
        depth--;
      }
      facts.put(value, span);
      known.clear();
      return possible;
    }

    private boolean narrowOperands(Value value, Span span) {
      boolean holds = span.equals(Span.TRUE);
      boolean isCondition = value.scalar() == Scalar.BOOL;
      return switch (value.op()) {
        case Op.Compare op when !value.operand(0).scalar().isFloat() ->
            order(op, holds, value.operand(0), value.operand(1));
        case Op.Unary.NOT ->
            !isCondition || narrow(value.operand(0), 1 - span.low(), 1 - span.low());
        case Op.Binary op when isCondition && (op == Op.Binary.AND || op == Op.Binary.OR) -> {
          // Either both have the result's value, or one does if the other has not.
          boolean both = holds == (op == Op.Binary.AND);
          Span other = holds ? Span.FALSE : Span.TRUE;
          Value x = value.operand(0);
          Value y = value.operand(1);
          yield (!(both || of(y).equals(other)) || narrow(x, span.low(), span.low()))
              && (!(both || of(x).equals(other)) || narrow(y, span.low(), span.low()));
        }
        case Op.Binary op
            when value.scalar() == Scalar.I32 && (op == Op.Binary.ADD || op == Op.Binary.SUB) ->
            narrowTerms(value, span, op == Op.Binary.ADD);
        case null, default -> true;
      };
    }

    private boolean narrowTerms(Value sum, Span span, boolean adds) {
      Span x = of(sum.operand(0));
      Span term = of(sum.operand(1));
      Span y = adds ? term : new Span(-term.high(), -term.low());
      long least = span.low() - x.high();
      long most = span.high() - x.low();
      boolean wraps =
          !Span.any(Scalar.I32).contains(new Span(x.low() + y.low(), x.high() + y.high()));
      return wraps
          || (narrow(sum.operand(0), span.low() - y.high(), span.high() - y.low())
              && narrow(sum.operand(1), adds ? least : -most, adds ? most : -least));
    }

    private boolean order(Op.Compare op, boolean holds, Value x, Value y) {
      boolean isStrict = op == Op.Compare.LESS || op == Op.Compare.UNSIGNED_LESS;
      if (op == Op.Compare.EQUAL || op == Op.Compare.NOT_EQUAL) {
        return holds == (op == Op.Compare.EQUAL)
            ? atMost(x, y, false) && atMost(y, x, false)
            : differs(x, of(y)) && differs(y, of(x));
      } else if (op == Op.Compare.UNSIGNED_LESS || op == Op.Compare.UNSIGNED_LESS_EQUAL) {
        if (!of(y).isNatural() || (!holds && !of(x).isNatural())) {
          return true;
        } else if (!narrow(x, 0, Long.MAX_VALUE)) {
          return false;
        }
      }
      return holds ? atMost(x, y, isStrict) : atMost(y, x, !isStrict);
    }

    /** A gap that wraps round leaves the limit open. */
    private boolean atMost(Value x, Value y, boolean isStrict) {
      int gap = isStrict ? 1 : 0;
      return narrow(x, Long.MIN_VALUE, of(y).high() - gap)
          && narrow(y, of(x).low() + gap, Long.MAX_VALUE);
    }

    private boolean differs(Value x, Span other) {
      Span span = of(x);
      return !other.isPoint()
          || narrow(
              x,
              span.low() + (span.low() == other.low() ? 1 : 0),
              span.high() - (span.high() == other.low() ? 1 : 0));
    }

    /**
     * An i32 less an axis, if it is that plus something that does not move with it; or else null.
     */
    @Nullable Span offset(Value value, Value axis) {
      if (value.equals(axis)) {
        return Span.point(0);
      } else if (value.scalar() != Scalar.I32
          || invariant.contains(value)
          || depth >= DEEPEST_OFFSET) {
        return null;
      }
      Op op = value.op();
      depth++;
      Span offset =
          op == Op.Ternary.SELECT
              ? chosenOffset(value, axis)
              : op instanceof Op.Binary binary ? offset(binary, value, axis) : null;
      depth--;
      return offset;
    }

    private @Nullable Span chosenOffset(Value choice, Value axis) {
      Span condition = of(choice.operand(0));
      return condition.isPoint()
          ? offset(choice.operand(condition.equals(Span.TRUE) ? 1 : 2), axis)
          : null;
    }

    private @Nullable Span offset(Op.Binary op, Value value, Value axis) {
      Span x = of(value.operand(0));
      Span y = of(value.operand(1));
      Span first = offset(value.operand(0), axis);
      if (op == Op.Binary.MIN || op == Op.Binary.MAX) {
        boolean isFirst = op == Op.Binary.MIN ? x.high() <= y.low() : x.low() >= y.high();
        boolean isSecond = op == Op.Binary.MIN ? y.high() <= x.low() : y.low() >= x.high();
        return isFirst ? first : isSecond ? offset(value.operand(1), axis) : null;
      }
      Span second = op == Op.Binary.ADD && first == null ? offset(value.operand(1), axis) : null;
      Span moving = first != null ? first : second;
      Span more = second != null ? x : SpanArithmetic.addend(op, x, y);
      // A sum that may wrap can be any int.
      return (moving == null
              || more == null
              || SpanArithmetic.apply(op, Scalar.I32, Scalar.I32, x, y)
                  .equals(Span.any(Scalar.I32)))
          ? null
          : new Span(moving.low() + more.low(), moving.high() + more.high());
    }

    Span of(Value value) {
      if (value.region() == null) {
        return value.isUndefined() ? Span.any(value.scalar()) : Span.point(value.bits());
      }
      boolean isInvariant = invariant.contains(value);
      Span span = isInvariant ? invariants.get(value) : known.get(value);
      if (span == null) {
        span = isOpaque.test(value) ? data.apply(value) : Span.any(value.scalar());
        if (!isOpaque.test(value) && depth < DEEPEST) {
          depth++;
          steps++;
          span =
              (isInvariant && !facts.isEmpty())
                  ? where(List.of(), List.of()).derive(value)
                  : derive(value);
          depth--;
        }
        (isInvariant ? invariants : known).put(value, span);
      }
      Span fact = facts.get(value);
      return fact == null
          ? span
          : Objects.requireNonNullElse(span.within(fact.low(), fact.high()), fact);
    }

    // A switch on patterns is slow until the JIT has compiled it, and this runs for every row.
    private Span derive(Value value) {
      Instruction definition = value.definition();
      if (definition == null) {
        CountedLoop loop = indices.isAxis(value) ? null : indices.countedBy(value);
        return loop != null ? counter(loop) : Span.any(value.scalar());
      } else if (definition.op() instanceof Op.Argument argument) {
        Long bits = arguments.apply(argument.number());
        return bits != null ? Span.point(value.scalar().normalise(bits)) : Span.any(value.scalar());
      } else if (definition.op() == Op.Ternary.SELECT) {
        return either(value.operand(0), value.operand(1), value.operand(2));
      } else if (definition.op() == Op.Control.IF) {
        int position = definition.results().indexOf(value);
        return either(
            value.operand(0),
            definition.body().yields().get(position),
            definition.regions().get(1).yields().get(position));
      }
      return compute(definition, value.scalar());
    }

    private Span compute(Instruction definition, Scalar type) {
      List<Value> operands = definition.operands();
      Span x = of(operands.getFirst());
      Span y = of(operands.getLast());
      Span span = SpanArithmetic.apply(definition.op(), operands.getFirst().scalar(), type, x, y);
      if (span.isPoint() || !x.isPoint() || !y.isPoint() || operands.size() > 2) {
        return span;
      }
      List<Value> constants =
          List.of(operands.getFirst().like(x.low()), operands.getLast().like(y.low()));
      Value folded = folder.emit(definition.op(), constants.subList(0, operands.size())).getFirst();
      return folded.isConstant() ? Span.point(folded.bits()) : Span.any(type);
    }

    private Span either(Value condition, Value then, Value otherwise) {
      Span chosen = of(condition);
      if (chosen.isPoint()) {
        return of(chosen.equals(Span.TRUE) ? then : otherwise);
      }
      boolean apart = choices < MOST_NESTED_CHOICES && !isOpaque.test(condition);
      Scope first = apart ? given(condition, Span.TRUE, 1) : this;
      Scope second = apart ? given(condition, Span.FALSE, 1) : this;
      Span one = first == null ? null : first.of(then);
      Span other = second == null ? null : second.of(otherwise);
      if (one == null || other == null) {
        return one != null ? one : other != null ? other : Span.any(then.scalar());
      }
      return (then.scalar().isFloat() && !one.equals(other))
          ? Span.any(then.scalar())
          : one.hull(other);
    }

    /** It includes the value with which the loop ends. */
    private Span counter(CountedLoop loop) {
      Span start = of(loop.start());
      Span limit = of(loop.limit());
      int past = loop.step() - (loop.inclusive() ? 0 : Integer.signum(loop.step()));
      Span span =
          loop.step() > 0
              ? new Span(start.low(), Math.max(start.high(), limit.high() + past))
              : new Span(Math.min(start.low(), limit.low() + past), start.high());
      return Span.any(Scalar.I32).contains(span) ? span : Span.any(Scalar.I32);
    }
  }
}
