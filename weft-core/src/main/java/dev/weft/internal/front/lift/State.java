package dev.weft.internal.front.lift;

import dev.weft.internal.front.bytecode.Block;
import dev.weft.internal.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A method's frame, and the world, at one point. A {@code long} takes one entry of the stack. */
final class State {
  final @Nullable Val[] locals;
  final List<Val> stack;
  IterationHeap world;

  State(@Nullable Val[] locals, List<Val> stack, IterationHeap world) {
    this.locals = locals;
    this.stack = stack;
    this.world = world;
  }

  /** A state whose frame holds one value. */
  static State holding(Val value, IterationHeap world) {
    return new State(new Val[0], new ArrayList<>(List.of(value)), world);
  }

  State copy() {
    return new State(locals.clone(), new ArrayList<>(stack), world.copy());
  }

  void push(Val value) {
    stack.add(value);
  }

  void push(Value value) {
    stack.add(new Val.Num(value));
  }

  Val pop() {
    return stack.removeLast();
  }

  Value popValue() {
    return pop().value();
  }

  /** Pops several values, and returns them in the order in which they were pushed. */
  List<Val> pop(int count) {
    List<Val> top = stack.subList(stack.size() - count, stack.size());
    List<Val> popped = new ArrayList<>(top);
    top.clear();
    return popped;
  }

  /** Drops the local variables that a block and those after it do not read. */
  void keepLive(Block block) {
    for (int local = 0; local < locals.length; local++) {
      if (!block.isLive(local)) {
        locals[local] = null;
      }
    }
  }

  /** The values in the frame. */
  List<Val> roots() {
    List<Val> roots = new ArrayList<>();
    for (Val local : locals) {
      if (local != null) {
        roots.add(local);
      }
    }
    roots.addAll(stack);
    return roots;
  }

  /** Changes each value in the frame. */
  void replaceAll(UnaryOperator<Val> change) {
    for (int local = 0; local < locals.length; local++) {
      Val value = locals[local];
      locals[local] = value == null ? null : change.apply(value);
    }
    stack.replaceAll(change);
  }

  boolean isSameAs(State other) {
    return Arrays.equals(locals, other.locals)
        && stack.equals(other.stack)
        && world.heap.equals(other.world.heap)
        && world.draws.equals(other.world.draws)
        && world.epoch.equals(other.world.epoch);
  }
}
