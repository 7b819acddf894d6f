package dev.weft.internal.ir;

import dev.weft.internal.ir.Op.Binary;
import dev.weft.internal.ir.Op.Compare;
import dev.weft.internal.ir.Op.Conversion;
import dev.weft.internal.storage.layout.Scalar;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Builds one function, in order. An instruction that holds regions joins its own region when they
 * are finished, so until then, whatever is added to an outer region comes before it.
 */
public final class Builder {
  /**
   * What is moved out of a loop stays alive throughout it. Past this many values, most would be
   * spilled, and allocating their registers takes time that grows with the square of the loop's
   * size.
   */
  private static final int MOST_HOISTED = 300;

  private final List<Region> open = new ArrayList<>();
  private final Map<Key, Instruction> numbered = new HashMap<>();

  /** The conditions that are known to hold, each in a region and from here on. */
  private final Map<Value, Region> facts = new HashMap<>();

  /** These come first in the function, so that even a branch that is finished can yield one. */
  private final List<Instruction> arguments = new ArrayList<>();

  private final Map<Integer, Integer> fixed;
  private final Simplifier simplifier = new Simplifier(this);

  private int location = Instruction.NOWHERE;
  @Nullable IntSupplier locations;
  private boolean speculating;

  private static final class Key {
    final Op op;
    final List<Value> operands;

    Key(Op op, List<Value> operands) {
      this.op = op;
      this.operands = operands;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Key that && op.equals(that.op) && operands.equals(that.operands);
    }

    @Override
    public int hashCode() {
      return 31 * op.hashCode() + operands.hashCode();
    }
  }

  public Builder() {
    this(Map.of());
  }

  /** Builds for launches in which the arguments with some numbers are known. */
  public Builder(Map<Integer, Integer> fixed) {
    this.fixed = fixed;
    enter(new Region());
  }

  /**
   * Gives what is built from now on an {@link Instruction#location}, and returns the one before.
   */
  public int locate(int next) {
    int before = location;
    location = next;
    return before;
  }

  /** Has each instruction that accesses memory or computes a float ask for its location. */
  public void locateBy(IntSupplier source) {
    locations = source;
  }

  /**
   * Builds code without branches whose stable loads, prefetches and idempotent calls change
   * nothing, and are safe wherever their operands are known. They leave loops as pure work does.
   */
  public <T> T speculatively(Supplier<T> code) {
    speculating = true;
    try {
      return code.get();
    } finally {
      speculating = false;
    }
  }

  /** Adds a parameter to the function. */
  public Value parameter(Type type) {
    return open.getFirst().addParameter(type);
  }

  public Function finish(String name, List<Value> results) {
    Region body = leave();
    body.instructions.addAll(0, arguments);
    body.yields.addAll(results);
    return new Function(name, body);
  }

  Region current() {
    return open.getLast();
  }

  void enter(Region region) {
    region.depth = open.size();
    open.add(region);
  }

  Region leave() {
    Region region = open.removeLast();
    region.depth = -1;
    return region;
  }

  void append(Instruction instruction) {
    (instruction.op() instanceof Op.Argument ? arguments : instruction.region.instructions)
        .add(instruction);
    instruction.region.untouched &=
        instruction.op().isRemovable() || instruction.op() == Op.Signal.POLL;
  }

  /** Whether a value can be used here. */
  public static boolean isVisible(Value value) {
    Region region = value.region();
    return region == null || region.depth >= 0;
  }

  /** How many open regions lie round the current one. */
  public int depth() {
    return open.size() - 1;
  }

  /** How many open regions lie round a visible value's own. */
  public static int depth(Value value) {
    Region region = value.region();
    return region == null ? 0 : region.depth;
  }

  /** A point that building can go back to. */
  public final class Mark {
    private final Region region = current();
    private final int length = region.instructions.size();

    /** How many instructions have been built in this region, and below, since the mark. */
    public int sizeSince() {
      int size = 0;
      for (Instruction instruction :
          region.instructions.subList(length, region.instructions.size())) {
        // An access stands for the arithmetic of its address as well.
        size += instruction.op() instanceof FieldOp ? 8 : 1;
        for (Region nested : instruction.regions()) {
          size += nested.size();
        }
      }
      return size;
    }

