package dev.weft.internal.front.lift;

import dev.weft.internal.ir.FieldOp;
import dev.weft.internal.storage.layout.Scalar;
import dev.weft.internal.storage.layout.Struct;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Gives out the memory of an iteration's arrays. An array takes the place of a dead one only if it
 * has the same type and length, so two places are either the same or apart.
 */
final class LocalMemory {
  private final List<FieldOp.Local> taken = new ArrayList<>();
  private final List<FieldOp.Local> free = new ArrayList<>();
  private final Set<FieldOp.Local> own = new HashSet<>();
  private long bytes;

  /** The arrays of subroutines, which going back does not free. */
  private final List<FieldOp.Local> reserved = new ArrayList<>();

  /** How many of those belong to a state machine round the one that is being lifted. */
  private int enclosing;

  /** A state to go back to. */
  record Mark(List<FieldOp.Local> taken, List<FieldOp.Local> free, long bytes) {}

  long bytes() {
    return bytes;
  }

  /** How many arrays may be alive, which tells them from those that are made later. */
  int count() {
    return taken.size();
  }

  boolean isAmongFirst(int count, FieldOp.Local array) {
    return taken.subList(0, count).contains(array);
  }

  FieldOp.Local take(Scalar scalar, int length) {
    return take(scalar, length, false);
  }

  private FieldOp.Local take(Scalar scalar, int length, boolean stack) {
    FieldOp.Local array =
        free.stream()
            .filter(
                dead -> dead.scalar() == scalar && dead.length() == length && dead.stack() == stack)
            .findFirst()
            .orElse(new FieldOp.Local((int) bytes, scalar, length, false, stack));
    if (!free.remove(array)) {
      bytes += size(array);
    }
    taken.add(array);
    return array;
  }

  /**
   * As {@link #take}, for an array that the user did not ask for, and that counts towards no limit.
   */
  FieldOp.Local takeOwn(Scalar scalar, int length) {
    FieldOp.Local array = take(scalar, length);
    own.add(array);
    return array;
  }

  /** As {@link #takeOwn}, for the stack of a state machine. */
  FieldOp.Local takeStack(Scalar scalar, int length) {
    FieldOp.Local array = take(scalar, length, true);
    own.add(array);
    return array;
  }

  boolean isOwn(FieldOp.Local array) {
    return own.contains(array);
  }

  /** The bytes of the user's arrays. */
  long usersBytes() {
    return bytes - own.stream().mapToLong(LocalMemory::size).sum();
  }

  /** Frees the arrays, after the first {@code count}, that no root and no object refers to. */
  void release(int count, IterationHeap world, List<Val> roots) {
    List<FieldOp.Local> later = taken.subList(count, taken.size());
    if (later.isEmpty()) {
      return;
    }
    List<FieldOp.Local> dead = new ArrayList<>(later);
    world.forEachReachable(
        roots,
        Integer.MAX_VALUE,
        part -> {
          if (part instanceof Val.Struct struct && struct.kind() instanceof Kind.InMemory local) {
            dead.removeAll(local.arrays());
          }
        });
    later.removeAll(dead);
    free.addAll(dead);
  }

  Mark mark() {
    return new Mark(List.copyOf(taken), List.copyOf(free), bytes);
  }

  void rollBack(Mark mark) {
    taken.clear();
    taken.addAll(mark.taken());
    free.clear();
    free.addAll(mark.free());
    bytes =
        reserved.stream()
            .mapToLong(array -> array.offset() + size(array))
            .reduce(mark.bytes(), Math::max);
    own.removeIf(array -> array.offset() >= bytes);
  }

  /** The arrays after the first {@code count} that may be alive. */
  List<FieldOp.Local> since(int count) {
    return List.copyOf(taken.subList(count, taken.size()));
  }

  /** Lifts a subroutine, whose arrays share no place with those of any caller, now or later. */
  void apart(Runnable subroutine) {
    Mark outside = mark();
    free.clear();
    subroutine.run();
    reserved.addAll(since(outside.taken().size()));
    reserved.addAll(free);
    rollBack(outside);
  }

  /** Frees the arrays of subroutines, once those have run or have been discarded. */
  void releaseReserved() {
    List<FieldOp.Local> own = reserved.subList(enclosing, reserved.size());
    free.addAll(own);
    own.clear();
  }

  /** Lifts code whose subroutines are not among those round it. */
  void nested(Runnable code) {
    int before = enclosing;
    enclosing = reserved.size();
    try {
      code.run();
    } finally {
      enclosing = before;
    }
  }

  private static long size(FieldOp.Local array) {
    return Struct.align((long) array.length() * array.scalar().bytes(), 8);
  }
}
