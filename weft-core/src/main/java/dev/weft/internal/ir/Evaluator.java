package dev.weft.internal.ir;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Computes pure values on the host, for one launch's arguments. */
public final class Evaluator {
  private final long[] arguments;
  private final Map<Value, Value> known = new HashMap<>();

  public Evaluator(long[] arguments) {
    this.arguments = arguments;
  }

  /** Gives a parameter a value, before anything that depends on it is asked for. */
  public void bind(Value parameter, long bits) {
    known.put(parameter, Value.constant(parameter.type(), bits));
  }

  /** The bits of a scalar that is computed from constants, arguments and bound parameters. */
  public long bits(Value value) {
    return constant(value).bits();
  }

  private Value constant(Value value) {
    Value constant = value.region() == null ? value.like(value.bits()) : known.get(value);
    if (constant == null) {
      Instruction definition = Objects.requireNonNull(value.definition());
      List<Value> operands = new ArrayList<>(definition.operands());
      operands.replaceAll(this::constant);
      constant =
          definition.op() instanceof Op.Argument argument
              ? value.like(arguments[argument.number()])
              : Objects.requireNonNull(
                  Folding.evaluate((Op.Pure) definition.op(), operands, value.type()));
      known.put(value, constant);
    }
    return constant;
  }
}
