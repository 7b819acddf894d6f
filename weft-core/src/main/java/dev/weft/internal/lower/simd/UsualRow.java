package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.analysis.Uniformity;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is so of most rows of a bit-sliced parallel for, and is tested once before each: the rows
 * beside it exist, its checks pass from end to end, and all start at whole bytes. The neighbours in
 * a row then lie a constant shift away.
 */
final class UsualRow {
  private static final Op INDEX = new Op.Convert(Op.Conversion.INDEX, Scalar.I64);

  /** An access whose first vector is so many bits past a whole byte, which is given in bits. */
  private record Start(Value whole, long past) {}

  private final Builder b;
  private final BitRows rows;
  private final Value number;
  private final Value start;
  private final Uniformity uniformity;
  private final IndexAnalysis indices = new IndexAnalysis();
  private final Preview atFirst;
  private final Preview atLast;
  private final Map<Value, Value> conditions = new LinkedHashMap<>();
  private final Set<Value> passed = new HashSet<>();
  private final Map<Instruction, Start> starts = new HashMap<>();
  private Value condition = Value.TRUE;

  /** Takes the number that the first vector starts at, and those that the row runs between. */
  UsualRow(
      Builder b, Rewriter outside, BitRows rows, Region body, Value start, Value from, Value to) {
    this.b = b;
    this.rows = rows;
    this.start = start;
    number = body.parameters().getFirst();
    uniformity = new Uniformity(body, 1);
    atFirst = new Preview(b, outside, body, List.of(from, Value.i32(0)));
    atLast = new Preview(b, outside, body, List.of(b.add(to, -1), Value.i32(0)));
    var expectations = new Expectations(body, indices);
    Set<Value> inside = new HashSet<>();
    body.forEachNested(each -> inside.addAll(each.results()));
    for (Value used : body.used()) {
      if (!inside.contains(used)
          && used.op() instanceof Op.Compare
          && !Expectations.testsEquality(used)
          && expectations.of(used) instanceof Boolean holds) {
        conditions.put(used, Value.of(holds));
        require(holds ? outside.get(used) : b.not(outside.get(used)));
      }
    }
    body.instructions().stream()
        .filter(each -> each.op() instanceof Op.Check)
        .forEach(check -> Expectations.forEachPart(check.operand(0), true, this::pass));
    Value[] all = {Value.i64(0)};
    body.forEachNested(
        each -> {
          if (each.op() instanceof Op.Packed && start(each) instanceof Start found) {
            starts.put(each, found);
            all[0] = b.or(all[0], found.whole());
          }
        });
    require(b.not(b.nonZero(b.and(all[0], Value.i64(7)))));
  }

  private void require(Value more) {
    condition = b.and(condition, more);
  }

  /** An index that steps by one is below a limit throughout if its ends are, and are in order. */
  private void pass(Value test, boolean holds) {
    if (holds
        && test.isA(Op.Compare.UNSIGNED_LESS)
        && uniformity.of(test.operand(0)) == 1
        && uniformity.isUniform(test.operand(1))
        && atFirst.of(List.of(test.operand(0))) instanceof List<Value> first
        && atLast.of(List.of(test.operand(0), test)) instanceof List<Value> last) {
      require(b.compare(Op.Compare.UNSIGNED_LESS_EQUAL, first.getFirst(), last.getFirst()));
      require(last.getLast());
      passed.add(test);
    }
  }

  /** Null unless the access is at the number plus what is known before the row. */
  private @Nullable Start start(Instruction access) {
    Polynomial bit = indices.polynomial(access.operand(1));
    Polynomial shared = bit.part(uniformity::isUniform);
    Polynomial own = bit.minus(shared);
    Value index = own.atoms().stream().findFirst().orElse(number);
    if (!own.equals(Polynomial.atom(index))
        || !index.isA(INDEX)
        || index.operand(0).scalar() != Scalar.I32) {
      return null;
    }
    Polynomial distance = indices.difference(index.operand(0), number);
    if (!distance.atoms().stream().allMatch(uniformity::isUniform)
        || atFirst.of(List.copyOf(distance.atoms())) == null
        || atFirst.of(List.copyOf(shared.atoms())) == null) {
      return null;
    }
    // The number plus a distance can wrap only to a negative index, which is never used.
    Value apart = distance.isConstant() ? Value.i64(0) : b.cast(Scalar.I64, build(distance));
    long past = shared.constant() + (distance.isConstant() ? distance.constant() : 0);
    Value row = b.add(build(shared.withoutConstant()), b.cast(Scalar.I64, start));
    return new Start(b.add(row, apart), past);
  }

  private Value build(Polynomial shared) {
    return shared.build(b, atom -> Objects.requireNonNull(atFirst.of(List.of(atom))).getFirst());
  }

  /** Whether this row is a usual one. */
  Value condition() {
    return condition;
  }

  /** Gives a copy of the body the conditions from outside it that are then known. */
  void bindConditions(Rewriter copies) {
    conditions.forEach(copies::bind);
  }

  boolean holdsThroughout(Value test) {
    return passed.contains(test);
  }

  /**
   * A cheaper form of an access's place in the vector that starts at some number, if it has one.
   */
  BitRows.Place place(Instruction access, BitRows.Place any, Value first) {
    Start at = starts.get(access);
    if (at == null) {
      return any;
    }
    Value done = rows.bytes(b.index(b.sub(first, start)));
    return new BitRows.Place(
        any.base(),
        any.bit(),
        b.add(any.base(), rows.bytes(at.whole())),
        b.add(done, at.past() >> 3),
        Value.i64(at.past() & 7),
        rows.startsWord(b.add(at.whole(), at.past())));
  }
}
