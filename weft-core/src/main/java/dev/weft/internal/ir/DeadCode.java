package dev.weft.internal.ir;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Removes, in place, what no effect depends on: instructions, results of branches and loops, and
 * values that a loop carries only for themselves. Loops stay, since they may not end.
 */
public final class DeadCode {
  private final Set<Value> live = new HashSet<>();
  private final Set<Instruction> needed = new HashSet<>();
  private final Map<Region, Instruction> owners = new HashMap<>();
  private final Deque<Value> pending = new ArrayDeque<>();

  private final boolean keepsLoops;

  private DeadCode(boolean keepsLoops) {
    this.keepsLoops = keepsLoops;
  }

  public static Function remove(Function function) {
    return remove(function, true);
  }

  /** As {@link #remove}, for code whose loops are known to end. */
  public static Function removeWithLoops(Function function) {
    return remove(function, false);
  }

  private static Function remove(Function function, boolean keepsLoops) {
    var pass = new DeadCode(keepsLoops);
    pass.seed(function.body());
    function.body().yields.forEach(pass::use);
    while (!pass.pending.isEmpty()) {
      pass.trace(pass.pending.pop());
    }
    pass.sweep(function.body());
    return function;
  }

  private void seed(Region region) {
    for (Instruction instruction : region.instructions) {
      for (Region nested : instruction.regions()) {
        owners.put(nested, instruction);
        seed(nested);
      }
      Op op = instruction.op();
      boolean onlyLoops = op == Op.Control.LOOP || op == Op.Signal.POLL;
      if (!op.isRemovable() && op != Op.Control.IF && (keepsLoops || !onlyLoops)) {
        need(instruction);
      }
    }
  }

  private void need(Instruction instruction) {
    if (!needed.add(instruction)) {
      return;
    }
    if (instruction.op() == Op.Control.LOOP) {
      use(Loop.condition(instruction));
    } else {
      instruction.operands.forEach(this::use);
    }
    Instruction owner = owners.get(instruction.region);
    if (owner != null) {
      need(owner);
    }
  }

  private void use(Value value) {
    if (value.region() != null && live.add(value)) {
      pending.push(value);
    }
  }

  private void trace(Value value) {
    Instruction definition = value.definition();
    if (definition == null) {
      Instruction owner = owners.get(value.region());
      if (owner != null && owner.op() == Op.Control.LOOP) {
        int position = owner.body().parameters.indexOf(value);
        use(owner.operand(position));
        use(Loop.nextValues(owner).get(position));
      }
      return;
    }
    need(definition);
    for (Region region : definition.regions()) {
      int results = definition.results.size();
      use(region.yields.get(region.yields.size() - results + definition.results.indexOf(value)));
    }
  }

  private void sweep(Region region) {
    region.instructions.removeIf(
        instruction -> !needed.contains(instruction) && instruction.op() != Op.Signal.POLL);
    for (Instruction instruction : region.instructions) {
      if (instruction.regions().isEmpty()) {
        continue;
      }
      List<Value> results = instruction.results;
      for (int r = results.size() - 1; r >= 0; r--) {
        if (!live.contains(results.get(r))) {
          for (Region nested : instruction.regions()) {
            nested.yields.remove(nested.yields.size() - results.size() + r);
          }
          results.remove(r);
        }
      }
      Region body = instruction.body();
      for (int p = body.parameters.size() - 1; p >= 0 && instruction.op() == Op.Control.LOOP; p--) {
        if (!live.contains(body.parameters.get(p))) {
          body.parameters.remove(p);
          body.yields.remove(1 + p);
          instruction.operands.remove(p);
        }
      }
      instruction.regions().forEach(this::sweep);
    }
  }
}
