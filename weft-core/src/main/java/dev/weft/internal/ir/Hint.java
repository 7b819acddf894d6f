package dev.weft.internal.ir;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel that is lifted for differentiation says about a value. A hint gives the first of
 * its operands. It is a call of a routine that does just that, so every pass that knows nothing of
 * hints is right to keep it.
 */
public enum Hint {
  /**
   * {@code (value, like)}: its derivative is that of {@code like}. The lifter may add a third
   * operand, whose second derivative is right too.
   */
  ALONG,
  /** {@code (value, near)}: derivatives are taken at {@code near}, where they can be computed. */
  NUDGED,
  /** {@code (value, condition)}: where the condition holds, its slope is infinite. */
  STEEP,
  /** {@code (value, base, constant exponent)}: it is that power of the base. */
  POWER,
  /** {@code (value, unused)}: it has no derivative, however it was computed. */
  CONSTANT,
  /** {@code (value, i32 site)}: its bits are about to be read, which derivatives cannot follow. */
  BITS,
  /** {@code (value, i32 site)}: it is about to be rounded to a packed format. */
  PACKED;

  private static final String PREFIX = "hint.";

  public Value on(Builder b, Value value, Value... others) {
    List<Value> operands = new ArrayList<>(List.of(others));
    operands.addFirst(value);
    var routine = new Builder();
    List<Value> parameters = operands.stream().map(o -> routine.parameter(o.type())).toList();
    Function identity = routine.finish(PREFIX + name(), parameters.subList(0, 1));
    return b.emit(new Op.Call(identity, Op.Sharing.IDEMPOTENT), operands).getFirst();
  }

  /** The hint that an operation is, if any. */
  public static @Nullable Hint of(Op op) {
    return op instanceof Op.Call(Function routine, _) && routine.name().startsWith(PREFIX)
        ? valueOf(routine.name().substring(PREFIX.length()))
        : null;
  }
}
