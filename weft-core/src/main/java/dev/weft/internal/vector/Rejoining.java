package dev.weft.internal.vector;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Scalar;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the addresses that put a spread's number together again from its digits, so that they are
 * seen to lie in a row. Joined rows and tiles of one axis give such digits:
 *
 * <pre>(first + n / 3) * 12 + (n % 3) * 4  =>  first * 12 + n * 4</pre>
 */
public final class Rejoining extends Rewriter {
  private static final int DEEPEST_SUM = 16;

  /** The number, divided by something, and then modulo something unless that is zero. */
  private record Digit(long divisor, long modulus) {}

  private @Nullable Value number;

  private Rejoining() {
    super(new Builder());
  }

  public static Function run(Function kernel, int lanes) {
    return lanes > 1 && kernel.body().contains(Rejoining::hasDigits)
        ? new Rejoining().copy(kernel)
        : kernel;
  }

  private static boolean hasDigits(Instruction spread) {
    return spread.op() == Op.Control.SPREAD
        && spread
            .body()
            .contains(
                instruction ->
                    instruction.op() instanceof Binary
                        && digit(instruction.result(), spread.body().parameters().getFirst())
                            != null);
  }

  private static @Nullable Digit digit(Value value, Value number) {
    if (value.equals(number)) {
      return new Digit(1, 0);
    }
    if (!(value.op() instanceof Binary op) || !value.operand(1).isConstant()) {
      return null;
    }
    long c = value.operand(1).bits();
    long by =
        switch (op) {
          case UNSIGNED_DIV, UNSIGNED_REM -> c;
          case UNSIGNED_SHIFT_RIGHT -> 1L << (c & 31);
          case AND -> (c & (c + 1)) == 0 ? c + 1 : 0;
          default -> 0;
        };
    Digit above = by > 1 ? digit(value.operand(0), number) : null;
    if (above == null || above.modulus() != 0 || above.divisor() * by > Integer.MAX_VALUE) {
      return null;
    }
    return op == Binary.UNSIGNED_REM || op == Binary.AND
        ? new Digit(above.divisor(), by)
        : new Digit(above.divisor() * by, 0);
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    Op op = instruction.op();
    Value own = number;
    if (op == Op.Control.SPREAD) {
      number = instruction.body().parameters().getFirst();
    } else if (own != null && (op instanceof Op.Memory || op instanceof Op.Packed)) {
      Map<Digit, Long> factors = new HashMap<>();
      Value rest = strip(instruction.operand(1), own, 1, factors, 0);
      long stride = factors.size() > 1 ? stride(factors) : 0;
      if (stride > 0) {
        List<Value> operands = new ArrayList<>(get(instruction.operands()));
        operands.set(1, b.add(rest, b.mul(b.index(get(own)), stride)));
        return b.emit(op, operands);
      }
    }
    List<Value> results = super.rewrite(instruction);
    number = own;
    return results;
  }

  /** Builds a sum without the digits among its terms, and notes their factors. */
  private Value strip(Value sum, Value own, long factor, Map<Digit, Long> factors, int depth) {
    Digit digit = digit(sum, own);
    if (digit != null) {
      factors.merge(digit, factor, Long::sum);
      return Value.i32(0);
    } else if (depth == DEEPEST_SUM) {
      return get(sum);
    } else if (sum.isA(Binary.ADD)) {
      return b.add(
          strip(sum.operand(0), own, factor, factors, depth + 1),
          strip(sum.operand(1), own, factor, factors, depth + 1));
    } else if (sum.isA(Binary.SUB)) {
      return b.sub(strip(sum.operand(0), own, factor, factors, depth + 1), get(sum.operand(1)));
    } else if (sum.isA(Binary.MUL) && sum.operand(1).isConstant()) {
      Value by = sum.operand(1);
      return b.mul(strip(sum.operand(0), own, factor * by.bits(), factors, depth + 1), by);
    } else if (sum.isA(new Op.Convert(Op.Conversion.INDEX, Scalar.I64))) {
      Map<Digit, Long> inside = new HashMap<>();
      Value rest = strip(sum.operand(0), own, 1, inside, depth + 1);
      // Such digits add up to no more than the number, so a sum that wraps is negative, and unused.
      if (!inside.isEmpty()
          && inside.entrySet().stream()
              .allMatch(e -> e.getValue() > 0 && e.getValue() <= e.getKey().divisor())) {
        inside.forEach((each, times) -> factors.merge(each, times * factor, Long::sum));
        return b.cast(Scalar.I64, rest);
      }
    }
    return get(sum);
  }

  /**
   * What the number is multiplied by, if these are all its digits in proportion; otherwise zero.
   */
  private static long stride(Map<Digit, Long> factors) {
    List<Digit> digits = new ArrayList<>(factors.keySet());
    digits.sort(Comparator.comparingLong(Digit::divisor));
    long stride = factors.getOrDefault(digits.getFirst(), 0L);
    long divisor = 1;
    for (Digit digit : digits) {
      if (digit.divisor() != divisor || factors.getOrDefault(digit, 0L) != stride * divisor) {
        return 0;
      }
      divisor *= digit.modulus();
    }
    return divisor == 0 ? stride : 0;
  }
}
