package dev.weft.internal.ir;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes a function as text for people, the same on every run. */
public final class Printer {
  private final Map<Value, String> names = new HashMap<>();
  private final StringBuilder out = new StringBuilder();

  private Printer() {}

  public static String print(Function function) {
    var printer = new Printer();
    printer.out.append(function.name());
    printer.region(function.body(), "");
    return printer.out.append('\n').toString();
  }

  private void region(Region region, String indent) {
    out.append(region.parameters.isEmpty() ? " {\n" : " (" + define(region.parameters) + ") {\n");
    for (Instruction instruction : region.instructions) {
      out.append(indent).append("  ");
      if (!instruction.results.isEmpty()) {
        out.append(define(instruction.results)).append(" = ");
      }
      out.append(name(instruction.op()));
      if (!instruction.operands.isEmpty()) {
        out.append(' ').append(use(instruction.operands));
      }
      for (Region nested : instruction.regions()) {
        if (nested == instruction.body() || nested.size() + nested.yields.size() > 0) {
          out.append(nested == instruction.body() ? "" : " else");
          region(nested, indent + "  ");
        }
      }
      out.append('\n');
    }
    if (!region.yields.isEmpty()) {
      out.append(indent).append("  yield ").append(use(region.yields)).append('\n');
    }
    out.append(indent).append('}');
  }

  private static String name(Op op) {
    return switch (op) {
      case Enum<?> simple -> simple.name().toLowerCase(Locale.ROOT);
      case Op.Convert convert -> "convert." + convert.how().name().toLowerCase(Locale.ROOT);
      case Op.Argument argument -> "argument." + argument.number();
      case Op.Splat _ -> "splat";
      case Op.Iota _ -> "iota";
      case Op.Call call -> "call " + call.routine().name();
      default -> op.toString();
    };
  }

  private String define(List<Value> values) {
    values.forEach(value -> names.put(value, "%" + names.size()));
    return values.stream()
        .map(value -> names.get(value) + ": " + value.type())
        .collect(Collectors.joining(", "));
  }

  private String use(List<Value> values) {
    return values.stream().map(this::use).collect(Collectors.joining(", "));
  }

  private String use(Value value) {
    if (!value.isConstant()) {
      return value.isUndefined() ? "_" : names.getOrDefault(value, "%?");
    }
    return switch (value.scalar()) {
      case BOOL -> Boolean.toString(value.is(1));
      case F32 -> (float) value.asDouble() + "f";
      case F64 -> Double.toString(value.asDouble());
      case I8, I16, I32, I64 -> Long.toString(value.bits());
    };
  }
}
