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
      Value x = get(in.get(0));
      Value y = get(in.get(1));
      ordered.put(instruction.result(), b.and(isOrdered(in.get(0)), isOrdered(in.get(1))));
      return List.of(
          b.select(instruction.op() == Op.Binary.MIN ? b.less(x, y) : b.less(y, x), x, y));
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

  private Value isOrdered(Value old) {
    Value known = ordered.get(old);
    return known != null ? known : b.equal(get(old), get(old));
  }
}
