package dev.weft.internal.front.lift;

import dev.weft.internal.front.capture.ArrayCopies;
import dev.weft.internal.ir.Abi;
import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes a constant of a value that depends only on captured ones, by compiling for those. */
final class Pinning {
  private final Context cx;
  private final Map<Value, Value> constants = new HashMap<>();

  private Pinning(Context cx) {
    this.cx = cx;
  }

  static Value constant(Context cx, Value value) {
    return new Pinning(cx).evaluate(value);
  }

  /** As {@link #constant}, or null for a value that depends on the loop index or on data. */
  static @Nullable Value ifCaptured(Context cx, Value value) {
    return isCaptured(value, new HashSet<>()) ? constant(cx, value) : null;
  }

  private static boolean isCaptured(Value value, Set<Value> seen) {
    Instruction definition = value.definition();
    if (value.isConstant() || !seen.add(value)) {
      return true;
    }
    // The words below these are the device's, and are not known until the kernel runs.
    return definition != null
        && (definition.op() instanceof Op.Pure || isRowLength(definition))
        && !(definition.op() instanceof Op.Argument argument && argument.number() < Abi.CAPTURED)
        && definition.operands().stream().allMatch(operand -> isCaptured(operand, seen));
  }

  private Value evaluate(Value value) {
    if (value.isConstant()) {
      return value;
    }
    Instruction definition = value.definition();
    if (definition == null || !(definition.op() instanceof Op.Pure || isRowLength(definition))) {
      throw cx.refuse(
          "this value must be known at launch, but it depends on the loop index or on data; compute it before the launch, and capture the number");
    }
    Value constant = constants.get(value);
    if (constant == null) {
      constant =
          isRowLength(definition)
              ? rowLength(definition)
              : definition.op() instanceof Op.Argument argument
                  ? value.like(cx.captures().pin(argument.number()))
                  : cx.b
                      .emit(
                          definition.op(),
                          definition.operands().stream().map(this::evaluate).toList())
                      .getFirst();
      constants.put(value, constant);
    }
    return constant;
  }

  private static boolean isRowLength(Instruction instruction) {
    return instruction.op().equals(ArrayAccess.ROW_LENGTH)
        && instruction.operand(0).op() instanceof Op.Argument;
  }

  private Value rowLength(Instruction load) {
    long row = evaluate(load.operand(1)).bits() / ArrayCopies.ROW_BYTES;
    int array =
        cx.captures()
            .arrayAt(((Op.Argument) Objects.requireNonNull(load.operand(0).op())).number());
    int length =
        cx.captures()
            .derivedWord(
                array,
                List.of("row", row),
                object ->
                    object instanceof Object[] rows
                            && row >= 0
                            && row < rows.length
                            && rows[(int) row] != null
                        ? Array.getLength(rows[(int) row])
                        : 0);
    return Value.i32((int) cx.captures().pin(length));
  }
}
