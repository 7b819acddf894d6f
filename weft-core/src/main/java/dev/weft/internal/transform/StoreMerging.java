package dev.weft.internal.transform;

import dev.weft.internal.analysis.Access;
import dev.weft.internal.ir.Builder;
import dev.weft.internal.ir.DeadCode;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Program;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Rewriter;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins the stores to one place that end the arms of a branch, if that place decides the branch.
 * The result is one update, which {@link AtomicUpdates} can retry as a whole.
 *
 * <pre>if (h[k] &lt; 9) h[k]++ else h[k] = 0  =>  h[k] = h[k] &lt; 9 ? h[k] + 1 : 0</pre>
 */
final class StoreMerging extends Rewriter {
  /** The stores of each branch that is rewritten. */
  private final Map<Instruction, List<Access>> merged = new HashMap<>();

  private StoreMerging() {
    super(new Builder());
  }

  static Program run(Program program) {
    var pass = new StoreMerging();
    program.iteration().body().forEachNested(pass::plan);
    return pass.merged.isEmpty()
        ? program
        : program.with(DeadCode.remove(pass.copy(program.iteration())));
  }

  private void plan(Instruction branch) {
    List<Access> stores = branch.op() == Op.Control.IF ? lastStores(branch).toList() : List.of();
    if (stores.size() < 2) {
      return;
    }
    Access first = stores.getFirst();
    Set<Region> arms = new HashSet<>(branch.regions());
    branch.regions().forEach(arm -> arm.forEachNested(each -> arms.addAll(each.regions())));
    if (stores.stream()
            .allMatch(
                store ->
                    store.members().equals(first.members())
                        && store.address().equals(first.address()))
        && first.address().stream().noneMatch(value -> arms.contains(value.region()))
        && reads(branch.operand(0), first, new HashSet<>())) {
      merged.put(branch, stores);
    }
  }

  /** The plain stores after which nothing more happens in an instruction. */
  private static Stream<Access> lastStores(Instruction instruction) {
    if (instruction.op() == Op.Control.IF && instruction.results().isEmpty()) {
      return instruction.regions().stream()
          .filter(arm -> !arm.instructions().isEmpty())
          .flatMap(arm -> lastStores(arm.instructions().getLast()));
    }
    return Access.of(instruction) instanceof Access access && access.isStore() && !access.isAtomic()
        ? Stream.of(access)
        : Stream.empty();
  }

  private static boolean reads(Value value, Access place, Set<Value> seen) {
    Instruction definition = value.definition();
    if (definition == null || !seen.add(value)) {
      return false;
    }
    return Access.of(definition) instanceof Access read
        ? read.address().equals(place.address())
            && !Collections.disjoint(read.members(), place.members())
        : definition.op() instanceof Op.Pure
            && definition.operands().stream().anyMatch(operand -> reads(operand, place, seen));
  }

  @Override
  protected List<Value> rewrite(Instruction instruction) {
    List<Access> stores = merged.get(instruction);
    if (stores == null) {
      return super.rewrite(instruction);
    }
    Access store = stores.getFirst();
    List<Value> chosen = withoutStore(instruction, stores);
    List<Value> operands = get(store.address());
    operands.addAll(chosen.subList(1, chosen.size()));
    b.when(
        chosen.getFirst(),
        () -> {
          var _ = b.emit(store.instruction().op(), operands);
        });
    return List.of();
  }

  /** Builds an arm's last instruction, if it has one, and gives whether it stores, and what. */
  private List<Value> withoutStore(@Nullable Instruction last, List<Access> stores) {
    if (last != null && last.op() == Op.Control.IF && last.results().isEmpty()) {
      return b.choose(
          get(last.operand(0)),
          () -> arm(last.body(), stores),
          () -> arm(last.regions().get(1), stores));
    }
    Access own =
        stores.stream().filter(store -> store.instruction().equals(last)).findAny().orElse(null);
    if (own == null && last != null) {
      var _ = copy(last);
    }
    List<Value> results = new ArrayList<>(List.of(own == null ? Value.FALSE : Value.TRUE));
    results.addAll(
        own != null
            ? get(own.values())
            : stores.getFirst().values().stream().map(value -> value.like(0)).toList());
    return results;
  }

  private List<Value> arm(Region arm, List<Access> stores) {
    List<Instruction> all = arm.instructions();
    for (Instruction each : all.subList(0, Math.max(all.size() - 1, 0))) {
      var _ = copy(each);
    }
    return withoutStore(all.isEmpty() ? null : all.getLast(), stores);
  }
}