    /**
     * Whether any instruction that has been built in this region, or below, since the mark passes a
     * test.
     */
    public boolean anySince(Predicate<Instruction> test) {
      return region.instructions.subList(length, region.instructions.size()).stream()
          .anyMatch(
              each ->
                  test.test(each)
                      || each.regions().stream().anyMatch(nested -> nested.contains(test)));
    }

    /** Discards all that was built in this region and below since the mark, and what was learnt. */
    public void rollBack() {
      while (current() != region) {
        leave();
      }
      Region nowhere = new Region();
      List<Instruction> later = region.instructions.subList(length, region.instructions.size());
      for (Instruction instruction : later) {
        instruction.region = nowhere;
        if (instruction.op() instanceof Op.Check) {
          forget(instruction.operand(0));
        }
      }
      later.clear();
    }

    private void forget(Value condition) {
      facts.remove(condition, region);
      if (condition.isA(Binary.AND)) {
        forget(condition.operand(0));
        forget(condition.operand(1));
      }
    }
  }

  public Mark mark() {
    return new Mark();
  }

  /** Records that a condition holds for the rest of this region. */
  public void assume(Value condition) {
    assume(condition, current());
  }

  private void assume(Value condition, Region region) {
    if (!condition.isConstant() && !holds(condition)) {
      facts.put(condition, region);
    }
    if (condition.isA(Binary.AND)) {
      assume(condition.operand(0), region);
      assume(condition.operand(1), region);
    }
  }

  private boolean holds(Value condition) {
    Region region = facts.get(condition);
    return region != null && region.depth >= 0;
  }

  /** What is left of a condition once the parts that are known to hold here are taken out. */
  public Value unproven(Value condition) {
    if (holds(condition)) {
      return condition.like(1);
    }
    return condition.isA(Binary.AND)
        ? and(unproven(condition.operand(0)), unproven(condition.operand(1)))
        : condition;
  }

  /** Builds any operation that holds no regions, and returns its results. */
  public List<Value> emit(Op op, List<Value> operands) {
    if (op instanceof Op.Argument(int number, Scalar scalar) && fixed.containsKey(number)) {
      return List.of(Value.constant(Type.of(scalar), fixed.get(number)));
    } else if (op instanceof Op.Check) {
      Value ok = unproven(operands.getFirst());
      if (ok.is(1)) {
        return List.of();
      }
      operands = new ArrayList<>(operands);
      operands.set(0, ok);
    }
    List<Type> types = Typing.results(op, operands);
    if (op instanceof Op.Pure pure) {
      Value simpler = Folding.evaluate(pure, operands, types.getFirst());
      simpler = simpler != null ? simpler : simplifier.simplify(pure, operands, types.getFirst());
      if (simpler != null) {
        return List.of(simpler);
      }
    }
    operands = List.copyOf(operands);
    boolean free =
        op instanceof Op.Pure
            || (speculating
                && (isRepeatable(op)
                    || op instanceof Op.Prefetch
                    || (op instanceof Op.Call call && call.idempotent())));
    Key key = free || isRepeatable(op) ? new Key(op, operands) : null;
    Instruction known = key == null ? null : numbered.get(key);
    if (known != null && known.region.depth >= 0) {
      return known.results;
    }
    var instruction =
        new Instruction(
            op, operands, List.of(), free ? home(op, operands) : earliest(op, operands));
    boolean asks = !(op instanceof Op.Pure) || types.getFirst().scalar().isFloat();
    instruction.location = locations != null && asks ? locations.getAsInt() : location;
    if (op instanceof Op.Check) {
      assume(operands.getFirst(), instruction.region);
    }
    for (Type type : types) {
      instruction.addResult(type);
    }
    append(instruction);
    if (key != null) {
      numbered.put(key, instruction);
    }
    return instruction.results;
  }

