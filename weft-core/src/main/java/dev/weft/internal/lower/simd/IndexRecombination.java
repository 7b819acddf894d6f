package dev.weft.internal.lower.simd;

import dev.weft.internal.analysis.Digit;
import dev.weft.internal.analysis.IndexAnalysis;
import dev.weft.internal.analysis.Polynomial;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the addresses that put a parallel for's number together again from its digits, so that they
 * are seen to lie in a row. Joined rows and tiles of one axis give such digits:
 *
 * <pre>(first + n / 3) * 12 + (n % 3) * 4  =>  first * 12 + n * 4</pre>
 */
public final class IndexRecombination extends Rewriter {
  private static final Op INDEX = new Op.Convert(Op.Conversion.INDEX, Scalar.I64);

  /** The number, divided by something, and then modulo something unless that is zero. */
  private record Place(long divisor, long modulus) {}

  private final IndexAnalysis indices = new IndexAnalysis();
  private final Map<Value, Polynomial> remainders = new HashMap<>();
  private @Nullable Value number;

  private IndexRecombination() {
    super(new Builder());
  }

  public static Function run(Function kernel, int lanes) {
    return lanes > 1 && kernel.body().contains(IndexRecombination::hasDigits)
        ? new IndexRecombination().copy(kernel)
        : kernel;
  }

  private static boolean hasDigits(Instruction parallelFor) {
    return parallelFor.op() == Op.Control.PARALLEL_FOR
        && parallelFor
            .body()
            .contains(
                instruction ->
                    instruction.op() instanceof Binary
                        && place(instruction.result(), parallelFor.body().parameters().getFirst())
                            != null);
  }

  /**
   * Which digits of the number a value is, if any. The number is not negative, so rounding does not
   * matter.
   */
  private static @Nullable Place place(Value value, Value number) {
    if (value.equals(number)) {
      return new Place(1, 0);
    }
    Digit digit = Digit.of(value);
    long radix =
        digit != null
                && digit.radix().isConstant()
                && digit.rounding() != Digit.Rounding.TOWARDS_ZERO
            ? digit.radix().bits()
            : 0;
    Place above = digit != null && radix > 1 ? place(digit.number(), number) : null;
    if (digit == null
        || above == null
        || above.modulus() != 0
        || above.divisor() * radix > Integer.MAX_VALUE) {
      return null;
    }
    return digit.isQuotient()
        ? new Place(above.divisor() * radix, 0)
        : new Place(above.divisor(), radix);
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    Value own = number;
    if (op == Op.Control.PARALLEL_FOR) {
      number = instruction.body().parameters().getFirst();
    } else if (own != null && (op instanceof Op.Memory || op instanceof Op.Packed)) {
      Polynomial offset =
          indices
              .polynomial(instruction.operand(1))
              .substitute(Scalar.I64, atom -> widened(atom, own));
      Map<Place, Long> factors = new HashMap<>();
      Polynomial rest = strip(offset, own, factors);
      long stride = factors.size() > 1 ? stride(factors) : 0;
      if (stride > 0) {
        List<Value> operands = new ArrayList<>(get(instruction.operands()));
        Value others =
            rest.build(
                b,
                atom ->
                    remainders.get(atom) instanceof Polynomial inner
                        ? b.cast(Scalar.I64, inner.build(b, this::get))
                        : b.index(get(atom)));
        operands.set(1, b.add(others, b.mul(b.index(get(own)), stride)));
        return b.emit(op, operands);
      }
    }
    List<Value> results = super.rewrite(instruction);
    number = own;
    return results;
  }

  /**
   * An atom of an offset, with the digits taken out of it if it is an index. The index then stands
   * for its {@link #remainders remainder}.
   */
  private Polynomial widened(Value atom, Value own) {
    Polynomial whole = Polynomial.atom(atom);
    if (!atom.isA(INDEX) || atom.operand(0).scalar() != Scalar.I32) {
      return whole;
    }
    Polynomial index = indices.polynomial(atom.operand(0));
    Map<Place, Long> factors = new HashMap<>();
    Polynomial rest = strip(index, own, factors);
    // Such digits add up to no more than the number, so a sum that wraps is negative, and unused.
    if (factors.isEmpty()
        || factors.entrySet().stream()
            .anyMatch(e -> e.getValue() <= 0 || e.getValue() > e.getKey().divisor())) {
      return whole;
    }
    remainders.put(atom, rest);
    return whole.plus(index.minus(rest).substitute(Scalar.I64, Polynomial::atom));
  }

  /** A sum without the digits among its terms, whose factors it notes. */
  private static Polynomial strip(Polynomial sum, Value own, Map<Place, Long> factors) {
    Polynomial rest = sum;
    for (Value atom : sum.atoms()) {
      if (place(atom, own) instanceof Place place && sum.factor(atom) != 0) {
        factors.merge(place, sum.factor(atom), Long::sum);
        rest =
            rest.minus(
                Polynomial.atom(atom)
                    .substitute(sum.scalar(), Polynomial::atom)
                    .times(sum.factor(atom)));
      }
    }
    return rest;
  }

  /**
   * What the number is multiplied by, if these are all its digits in proportion; otherwise zero.
   */
  private static long stride(Map<Place, Long> factors) {
    List<Place> digits = new ArrayList<>(factors.keySet());
    digits.sort(Comparator.comparingLong(Place::divisor));
    long stride = factors.getOrDefault(digits.getFirst(), 0L);
    long divisor = 1;
    for (Place digit : digits) {
      if (digit.divisor() != divisor || factors.getOrDefault(digit, 0L) != stride * divisor) {
        return 0;
      }
      divisor *= digit.modulus();
    }
    return divisor == 0 ? stride : 0;
  }
}
