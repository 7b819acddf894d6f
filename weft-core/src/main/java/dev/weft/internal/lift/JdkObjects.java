package dev.weft.internal.lift;

import dev.weft.internal.ir.Value;
import dev.weft.internal.layout.Boxes;
import dev.weft.internal.layout.Scalar;
import dev.weft.internal.lift.Calls.Call;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The methods of the JDK's objects that the lifter models rather than inlines. */
final class JdkObjects {
  private JdkObjects() {}

  /** Lifts a call on an object that is not a choice, or returns null if its own bytecode should be. */
  static @Nullable Val call(Context cx, Call call) {
    Val self = call.argument(0);
    Class<?> type = self.type();
    Kind kind = self instanceof Val.Struct struct ? struct.kind() : null;
    if (call.name().equals("getClass") && call.rest().isEmpty()) {
      return kind instanceof Kind.Constant
          ? Hosts.forEachConstant(cx, (Val.Struct) self, one -> Hosts.constant(cx, one.type()))
          : Hosts.constant(cx, type);
    } else if (kind instanceof Kind.Box) {
      return box(cx, call, (Val.Struct) self);
    } else if (kind instanceof Kind.Constant) {
      return constant(cx, call, (Val.Struct) self);
    } else if (type.isArray()) {
      return call.name().equals("clone") ? copyOf(cx, self, ArrayAccess.length(cx, self)) : null;
    } else if (type == String.class) {
      return string(cx, call);
    } else if (type == StringBuilder.class && self instanceof Val.Mutable builder) {
      return builder(cx, call, builder);
    } else if (self instanceof Val.Host host && host.sample() instanceof List<?> && type.getName().startsWith("java.")) {
      return list(cx, call, Hosts.captured(cx, cx.captures().snapshot(host.slot())));
    } else if (self instanceof Val.Host host && host.sample() instanceof PrintStream) {
      return Reports.onStream(cx, call, host);
    }
    return null;
  }

  private static @Nullable Val box(Context cx, Call call, Val.Struct box) {
    Class<?> result = Calls.erased(call.signature().returnType());
    if (call.name().endsWith("Value") && (result == Boxes.unwrap(box.type()) || (result != byte.class && result != short.class))) {
      return new Val.Num(cx.b.cast(Scalar.computing(result), box.value(0)));
    }
    return call.name().equals("toString") ? Reports.text(cx, List.of(Object.class), call.arguments()) : null;
  }

  private static @Nullable Val constant(Context cx, Call call, Val.Struct constant) {
    Class<?> declaring = call.resolve().selectIn(constant.type()).owner();
    if (declaring != Enum.class) {
      return null;
    }
    return switch (call.name()) {
      case "ordinal" -> constant.parts().getFirst();
      case "compareTo" -> cx.onObject(call.argument(1), "compare with", other -> new Val.Num(cx.b.sub(constant.value(0), ((Val.Struct) other).value(0))));
      case "name" -> Hosts.forEachConstant(cx, constant, one -> Hosts.constant(cx, ((Enum<?>) one.sample()).name()));
      case "toString" -> Reports.text(cx, List.of(Object.class), call.arguments());
      default -> null;
    };
  }

  static Val copyOf(Context cx, Val reference, Value length) {
    return cx.onObject(
        reference,
        "copy",
        array -> {
          Value wanted = length.isConstant() ? length : Pinning.constant(cx, length);
          Val copy = LocalArrays.allocate(cx, array.type(), List.of(wanted));
          Value count = cx.b.binary(dev.weft.internal.ir.Op.Binary.MIN, wanted, ArrayAccess.length(cx, array));
          Val zero = new Val.Num(Value.i32(0));
          var _ = Calls.helper(cx, Substitutes.class, "arraycopy", array, zero, copy, zero, new Val.Num(count));
          return copy;
        });
  }

  /** A string that is a constant or was captured; the kernel is then compiled for its value. */
  static String string(Context cx, Val value) {
    if (!(value instanceof Val.Host host)) {
      throw cx.refuse("a kernel can only print or throw a string that it made; work with numbers or enums instead");
    }
    return cx.captures().pinString(host.slot());
  }

  private static Val string(Context cx, Call call) {
    Val self = call.argument(0);
    return switch (call.name()) {
      case "toString" -> self;
      case "concat" -> Reports.text(cx, List.of(Object.class, Object.class), call.arguments());
      case "formatted" -> Reports.format(cx, call.arguments());
      case "length" -> Hosts.primitive(string(cx, self).length());
      case "isEmpty" -> Hosts.primitive(string(cx, self).isEmpty());
      case "hashCode" -> Hosts.primitive(string(cx, self).hashCode());
      case "equals" ->
          cx.dispatch(call.argument(1), other -> Hosts.primitive(References.is(other, String.class) && string(cx, self).equals(string(cx, other))));
      case "charAt" -> {
        Value index = call.argument(1).value();
        var characters = Val.Struct.of(new Kind.Table(string(cx, self).chars().boxed().toList()), List.of());
        cx.check(cx.b.within(index, ArrayAccess.length(cx, characters)), StringIndexOutOfBoundsException::new, "The string has no such index");
        yield ArrayAccess.load(cx, characters, index);
      }
      default -> throw cx.refuse("a kernel cannot call String." + call.name() + "; call it before the launch, and capture the result");
    };
  }

  private static Val builder(Context cx, Call call, Val.Mutable builder) {
    Val text = cx.world.contents(builder).getFirst();
    if (call.name().equals("toString")) {
      return text;
    }
    if (!call.name().equals("append") || call.rest().size() != 1) {
      throw cx.refuse("a kernel cannot call StringBuilder." + call.name() + "; join strings with +");
    }
    Val longer = Reports.text(cx, List.of(Object.class, call.parameter(0)), new ArrayList<>(List.of(text, call.argument(1))));
    cx.world.set(builder, 0, longer);
    return builder;
  }

  private static Val list(Context cx, Call call, Val elements) {
    return switch (call.name()) {
      case "size" -> new Val.Num(ArrayAccess.length(cx, elements));
      case "isEmpty" -> cx.flag(cx.b.equal(ArrayAccess.length(cx, elements), Value.i32(0)));
      case "get" -> Calls.helper(cx, Substitutes.class, "listElement", elements, call.argument(1));
      case "getFirst" -> ArrayAccess.load(cx, elements, Value.i32(0));
      case "getLast" -> ArrayAccess.load(cx, elements, cx.b.add(ArrayAccess.length(cx, elements), -1));
      case "iterator" -> Calls.helper(cx, Substitutes.class, "listIterator", elements);
      case "forEach" -> Calls.helper(cx, Substitutes.class, "listForEach", elements, call.argument(1));
      default ->
          throw cx.refuse(
              "a kernel can read a captured list by get, size and loops, but cannot call " + call.name() + "; to collect values, append to a list field");
    };
  }
}
