package dev.weft.internal.ir;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Instructions that run in order, between parameters and yielded values. */
public final class Region {
  final List<Value> parameters = new ArrayList<>();
  final List<Instruction> instructions = new ArrayList<>();
  final List<Value> yields = new ArrayList<>();

  /** While a builder is inside this region, its nesting depth; otherwise -1. */
  int depth = -1;

  /** Whether the builder moves invariant arithmetic out of it. */
  boolean repeats;

  /** How many instructions the builder has wanted to move out of it. */
  int hoisted;

  /** Whether it is the body of a loop, and has had no effect or check so far. */
  boolean untouched;

  Value addParameter(Type type) {
    Value parameter = Value.parameter(type, this);
    parameters.add(parameter);
    return parameter;
  }

  public List<Value> parameters() {
    return parameters;
  }

  public List<Instruction> instructions() {
    return instructions;
  }

  public List<Value> yields() {
    return yields;
  }

  /** Visits every instruction in and below this region, each before those nested in it. */
  public void forEachNested(Consumer<Instruction> action) {
    for (Instruction instruction : instructions) {
      action.accept(instruction);
      for (Region nested : instruction.regions()) {
        nested.forEachNested(action);
      }
    }
  }

  /** The same, without the regions that are marked {@link Op.Signal#COLD}. */
  public void forEachHot(Consumer<Instruction> action) {
    if (instructions.stream().noneMatch(instruction -> instruction.op() == Op.Signal.COLD)) {
      for (Instruction instruction : instructions) {
        action.accept(instruction);
        instruction.regions().forEach(nested -> nested.forEachHot(action));
      }
    }
  }

  /** Whether any instruction in or below this region passes a test. */
  public boolean contains(Predicate<Instruction> test) {
    for (Instruction instruction : instructions) {
      if (test.test(instruction)
          || instruction.regions().stream().anyMatch(nested -> nested.contains(test))) {
        return true;
      }
    }
    return false;
  }

  /**
   * The values that the instructions in and below this region take, or their regions yield, in
   * order.
   */
  public Set<Value> used() {
    Set<Value> used = new LinkedHashSet<>();
    forEachNested(
        instruction -> {
          used.addAll(instruction.operands);
          instruction.regions().forEach(region -> used.addAll(region.yields));
        });
    return used;
  }

  /** How many instructions are in and below this region. */
  public int size() {
    int size = instructions.size();
    for (Instruction instruction : instructions) {
      for (Region nested : instruction.regions()) {
        size += nested.size();
      }
    }
    return size;
  }
}