  private static boolean isRepeatable(Op op) {
    return op instanceof Op.Pure
        || (op instanceof Op.Load load && load.order() == Op.Order.STABLE)
        || (op instanceof Op.VectorLoad vector && vector.order() == Op.Order.STABLE);
  }

  /** Where pure work goes: before the outermost loop that its operands do not change in. */
  private Region home(Op op, List<Value> operands) {
    if (op instanceof Op.Argument) {
      return open.getFirst();
    }
    int needed = 0;
    for (Value operand : operands) {
      Region region = operand.region();
      if (region != null && region.depth < 0) {
        throw new IllegalStateException("An operand of " + op + " is not visible");
      }
      needed = Math.max(needed, region == null ? 0 : region.depth);
    }
    for (int depth = needed + 1; depth < open.size(); depth++) {
      if (open.get(depth).repeats && open.get(depth).hoisted++ < MOST_HOISTED) {
        return open.get(depth - 1);
      }
    }
    return current();
  }

  /**
   * Where other work goes: here, or before the loop that it would be the first thing in, if it
   * would do the same on every iteration. A loop's first iteration always runs, so nothing happens
   * that would not have.
   */
  private Region earliest(Op op, List<Value> operands) {
    Region here = current();
    boolean movable =
        here.untouched
            && (op instanceof Op.Check || isRepeatable(op))
            && operands.stream().noneMatch(operand -> operand.region() == here);
    return movable ? open.get(here.depth - 1) : here;
  }

  /** Builds an operation that has one result. */
  public Value value(Op op, Value... operands) {
    return emit(op, List.of(operands)).getFirst();
  }

  /** Builds an operation for its effect. */
  public void effect(Op op, Value... operands) {
    var _ = emit(op, List.of(operands));
  }

  public Value argument(int number, Scalar scalar) {
    return value(new Op.Argument(number, scalar));
  }

  public Value unary(Op.Unary op, Value a) {
    return value(op, a);
  }

  public Value binary(Binary op, Value a, Value b) {
    return value(op, a, b);
  }

  public Value compare(Compare op, Value a, Value b) {
    return value(op, a, b);
  }

  public Value select(Value condition, Value a, Value b) {
    return value(Op.Ternary.SELECT, condition, a, b);
  }

  public Value convert(Conversion how, Scalar to, Value a) {
    return value(new Op.Convert(how, to), a);
  }

  /** A Java cast. */
  public Value cast(Scalar to, Value a) {
    return convert(Conversion.SIGNED, to, a);
  }

  /** A value's bits, as an integer of the same width. */
  public Value bits(Value a) {
    return convert(Conversion.BITS, a.scalar().asInteger(), a);
  }

  /** Widens to 64 bits an integer that is not negative wherever the result matters. */
  public Value index(Value a) {
    return convert(Conversion.INDEX, Scalar.I64, a);
  }

  public Value add(Value a, Value b) {
    return binary(Binary.ADD, a, b);
  }

  public Value add(Value a, long constant) {
    return add(a, a.like(constant));
  }

  public Value sub(Value a, Value b) {
    return binary(Binary.SUB, a, b);
  }

  public Value mul(Value a, Value b) {
    return binary(Binary.MUL, a, b);
  }

  public Value mul(Value a, long constant) {
    return mul(a, a.like(constant));
  }

  public Value and(Value a, Value b) {
    return binary(Binary.AND, a, b);
  }

  public Value or(Value a, Value b) {
    return binary(Binary.OR, a, b);
  }

  public Value not(Value a) {
    return unary(Op.Unary.NOT, a);
  }

  /** An unsigned shift to the right. */
  public Value shiftRight(Value a, int distance) {
    return binary(Binary.UNSIGNED_SHIFT_RIGHT, a, a.like(distance));
  }

  public Value equal(Value a, Value b) {
    return compare(Compare.EQUAL, a, b);
  }

  public Value nonZero(Value a) {
    return compare(Compare.NOT_EQUAL, a, a.like(0));
  }

  public Value isInfinite(Value a) {
    return equal(unary(Op.Unary.ABS, a), Value.floating(a.type(), Double.POSITIVE_INFINITY));
  }

