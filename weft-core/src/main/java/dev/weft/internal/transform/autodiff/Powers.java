package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Gives a power that undoes a root the derivative of the root's operand. At zero, the chain rule
 * would multiply a zero by an infinity, and lose the slope that the two have together.
 *
 * <pre>r = sqrt(u); e = m * r * r  =>  e = along(m * r * r, u * m)</pre>
 */
public final class Powers extends Rewriter {
  /** How many operations deep a product is taken apart. */
  private static final int DEPTH = 6;

  /** The largest whole power that is taken for a product. */
  private static final int LARGEST = 4;

  private Powers() {
    super(new Builder());
  }

  static Program run(Program program) {
    return program.with(new Powers().copy(program.iteration()));
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    List<Value> results = super.rewrite(instruction);
    boolean raises = instruction.op() == Op.Binary.MUL || Hint.of(instruction.op()) == Hint.POWER;
    if (!raises || !instruction.result().scalar().isFloat()) {
      return results;
    }
    Value product = instruction.result();
    Map<Value, Double> factors = factors(product);
    for (Value root : factors.keySet()) {
      boolean square = root.op() == Op.Unary.SQRT;
      double power = square ? 0.5 : exponent(root);
      if (power > 0 && power < 1 && Math.abs(power * factors.getOrDefault(root, 0.0) - 1) < 1e-6) {
        factors.remove(root);
        Value base = b.cast(product.scalar(), get(root.operand(square ? 0 : 1)));
        return List.of(Hint.ALONG.on(b, results.getFirst(), times(b, base, factors, this::get)));
      }
    }
    return results;
  }

  /** That of a marked power, and otherwise one. */
  private static double exponent(Value value) {
    Op op = value.op();
    return op != null && Hint.of(op) == Hint.POWER ? value.operand(2).asDouble() : 1;
  }

  /** A float as a product of powers. They are whole powers, unless there is only one. */
  public static Map<Value, Double> factors(Value product) {
    Map<Value, Double> factors = new LinkedHashMap<>();
    double exponent = exponent(product);
    if (exponent > 1 && !isSmallAndWhole(exponent)) {
      factors.put(uncast(product.operand(1)), exponent);
    } else {
      collect(product, 1, DEPTH, factors);
    }
    return factors;
  }

  private static void collect(Value factor, double power, int depth, Map<Value, Double> factors) {
    Value value = uncast(factor);
    Op op = depth > 0 && power <= LARGEST ? value.op() : null;
    if (op == Op.Binary.MUL) {
      collect(value.operand(0), power, depth - 1, factors);
      collect(value.operand(1), power, depth - 1, factors);
    } else if (op == Op.Binary.DIV) {
      collect(value.operand(0), power, depth - 1, factors);
      factors.merge(value.operand(1), -power, Double::sum);
    } else if (op == Op.Unary.NEGATE) {
      collect(value.operand(0), power, depth - 1, factors);
      factors.merge(Value.floating(value.type(), -1), power, Double::sum);
    } else if (op != null && isSmallAndWhole(exponent(value))) {
      collect(value.operand(1), power * exponent(value), depth - 1, factors);
    } else {
      factors.merge(value, power, Double::sum);
    }
  }

  private static boolean isSmallAndWhole(double exponent) {
    return exponent > 1 && exponent <= LARGEST && exponent == Math.rint(exponent);
  }

  private static Value uncast(Value value) {
    return value.op() instanceof Op.Convert && value.operand(0).scalar().isFloat()
        ? uncast(value.operand(0))
        : value;
  }

  /** A value times whole powers of others, each of which goes through a function first. */
  public static Value times(
      Builder b, Value start, Map<Value, Double> factors, UnaryOperator<Value> copy) {
    Value product = start;
    for (Map.Entry<Value, Double> factor : factors.entrySet()) {
      Value base = b.cast(start.scalar(), copy.apply(factor.getKey()));
      for (int n = 0; n < Math.abs(factor.getValue()); n++) {
        product = b.binary(factor.getValue() > 0 ? Op.Binary.MUL : Op.Binary.DIV, product, base);
      }
    }
    return product;
  }
}
