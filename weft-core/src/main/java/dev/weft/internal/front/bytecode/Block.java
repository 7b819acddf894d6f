package dev.weft.internal.front.bytecode;

import java.lang.classfile.Instruction;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A basic block of a {@link FlowGraph}, and its place in the method's structure. */
public final class Block {
  /**
   * One instruction.
   *
   * @param line its source line, or -1
   * @param position its place among the method's instructions
   */
  public record Step(Instruction instruction, int line, int position) {}

  /**
   * A {@code catch} or a {@code finally}.
   *
   * @param type the class of the exceptions that it takes
   */
  public record Handler(ClassDesc type, Block start) {}

  final List<Step> steps = new ArrayList<>();
  final List<Block> successors = new ArrayList<>();
  final List<Block> predecessors = new ArrayList<>();
  final List<Block> followers = new ArrayList<>();
  final List<Block> afterLoop = new ArrayList<>();
  final BitSet liveIn = new BitSet();
  final BitSet assignedInLoop = new BitSet();

  /** The position in reverse postorder, or -1 if the block is unreachable. */
  int order = -1;

  @Nullable Block dominator;

  /** For a loop's header, the orders of the blocks in the loop, and of those it alone throws by. */
  @Nullable BitSet loop;

  @Nullable Block next;
  final List<Handler> handlers = new ArrayList<>();
  boolean inline;
  boolean onlyThrows;

  public List<Step> steps() {
    return steps;
  }

  /** The block that control falls into from this one's end. */
  public Block next() {
    return Objects.requireNonNull(next);
  }

  /** The handlers that a fault in this block may lead to, in the order in which they are tried. */
  public List<Handler> handlers() {
    return handlers;
  }

  boolean throwsTo(Block block) {
    return handlers.stream().anyMatch(handler -> handler.start() == block);
  }

  /** Whether only faults lead here. */
  public boolean isHandler() {
    return !predecessors.isEmpty() && predecessors.getFirst().throwsTo(this);
  }

  /** Whether this block runs as part of its only predecessor, within the same loops. */
  public boolean isInline() {
    return inline;
  }

  /**
   * The joins that this block immediately dominates, in an order in which control only moves on.
   */
  public List<Block> followers() {
    return followers;
  }

  public boolean isLoopHeader() {
    return loop != null;
  }

  /** For a loop's header: as {@link #followers}, the blocks outside the loop that come after it. */
  public List<Block> afterLoop() {
    return afterLoop;
  }

  /** For a loop's header: whether a branch to this block leaves the loop other than by throwing. */
  public boolean isLeftBy(Block target) {
    return loop != null && !loop.get(target.order);
  }

  /** For a loop's header: whether the loop assigns a local variable. */
  public boolean assignsInLoop(int local) {
    return assignedInLoop.get(local);
  }

  /** Whether a local variable's value on entry can still be read. */
  public boolean isLive(int local) {
    return liveIn.get(local);
  }
}
