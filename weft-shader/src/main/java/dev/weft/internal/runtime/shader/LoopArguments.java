package dev.weft.internal.runtime.shader;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import dev.weft.internal.lower.simt.Given;
import dev.weft.internal.lower.simt.GridKernel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the arguments that can change how often a kernel's loops go round, and so its time by any
 * factor: a backward slice from the loops' conditions, and from the branches round them.
 */
final class LoopArguments {
  /** What each value or local array is computed from. */
  private final Map<Object, List<Object>> sources = new HashMap<>();

  private final Deque<Object> pending = new ArrayDeque<>();

  private LoopArguments() {}

  /** Their places among the kernel's arguments. */
  static int[] of(GridKernel kernel) {
    var slice = new LoopArguments();
    slice.scan(kernel.function().body(), List.of());
    Set<Object> reached = new HashSet<>();
    while (!slice.pending.isEmpty()) {
      Object next = slice.pending.pop();
      if (reached.add(next)) {
        slice.pending.addAll(slice.sources.getOrDefault(next, List.of()));
      }
    }
    // Every launch has a new serial, and the count of iterations goes with that of the groups.
    return reached.stream()
        .flatMap(
            each ->
                each instanceof Value value && value.op() instanceof Op.Argument argument
                    ? Stream.of(argument.number())
                    : Stream.empty())
        .filter(number -> number != Given.SERIAL.number() && number != Given.COUNT.number())
        .mapToInt(kernel.arguments()::indexOf)
        .distinct()
        .sorted()
        .toArray();
  }

  private void link(Object target, List<?> from) {
    sources.computeIfAbsent(target, _ -> new ArrayList<>()).addAll(from);
  }

  private void scan(Region region, List<Value> conditions) {
    for (Instruction instruction : region.instructions()) {
      List<Value> inner = conditions;
      instruction.results().forEach(result -> link(result, instruction.operands()));
      switch (instruction.op()) {
        case FieldOp.LocalLoad(var array) -> link(instruction.result(), List.of(array));
        case FieldOp.LocalStore(var array) -> {
          link(array, instruction.operands());
          link(array, conditions);
        }
        case Op.Control.IF ->
            inner = Stream.concat(conditions.stream(), Stream.of(instruction.operand(0))).toList();
        case Op.Control.LOOP -> {
          pending.add(Loop.condition(instruction));
          pending.addAll(conditions);
          List<Value> carried = instruction.body().parameters();
          for (int c = 0; c < carried.size(); c++) {
            link(
                carried.get(c),
                List.of(instruction.operand(c), Loop.nextValues(instruction).get(c)));
          }
        }
        default -> {}
      }
      for (Region nested : instruction.regions()) {
        instruction.results().forEach(result -> link(result, nested.yields()));
        scan(nested, inner);
      }
    }
  }
}
