package dev.weft.internal.front.lift;

import dev.weft.internal.ir.Instruction;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import java.util.HashMap;
import java.util.Map;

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

  private Value evaluate(Value value) {
    if (value.isConstant()) {
      return value;
    }
    Instruction definition = value.definition();
    if (definition == null || !(definition.op() instanceof Op.Pure)) {
      throw cx.refuse(
          "this value must be known at launch, but it depends on the loop index or on data; compute it before the launch, and capture the number");
    }
    Value constant = constants.get(value);
    if (constant == null) {
      constant =
          definition.op() instanceof Op.Argument argument
              ? value.like(cx.captures().pin(argument.number()))
              : cx.b
                  .emit(
                      definition.op(), definition.operands().stream().map(this::evaluate).toList())
                  .getFirst();
      constants.put(value, constant);
    }
    return constant;
  }
}
