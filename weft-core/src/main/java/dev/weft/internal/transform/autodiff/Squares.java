package dev.weft.internal.transform.autodiff;

import dev.weft.internal.ir.Hint;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Loop;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Region;
import dev.weft.internal.ir.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Recognises sums of squares, such as {@code x * x + y * y}. One that is zero is at its minimum, so
 * it has no derivative for the infinite slope of a root to multiply.
 */
final class Squares {
  /** What each result of a branch or a loop, and each value that a loop carries, may be. */
  private final Map<Value, List<Value>> merged = new HashMap<>();

  Squares(Region body) {
    body.forEachNested(
        instruction -> {
          if (instruction.op() == Op.Control.IF) {
            merge(
                instruction.results(),
                instruction.body().yields(),
                instruction.regions().get(1).yields());
          } else if (instruction.op() == Op.Control.LOOP) {
            List<Value> exits = Loop.exitValues(instruction);
            merge(instruction.results(), exits, exits);
            merge(
                instruction.body().parameters(),
                instruction.operands(),
                Loop.nextValues(instruction));
          }
        });
  }

  private void merge(List<Value> values, List<Value> one, List<Value> other) {
    for (int v = 0; v < values.size(); v++) {
      merged.put(values.get(v), List.of(one.get(v), other.get(v)));
    }
  }

  boolean isSumOfSquares(Value value) {
    Set<Value> seen = new HashSet<>();
    Deque<Value> open = new ArrayDeque<>(List.of(value));
    while (!open.isEmpty()) {
      List<Value> needed = conditions(open.pop());
      if (needed == null) {
        return false;
      }
      needed.stream().filter(seen::add).forEach(open::push);
    }
    return true;
  }

  /** The values that must be such sums for this one to be, or null if that would not do. */
  private @Nullable List<Value> conditions(Value value) {
    Instruction definition = value.definition();
    if (!value.scalar().isFloat()) {
      return null;
    } else if (value.isConstant() || value.isUndefined()) {
      return value.asDouble() >= 0 ? List.of() : null;
    } else if (definition == null || merged.containsKey(value)) {
      return merged.get(value);
    }
    List<Value> in = definition.operands();
    boolean square = in.size() > 1 && in.get(0).equals(in.get(1));
    return switch (definition.op()) {
      case Op.Binary.MUL -> square ? List.of() : in;
      case Op.Binary.ADD, Op.Binary.SUM, Op.Binary.DIV, Op.Binary.MIN, Op.Binary.MAX -> in;
      case Op.Ternary.FMA -> square ? in.subList(2, 3) : in;
      case Op.Ternary.SELECT -> in.subList(1, 3);
      case Op.Convert(Op.Conversion how, _) when how == Op.Conversion.SIGNED -> in;
      default -> {
        Hint hint = Hint.of(definition.op());
        yield hint == Hint.ALONG || hint == Hint.POWER ? in.subList(0, 1) : null;
      }
    };
  }
}
