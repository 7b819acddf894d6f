package dev.weft.internal.transform;

import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Function;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Phase;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Removes a phase that only fills shared arrays, as the one that zeroes a new array does, where the
 * next to touch them is a phase that overwrites them. That saves a barrier too.
 *
 * <pre>phase t in 64 { a[t] = 0 }; phase t in 64 { a[t] = x[t] }  =>  phase t in 64 { a[t] = x[t] }
 * </pre>
 */
public final class DeadFills extends Rewriter {
  private final Set<Instruction> dead = new HashSet<>();

  private DeadFills() {
    super(new Builder());
  }

  public static Function run(Function iteration) {
    var pass = new DeadFills();
    Phase.in(iteration.body()).stream()
        .filter(DeadFills::isDead)
        .map(Phase::loop)
        .forEach(pass.dead::add);
    return pass.dead.isEmpty() ? iteration : pass.copy(iteration);
  }

  private static boolean isDead(Phase fill) {
    List<Instruction> siblings = fill.loop().region().instructions();
    List<Instruction> later = siblings.subList(siblings.indexOf(fill.loop()) + 1, siblings.size());
    return fill.work().stream()
        .allMatch(
            each ->
                each.op() instanceof FieldOp.LocalStore(var array) && isOverwritten(array, later));
  }

  private static boolean isOverwritten(FieldOp.Local array, List<Instruction> later) {
    Predicate<Instruction> touches = each -> array.equals(FieldOp.Local.of(each.op()));
    Phase next =
        later.stream()
            .filter(
                each ->
                    touches.test(each)
                        || each.regions().stream().anyMatch(r -> r.contains(touches)))
            .findFirst()
            .map(Phase::of)
            .orElse(null);
    return next != null
        && next.count().isConstant()
        && next.count().bits() >= array.length()
        && !next.loop()
            .body()
            .contains(touches.and(each -> !(each.op() instanceof FieldOp.LocalStore)))
        && next.work().stream()
            .anyMatch(touches.and(store -> store.operand(0).equals(next.index())));
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    return dead.contains(instruction) ? List.of() : super.rewrite(instruction);
  }
}
