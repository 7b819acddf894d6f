package dev.weft.internal.ir;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An {@link Op.Control#LOOP} under construction: {@link #carry} values, build the body, give their
 * {@link #next} values, {@link #end} it, and then {@link #export} whatever is needed after it.
 */
public final class Loop {
  private final Builder builder;
  private final Region body = new Region();
  private final Instruction instruction;
  private final Map<Value, Value> next = new HashMap<>();
  private final Map<Value, Value> exported = new HashMap<>();

  Loop(Builder builder) {
    this.builder = builder;
    instruction =
        new Instruction(Op.Control.LOOP, new ArrayList<>(), List.of(body), builder.current());
    body.repeats = true;
    body.untouched = true;
    builder.enter(body);
  }

  /** A value that starts as {@code initial}, and keeps its value unless it is given a next one. */
  public Value carry(Value initial) {
    instruction.operands.add(initial);
    return body.addParameter(initial.type());
  }

  /** Whether a value is one that this loop carries. */
  public boolean carries(Value value) {
    return value.definition() == null && value.region() == body;
  }

  public void next(Value carried, Value value) {
    next.put(carried, value);
  }

  public void end(Value again) {
    body.yields.add(again);
    for (Value carried : body.parameters) {
      body.yields.add(next.getOrDefault(carried, carried));
    }
    builder.leave();
    builder.append(instruction);
  }

  /** What a value was when the loop ended. */
  public Value export(Value value) {
    if (Builder.isVisible(value)) {
      return value;
    }
    Value result = exported.get(value);
    if (result == null) {
      body.yields.add(value);
      result = instruction.addResult(value.type());
      exported.put(value, result);
    }
    return result;
  }

  /** The condition on which a finished loop goes round again. */
  public static Value condition(Instruction loop) {
    return loop.body().yields().getFirst();
  }

  /** The next values of a finished loop's parameters. */
  public static List<Value> nextValues(Instruction loop) {
    return loop.body().yields().subList(1, 1 + loop.operands().size());
  }

  /** The values that become a finished loop's results. */
  public static List<Value> exitValues(Instruction loop) {
    List<Value> yields = loop.body().yields();
    return yields.subList(1 + loop.operands().size(), yields.size());
  }
}
