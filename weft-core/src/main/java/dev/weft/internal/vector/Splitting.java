package dev.weft.internal.vector;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Splits each spread of a lowered kernel into whole vectors of its {@link Interior}, which need no
 * masks and few checks, and single vectors of the body as it was, for the rest. A spread that would
 * do nothing, as on a boundary's row, is skipped:
 *
 * <pre>
 * spread n in [0, 1024) { if (n > 0) y[n] = x[checked n - 1] }
 *   =>  [0, 16) as it was;  whole [16, 1024) { y[n] = x[n - 1] }
 * </pre>
 */
public final class Splitting extends Rewriter {
  /** A larger body is built once, since its masks and checks cost less than compiling it again. */
  private static final int LARGEST_SPLIT = 3000;

  private final int lanes;
  private @Nullable Interior interior;
  private Value number = Value.i32(0);

  private Splitting(int lanes) {
    super(new Builder());
    this.lanes = lanes;
  }

  public static Function run(Function kernel, int lanes) {
    return lanes > 1 && kernel.body().contains(Splitting::splits)
        ? new Splitting(lanes).copy(kernel)
        : kernel;
  }

  private static boolean splits(Instruction instruction) {
    return instruction.op() == Op.Control.SPREAD && instruction.body().size() <= LARGEST_SPLIT;
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    if (splits(instruction)) {
      Value from = get(instruction.operand(0));
      Value to = get(instruction.operand(1));
      b.when(
          b.and(b.less(from, to), guard(instruction.body(), new HashSet<>())),
          () -> split(instruction.body(), from, to));
      return List.of();
    }
    Value simpler =
        interior != null && instruction.op() instanceof Op.Pure
            ? interior.simplified(instruction.result(), number)
            : null;
    return simpler != null ? List.of(simpler) : super.rewrite(instruction);
  }

  /** A condition from outside a body, without which it does nothing. */
  private Value guard(Region body, Set<Region> inside) {
    inside.add(body);
    List<Instruction> effects = body.instructions().stream().filter(Splitting::hasEffect).toList();
    if (effects.size() != 1 || effects.getFirst().op() != Op.Control.IF) {
      return Value.TRUE;
    }
    Instruction branch = effects.getFirst();
    boolean first = branch.body().contains(Splitting::hasEffect);
    if (first && branch.regions().get(1).contains(Splitting::hasEffect)) {
      return Value.TRUE;
    }
    return b.and(
        outerPart(branch.operand(0), first, inside),
        guard(branch.regions().get(first ? 0 : 1), inside));
  }

  private static boolean hasEffect(Instruction instruction) {
    return !instruction.op().isRemovable();
  }

  private Value outerPart(Value condition, boolean holds, Set<Region> inside) {
    if (!inside.contains(condition.region())) {
      return holds ? get(condition) : b.not(get(condition));
    } else if (condition.isA(holds ? Op.Binary.AND : Op.Binary.OR)) {
      return b.and(
          outerPart(condition.operand(0), holds, inside),
          outerPart(condition.operand(1), holds, inside));
    }
    return condition.isA(Op.Unary.NOT)
        ? outerPart(condition.operand(0), !holds, inside)
        : Value.TRUE;
  }

  private void split(Region body, Value from, Value to) {
    Loop loop = b.loop();
    Value start = loop.carry(from);
    var stretch = new Interior(b, this, body, start);
    Value whole = b.and(stretch.length(to), Value.i32(-lanes));
    Value taken =
        b.select(
            b.nonZero(whole), whole, b.binary(Op.Binary.MIN, b.sub(to, start), Value.i32(lanes)));
    Value end = b.add(start, taken);
    var _ =
        b.choose(
            b.nonZero(whole),
            () -> {
              b.assume(stretch.assumed());
              return spread(Op.Control.WHOLE_SPREAD, body, start, end, stretch);
            },
            () -> spread(Op.Control.SPREAD, body, start, end, null));
    loop.next(start, end);
    loop.end(b.less(end, to));
  }

  private List<Value> spread(
      Op.Control kind, Region body, Value from, Value to, @Nullable Interior within) {
    b.spread(
        kind,
        from,
        to,
        (own, lane) -> {
          interior = within;
          number = own;
          bind(body.parameters(), List.of(own, lane));
          var _ = inline(body);
          interior = null;
        });
    return List.of();
  }
}
