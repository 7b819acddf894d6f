package dev.weft.internal.ir;

import dev.weft.internal.storage.layout.Scalar;

/**
 * The operations of a kernel that runs as a grid: groups of threads, in which those of one group
 * share some memory and can wait for each other.
 */
public sealed interface GridOp extends Op {
  /** {@code () -> i32}: where this thread is. */
  enum Where implements GridOp {
    /** Its number in its group. */
    THREAD,
    GROUP,
    /** How many groups there are. */
    GROUPS
  }

  /** {@code ()}. */
  enum Sync implements GridOp {
    /**
     * Waits for the group, whose writes to shared arrays can then be read. Every thread of the
     * group must reach it, so it never stands in a fault scope.
     */
    BARRIER,
    /** A {@link #BARRIER} after which the group's writes to buffers can be read too. */
    PHASE,
    /** Other threads see this one's earlier writes before its later ones. */
    FENCE
  }

  /**
   * {@code (value) -> the value of the thread whose number differs in this bit}. The whole warp
   * must reach it.
   */
  record Shuffle(int bit) implements GridOp {}

  /**
   * An array that belongs to one group. It starts with any contents. Those with one id are views of
   * the same bits.
   */
  record Shared(int id, Scalar scalar, int length) {}

  /** {@code (i32 index) -> element}. */
  record SharedLoad(Shared array) implements GridOp {}

  /** {@code (i32 index, element)}. */
  record SharedStore(Shared array) implements GridOp {}

  /** {@code (i32 index, element)}: an atomic add of 32 bits. */
  record SharedAdd(Shared array) implements GridOp {}

  /**
   * {@code (i32 index, value) -> the old element}, atomically, in an array of integers: ADD, MIN,
   * MAX, AND, OR or XOR. Without pointers they have 32 bits, and otherwise 32 or 64.
   */
  record SharedAtomic(Shared array, Op.Binary how) implements GridOp {}

  /** {@code (i32 index, expected, value) -> the old element}, likewise. */
  record SharedSwap(Shared array) implements GridOp {}

  /**
   * An access to an element of a numbered buffer, for a target without pointers. Its first operand
   * is the element's i32 index.
   */
  sealed interface Bound extends GridOp {
    int buffer();
  }

  /** {@code (index) -> i32}. */
  record BoundLoad(int buffer, boolean atomic) implements Bound {}

  /** {@code (index, i32)}. */
  record BoundStore(int buffer, boolean atomic) implements Bound {}

  /** {@code (index, value) -> the old value}, where elements have the value's type. */
  record BoundAtomic(int buffer, Op.Binary how) implements Bound {}

  /** {@code (index, expected, value) -> the old value}, likewise. */
  record BoundSwap(int buffer) implements Bound {}
}
