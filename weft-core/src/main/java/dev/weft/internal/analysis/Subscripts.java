package dev.weft.internal.analysis;

import dev.weft.internal.analysis.Bounds.Interval;
import dev.weft.internal.analysis.Polynomial.Affine;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The dependence test for one pair of indices. It supposes that they are equal in two iterations,
 * and tries to show that those are one iteration.
 *
 * <p>Each coordinate gives an equation, whose terms are how much each variable differs between the
 * two iterations, times its coefficient. If one step of a variable outweighs all that the other
 * terms can make up, that variable does not differ, like the leading digit of two equal numbers.
 * Its term then drops out of every equation, and the next may follow.
 */
final class Subscripts {
  /** Unequal sums that differ by less than this are still unequal when they wrap. */
  private static final long PERIOD = 1L << 32;

  /** A stencil's neighbour is nearer than this, and is hardly ever past all of a launch's cells. */
  private static final int NEAR = 64;

  /**
   * One variable's part in an equation.
   *
   * @param variable null if the two indices have different variables here
   * @param weight the absolute value of its coefficient
   * @param spread the most that the variable can differ by
   */
  private record Term(@Nullable Value variable, Value weight, Value spread) {}

  /** The terms add up to at most {@code slack}, if the variables of the premise do not differ. */
  private record Equation(List<Value> premise, List<Term> terms, Value slack) {}

  private final Builder b;
  private final IndexAnalysis indices;
  private final Bounds bounds;
  private final List<Equation> equations = new ArrayList<>();

  /** For each variable, the condition on which it has been shown not to differ. */
  private final Map<Value, Value> same = new HashMap<>();

  Subscripts(Builder b, IndexAnalysis indices, Bounds bounds) {
    this.b = b;
    this.indices = indices;
    this.bounds = bounds;
  }

  /** Builds whether two indices can be equal only where all of a launch's axes are. */
  Value identify(List<Value> axes, List<Polynomial> left, List<Polynomial> right) {
    Value never = Value.FALSE;
    for (int c = 0; c < left.size(); c++) {
      if (left.get(c).scalar() == right.get(c).scalar()) {
        never = b.or(never, areUnequal(left.get(c), right.get(c)));
        equate(List.of(), left.get(c), right.get(c));
      }
    }
    equateDividends();
    int terms = equations.stream().mapToInt(equation -> equation.terms().size()).sum();
    for (int round = 0; round < Math.min(terms, 6) && !allSame(axes).is(1); round++) {
      equations.forEach(this::solve);
    }
    return b.or(never, allSame(axes));
  }

  /** Whether two coordinates differ in any two iterations, as those of two planes of one array. */
  private Value areUnequal(Polynomial left, Polynomial right) {
    Polynomial distance = left.minus(right);
    Affine sum = bounds.affine(left.minus(left.part(indices::isInvariant)));
    if (sum == null || !distance.atoms().stream().allMatch(indices::isInvariant)) {
      return Value.FALSE;
    } else if (sum.coefficients().isEmpty()) {
      return Value.of(distance.isConstant() && !distance.is(0));
    }
    Interval moving =
        distance.isConstant() && Math.abs(distance.constant()) < NEAR ? null : bounds.of(sum);
    if (moving == null || left.scalar() != Scalar.I32) {
      return Value.FALSE;
    }
    return b.less(b.sub(moving.high(), moving.low()), magnitude(distance));
  }