  public Value less(Value a, Value b) {
    return compare(Compare.LESS, a, b);
  }

  /** Whether {@code 0 <= index < size}, for a size that is not negative. */
  public Value within(Value index, Value size) {
    return compare(Compare.UNSIGNED_LESS, index, size);
  }

  /** Starts a branch, and goes into the arm for when the condition holds. */
  public Branch branch(Value condition) {
    return new Branch(this, condition);
  }

  /**
   * Builds a branch whose arms give values of the same types, or one arm if that is all it needs.
   */
  public List<Value> choose(
      Value condition, Supplier<List<Value>> then, Supplier<List<Value>> otherwise) {
    condition = unproven(condition);
    if (condition.isConstant()) {
      return condition.is(1) ? then.get() : otherwise.get();
    }
    Branch branch = branch(condition);
    List<Value> first = then.get();
    branch.otherwise();
    List<Value> second = otherwise.get();
    branch.join();
    List<Value> merged = new ArrayList<>();
    for (int v = 0; v < first.size(); v++) {
      merged.add(branch.merge(first.get(v), second.get(v)));
    }
    return merged;
  }

  /** As {@link #choose}, for one value. */
  public Value pick(Value condition, Supplier<Value> then, Supplier<Value> otherwise) {
    return choose(condition, () -> List.of(then.get()), () -> List.of(otherwise.get())).getFirst();
  }

  public void when(Value condition, Runnable then) {
    either(condition, then, () -> {});
  }

  /** As {@link #choose}, for arms that give nothing. */
  public void either(Value condition, Runnable then, Runnable otherwise) {
    var _ =
        choose(
            condition,
            () -> {
              then.run();
              return List.of();
            },
            () -> {
              otherwise.run();
              return List.of();
            });
  }

  /** Starts a loop, and goes into its body. */
  public Loop loop() {
    return new Loop(this);
  }

  /** Builds a loop over the integers from {@code from} up to {@code to}. */
  public void count(Value from, Value to, Consumer<Value> body) {
    when(
        less(from, to),
        () -> {
          Loop loop = loop();
          Value number = loop.carry(from);
          body.accept(number);
          loop.next(number, add(number, 1));
          loop.end(less(add(number, 1), to));
        });
  }

  /** Builds a loop from zero up to a count, in the form that analyses know as a counted loop. */
  public void countedLoop(Value count, boolean polls, Consumer<Value> body) {
    if (count.isConstant() && count.bits() <= 0) {
      return;
    }
    Loop loop = loop();
    Value index = loop.carry(Value.i32(0));
    if (polls) {
      effect(Op.Signal.POLL);
    }
    Value test = less(index, count);
    when(test, () -> body.accept(index));
    loop.next(index, add(index, 1));
    loop.end(test);
  }

  /** Builds a parallel for of either kind, whose body takes the number and the lane. */
  public void parallelFor(Op.Control kind, Value from, Value to, BiConsumer<Value, Value> body) {
    parallelFor(kind, List.of(from, to), taken -> body.accept(taken.get(0), taken.get(1)));
  }

  /** Builds a parallel for that may have rows. Its body takes a parameter for each operand. */
  public void parallelFor(Op.Control kind, List<Value> operands, Consumer<List<Value>> body) {
    nest(
        kind,
        operands,
        region -> body.accept(operands.stream().map(_ -> region.addParameter(Type.I32)).toList()));
  }

  /** Builds an {@link Op.Control#FAULT_SCOPE}. */
  public void faultScope(Runnable body) {
    nest(Op.Control.FAULT_SCOPE, List.of(), _ -> body.run());
  }

  private void nest(Op.Control op, List<Value> operands, Consumer<Region> body) {
    Region region = new Region();
    region.repeats = true;
    enter(region);
    body.accept(region);
    leave();
    append(new Instruction(op, operands, List.of(region), current()));
  }

  /** The value that stands for one that is missing. */
  static Value orUndefined(@Nullable Value value, Type type) {
    return value == null ? Value.undefined(type) : value;
  }
}
