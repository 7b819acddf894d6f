package dev.weft.internal.ir;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel that is lifted for differentiation says about a value. A hint takes two operands
 * and gives the first. It is a call of a routine that does just that, so every pass that knows
 * nothing of hints is right to keep it.
 */
public enum Hint {
  /** {@code (value, like)}: its derivative is that of {@code like}. */
  ALONG,
  /** {@code (value, near)}: derivatives are taken at {@code near}, where they can be computed. */
  NUDGED,
  /** {@code (value, unused)}: it has no derivative, however it was computed. */
  CONSTANT,
  /** {@code (value, i32 site)}: its bits are about to be read, which derivatives cannot follow. */
  BITS,
  /** {@code (value, i32 site)}: it is about to be rounded to a packed format. */
  PACKED;

  private static final String PREFIX = "hint.";

  public Value on(Builder b, Value value, Value other) {
    var routine = new Builder();
    Value first = routine.parameter(value.type());
    var _ = routine.parameter(other.type());
    return b.value(
        new Op.Call(routine.finish(PREFIX + name(), List.of(first)), Op.Sharing.IDEMPOTENT),
        value,
        other);
  }

  /** The hint that an operation is, if any. */
  public static @Nullable Hint of(Op op) {
    return op instanceof Op.Call(Function routine, _) && routine.name().startsWith(PREFIX)
        ? valueOf(routine.name().substring(PREFIX.length()))
        : null;
  }
}
