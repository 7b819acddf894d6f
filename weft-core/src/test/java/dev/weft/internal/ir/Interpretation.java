package dev.weft.internal.ir;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs scalar, lowered IR on a memory of ints, one iteration after another. It is the oracle of
 * passes.
 */
public final class Interpretation {
  /** A check has failed, at a site and with some details. */
  public static final class Fault extends RuntimeException {
    Fault(List<Long> message) {
      super(message.toString());
    }
  }

  private final long[] arguments;
  private final int[] memory;
  private final Map<Value, Value> values = new HashMap<>();
  private final Map<Op.Accumulator, Value> totals = new HashMap<>();

  /** How often each class of operation has run. */
  public final Map<Class<?>, Integer> counts = new HashMap<>();

  public Interpretation(long[] arguments, int[] memory) {
    this.arguments = arguments;
    this.memory = memory;
  }

  public List<Value> run(Region region, List<Value> parameters) {
    bind(region.parameters(), parameters);
    for (Instruction instruction : region.instructions()) {
      counts.merge(instruction.op().getClass(), 1, Integer::sum);
      bind(instruction.results(), execute(instruction, get(instruction.operands())));
    }
    return get(region.yields());
  }

  private void bind(List<Value> names, List<Value> constants) {
    for (int v = 0; v < names.size(); v++) {
      values.put(names.get(v), constants.get(v));
    }
  }

  private List<Value> get(List<Value> names) {
    return names.stream()
        .map(name -> name.region() == null ? name.like(name.bits()) : values.get(name))
        .toList();
  }

  private List<Value> execute(Instruction instruction, List<Value> in) {
    switch (instruction.op()) {
      case Op.Argument argument -> {
        return List.of(instruction.result().like(arguments[argument.number()]));
      }
      case Op.Pure pure -> {
        return List.of(Folding.evaluate(pure, in, instruction.result().type()));
      }
      case Op.Control control -> {
        return control(control, instruction, in);
      }
      case Op.Load load -> {
        return IntStream.range(0, load.count())
            .mapToObj(v -> Value.i32(memory[word(load, in) + v]))
            .toList();
      }
      case Op.Store store -> {
        for (int v = 2; v < in.size(); v++) {
          memory[word(store, in) + v - 2] = (int) in.get(v).bits();
        }
      }
      case Op.Check check when in.getFirst().is(0) ->
          throw new Fault(
              Stream.concat(Stream.of((long) check.site()), in.stream().map(Value::bits)).toList());
      case Op.LeastOfLanes _ -> {
        return in;
      }
      case Op.CountOfLanes _ -> {
        return List.of(Value.i32((int) in.getFirst().bits() & 1));
      }
      case Op.Accumulate(var into) -> fold(into, in.getFirst());
      case Op.Scan(var into) -> {
        Value before = totals.getOrDefault(into, into.identity());
        fold(into, in.getFirst());
        return List.of(before);
      }
      case Op.Total(var of) -> {
        return List.of(Objects.requireNonNullElse(totals.remove(of), of.identity()));
      }
      case Op.Check _, Op.Signal _, Op.Prefetch _ -> {}
      default -> throw new AssertionError(instruction.op());
    }
    return List.of();
  }

  private void fold(Op.Accumulator into, Value term) {
    totals.put(
        into,
        Folding.evaluate(
            into.how(), List.of(totals.getOrDefault(into, into.identity()), term), term.type()));
  }

  private static int word(Op.Memory access, List<Value> in) {
    return Math.toIntExact((in.get(0).bits() + in.get(1).bits() + access.displacement()) / 4);
  }

  private List<Value> control(Op.Control control, Instruction instruction, List<Value> in) {
    Region body = instruction.body();
    if (control == Op.Control.IF) {
      return run(instruction.regions().get(in.getFirst().is(1) ? 0 : 1), List.of());
    }
    if (control == Op.Control.LOOP) {
      List<Value> yields = run(body, in);
      while (yields.getFirst().is(1)) {
        yields = run(body, yields.subList(1, yields.size()));
      }
      return yields.subList(1 + in.size(), yields.size());
    }
    for (int row = 0; row < (in.size() > 2 ? in.get(2).bits() : 1); row++) {
      for (int number = (int) in.get(0).bits(); number < in.get(1).bits(); number++) {
        var _ = run(body, List.of(Value.i32(number), Value.i32(0), Value.i32(row)));
      }
    }
    return List.of();
  }
}
