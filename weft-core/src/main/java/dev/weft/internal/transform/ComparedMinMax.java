package dev.weft.internal.transform;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes minima and maxima of floats cheap where they are only compared, as in a ray's test against
 * a box. Java's take several instructions each, to keep NaN and the sign of zero. A comparison
 * cannot see that sign, and NaN can be looked for on the side.
 *
 * <pre>max(a, b) &lt; c  =&gt;  (b &lt; a ? a : b) &lt; c &amp;&amp; a == a &amp;&amp; b == b</pre>
 */
public final class ComparedMinMax extends Rewriter {
  /** The values whose every bit may matter. */
  private final Set<Value> exact = new HashSet<>();

  /** For each value whose copy is loose, the condition that it should not have been NaN. */
  private final Map<Value, Value> ordered = new HashMap<>();

  private ComparedMinMax() {
    super(new Builder());
  }

  public static Function run(Function function) {
    var pass = new ComparedMinMax();
    pass.findExact(function.body());
    return function.body().contains(each -> isExtreme(each) && pass.mayBeLoose(each))
        ? pass.copy(function)
        : function;
  }

  private void findExact(Region region) {
    exact.addAll(region.yields());
    for (Instruction instruction : region.instructions().reversed()) {
      instruction.regions().forEach(this::findExact);
      if (!(instruction.op() instanceof Op.Compare) && !mayBeLoose(instruction)) {
        exact.addAll(instruction.operands());
      }
    }
  }

  private static boolean isExtreme(Instruction instruction) {
    return instruction.op() == Op.Binary.MIN || instruction.op() == Op.Binary.MAX;
  }

  private boolean mayBeLoose(Instruction instruction) {
    return (isExtreme(instruction) || instruction.op() == Op.Ternary.SELECT)
        && instruction.result().scalar().isFloat()
        && !exact.contains(instruction.result());
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    List<Value> in = instruction.operands();
    if (isExtreme(instruction) && mayBeLoose(instruction)) {
      return loose(instruction, instruction.op() == Op.Binary.MIN, in.get(0), in.get(1));
    } else if (isClamp(instruction) && ordered.containsKey(in.get(2))) {
      return loose(instruction, in.get(0).operand(0).equals(in.get(1)), in.get(2), in.get(1));
    }
    List<Value> plain = super.rewrite(instruction);
    if (in.stream().noneMatch(ordered::containsKey)) {
      return plain;
    } else if (instruction.op() == Op.Ternary.SELECT) {
      ordered.put(
          instruction.result(),
          b.select(get(in.get(0)), isOrdered(in.get(1)), isOrdered(in.get(2))));
      return plain;
    }
    Value both =
        b.and(
            ordered.getOrDefault(in.get(0), Value.TRUE),
            ordered.getOrDefault(in.get(1), Value.TRUE));
    return List.of(
        instruction.op() == Op.Compare.NOT_EQUAL
            ? b.or(plain.getFirst(), b.not(both))
            : b.and(plain.getFirst(), both));
  }

  /** Whether it is an extreme with a constant, which the builder makes a selection. */
  private static boolean isClamp(Instruction instruction) {
    List<Value> in = instruction.operands();
    return instruction.op() == Op.Ternary.SELECT
        && (in.get(0).isA(Op.Compare.LESS) || in.get(0).isA(Op.Compare.LESS_EQUAL))
        && in.get(1).isConstant()
        && in.get(1).scalar().isFloat()
        && !Double.isNaN(in.get(1).asDouble())
        && List.of(in.get(0).operand(0), in.get(0).operand(1)).containsAll(in.subList(1, 3));
  }

  private List<Value> loose(Instruction extreme, boolean least, Value first, Value second) {
    Value x = get(first);
    Value y = get(second);
    ordered.put(extreme.result(), b.and(isOrdered(first), isOrdered(second)));
    return List.of(b.select(least ? b.less(x, y) : b.less(y, x), x, y));
  }

  private Value isOrdered(Value old) {
    Value known = ordered.get(old);
    return known != null ? known : b.equal(get(old), get(old));
  }
}
