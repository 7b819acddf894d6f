package dev.weft.internal.transform;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.analysis.ReadModifyWrite;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Slot;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An update that folds terms, which do not depend on the old value, into it one after another. Such
 * an update needs no retries: {@code x = x + a - c} adds {@code a} and then {@code -c}.
 */
record Fold(Binary how, List<Term> steps) {
  /** Builds one term, given what stands for each value of the program. */
  private interface Term {
    Value build(Builder b, UnaryOperator<Value> copies);
  }

  private static final Set<Binary> OTHERS =
      EnumSet.of(Binary.MIN, Binary.MAX, Binary.AND, Binary.OR, Binary.XOR);

  /** An update as a fold, if it is one. */
  static @Nullable Fold of(ReadModifyWrite update, IndexAnalysis indices) {
    Value value = update.value();
    if (!update.isArithmetic()
        || update.store().isAtomic()
        || (update.member() instanceof Access.OfField(_, Slot slot) && slot.isPacked())) {
      return null;
    } else if (value.op() instanceof Binary op && OTHERS.contains(op)) {
      int own = update.olds().contains(value.operand(0)) ? 0 : 1;
      Value term = value.operand(1 - own);
      return update.olds().contains(value.operand(own)) && !update.dependent().contains(term)
          ? new Fold(op, List.of((_, copies) -> copies.apply(term)))
          : null;
    }
    return value.scalar().isFloat() ? ofFloats(update) : ofIntegers(update, indices);
  }

  private static @Nullable Fold ofFloats(ReadModifyWrite update) {
    List<Term> terms = new ArrayList<>();
    Value sum = update.value();
    while (!update.olds().contains(sum)) {
      boolean subtracts = sum.isA(Binary.SUB);
      if (!subtracts && !sum.isA(Binary.ADD)) {
        return null;
      }
      int own = subtracts || update.dependent().contains(sum.operand(0)) ? 0 : 1;
      Value term = sum.operand(1 - own);
      if (update.dependent().contains(term)) {
        return null;
      }
      terms.addFirst(
          (b, copies) ->
              subtracts ? b.unary(Op.Unary.NEGATE, copies.apply(term)) : copies.apply(term));
      sum = sum.operand(own);
    }
    return new Fold(Binary.ADD, terms);
  }

  /** Bytes and shorts are widened for a sum and cut again, which changes none of their bits. */
  private static @Nullable Fold ofIntegers(ReadModifyWrite update, IndexAnalysis indices) {
    Value value = update.value();
    boolean cut =
        value.op() instanceof Op.Convert
            && !value.operand(0).scalar().isFloat()
            && value.operand(0).scalar().bits() > value.scalar().bits();
    Polynomial sum = indices.polynomial(cut ? value.operand(0) : value);
    Polynomial term = sum.part(atom -> !update.dependent().contains(atom));
    Polynomial rest = sum.minus(term);
    Value old = rest.atoms().size() == 1 ? rest.atoms().iterator().next() : null;
    return old != null
            && rest.equals(Polynomial.atom(old))
            && update.olds().contains(cut && old.op() instanceof Op.Convert ? old.operand(0) : old)
        ? new Fold(
            Binary.ADD, List.of((b, copies) -> b.cast(value.scalar(), term.build(b, copies))))
        : null;
  }

  int count() {
    return steps.size();
  }

  List<Value> terms(Builder b, UnaryOperator<Value> copies) {
    return steps.stream().map(term -> term.build(b, copies)).toList();
  }
}
