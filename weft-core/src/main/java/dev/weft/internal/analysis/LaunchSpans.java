package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Size;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Where the indices of one launch can lie, in all of its iterations or in a slice of them. */
public final class LaunchSpans {
  final SpanAnalysis spans;
  final List<Value> axes;

  private final Survey survey;
  private final long[] words;
  private final List<Integer> shape;

  /** It holds whatever the ignored arguments are. */
  LaunchSpans(Survey survey, long[] words, BitSet ignored) {
    this.survey = survey;
    this.words = words;
    spans =
        new SpanAnalysis(
            survey.indices,
            survey::isOpaque,
            survey.invariant,
            number -> (ignored.get(number) || survey.tables.get(number)) ? null : words[number],
            value -> entries(value, ignored));
    axes = survey.program.iteration().body().parameters();
    shape = sizes(axes.size(), survey.program::size);
  }

  private Span entries(Value opaque, BitSet ignored) {
    int table = survey.table(opaque);
    return (table < 0 || ignored.get(table))
        ? Span.any(opaque.scalar())
        : new Span(words[table] >> 32, (int) words[table]);
  }

  List<Integer> sizes(int rank, IntFunction<Size> size) {
    return IntStream.range(0, rank).mapToObj(axis -> (int) size.apply(axis).in(words)).toList();
  }

  /** The sizes of its loop. */
  public List<Integer> shape() {
    return shape;
  }

  /** Whether every check is sure to pass. */
  public boolean passesChecks() {
    return survey.checks.stream().allMatch(prover());
  }

  /** The checks that are sure to pass. */
  public Set<Instruction> provenChecks() {
    return survey.checks.stream().filter(prover()).collect(Collectors.toSet());
  }

  private Predicate<Instruction> prover() {
    SpanAnalysis.Scope all = scope(-1, Span.point(0));
    var prover = new CheckProver(survey, spans);
    return check -> shape.contains(0) || prover.passes(all, check);
  }

  /** The iterations that lie in a span on one axis; for an axis of -1, all of them. */
  SpanAnalysis.Scope scope(int axis, Span iterations) {
    List<Span> box = new ArrayList<>();
    shape.forEach(size -> box.add(box.size() == axis ? iterations : new Span(0, size - 1)));
    return spans.where(axes, box);
  }

  /** Some iterations of a launch. */
  public final class Slice {
    private final SpanAnalysis.Scope scope;

    private Slice(SpanAnalysis.Scope scope) {
      this.scope = scope;
    }

    /**
     * Gives the coordinates that an operation on a cell can have at one position of its index, if
     * any iteration reaches it. For a position of -1, that is zero.
     */
    public void reach(Instruction access, int position, Consumer<Span> sink) {
      SpanAnalysis.Scope there = scope.at(access);
      if (there != null && position < 0) {
        sink.accept(Span.point(0));
      } else if (there != null) {
        FieldOp.Place place = ((FieldOp.CellOp) access.op()).place();
        int size = (int) place.tree().size(place.node(), position).in(words);
        cover(there, access.operand(position), size, sink);
      }
    }
  }

  /** The iterations that lie in a span on one axis; for an axis of -1, all of them. */
  public Slice slice(int axis, Span iterations) {
    return new Slice(scope(axis, iterations));
  }

  /** An index that wraps round is near both ends of its axis, and so is given in pieces. */
  private void cover(SpanAnalysis.Scope scope, Value index, int size, Consumer<Span> sink) {
    if (isWide(scope, index, size)) {
      for (Value variable : survey.variables(index)) {
        Span span = scope.of(variable);
        List<SpanAnalysis.Scope> parts =
            (span.isPoint() || survey.isOpaque(variable))
                ? List.of()
                : span.halves().stream()
                    .map(half -> scope.given(variable, half))
                    .filter(Objects::nonNull)
                    .toList();
        if (parts.stream().anyMatch(part -> !isWide(part, index, size))) {
          parts.forEach(part -> cover(part, index, size, sink));
          return;
        }
      }
    }
    if (scope.of(index).within(0, size - 1) instanceof Span span) {
      sink.accept(span);
    }
  }

  private static boolean isWide(SpanAnalysis.Scope scope, Value index, int size) {
    return scope.of(index).width() > 0.75 * size;
  }
}
