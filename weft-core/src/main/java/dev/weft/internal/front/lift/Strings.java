package dev.weft.internal.front.lift;

import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The methods of strings in a kernel. One that the kernel made is only a recipe for the host, so it
 * can be examined only if its parts are whole numbers, characters and strings.
 */
final class Strings {
  private static final int SHORT = 64;

  private Strings() {}

  /** A string that is a constant or was captured; the kernel is then compiled for its value. */
  static String known(Context cx, Val value) {
    if (!(value instanceof Val.Host host)) {
      throw cannotExamine(cx);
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
      case "length" -> new Val.Num(ArrayAccess.length(cx, characters(cx, self)));
      case "isEmpty" ->
          cx.flag(cx.b.equal(ArrayAccess.length(cx, characters(cx, self)), Value.i32(0)));
      case "chars" -> Streams.over(cx, IntStream.class, characters(cx, self));
      case "toCharArray" -> Calls.helper(cx, Substitutes.class, "toCharArray", self);
      case "toLowerCase", "toUpperCase" ->
          call.rest().isEmpty() && self instanceof Val.Host host
              ? Hosts.captured(
                  cx,
                  cx.captures()
                      .derived(
                          host.slot(),
                          call.name(),
                          call.name().equals("toLowerCase")
                              ? text -> ((String) text).toLowerCase(Locale.getDefault())
                              : text -> ((String) text).toUpperCase(Locale.getDefault())))
              : fold(cx, call);
      case "hashCode" ->
          self instanceof Val.Host
              ? Hosts.primitive(known(cx, self).hashCode())
              : Calls.helper(cx, Substitutes.class, "stringHash", characters(cx, self));
      case "equals" ->
          cx.dispatch(
              call.argument(1),
              other ->
                  !References.is(other, String.class)
                      ? Hosts.primitive(false)
                      : self instanceof Val.Host && other instanceof Val.Host
                          ? Hosts.primitive(known(cx, self).equals(known(cx, other)))
                          : Calls.helper(
                              cx,
                              Substitutes.class,
                              "sameCharacters",
                              characters(cx, self),
                              characters(cx, other)));
      case "charAt" -> charAt(cx, characters(cx, self), call.argument(1).value());
      case "indexOf" ->
          call.rest().size() == 1
                  && call.argument(1) instanceof Val.Num(Value code)
                  && !code.isConstant()
              ? Calls.helper(cx, Substitutes.class, "indexOfCodePoint", self, call.argument(1))
              : fold(cx, call);
      default -> fold(cx, call);
    };
  }

  private static Val fold(Context cx, Call call) {
    Val result = ConstantCalls.onString(cx, call);
    if (result == null) {
      throw cx.refuse(
          "a kernel cannot call String."
              + call.name()
              + " here; call it before the launch, and capture the result");
    }
    return result;
  }

  /** A short constant is part of the code. Any other string is copied for each launch. */
  private static Val characters(Context cx, Val string) {
    if (Columns.isRow(string)) {
      return cx.columns.characters((Val.Struct) string);
    } else if (string instanceof Val.Struct made && made.kind() instanceof Kind.Text(var types)) {
      return IntStream.range(0, types.size())
          .mapToObj(p -> characters(cx, types.get(p), made.parts().get(p)))
          .reduce((first, second) -> Calls.helper(cx, Substitutes.class, "joined", first, second))
          .orElseGet(() -> Hosts.table(new int[0]));
    } else if (string instanceof Val.Struct made
        && made.kind() instanceof Kind.Rendered(var owner, var name, var signature)
        && owner != Arrays.class
        && (owner != Character.class || signature.parameterType(0) == char.class)
        && name.matches("toString|valueOf")
        && made.parts().size() == 1) {
      return characters(cx, signature.parameterType(0), made.parts().getFirst());
    }
    if (!(string instanceof Val.Host host)
        || (host.constant() && known(cx, host).length() <= SHORT)) {
      return Hosts.table(known(cx, string).chars().toArray());
    }
    int slot =
        cx.captures().derived(host.slot(), "characters", text -> ((String) text).toCharArray());
    return new Val.Host(slot, Objects.requireNonNull(cx.captures().sample(slot)), host.constant());
  }

  /** The same for a part of a string, which may also be a whole number or a character. */
  private static Val characters(Context cx, Class<?> type, Val part) {
    if (type == char.class) {
      return Instances.create(cx, char[].class, List.of(part));
    } else if (part instanceof Val.Num(Value number)
        && type != boolean.class
        && !number.scalar().isFloat()) {
      return Calls.helper(
          cx, Substitutes.class, "decimalDigits", new Val.Num(cx.b.cast(Scalar.I64, number)));
    } else if (part instanceof Val.Num
        || part.options().stream()
            .anyMatch(option -> !References.is(option.value(), String.class))) {
      throw cannotExamine(cx);
    }
    return cx.dispatch(part, string -> characters(cx, string));
  }

  private static RuntimeException cannotExamine(Context cx) {
    return cx.refuse(
        "a kernel can only print or throw this string, which the host puts together; work with numbers or enums instead");
  }

  private static Val charAt(Context cx, Val characters, Value index) {
    Value length = ArrayAccess.length(cx, characters);
    cx.check(
        cx.b.within(index, length),
        List.of(index, length),
        StringIndexOutOfBoundsException::new,
        (details, _) -> "Index " + details[0] + " out of bounds for length " + details[1]);
    return ArrayAccess.load(cx, characters, index);
  }

  static Val onBuilder(Context cx, Call call, Val.Mutable builder) {
    Val text = cx.world.contents(builder).getFirst();
    if (call.name().equals("toString")) {
      return text;
    }
    boolean part =
        call.rest().size() == 3
            && call.argument(1) instanceof Val.Host host
            && host.type() == String.class;
    if (!call.name().equals("append") || (call.rest().size() != 1 && !part)) {
      throw cx.refuse(
          "a kernel cannot call StringBuilder." + call.name() + "; join strings with +");
    }
    Val added =
        part
            ? Calls.virtual(
                cx,
                String.class,
                "substring",
                "(II)Ljava/lang/String;",
                call.rest().toArray(new Val[0]))
            : Reports.argumentText(cx, call, call.argument(1));
    cx.world.set(
        builder, 0, Reports.text(cx, List.of(Object.class, Object.class), List.of(text, added)));
    return builder;
  }
}
