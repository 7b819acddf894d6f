package dev.weft.internal.analysis;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Whether two values of one iteration are computed in the same way from the same things, as when an
 * index is written twice in {@code h[key[i]] = h[key[i]] + 1}. The builder numbers only arithmetic;
 * this also looks through reads, branches and loops.
 */
final class Congruence {
  /** The answer for two values. */
  enum Match {
    DIFFERENT,
    /** They are equal unless something was stored between their reads. */
    ALIKE,
    EQUAL;

    Match and(Match other) {
      return compareTo(other) <= 0 ? this : other;
    }
  }

  /** Expressions larger than this are taken to differ. */
  private static final int MOST_STEPS = 2000;

  private final IndexAnalysis indices;
  private final BiPredicate<Instruction, Instruction> seeSameMemory;
  private final Set<List<Value>> assumed = new HashSet<>();
  private final Map<Instruction, Instruction> loops = new HashMap<>();

  private Congruence(IndexAnalysis indices, BiPredicate<Instruction, Instruction> seeSameMemory) {
    this.indices = indices;
    this.seeSameMemory = seeSameMemory;
  }

  /**
   * Takes a test of whether nothing changes what two reads see between the first and the second.
   */
  static Match of(
      List<Value> some,
      List<Value> others,
      IndexAnalysis indices,
      BiPredicate<Instruction, Instruction> seeSameMemory) {
    return new Congruence(indices, seeSameMemory).all(some, others);
  }

  private Match all(List<Value> some, List<Value> others) {
    Match match = some.size() == others.size() ? Match.EQUAL : Match.DIFFERENT;
    for (int v = 0; v < some.size() && match != Match.DIFFERENT; v++) {
      match = match.and(values(some.get(v), others.get(v)));
    }
    return match;
  }

  /**
   * A pair that has been met before counts as equal: if it is not, that shows where it was first
   * met.
   */
  private Match values(Value one, Value other) {
    if (one.equals(other) || !assumed.add(List.of(one, other))) {
      return Match.EQUAL;
    } else if (one.region() == null
        || other.region() == null
        || !one.type().equals(other.type())
        || assumed.size() > MOST_STEPS) {
      return Match.DIFFERENT;
    }
    Instruction a = one.definition();
    Instruction b = other.definition();
    if (a == null || b == null) {
      return a == null && b == null ? carried(one, other) : Match.DIFFERENT;
    } else if (a.op() instanceof Op.Control) {
      return a.op().equals(b.op())
          ? results(a, a.results().indexOf(one), b, b.results().indexOf(other))
          : Match.DIFFERENT;
    }
    Match own = operations(a, a.results().indexOf(one), b, b.results().indexOf(other));
    return own == Match.DIFFERENT ? own : own.and(all(a.operands(), b.operands()));
  }

  private Match operations(Instruction a, int result, Instruction b, int otherResult) {
    if (a.op() instanceof Op.Pure || (a.op() instanceof Op.Call call && call.idempotent())) {
      return a.op().equals(b.op()) && result == otherResult ? Match.EQUAL : Match.DIFFERENT;
    }
    boolean same =
        a.op().isRemovable()
            && b.op().isRemovable()
            && asksTheSame(a.op(), result, b.op(), otherResult);
    return !same ? Match.DIFFERENT : seeSameMemory.test(a, b) ? Match.EQUAL : Match.ALIKE;
  }

  private static boolean asksTheSame(Op one, int result, Op other, int otherResult) {
    if (!(one instanceof FieldOp.CellOp x && other instanceof FieldOp.CellOp y)) {
      return one.equals(other) && result == otherResult;
    }
    boolean sameNode =
        x.place().node().equals(y.place().node()) && x.place().tree().equals(y.place().tree());
    return sameNode
        && switch (x) {
          case FieldOp.Read _ ->
              y instanceof FieldOp.Read && x.slots().get(result).equals(y.slots().get(otherResult));
          case FieldOp.IsActive query ->
              y instanceof FieldOp.IsActive alike && query.depth() == alike.depth();
          default -> x instanceof FieldOp.Length && y instanceof FieldOp.Length;
        };
  }

  private Match results(Instruction a, int result, Instruction b, int otherResult) {
    if (a.op() == Op.Control.IF) {
      return all(
          List.of(
              a.operand(0), a.body().yields().get(result), a.regions().get(1).yields().get(result)),
          List.of(
              b.operand(0),
              b.body().yields().get(otherResult),
              b.regions().get(1).yields().get(otherResult)));
    }
    loops.put(a, b);
    return all(
        List.of(
            a.body().yields().getFirst(), a.body().yields().get(1 + a.operands().size() + result)),
        List.of(
            b.body().yields().getFirst(),
            b.body().yields().get(1 + b.operands().size() + otherResult)));
  }

  /** The parameters of two loops that are being compared. */
  private Match carried(Value one, Value other) {
    Instruction a = indices.owner(Objects.requireNonNull(one.region()));
    Instruction b = indices.owner(Objects.requireNonNull(other.region()));
    if (a == null || b == null || !b.equals(loops.get(a))) {
      return Match.DIFFERENT;
    }
    int p = a.body().parameters().indexOf(one);
    int q = b.body().parameters().indexOf(other);
    return all(
        List.of(a.operand(p), a.body().yields().get(1 + p)),
        List.of(b.operand(q), b.body().yields().get(1 + q)));
  }
}
