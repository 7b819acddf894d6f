package dev.weft.internal.ir;

import java.util.ArrayDeque;
import java.util.ArrayList;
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

  /** What flows into each parameter of a subroutine, and into each result of a call of one. */
  private final Map<Value, List<Value>> passed = new HashMap<>();

  private final Set<Instruction> calls = new HashSet<>();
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
    new DeadCode(keepsLoops).run(List.of(function.body()));
    return function;
  }

  /**
   * As {@link #remove}, across the calls among some subroutines. Those keep their dead operands and
   * results, so this returns the values that are alive. All the first one's results are.
   */
  static Set<Value> removeAmong(List<Subroutine> subroutines) {
    var pass = new DeadCode(true);
    for (Subroutine caller : subroutines) {
      caller.body.forEachNested(
          instruction -> {
            Subroutine.Call call = caller.callAt(instruction);
            if (call != null) {
              pass.calls.add(instruction);
              pass.link(instruction.operands, call.callee().body.parameters);
              pass.link(call.callee().body.yields, instruction.results);
            }
          });
    }
    pass.run(subroutines.stream().map(each -> each.body).toList());
    return pass.live;
  }

  private void link(List<Value> from, List<Value> to) {
    for (int v = 0; v < to.size(); v++) {
      passed.computeIfAbsent(to.get(v), _ -> new ArrayList<>()).add(from.get(v));
    }
  }

  private void run(List<Region> bodies) {
    bodies.forEach(this::seed);
    bodies.getFirst().yields.forEach(this::use);
    while (!pending.isEmpty()) {
      trace(pending.pop());
    }
    bodies.forEach(this::sweep);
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
    } else if (!calls.contains(instruction)) {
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
    passed.getOrDefault(value, List.of()).forEach(this::use);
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
