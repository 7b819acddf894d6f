package dev.weft.internal.front.lift;

import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Value;
import java.util.List;

/**
 * The methods of strings in a kernel. One that the kernel made is only a recipe for the host, so it
 * can be joined but not examined.
 */
final class Strings {
  private Strings() {}

  /** A string that is a constant or was captured; the kernel is then compiled for its value. */
  static String known(Context cx, Val value) {
    if (!(value instanceof Val.Host host)) {
      throw cx.refuse(
          "a kernel can only print or throw a string that it made; work with numbers or enums instead");
    }
    return cx.captures().pinString(host.slot());
  }

  static Val call(Context cx, Call call) {
    Val self = call.argument(0);
    return switch (call.name()) {
      case "toString" -> self;
      case "concat" ->
          Reports.text(
              cx,
              List.of(Object.class, Object.class),
              List.of(self, cx.nonNull(call.argument(1), "concatenate")));
      case "formatted" ->
          Reports.render(
              cx,
              String.class,
              "format",
              call.jdkType().insertParameterTypes(0, String.class),
              call.arguments());
      case "length" -> Hosts.primitive(known(cx, self).length());
      case "isEmpty" -> Hosts.primitive(known(cx, self).isEmpty());
      case "hashCode" -> Hosts.primitive(known(cx, self).hashCode());
      case "equals" ->
          cx.dispatch(
              call.argument(1),
              other ->
                  Hosts.primitive(
                      References.is(other, String.class)
                          && known(cx, self).equals(known(cx, other))));
      case "charAt" -> charAt(cx, known(cx, self), call.argument(1).value());
      default ->
          throw cx.refuse(
              "a kernel cannot call String."
                  + call.name()
                  + "; call it before the launch, and capture the result");
    };
  }

  private static Val charAt(Context cx, String text, Value index) {
    int length = text.length();
    cx.check(
        cx.b.within(index, Value.i32(length)),
        List.of(index),
        StringIndexOutOfBoundsException::new,
        (details, _) -> "Index " + details[0] + " out of bounds for length " + length);
    return ArrayAccess.load(cx, Hosts.table(text.chars().toArray()), index);
  }

  static Val onBuilder(Context cx, Call call, Val.Mutable builder) {
    Val text = cx.world.contents(builder).getFirst();
    if (call.name().equals("toString")) {
      return text;
    }
    if (!call.name().equals("append") || call.rest().size() != 1) {
      throw cx.refuse(
          "a kernel cannot call StringBuilder." + call.name() + "; join strings with +");
    }
    Val added = Reports.argumentText(cx, call, call.argument(1));
    cx.world.set(
        builder, 0, Reports.text(cx, List.of(Object.class, Object.class), List.of(text, added)));
    return builder;
  }
}