  private void equate(List<Value> premise, Polynomial left, Polynomial right) {
    Affine mine = bounds.affine(left);
    Affine theirs = bounds.affine(right);
    if (mine == null || theirs == null || left.scalar() != Scalar.I32) {
      return;
    }
    List<Term> terms = new ArrayList<>();
    Map<Value, Polynomial> unmatched = new LinkedHashMap<>(theirs.coefficients());
    Map<Value, Polynomial> alone = new LinkedHashMap<>();
    for (Map.Entry<Value, Polynomial> term : mine.coefficients().entrySet()) {
      Value partner = partner(term.getKey(), term.getValue(), mine, unmatched);
      Interval x = bounds.of(term.getKey());
      Interval y = partner == null ? null : bounds.of(partner);
      if (partner == null || x == null || y == null) {
        alone.put(term.getKey(), term.getValue());
        continue;
      }
      unmatched.remove(partner);
      terms.add(
          new Term(
              term.getKey().equals(partner) ? partner : null,
              magnitude(term.getValue()),
              b.binary(Binary.MAX, b.sub(x.high(), y.low()), b.sub(y.high(), x.low()))));
    }
    Interval x = bounds.of(new Affine(alone, mine.offset().minus(theirs.offset())));
    Interval y = bounds.of(new Affine(unmatched, Polynomial.constant(Scalar.I32, 0)));
    if (x != null && y != null) {
      var rest = new Interval(b.sub(x.low(), y.high()), b.sub(x.high(), y.low()));
      equations.add(new Equation(premise, terms, bounds.magnitude(rest)));
    }
  }

  /** The same variable on the other side, or else one, such as another loop's, in the same role. */
  private static @Nullable Value partner(
      Value variable, Polynomial coefficient, Affine own, Map<Value, Polynomial> others) {
    List<Value> alike =
        others.entrySet().stream()
            .filter(term -> term.getValue().equals(coefficient))
            .map(Map.Entry::getKey)
            .toList();
    return alike.contains(variable)
        ? variable
        : alike.stream().filter(v -> !own.coefficients().containsKey(v)).findFirst().orElse(null);
  }

  /** A number whose quotient and remainder do not differ does not differ either. */
  private void equateDividends() {
    for (int e = 0; e < equations.size(); e++) {
      for (Term term : equations.get(e).terms()) {
        Value variable = term.variable();
        for (Value other : variable == null ? List.<Value>of() : variables()) {
          Digit one = Digit.of(Objects.requireNonNull(variable));
          Digit two = Digit.of(other);
          if (one != null
              && two != null
              && one.complements(two)
              && indices.isInvariant(one.radix())) {
            List<Value> premise = List.of(variable, other);
            if (equations.stream().noneMatch(known -> known.premise().containsAll(premise))) {
              Polynomial dividend = indices.polynomial(one.number());
              equate(premise, dividend, dividend);
            }
          }
        }
      }
    }
  }

  private List<Value> variables() {
    return equations.stream()
        .flatMap(equation -> equation.terms().stream())
        .map(Term::variable)
        .filter(Objects::nonNull)
        .toList();
  }

  private void solve(Equation equation) {
    for (Term term : equation.terms()) {
      Value variable = term.variable();
      if (variable != null && !isSame(variable).is(1)) {
        same.put(
            variable,
            b.or(isSame(variable), b.and(allSame(equation.premise()), outweighs(term, equation))));
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private Value outweighs(Term term, Equation equation) {
    Value rest = equation.slack();
    Value allGone = b.equal(rest, Value.i64(0));
    for (Term other : equation.terms()) {
      if (other != term) {
        Value gone = isSame(other.variable());
        Value most = b.binary(Binary.MIN, b.mul(other.weight(), other.spread()), Value.i64(PERIOD));
        rest = b.add(rest, b.select(gone, Value.i64(0), most));
        allGone = b.and(allGone, gone);
      }
    }
    if (term.weight().is(1)) {
      // This folds where a comparison would leave the rare case of a variable with one value open.
      return allGone;
    }
    Value outweighs = b.less(rest, term.weight());
    // An axis has fewer than 2^31 values, so twice it cannot wrap.
    boolean isAxis = term.variable() != null && indices.isAxis(term.variable());
    return term.weight().is(2) && isAxis
        ? outweighs
        : b.and(
            outweighs,
            b.less(b.mul(term.weight(), term.spread()), b.sub(Value.i64(PERIOD), term.weight())));
  }

  private Value isSame(@Nullable Value variable) {
    return variable == null ? Value.FALSE : same.getOrDefault(variable, Value.FALSE);
  }

  private Value allSame(List<Value> variables) {
    return variables.stream().map(this::isSame).reduce(Value.TRUE, b::and);
  }

  private Value magnitude(Polynomial invariant) {
    return b.unary(Op.Unary.ABS, b.cast(Scalar.I64, bounds.build(invariant)));
  }
}
