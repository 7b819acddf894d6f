package dev.weft.internal.opt;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Recognises values that are the same throughout a launch, and those that differ from one by such a
 * value.
 */
public final class Offsets {
  private final Map<Value, Boolean> invariant = new HashMap<>();

  /** Whether a value is computed from constants and the launch's arguments alone. */
  public boolean isInvariant(Value value) {
    Instruction definition = value.definition();
    if (definition == null || !(definition.op() instanceof Op.Pure)) {
      return value.region() == null;
    }
    Boolean known = invariant.get(value);
    if (known == null) {
      known = definition.operands().stream().allMatch(this::isInvariant);
      invariant.put(value, known);
    }
    return known;
  }

  /** What is left of a sum without its invariant terms, if that is a single added value. */
  public @Nullable Value variablePart(Value value) {
    if (isInvariant(value)) {
      return null;
    }
    boolean sum = value.isA(Op.Binary.ADD);
    if ((sum || value.isA(Op.Binary.SUB)) && isInvariant(value.operand(1))) {
      return variablePart(value.operand(0));
    }
    return sum && isInvariant(value.operand(0)) ? variablePart(value.operand(1)) : value;
  }
}
