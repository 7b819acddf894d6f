package dev.weft.internal.front.lift;

import dev.weft.internal.front.lift.Calls.Call;
import dev.weft.internal.ir.Op;
import dev.weft.internal.ir.Value;
import dev.weft.internal.storage.layout.Boxes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JDK's methods on arrays whose own code is native, or works on raw memory. */
final class ArrayCalls {
  private ArrayCalls() {}

  /** Lifts a method of {@link Arrays}, or returns null if its own bytecode should be. */
  static @Nullable Val call(Context cx, Call call) {
    int count = call.arguments().size();
    Val array = call.argument(0);
    return switch (call.name() + "/" + count) {
      case "asList/1" -> JdkObjects.asList(cx.onObject(array, "make a list of", one -> one));
      case "copyOf/2" -> copy(cx, array, Value.i32(0), call.argument(1).value());
      case "copyOfRange/3" -> {
        Value from = call.argument(1).value();
        Value to = call.argument(2).value();
        cx.check(
            cx.b.not(cx.b.less(to, from)),
            IllegalArgumentException::new,
            "The range ends before it starts");
        yield copy(cx, array, from, cx.b.sub(to, from));
      }
      case "equals/2" ->
          Calls.helper(cx, Substitutes.class, "arraysEqual", array, call.argument(1));
      case "hashCode/1" -> Calls.helper(cx, Substitutes.class, "arrayHash", array);
      case "sort/1", "sort/2" ->
          sort(cx, call, Hosts.primitive(0), new Val.Num(ArrayAccess.length(cx, array)));
      case "sort/3", "sort/4" -> sort(cx, call, call.argument(1), call.argument(2));
      default -> null;
    };
  }

  private static Val sort(Context cx, Call call, Val from, Val to) {
    if (!call.signature().parameterType(0).componentType().isPrimitive()) {
      return Calls.helper(
          cx,
          Substitutes.class,
          "sortObjects",
          call.argument(0),
          from,
          to,
          call.arguments().size() % 2 == 0 ? call.arguments().getLast() : Val.Null.NULL);
    }
    return Calls.helper(cx, Substitutes.class, "sort", call.argument(0), from, to);
  }

  /** A captured array's clone has the kernel compiled for its length. */
  static Val cloneOf(Context cx, Val array) {
    return cx.onObject(
        array, "clone", one -> copy(cx, one, Value.i32(0), ArrayAccess.length(cx, one)));
  }

  private static Val copy(Context cx, Val reference, Value from, Value length) {
    return cx.onObject(
        reference,
        "copy",
        array -> {
          Value whole = ArrayAccess.length(cx, array);

          Val copy = LocalArrays.allocate(cx, array.type(), List.of(length));
          Value count = cx.b.binary(Op.Binary.MIN, length, cx.b.sub(whole, from));
          var _ =
              Calls.helper(
                  cx,
                  Substitutes.class,
                  "arraycopy",
                  array,
                  new Val.Num(from),
                  copy,
                  Hosts.primitive(0),
                  new Val.Num(count));
          return copy;
        });
  }

  /** {@link System#arraycopy}. */
  static Val arraycopy(Context cx, Call call) {
    return cx.onObject(
        call.argument(0),
        "copy from",
        from ->
            cx.onObject(
                call.argument(2),
                "copy to",
                to -> {
                  boolean objects =
                      References.is(from, Object[].class) && References.is(to, Object[].class);
                  cx.check(
                      Value.of(objects || (from.type().isArray() && from.type() == to.type())),
                      ArrayStoreException::new,
                      "arraycopy: a "
                          + from.type().getTypeName()
                          + " cannot be copied into a "
                          + to.type().getTypeName());
                  return Calls.helper(
                      cx,
                      Substitutes.class,
                      "arraycopy",
                      from,
                      call.argument(1),
                      to,
                      call.argument(3),
                      call.argument(4));
                }));
  }

  /** {@link Substitutes#boxed}. */
  static Val boxed(Context cx, Call call) {
    Val element = call.argument(1);
    return element instanceof Val.Num
        ? cx.onObject(
            call.argument(0),
            "use",
            array -> Hosts.box(Boxes.wrap(array.type().getComponentType()), element))
        : element;
  }

  /** What the JDK's comparisons of arrays of primitives are built on. It has checked the ranges. */
  static Val mismatch(Context cx, Call call) {
    Val zero = Hosts.primitive(0);
    return Calls.helper(
        cx,
        Substitutes.class,
        "mismatch",
        call.arguments().size() == 3
            ? new Val[] {call.argument(0), zero, call.argument(1), zero, call.argument(2)}
            : call.arguments().toArray(new Val[0]));
  }
}
