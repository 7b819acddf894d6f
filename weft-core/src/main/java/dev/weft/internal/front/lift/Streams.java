package dev.weft.internal.front.lift;

import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Scalar;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.BaseStream;
import java.util.stream.Stream;

/**
 * Turns the calls that make and use streams into calls of {@link StreamStages} and {@link
 * StreamResults}.
 */
final class Streams {
  private Streams() {}

  /** Whether a static call starts a stream. */
  static boolean makes(Call call) {
    return (BaseStream.class.isAssignableFrom(call.owner())
            && call.owner().getName().startsWith("java."))
        || (call.owner() == Arrays.class && call.name().equals("stream"));
  }

  static Val make(Context cx, Call call) {
    Class<?> type = call.jdkType().returnType();
    if (call.arguments().size() == 3 && call.owner() == Arrays.class) {
      return stream(
          cx,
          type,
          Calls.helper(cx, StreamStages.class, "slice", call.arguments().toArray(new Val[0])));
    } else if (call.arguments().size() == 1 && call.signature().parameterType(0).isArray()) {
      return over(cx, type, call.argument(0));
    }
    return stream(cx, type, run(cx, call, List.of(call.name()), given(cx, call, call.arguments())));
  }

  /** A stream of an array's elements. */
  static Val over(Context cx, Class<?> type, Val array) {
    return stream(cx, type, Calls.helper(cx, StreamStages.class, "array", array));
  }

  static Val overCollection(Context cx, Val collection) {
    return stream(cx, Stream.class, Calls.helper(cx, StreamStages.class, "collection", collection));
  }

  private static Val stream(Context cx, Class<?> type, Val source) {
    return new Val.Struct(
        new Kind.Stream(type),
        List.of(source, Instances.create(cx, boolean[].class, List.of(Hosts.primitive(false)))),
        null);
  }

  private static Val source(Context cx, Val reference) {
    return cx.onObject(
        reference,
        "use the stream",
        object -> {
          if (!(object instanceof Val.Struct stream && stream.kind() instanceof Kind.Stream)) {
            throw cx.refuse(
                "a kernel cannot use a captured stream, which can run only once; start the stream inside the kernel");
          }
          Val used = stream.parts().getLast();
          cx.check(
              cx.b.not(cx.b.nonZero(ArrayAccess.load(cx, used, Value.i32(0)).value())),
              IllegalStateException::new,
              "stream has already been operated upon or closed");
          ArrayAccess.store(cx, used, Value.i32(0), Hosts.primitive(true));
          return stream.parts().getFirst();
        });
  }

  /** Lifts a method of a stream. A parallel one runs in order, which is one way that it may. */
  static Val call(Context cx, Call call) {
    Val self = call.argument(0);
    String name =
        call.name()
            .replaceFirst("^(map|flatMap)To.*", "$1")
            .replace("forEachOrdered", "forEach")
            .replace("findAny", "findFirst");
    if (name.matches("parallel|sequential|unordered")) {
      return self;
    }
    Class<?> result = call.jdkType().returnType();
    List<Val> arguments = new ArrayList<>(List.of(source(cx, self)));
    if (name.equals("boxed")) {
      return stream(cx, result, arguments.getFirst());
    } else if (name.equals("toArray") && result.getComponentType().isPrimitive()) {
      return toArray(cx, result, arguments.getFirst());
    }
    arguments.addAll(given(cx, call, call.rest()));
    Val value =
        run(
            cx,
            call,
            List.of(name, name + "Of" + self.type().getSimpleName().replace("Stream", "")),
            arguments);
    if (BaseStream.class.isAssignableFrom(result)) {
      return stream(cx, result, value);
    }
    return result.getSimpleName().startsWith("Optional")
        ? Calls.helper(cx, StreamResults.class, "to" + result.getSimpleName(), value)
        : Calls.adapt(cx, value, Object.class, result);
  }

  private static Val toArray(Context cx, Class<?> type, Val given) {
    Val source =
        part(cx, given, "sized").is(1)
            ? given
            : Calls.helper(cx, StreamResults.class, "buffered", given);
    Val array =
        LocalArrays.allocate(
            cx,
            type,
            List.of(
                cx.b.cast(
                    Scalar.I32,
                    cx.b.binary(
                        Op.Binary.MIN, part(cx, source, "size"), Value.i64(Integer.MAX_VALUE)))));
    var _ = Calls.helper(cx, StreamResults.class, "fill", source, array);
    return array;
  }

  private static Value part(Context cx, Val source, String name) {
    return Instances.read(cx, source, ClassFields.find(StreamStages.Source.class, name)).value();
  }

  /** A call's arguments as objects: numbers in boxes, and functions with their interfaces. */
  private static List<Val> given(Context cx, Call call, List<Val> arguments) {
    List<Val> objects = new ArrayList<>();
    for (Class<?> type : call.jdkType().parameterList()) {
      Val argument = arguments.get(objects.size());
      objects.add(
          type.isAnnotationPresent(FunctionalInterface.class)
              ? new Val.Struct(new Kind.Boxing(type), List.of(cx.nonNull(argument, "call")), null)
              : Calls.adapt(cx, argument, type, Object.class));
    }
    return objects;
  }

  private static Val run(Context cx, Call call, List<String> names, List<Val> arguments) {
    for (var method :
        Stream.of(StreamStages.class, StreamResults.class)
            .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
            .toList()) {
      if (names.contains(method.getName())
          && method.getParameterCount() == arguments.size()
          && !Modifier.isPrivate(method.getModifiers())) {
        return Calls.helper(
            cx,
            method.getDeclaringClass(),
            method.getName(),
            MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .descriptorString(),
            arguments);
      }
    }
    throw cx.refuse(
        "a kernel's streams have no "
            + call.name()
            + " of this kind; end with reduce, sum, toList or forEach, or write a loop");
  }

  /** The native methods of {@link StreamStages}. */
  static Val intrinsic(Context cx, Call call) {
    Val first = call.argument(0);
    return switch (call.name()) {
      case "source" -> source(cx, first);
      case "apply" ->
          cx.dispatch(
              first,
              function ->
                  apply(cx, (Val.Struct) function, ArrayAccess.elements(cx, call.argument(1))));
      default ->
          cx.dispatch(
              first,
              array -> {
                Class<?> component = array.type().getComponentType();
                Class<?> held = component == char.class ? int.class : component;
                Value index = call.argument(1).value();
                if (call.name().equals("load")) {
                  return Calls.adapt(cx, ArrayAccess.load(cx, array, index), held, Object.class);
                }
                ArrayAccess.store(
                    cx, array, index, Calls.adapt(cx, call.argument(2), Object.class, held));
                return Val.Struct.NOTHING;
              });
    };
  }

  private static Val apply(Context cx, Val.Struct function, List<Val> boxed) {
    var method =
        Arrays.stream(function.type().getMethods())
            .filter(
                each ->
                    Modifier.isAbstract(each.getModifiers()) && !each.getName().equals("equals"))
            .findAny()
            .orElseThrow();
    List<Val> arguments = new ArrayList<>(function.parts());
    for (Class<?> type : method.getParameterTypes()) {
      arguments.add(Calls.adapt(cx, boxed.get(arguments.size() - 1), Object.class, type));
    }
    Val result =
        Calls.virtual(
            cx,
            function.type(),
            method.getName(),
            MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .descriptorString(),
            arguments.toArray(new Val[0]));
    return method.getReturnType() == void.class
        ? Val.Null.NULL
        : Calls.adapt(cx, result, method.getReturnType(), Object.class);
  }
}
